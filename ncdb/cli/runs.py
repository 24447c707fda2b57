"""List the warehouse's runs, or free disk space.

ncdb runs
ncdb runs --drop-vectors bert-base-uncased
ncdb runs --remove bert-base-uncased
"""

import argparse
import logging
import shutil
from collections.abc import Iterable
from pathlib import Path

from ncdb.cli.flags import DB, add_flags
from ncdb.cli.output import add_output_options, write_result
from ncdb.drafts import discard_abandoned_drafts
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.load import staging
from ncdb.methods.unstored import unstored_folders
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.compaction import compact, describe_size, discard_leftovers, leftovers
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--remove", metavar="NAME", help="delete a run")
    action.add_argument("--drop-vectors", metavar="NAME", help="delete a run's vectors and keep its results")
    action.add_argument(
        "--discard-unfinished", action="store_true", help="delete the work of interrupted commands"
    )
    action.add_argument("--compact", action="store_true", help="give the file's unused space back")
    add_output_options(parser)
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    name = args.drop_vectors if args.remove is None else args.remove
    with Warehouse.open(args.db) as warehouse:
        warehouse.select(name)
    discard_abandoned_drafts(args.db.parent)
    size = _size_of([args.db])
    if name is not None or args.compact:
        # As any write does, this also migrates an older format.
        with updating(args.db) as warehouse:
            if name is not None:
                (runs.drop_vectors if args.remove is None else runs.remove_run)(warehouse, name)
        compact(args.db)
        log.info("%s went from %s to %s.", args.db, size, _size_of([args.db]))
    if args.discard_unfinished:
        for path in staging.unfinished_loads(args.db):
            staging.discard(path)
        discard_leftovers(args.db)
        for folder in filter(Path.exists, unstored_folders(args.db)):
            shutil.rmtree(folder)
    with Warehouse.open(args.db) as warehouse:
        write_result(warehouse.table(read_sql("runs")), args.format, args.out)
    if unfinished := staging.unfinished_loads(args.db):
        log.info(
            "%d unfinished load(s), %s in all. Repeat a command to resume it, or use --discard-unfinished.",
            len(unfinished),
            _size_of(unfinished),
        )
    for folder in [*leftovers(args.db), *filter(Path.exists, unstored_folders(args.db))]:
        size = _size_of(folder.rglob("*"))
        log.info("An interrupted command left %s (%s). --discard-unfinished deletes it.", folder, size)


def _size_of(files: Iterable[Path]) -> str:
    return describe_size(sum(file.stat().st_size for file in files))
