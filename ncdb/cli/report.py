"""Write a report on a run and its leaderboard, as one HTML page that opens offline.

  ncdb report
  ncdb report --run roberta --out reports/roberta

A run is what `ncdb load` or `ncdb score --db` has stored in the warehouse, ncdb's DuckDB file. The
command prints the path of the page, FOLDER/index.html. It also writes each table as CSV and LaTeX,
and each chart as PDF and SVG.
"""

import argparse

from ncdb.api.report import report
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, report)


def run(args: argparse.Namespace) -> None:
    print(call_with_flags(report, args))
