"""Judge files of scores against people's ratings, and against each other. It needs no model or warehouse.

  ncdb evaluate mine.csv gpt.csv --ratings gold.tsv

A score file has the column compound, and any of compound_score (or score), head_score and modifier_score.
Higher means more literal. With a column sentence, it scores sentences. Each method is named after its file.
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
