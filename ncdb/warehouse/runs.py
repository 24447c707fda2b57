"""Names, finds, stores and removes runs."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from hashlib import blake2b
from importlib.metadata import version
from itertools import count
from typing import Any

from ncdb.inputs.options import Inputs, Matching, Sampling
from ncdb.warehouse import Warehouse

BENCHMARK = "benchmark/"
"""Starts the names of the benchmark's runs and rating sets. The macro is_of_benchmark tests for it."""
WORDS_ALONE = "This run has no sentences, so ncdb's methods score the words alone."

_FORMAT_1_MATCHING = ("plurals", "spellings", "lemmas", "lowercase", "head_first", "language")
_FORMAT_1_SAMPLING = ("sample", "seed", "max_sequences")
RATED_SENTENCES = "rated_sentences"
"""The key of a signature's corpus, where the rated sentences are the corpus."""


@dataclass(frozen=True)
class StoredRun:
    name: str
    signature: Mapping[str, Any]
    max_sequences: int
    has_vectors: bool

    @property
    def words_of(self) -> str | None:
        """The rating set for whose compounds `ncdb methods` made this run without sentences, if it did."""
        return self.signature.get("words_of")


def digest(value: object, n_bytes: int = 16) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=n_bytes).hexdigest()


def run_signature(corpus: object, inputs: Inputs, **more: object) -> dict[str, Any]:
    """Return what makes two runs the same: the corpus's signature, how it is sampled, and `more`."""
    # Without plurals the language only picks heads, and the compounds themselves show those.
    inputs = inputs if inputs.plurals else replace(inputs, language=Matching.language)
    matching = {name: getattr(inputs, name) for name in _FORMAT_1_MATCHING} | _later_options(inputs, Matching)
    parts = {"corpus": corpus, "matching": matching, "sampling": inputs.sample, "seed": inputs.seed}
    parts |= _later_options(inputs, Sampling)
    as_stored: dict[str, Any] = json.loads(json.dumps(parts | more, sort_keys=True))
    return as_stored


def stored_runs(warehouse: Warehouse) -> list[StoredRun]:
    """List the runs, the latest first."""
    query = "select run, signature, max_sequences, has_vectors from stored_runs order by loaded_at desc"
    return [StoredRun(run, json.loads(signature), *rest) for run, signature, *rest in warehouse.rows(query)]


def is_per_sentence(warehouse: Warehouse, run: str) -> bool:
    """Say whether the run is about single sentences: rated ones, or those of `score --per-sentence`."""
    signature = json.loads(warehouse.value("select signature from stored_runs where run = ?", run))
    return bool(signature.get("per_sentence")) or RATED_SENTENCES in (signature.get("corpus") or ())


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    candidates = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(name for name in candidates if name not in taken)


def insert_run(warehouse: Warehouse, signature: Mapping[str, Any], **columns: object) -> None:
    recorded = {"signature": json.dumps(signature, sort_keys=True), "seed": signature["seed"]}
    stamp = {"ncdb_version": version("ncdb"), "loaded_at": _now()}
    warehouse.insert("stored_runs", [columns | recorded | stamp])


def open_run(
    warehouse: Warehouse,
    signature: Mapping[str, Any],
    inputs: Inputs,
    model: str,
    name: str = "",
    **columns: object,
) -> str:
    """Find or create a run without a grid, make it the latest, and return its name."""
    stored = stored_runs(warehouse)
    if run := next((item.name for item in stored if item.signature == signature), None):
        make_latest(warehouse, run)
        return run
    name = name or ("scores" if inputs.max_sequences else "words")
    run = unused_name(name, (item.name for item in stored))
    insert_run(
        warehouse,
        signature,
        run=run,
        model=model,
        has_cls=False,
        has_vectors=False,
        max_sequences=inputs.max_sequences,
        language=inputs.language,
        group_by=inputs.group_by,
        note=None if inputs.max_sequences else WORDS_ALONE,
        **columns,
    )
    return run


def make_latest(warehouse: Warehouse, run: str) -> None:
    warehouse.execute("update stored_runs set loaded_at = ? where run = ?", _now(), run)


def remove_run(warehouse: Warehouse, run: str) -> None:
    for method_id in warehouse.column("select method_id from stored_run_methods where run = ?", run):
        warehouse.delete(method_id=method_id)
    warehouse.delete(run=run)
    _delete_unused_vectors(warehouse)


def drop_vectors(warehouse: Warehouse, run: str) -> None:
    warehouse.execute("update stored_runs set has_vectors = false where run = ?", run)
    warehouse.execute("delete from stored_method_vectors where run = ?", run)
    _delete_unused_vectors(warehouse)


def _later_options(inputs: Inputs, kind: type[Matching | Sampling]) -> dict[str, Any]:
    """Return the newer options that are set. Leaving out the others keeps stored runs valid."""
    newer = (
        option for option in fields(kind) if option.name not in (*_FORMAT_1_MATCHING, *_FORMAT_1_SAMPLING)
    )
    return {
        option.name: value for option in newer if (value := getattr(inputs, option.name)) != option.default
    }


def _delete_unused_vectors(warehouse: Warehouse) -> None:
    warehouse.execute(
        """
        delete from stored_vectors where vector_key not in (
            select vector_key from stored_sequences inner join stored_runs using (run) where has_vectors
        )
        """
    )


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
