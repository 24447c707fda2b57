"""Score the stored runs against another set of ratings. Nothing is encoded.

ncdb ratings other-ratings.csv --rating-set other
ncdb query sql/best.sql --rating-set other
ncdb ratings --remove other
"""

import argparse
from pathlib import Path

from ncdb.cli import input_options
from ncdb.cli.options import add_db_option, visible_name
from ncdb.cli.removing import add_remove_option, is_removing, remove
from ncdb.evaluation.stored import changing
from ncdb.grid.load import evaluation
from ncdb.grid.load.summary import best_settings
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.warehouse.connection import connect
from ncdb.warehouse.runs import select_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="several files combine")
    parser.add_argument("--rating-set", type=visible_name, metavar="NAME", help="default: after the file")
    parser.add_argument("--run", metavar="NAME", help="default: every run that has some of the compounds")
    parser.add_argument(
        "--head-first", action="store_true", help="without a head column, the head comes first"
    )
    add_remove_option(parser, "a rating set, and its correlations")
    input_options.add_column_option(parser)
    input_options.add_encoding_option(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    if is_removing(args, args.files):
        remove(args, "rating_set")
        return
    ratings = read_ratings(
        args.files,
        Inputs(columns=input_options.columns_from(args), encoding=args.encoding, head_first=args.head_first),
    )
    require_ratings(ratings, args.files[0])
    if args.run:
        with connect(args.db) as connection:
            select_run(connection, args.run)
    with changing(args.db) as connection:
        name = evaluation.store_ratings(
            connection, evaluation.GivenRatings(ratings, args.files, args.rating_set)
        )
        lines = [f'Rating set "{name}": {len(ratings.compounds):,} compounds.', *ratings.notes]
        runs = [args.run] if args.run else evaluation.runs_covering(connection, name)
        for run in runs:
            evaluation.evaluate(connection, run, name, as_default=False)
            lines += [f'Run "{run}":', *best_settings(connection, run, name)]
    print(*lines, sep="\n")
    if not runs:
        print("No run has any of these compounds yet. `ncdb load` makes one.")
