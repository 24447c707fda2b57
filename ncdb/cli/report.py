"""Write the report: one HTML page that opens offline, and its tables as CSV and LaTeX.

  ncdb report
  ncdb report --run roberta --out reports/roberta

It prints the path of the page, OUT/index.html. The tables go in OUT/tables.
"""

import argparse
from pathlib import Path

from ncdb.cli.options import add_db_option, add_selection_options
from ncdb.errors import NcdbError
from ncdb.warehouse.connection import connect
from ncdb.warehouse.runs import select_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("reports"), metavar="FOLDER", help="default: %(default)s"
    )
    add_selection_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    from ncdb.reporting.page import write_report

    if args.out.is_file() or args.out.suffix.lower() in (".html", ".htm"):
        raise NcdbError(f"{args.out}: --out takes a folder, in which the page is index.html.")
    with connect(args.db) as connection:
        select_run(connection, args.run, args.rating_set)
        print(write_report(connection, args.out))
