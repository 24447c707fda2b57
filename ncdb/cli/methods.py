"""Add methods to the warehouse, and print its leaderboard: every method against the ratings.

  ncdb methods
  ncdb methods --add mine=mine.csv --add idea=idea.sql
  ncdb methods --method mine.json --method chat --server http://127.0.0.1:11434/v1 --model NAME
  ncdb methods --rating-set LABEL_SET --method model.safetensors
  ncdb methods --remove idea

A file has the columns of `ncdb evaluate`, and SQL returns them: sql/my_method.sql is one to copy. The first
call also scores the run's sentences with the default method of `ncdb score`. Ratings that no run covers are
scored from their words alone. A label set serves as ratings with two values, which are judged by the AUC.
"""

import argparse

from ncdb.api.leaderboard import leaderboard
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, leaderboard)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_leaderboard(call_with_flags(leaderboard, args), args)
