"""The file in which a load works, so that the warehouse stays free and a crash loses little.

It is a warehouse of its own with one run, and a load that finds it carries on from what it holds.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from ncdb.errors import NcdbError
from ncdb.grid.load.identity import digest, vector_key
from ncdb.grid.load.plan import Plan
from ncdb.inputs.records import Sample
from ncdb.warehouse.connection import connect, create_if_missing, open_for_writing, transaction
from ncdb.warehouse.migrations import upgrade
from ncdb.warehouse.runs import delete_rows_of
from ncdb.warehouse.samples import insert_run, insert_sample

STAGED_RUN = ""
"""The run gets its name when it is published."""

VECTORS_REMOVED = "Vectors that this load shares with a run were just removed. Run it again."

_VIEWS = ["runs", "resamples", "layer_spans", "with_composites"]
"""All that the sweep reads."""


def staging_folder(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.staging")


def staging_path(warehouse: Path, signature: Mapping[str, Any]) -> Path:
    return staging_folder(warehouse) / digest(signature, 8) / "load.duckdb"


def unfinished_loads(warehouse: Path) -> list[Path]:
    return sorted(staging_folder(warehouse).glob("*/load.duckdb"))


def discard(path: Path) -> None:
    if path.exists():
        # Fails if a load is at work in it.
        open_for_writing(path, patience=0).close()
        shutil.rmtree(path.parent)
    with suppress(OSError):
        path.parent.parent.rmdir()


def discard_if_published(path: Path, max_sequences: int) -> None:
    """Clear up after a load that was killed just after publishing, but not after one that asked for more."""
    with suppress(NcdbError):
        if all(staged <= max_sequences for staged, _ in _staged_samples(path)):
            discard(path)


def holds_sample(path: Path, max_sequences: int, keep_vectors: bool) -> bool:
    return _staged_samples(path) == [(max_sequences, keep_vectors)]


def _staged_samples(path: Path) -> list[tuple[int, bool]]:
    if not path.exists():
        return []
    with connect(path) as staging:
        return staging.execute("select max_sequences, has_vectors from stored_runs").fetchall()


@contextmanager
def opened(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Fails at once if another load is at work in it."""
    create_if_missing(path, _VIEWS)
    with closing(open_for_writing(path, patience=0)) as staging:
        # Compressing floats takes as long as writing them, and the warehouse does it again.
        staging.execute("set disabled_compression_methods = 'alprd,rle'")
        with transaction(staging):
            upgrade(staging, _VIEWS)
        yield staging


def save_sample(
    staging: duckdb.DuckDBPyConnection, plan: Plan, sample: Sample, group_by: str | None, note: str | None
) -> None:
    """Start the staged run afresh, keeping whatever vectors an earlier attempt left."""
    with transaction(staging):
        delete_rows_of(staging, run=STAGED_RUN)
        insert_run(
            staging,
            run=STAGED_RUN,
            **vars(plan.spec),
            has_vectors=plan.keep_vectors,
            max_sequences=plan.sampling.max_sequences,
            seed=plan.signature["seed"],
            group_by=group_by,
            note=note,
            remarks=sample.notes,
            signature=json.dumps(plan.signature, sort_keys=True),
        )
        insert_sample(staging, STAGED_RUN, plan.compounds, sample, partial(vector_key, plan.spec))
