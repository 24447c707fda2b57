"""What makes two loads the same run, and two sentences' vectors the same."""

from collections.abc import Iterable, Mapping
from typing import Any

from ncdb.encode.models import EncoderSpec
from ncdb.errors import NcdbError
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound, Sequence
from ncdb.warehouse import Warehouse
from ncdb.warehouse.runs import StoredRun, digest, run_signature, stored_runs
from ncdb.warehouse.samples import stored_compounds

RATED_SENTENCES = "rated_sentences"
"""The key of a signature's corpus, where the rated sentences are the corpus."""


def vector_key(spec: EncoderSpec, sequence: Sequence) -> int:
    """Return a key that is equal for sequences with equal vectors, in whichever run. Warehouses store it."""
    passage = sequence.passage
    encoder = (spec.revision, spec.first_layer, spec.last_layer, spec.precision)
    parts = (encoder, sequence.compound, passage.text, passage.modifier, passage.head)
    return int(digest((*parts, *_later_options(spec)), 8), 16)


def load_signature(
    spec: EncoderSpec, compounds: Iterable[Compound], corpus: object, inputs: Inputs
) -> dict[str, Any]:
    """Return all that decides a run's scores, except `max_sequences`, which may grow."""
    return run_signature(
        corpus,
        inputs,
        model=spec.revision,
        layers=f"{spec.first_layer}-{spec.last_layer}",
        precision=spec.precision,
        compounds=digest(sorted((item.name, item.modifier, item.head) for item in compounds)),
        **_later_options(spec),
    )


def find_run(
    warehouse: Warehouse, name: str | None, signature: Mapping[str, Any], compounds: Iterable[Compound]
) -> StoredRun | None:
    """Return the stored run that this load continues, if there is one."""
    runs = stored_runs(warehouse)
    if name is None:
        return next((run for run in runs if run.signature == signature), None)
    run = next((run for run in runs if run.name == name), None)
    if run is None or run.signature == signature:
        return run
    differences = [
        part for part in {**signature, **run.signature} if signature.get(part) != run.signature.get(part)
    ]
    # Ratings for some of a run's compounds are another rating set, not another run.
    if differences == ["compounds"] and set(compounds) <= set(stored_compounds(warehouse, name)):
        return run
    raise NcdbError(
        f'Run "{name}" exists, and this load differs from it in: {", ".join(differences)}. '
        "Give another name with --run, or first remove that run with `ncdb runs --remove NAME`."
        + (" To score it against other ratings, use `ncdb ratings`." if "compounds" in differences else "")
    )


def _later_options(spec: EncoderSpec) -> dict[str, bool]:
    """Options that came after format 1 count only where they are set, which leaves stored runs valid."""
    return {"round_vectors": True} if spec.is_rounded else {}
