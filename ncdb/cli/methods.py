"""Add methods to the warehouse, and print its leaderboard: a table of every method against ratings.

  ncdb methods
  ncdb methods --add mine=mine.csv --add idea=idea.sql
  ncdb methods --method mine.json --method chat --server http://127.0.0.1:11434/v1 --model NAME
  ncdb methods --rating-set LABEL_SET --method model.safetensors
  ncdb methods --remove idea

The warehouse is ncdb's DuckDB file. It needs a rating set, which is a file of ratings stored by
`ncdb load` or `ncdb ratings`. A label set from `ncdb label` serves too, and is measured by the AUC.

A score file has the columns that `ncdb evaluate --help` describes, and a .sql file returns the same
columns. Copy sql/my_method.sql to start one. The first call also adds the default method, which
scores the sentences of the run, the sample that `ncdb load` stored. If no run has the rated
compounds, it scores them from their words alone.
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
