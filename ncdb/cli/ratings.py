"""Score the stored runs against another set of ratings. Nothing is encoded.

ncdb ratings other-ratings.csv --rating-set other
ncdb query sql/best.sql --rating-set other
ncdb ratings --remove other
"""

import argparse

from ncdb.api.ratings import ratings
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, ratings)


def run(args: argparse.Namespace) -> None:
    call_with_flags(ratings, args)
