"""Plans a load: finds the stored run that it continues, and so what is left to do."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ncdb.encode import DEVICES, PRECISIONS
from ncdb.encode.models import DEFAULT_MODEL, EncoderSpec, resolve_model
from ncdb.errors import NcdbError
from ncdb.grid.load.older_runs import READING, as_signed_by, has_same_text, n_changed
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound, Sequence
from ncdb.languages import get_language
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import NewRatings
from ncdb.warehouse.runs import RATED_SENTENCES, StoredRun, digest, run_signature, stored_runs, unused_name
from ncdb.warehouse.samples import stored_compounds, stored_sample

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadRequest:
    db: Path
    ratings: NewRatings
    corpus: Corpus | None
    """None if the ratings are of sentences, which are then the corpus."""
    inputs: Inputs
    model: str | None = None
    """None takes the BERT that suits the language."""
    revision: str | None = None
    layers: tuple[int, int] | None = None
    precision: str = PRECISIONS[0]
    device: str = DEVICES[0]
    round_vectors: bool = False
    keep_vectors: bool | None = None
    """None leaves a stored run as it is, and keeps a new run's vectors."""
    run: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Plan:
    request: LoadRequest
    spec: EncoderSpec
    compounds: tuple[Compound, ...]
    max_sequences: int
    signature: Mapping[str, Any]
    keep_vectors: bool
    stored: StoredRun | None = None
    """The run that this load continues."""

    @property
    def is_loaded(self) -> bool:
        if not self.stored or self.stored.max_sequences != self.max_sequences:
            return False
        return self.stored.has_vectors or not self.keep_vectors


def plan_load(request: LoadRequest) -> Plan:
    model = request.model or get_language(request.inputs.language).bert_model
    spec = resolve_model(model, request.layers, request.precision, _revision(request, model))
    spec = replace(spec, is_rounded=request.round_vectors)
    compounds, size = request.ratings.ratings.compounds, request.inputs.max_sequences
    plan = Plan(request, spec, compounds, size, _signature(request, spec), request.keep_vectors is not False)
    if not request.db.exists():
        return plan
    plan = _after_older_runs(plan)
    request, signature = plan.request, plan.signature
    with Warehouse.open(request.db, patiently=True) as warehouse:
        if not (stored := find_run(warehouse, request.run, signature, compounds)):
            return plan
        note = warehouse.value("select note from stored_runs where run = ?", stored.name)
        request = replace(request, note=request.note or note)
        if stored.signature != signature:
            compounds = stored_compounds(warehouse, stored.name)
    if stored.max_sequences > size:
        log.info(
            'Run "%s" keeps its larger sample of %d sentences for each compound.',
            stored.name,
            stored.max_sequences,
        )
    keep_vectors = stored.has_vectors if request.keep_vectors is None else request.keep_vectors
    return Plan(
        request, spec, compounds, max(size, stored.max_sequences), stored.signature, keep_vectors, stored
    )


def vector_key(spec: EncoderSpec, sequence: Sequence) -> int:
    """Return a key that is equal for sequences with equal vectors, in whichever run. Warehouses store it."""
    passage = sequence.passage
    encoder = (spec.revision, spec.first_layer, spec.last_layer, spec.precision)
    parts = (encoder, sequence.compound, passage.text, passage.modifier, passage.head)
    return int(digest((*parts, *_optional_fields(spec)), 8), 16)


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
    differences = _differences(signature, run)
    # Ratings for some of a run's compounds are another rating set, not another run.
    if differences == ["compounds"] and set(compounds) <= set(stored_compounds(warehouse, name)):
        return run
    raise NcdbError(
        f'Run "{name}" exists, and this load differs from it in: {", ".join(differences)}. '
        "Give another name with --run, or first remove that run with `ncdb runs --remove NAME`."
        + (" To score it against other ratings, use `ncdb ratings`." if "compounds" in differences else "")
    )


def _differences(signature: Mapping[str, Any], run: StoredRun) -> list[str]:
    return [part for part in {**signature, **run.signature} if signature.get(part) != run.signature.get(part)]


def _after_older_runs(plan: Plan) -> Plan:
    """Take the signature of a run that was read under earlier rules, if its sentences are unchanged."""
    request = plan.request
    with Warehouse.open(request.db, patiently=True) as warehouse:
        runs = stored_runs(warehouse)
    current = next((run.name for run in runs if run.signature == plan.signature), None)
    if not request.corpus or (current and request.run in (None, current)):
        return plan
    for run in runs:
        if request.run not in (None, run.name) or not has_same_text(run, plan.signature):
            continue
        signature = as_signed_by(run, plan.signature)
        differences = _differences(signature, run)
        if "model" in differences and not request.model and plan.spec.model != DEFAULT_MODEL:
            reason = f"the default model for this text is {plan.spec.model}"
        elif differences and not request.run:
            continue
        elif differences not in ([], ["compounds"]):
            # `find_run` refuses it, and should name only what the user has changed.
            return replace(plan, signature=signature)
        else:
            with Warehouse.open(request.db, patiently=True) as warehouse:
                sample = stored_sample(warehouse, run.name)
            if not (count := n_changed(sample, request.corpus, request.inputs, run.max_sequences)):
                return replace(plan, signature=signature)
            reason = (
                f"{count:,} of its compounds get other sentences under this version's rules for reading text"
            )
        log.warning('Run "%s" stays as it is, and this load is another run: %s.', run.name, reason)
        if request.run:
            name = current or unused_name(request.run, (run.name for run in runs))
            return replace(plan, request=replace(request, run=name))
    return plan


def _optional_fields(spec: EncoderSpec) -> dict[str, bool]:
    """Return the options that identify a run only when set, so that runs stored without them match."""
    return {"round_vectors": True} if spec.is_rounded else {}


def _revision(request: LoadRequest, model: str) -> str | None:
    """Return the revision to load. By default it is the one that the warehouse has used for this model."""
    if not request.db.exists():
        return request.revision
    # This is opened even if a revision is given, so that an unusable file is refused before any download.
    with Warehouse.open(request.db, patiently=True) as warehouse:
        query = """
            select revision from stored_runs where model = ? and width is not null
            order by run is not distinct from ? desc, loaded_at desc
        """
        stored = warehouse.value(query, model, request.run)
    return request.revision or (None if Path(model).is_dir() else stored)


def _signature(request: LoadRequest, spec: EncoderSpec) -> dict[str, Any]:
    """Return everything that decides a run's scores, except `max_sequences`, which may grow."""
    rated = request.ratings.ratings
    corpus: object
    if request.corpus:
        corpus = corpus_signature(
            request.corpus, ordered=request.inputs.sample == "first", compounds=rated.compounds
        )
    else:
        # The sentences are hashed rather than their file, which a corrected rating would change.
        sentences = [(item.compound, item.text, item.modifier, item.head) for item in rated.sentences]
        corpus = {RATED_SENTENCES: digest(sentences)}
    return run_signature(
        corpus,
        request.inputs,
        model=spec.revision,
        layers=f"{spec.first_layer}-{spec.last_layer}",
        precision=spec.precision,
        compounds=digest(sorted((item.name, item.modifier, item.head) for item in rated.compounds)),
        **_optional_fields(spec),
        **(READING if request.corpus else {}),
    )
