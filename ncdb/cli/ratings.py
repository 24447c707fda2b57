"""Store a file of ratings as a rating set, and correlate the stored runs' scores with it.

  ncdb ratings other-ratings.csv --rating-set other
  ncdb query sql/best.sql --rating-set other
  ncdb ratings --remove other

A run is a sample of a corpus with its scores, which `ncdb load` stores in the warehouse, ncdb's
DuckDB file. The command prints each run's best settings for the new ratings, and encodes nothing.
Other commands choose these ratings with --rating-set.
"""

import argparse

from ncdb.api.ratings import ratings
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, ratings)


def run(args: argparse.Namespace) -> None:
    call_with_flags(ratings, args)
