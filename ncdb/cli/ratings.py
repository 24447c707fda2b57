"""Score the stored runs against another set of ratings. Nothing is encoded.

ncdb ratings other-ratings.csv --rating-set other
ncdb query sql/best.sql --rating-set other
ncdb ratings --remove other
"""

import argparse
import logging
import shlex
from pathlib import Path

from ncdb.api.keywords import input_parameters, visible_name
from ncdb.api.removal import remove_set
from ncdb.cli.flags import DB, add_flags, as_argument_type, inputs_from, is_removing
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.correlating import correlate, store_ratings
from ncdb.grid.load.summary import best_settings
from ncdb.inputs.options import TableOptions
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import NewRatings, runs_covering, scored_compounds


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="several files combine")
    parser.add_argument(
        "--rating-set", type=as_argument_type(visible_name), metavar="NAME", help="default: after the file"
    )
    parser.add_argument("--run", metavar="NAME", help="default: every run that has some of the compounds")
    parser.add_argument("--remove", metavar="NAME", help="delete a rating set, and its correlations")
    add_flags(parser, *input_parameters(TableOptions, "head_first", "language"), DB)


def run(args: argparse.Namespace) -> None:
    if is_removing(args, args.files):
        remove_set(args.db, "rating_set", args.remove)
        return
    known = []
    if args.run or args.db.exists():
        with Warehouse.open(args.db, patiently=True) as warehouse:
            if args.run:
                warehouse.require("run", args.run)
            known = scored_compounds(warehouse, args.run)
    ratings = require_ratings(read_ratings(args.files, inputs_from(args), known=known), args.files[0])
    with updating(args.db) as warehouse:
        name = store_ratings(warehouse, NewRatings(ratings, args.files, args.rating_set))
        lines = [f'Rating set "{name}": {len(ratings.compounds):,} compounds.', *ratings.notes]
        runs = [args.run] if args.run else runs_covering(warehouse, name)
        for run in runs:
            correlate(warehouse, run, name)
            lines += [f'Run "{run}":', *best_settings(warehouse, run, name)]
    logging.getLogger("ncdb.summary").info("%s", "\n".join(lines))
    if not runs:
        flags = shlex.join(["--rating-set", name, *(["--language", args.language] if args.language else [])])
        print(
            f"No run has any of these compounds yet. `ncdb methods {flags}` scores them from their words "
            "alone, and `ncdb load` from a corpus."
        )
