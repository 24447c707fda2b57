"""Test files of scores against ratings and against each other, and print their leaderboard.

  ncdb evaluate mine.csv gpt.csv --ratings ratings.tsv

A score file is a table with the column compound, and any of compound_score (or score), head_score
and modifier_score. Higher means more literal. To score single sentences, add a column sentence.
Each file is one method, which is named after the file. The ratings are a table with the columns
compound and rating, on any scale. The command needs no model, and stores nothing.
"""

import argparse

from ncdb.api.evaluate import evaluate
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, evaluate)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_leaderboard(call_with_flags(evaluate, args), args)
