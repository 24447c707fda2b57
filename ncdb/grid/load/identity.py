"""What makes two loads the same run, and what a run is called."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from hashlib import blake2b
from itertools import count
from pathlib import Path
from typing import Any

import duckdb

from ncdb.encode.models import EncoderSpec
from ncdb.errors import NcdbError
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound, Sequence

RATED_SENTENCES = "rated_sentences"
"""The key of a signature's corpus, where the ratings are their own."""

_FORMAT_1_MATCHING = ("plurals", "spellings", "lemmas", "lowercase", "head_first", "language")


@dataclass(frozen=True)
class StoredRun:
    name: str
    signature: Mapping[str, Any]
    max_sequences: int
    has_vectors: bool


def digest(value: object, n_bytes: int = 16) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=n_bytes).hexdigest()


def vector_key(spec: EncoderSpec, sequence: Sequence) -> int:
    """Equal for sequences whose vectors are equal, in whichever run. Warehouses store it."""
    passage = sequence.passage
    encoder = (spec.revision, spec.first_layer, spec.last_layer, spec.precision)
    parts = (encoder, sequence.compound, passage.text, passage.modifier, passage.head)
    return int(digest((*parts, *_later_options(spec)), 8), 16)


def signature_of(
    spec: EncoderSpec, compounds: Iterable[Compound], corpus: object, matching: Any, sampling: Any
) -> dict[str, Any]:
    """All that decides a run's scores but `max_sequences`, which may grow. Ratings are no part of it."""
    return sample_signature(
        corpus,
        matching,
        sampling,
        model=spec.revision,
        layers=f"{spec.first_layer}-{spec.last_layer}",
        precision=spec.precision,
        compounds=digest(sorted((item.name, item.modifier, item.head) for item in compounds)),
        **_later_options(spec),
    )


def _later_options(spec: EncoderSpec) -> dict[str, bool]:
    return {"round_vectors": True} if spec.is_rounded else {}


def sample_signature(corpus: object, matching: Any, sampling: Any, **more: object) -> dict[str, Any]:
    fields = {
        "corpus": corpus,
        "matching": _named_fields(matching),
        "sampling": sampling.sample,
        "seed": sampling.seed,
    }
    as_stored: dict[str, Any] = json.loads(json.dumps(fields | more, sort_keys=True))
    return as_stored


def _named_fields(matching: Any) -> dict[str, Any]:
    """A later option counts only where it is not at its default, which leaves stored runs valid."""
    # Without plurals the language only picks heads, and those are in the digest of the compounds.
    matching = matching if matching.plurals else replace(matching, language=Matching.language)
    return {
        option.name: getattr(matching, option.name)
        for option in fields(Matching)
        if option.name in _FORMAT_1_MATCHING or getattr(matching, option.name) != option.default
    }


def find_run(
    connection: duckdb.DuckDBPyConnection,
    name: str | None,
    signature: Mapping[str, Any],
    compounds: Iterable[Compound],
) -> StoredRun | None:
    """The stored run that this load continues, if there is one."""
    rows = connection.execute(
        "select run, signature, max_sequences, has_vectors from stored_runs order by loaded_at desc"
    ).fetchall()
    runs = [StoredRun(run, json.loads(stored), *rest) for run, stored, *rest in rows]
    if name is None:
        return next((run for run in runs if run.signature == signature), None)
    run = next((run for run in runs if run.name == name), None)
    if run is None or run.signature == signature:
        return run
    differences = [
        part for part in {**signature, **run.signature} if signature.get(part) != run.signature.get(part)
    ]
    # Ratings for some of a run's compounds are another rating set, not another run.
    if differences == ["compounds"] and set(compounds) <= set(stored_compounds(connection, name)):
        return run
    raise NcdbError(
        f'Run "{name}" exists, and this load differs from it in: {", ".join(differences)}. '
        "Give another name with --run, or first remove that run with `ncdb runs --remove NAME`."
        + (" To score it against other ratings, use `ncdb ratings`." if "compounds" in differences else "")
    )


def stored_compounds(connection: duckdb.DuckDBPyConnection, run: str) -> tuple[Compound, ...]:
    query = "select compound, modifier, head from stored_compounds where run = ? order by compound"
    return tuple(Compound(*row) for row in connection.execute(query, [run]).fetchall())


def name_after_model(model: str, taken: Iterable[str]) -> str:
    return unused_name(Path(model).resolve().name, taken)


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    candidates = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in candidates if name not in taken)
