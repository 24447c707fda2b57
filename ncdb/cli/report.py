"""Write the report: one HTML page that opens offline, and its tables as CSV and LaTeX.

  ncdb report
  ncdb report --run roberta --out reports/roberta

It prints the path of the page, OUT/index.html. The tables go in OUT/tables.
"""

import argparse
from pathlib import Path

from ncdb.api.report import DEFAULT_FOLDER, report
from ncdb.cli.input_options import keywords_from
from ncdb.cli.options import add_db_option, add_selection_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=DEFAULT_FOLDER, metavar="FOLDER", help="default: %(default)s"
    )
    add_selection_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    print(report(**keywords_from(args)))
