"""Run SQL on the warehouse, read-only, with the vector functions.

  ncdb query sql/ablation.sql
  ncdb query "select * from runs" --format csv
  ncdb query sql/sentences.sql --param compound="flea market" --out sentences.xlsx

A name such as sql/ablation.sql also works outside the checkout: ncdb then runs its packaged copy.
"""

import argparse
import re
import sys
from typing import Any

from ncdb.cli.flags import DB, SELECTION, add_flags
from ncdb.cli.output import add_output_options, write_result
from ncdb.warehouse import Warehouse
from ncdb.warehouse.queries import explained_errors, read_query, run_query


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
    add_flags(parser, *SELECTION)
    add_output_options(parser)
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    sql = read_query(args.query, sys.stdin)
    with Warehouse.open(args.db, args.run, args.rating_set) as warehouse:
        answer(warehouse, sql, dict(args.param), args.format, args.out)


def answer(warehouse: Warehouse, sql: str, parameters: dict[str, str], *output: Any) -> None:
    """Run the SQL and write its rows, if it has any. `output` is passed on to `write_result`."""
    with explained_errors():
        if re.search("leaderboard|ablation_tests|best_statistics|stored_intervals", sql, re.IGNORECASE):
            # Imported here, since it would slow the start of every other query.
            from ncdb.evaluation.leaderboards import complete_older_format

            complete_older_format(warehouse)
        if (result := run_query(warehouse, sql, parameters)) is not None:
            write_result(result, *output)
