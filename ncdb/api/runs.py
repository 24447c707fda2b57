"""`ncdb.runs`."""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import pyarrow as pa

from ncdb.api.keywords import Db, public
from ncdb.drafts import discard_abandoned_drafts
from ncdb.errors import UsageError
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.load import staging
from ncdb.inputs.text import counted
from ncdb.methods.unstored import unstored_folders
from ncdb.options import Option
from ncdb.warehouse import Warehouse, compaction
from ncdb.warehouse import runs as stored_runs
from ncdb.warehouse.compaction import describe_size, discard_leftovers, leftovers
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


@public()
def runs(
    *,
    db: Db = DEFAULT_PATH,
    remove: Annotated[str | None, Option("Delete this run.", "NAME")] = None,
    drop_vectors: Annotated[
        str | None, Option("Delete this run's vectors, and keep its results.", "NAME")
    ] = None,
    discard_unfinished: Annotated[
        bool, Option("Delete the work that interrupted commands left behind.")
    ] = False,
    compact: Annotated[bool, Option("Shrink the warehouse's file by freeing its unused space.")] = False,
) -> pa.Table:
    """Return the warehouse's runs. One keyword may first delete a run or free disk space.

        ncdb.runs(db="study.duckdb", drop_vectors="bert-base-uncased")

    `ncdb runs --help` describes the keywords.
    """
    if sum([remove is not None, drop_vectors is not None, bool(discard_unfinished), bool(compact)]) > 1:
        raise UsageError("Give only one of --remove, --drop-vectors, --discard-unfinished and --compact.")
    db = Path(db)
    name = drop_vectors if remove is None else remove
    with Warehouse.open(db) as warehouse:
        warehouse.select(name)
    discard_abandoned_drafts(db.parent)
    size = _size_of([db])
    if name is not None or compact:
        # As any write does, this also migrates an older format.
        with updating(db) as warehouse:
            if name is not None:
                (stored_runs.drop_vectors if remove is None else stored_runs.remove_run)(warehouse, name)
        compaction.compact(db)
        log.info("%s went from %s to %s.", db, size, _size_of([db]))
    if discard_unfinished:
        for path in staging.unfinished_loads(db):
            staging.discard(path)
        discard_leftovers(db)
        for folder in filter(Path.exists, unstored_folders(db)):
            shutil.rmtree(folder)
    with Warehouse.open(db) as warehouse:
        listed = warehouse.table(read_sql("runs"))
    if unfinished := staging.unfinished_loads(db):
        log.info(
            "Found %s, taking %s. "
            "Repeat a load's command to resume it, or delete the work with --discard-unfinished.",
            counted(len(unfinished), "unfinished load"),
            _size_of(unfinished),
        )
    for folder in [*leftovers(db), *filter(Path.exists, unstored_folders(db))]:
        size = _size_of(folder.rglob("*"))
        log.info("An interrupted command left %s (%s). --discard-unfinished deletes it.", folder, size)
    return listed


def _size_of(files: Iterable[Path]) -> str:
    return describe_size(sum(file.stat().st_size for file in files))
