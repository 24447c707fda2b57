"""Removes a rating set, a vector set or a label set, for the commands that store those."""

import logging
from pathlib import Path
from typing import TypeGuard

from ncdb.errors import NcdbError, UsageError
from ncdb.evaluation.leaderboards import updating
from ncdb.warehouse import Warehouse
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def is_removing(remove: str | None, files: object) -> TypeGuard[str]:
    """Say whether a function that stores a named set is to remove one instead."""
    if (remove is None) != bool(files):
        raise UsageError("Give either a file to store, or --remove NAME.")
    return remove is not None


def remove_set(db: Path, kind: str, name: str) -> None:
    """Delete the set, and whatever was computed from it."""
    with Warehouse.open(db) as warehouse:
        warehouse.require(kind, name)
        if kind == "rating_set" and warehouse.value("select is_of_labels(?)", name):
            raise NcdbError(f'"{name}" holds the labels of a label set. `ncdb label --remove` removes those.')
    with updating(db) as warehouse:
        warehouse.delete((), **{kind: name})
        if kind == "label_set":
            warehouse.execute(read_sql("labels/delete_unused_lexicons"))
    log.info('Removed the %s "%s", and what was computed from it.', kind.replace("_", " "), name)
    if kind == "vector_set":
        compact(db)
