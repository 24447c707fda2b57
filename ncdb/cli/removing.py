"""The option --remove of the commands that store a named set."""

import argparse
import logging

from ncdb.errors import UsageError
from ncdb.evaluation.stored import changing
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.connection import connect
from ncdb.warehouse.removal import remove_set
from ncdb.warehouse.runs import require_set

log = logging.getLogger(__name__)


def add_remove_option(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--remove", metavar="NAME", help=f"delete {what}")


def is_removing(args: argparse.Namespace, files: object) -> bool:
    if (args.remove is None) != bool(files):
        raise UsageError("Give either a file to store, or --remove NAME.")
    return args.remove is not None


def remove(args: argparse.Namespace, kind: str) -> None:
    with connect(args.db) as connection:
        require_set(connection, kind, args.remove)
    with changing(args.db) as connection:
        remove_set(connection, kind, args.remove)
    log.info('Removed the %s "%s", and what was computed from it.', kind.replace("_", " "), args.remove)
    if kind == "vector_set":
        compact(args.db)
