"""Run SQL on the warehouse, read-only, with the vector functions.

  ncdb query sql/ablation.sql
  ncdb query "select * from runs" --format csv
  ncdb query sql/sentences.sql --param compound="flea market" --out sentences.xlsx

A name such as sql/ablation.sql also works outside the checkout: ncdb then runs its packaged copy.
"""

import argparse
import sys

from ncdb.cli.options import add_db_option, add_selection_options
from ncdb.cli.output import add_output_options, write_result
from ncdb.warehouse.connection import connect
from ncdb.warehouse.queries import explained_errors, read_query, run_query
from ncdb.warehouse.runs import select_run


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.lower(), value


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", default="-", help="a .sql file, SQL, or - for standard input")
    parser.add_argument(
        "--param",
        type=_parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="text for $NAME and getvariable('NAME') in the SQL; may be repeated",
    )
    add_selection_options(parser)
    add_output_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    sql = read_query(args.query, sys.stdin)
    with connect(args.db) as connection, explained_errors():
        select_run(connection, args.run, args.rating_set)
        if "leaderboard" in sql.lower():
            from ncdb.evaluation.stored import complete_leaderboards

            complete_leaderboards(connection)
        if (result := run_query(connection, sql, dict(args.param))) is not None:
            write_result(result, args.format, args.out)
