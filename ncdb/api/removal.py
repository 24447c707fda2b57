"""Removes a rating set, a vector set or a label set, for the commands that store those."""

import logging
from pathlib import Path

from ncdb.evaluation.leaderboards import updating
from ncdb.warehouse import Warehouse
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def remove_set(db: Path, kind: str, name: str) -> None:
    """Delete the set, and whatever was computed from it."""
    with Warehouse.open(db) as warehouse:
        warehouse.require(kind, name)
    with updating(db) as warehouse:
        warehouse.delete((), **{kind: name})
        if kind == "label_set":
            warehouse.execute(read_sql("labels/delete_unused_lexicons"))
    log.info('Removed the %s "%s", and what was computed from it.', kind.replace("_", " "), name)
    if kind == "vector_set":
        compact(db)
