"""Judge files of scores against people's ratings, and against each other. It needs no model or warehouse.

  ncdb evaluate mine.csv gpt.csv --ratings gold.tsv

A score file has the column compound, and any of compound_score (or score), head_score and modifier_score.
Higher means more literal. With a column sentence, it scores sentences. Each method is named after its file.
"""

import argparse
from pathlib import Path

from ncdb.api.evaluate import evaluate
from ncdb.cli import input_options
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.cli.output import add_output_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scores", type=Path, nargs="+", metavar="SCORES", help="a file for each method")
    input_options.add_ratings_option(parser, "of compounds or of sentences; several files combine")
    input_options.add_column_option(parser)
    input_options.add_encoding_option(parser)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_leaderboard(evaluate(**input_options.keywords_from(args, "format", "out")), args)
