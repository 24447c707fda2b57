"""Write the report: one HTML page that opens offline, and its tables as CSV and LaTeX.

  ncdb report
  ncdb report --run roberta --out reports/roberta

It prints the path of the page, OUT/index.html. The tables go in OUT/tables.
"""

import argparse

from ncdb.api.report import report
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, report)


def run(args: argparse.Namespace) -> None:
    print(call_with_flags(report, args))
