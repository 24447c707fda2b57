"""The staging file, in which a load works so that the warehouse stays unlocked and a crash loses little.

It is a warehouse of its own with one run. A load that finds its staging file resumes from what that holds.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.grid.load.older_runs import READING
from ncdb.grid.load.plan import Plan, vector_key
from ncdb.inputs.records import Sample
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import create_if_missing, open_for_reading, open_for_writing
from ncdb.warehouse.migrations import upgrade
from ncdb.warehouse.runs import StoredRun, digest, insert_run, stored_runs
from ncdb.warehouse.samples import insert_sample

STAGED_RUN = ""
"""The run gets its name when it is published."""

VECTORS_REMOVED = "Vectors that this load shares with a run were just removed. Run the command again."

_VIEWS = ["runs", "resamples", "layer_spans", "with_composites"]
"""The views and macros that the sweep reads."""


def staging_folder(db: Path) -> Path:
    return db.with_name(f"{db.name}.staging")


def staging_path(plan: Plan) -> Path:
    # A load that began under earlier rules for reading has the same file, so that its vectors are used.
    signature = {part: value for part, value in plan.signature.items() if part not in READING}
    return staging_folder(plan.request.db) / digest(signature, 8) / "load.duckdb"


def unfinished_loads(db: Path) -> list[Path]:
    return sorted(staging_folder(db).glob("*/load.duckdb"))


def discard(path: Path) -> None:
    if path.exists():
        # This fails if a load is at work in the file.
        open_for_writing(path, wait_seconds=0).close()
        shutil.rmtree(path.parent)
    with suppress(OSError):
        path.parent.parent.rmdir()


def discard_if_published(plan: Plan) -> None:
    """Delete the staging file of a load that was killed just after publishing. Keep that of a larger load."""
    with suppress(NcdbError):
        if all(run.max_sequences <= plan.max_sequences for run in _staged_runs(plan)):
            discard(staging_path(plan))


def holds_sample(plan: Plan) -> bool:
    return _staged_runs(plan) == [
        StoredRun(STAGED_RUN, plan.signature, plan.max_sequences, plan.keep_vectors)
    ]


@contextmanager
def opened(plan: Plan) -> Iterator[Warehouse]:
    """Open the staging file for writing. This fails at once if another load is at work in it."""
    create_if_missing(path := staging_path(plan), _VIEWS)
    with Warehouse(open_for_writing(path, wait_seconds=0)) as staged:
        # Compressing floats takes as long as writing them, and publishing compresses them anyway.
        staged.execute("set disabled_compression_methods = 'alprd,rle'")
        with staged.transaction():
            upgrade(staged.connection, _VIEWS)
        yield staged


def save_sample(plan: Plan, sample: Sample) -> None:
    """Start the staged run afresh, but keep whatever vectors an earlier attempt left."""
    with opened(plan) as staged, staged.transaction():
        staged.delete(run=STAGED_RUN)
        insert_run(
            staged,
            plan.signature,
            run=STAGED_RUN,
            **vars(plan.spec),
            has_vectors=plan.keep_vectors,
            max_sequences=plan.max_sequences,
            language=plan.request.inputs.language,
            group_by=plan.request.inputs.group_by,
            note=plan.request.note,
            remarks=sample.remarks,
        )
        insert_sample(staged, STAGED_RUN, sample, plan.compounds, partial(vector_key, plan.spec))


def _staged_runs(plan: Plan) -> list[StoredRun]:
    if not (path := staging_path(plan)).exists():
        return []
    with Warehouse(open_for_reading(path)) as staged:
        return stored_runs(staged)
