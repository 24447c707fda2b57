"""Learn a scoring method from your own ratings of compounds or of sentences, on any scale.

  ncdb fit --ratings my-ratings.csv --corpus texte/ --language de --out mine.json
  ncdb fit --ratings labelled-sentences.csv --out uses.json
  ncdb score Apfel+Saft --corpus texte/ --language de --method mine.json

It starts from the default method, and prints a cross-validated figure beside the default's.
"""

import argparse
from pathlib import Path

from ncdb.api.fit import fit
from ncdb.cli import input_options
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.cli.options import add_device_option
from ncdb.methods.multilingual.fitting import HOLD_OUTS
from ncdb.reporting.output import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    input_options.add_ratings_option(parser, "of compounds, or of sentences, which need no --corpus")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.json", help="the method to write")
    parser.add_argument(
        "--hold-out",
        choices=HOLD_OUTS,
        default=HOLD_OUTS[0],
        help="what the folds never split (default: %(default)s)",
    )
    parser.add_argument("--format", choices=FORMATS, default="table", help="of the printed figures")
    input_options.add_column_option(parser)
    add_device_option(parser)
    input_options.add_corpus_options(parser, required=False)
    input_options.add_matching_options(parser)
    input_options.add_sampling_options(parser)


def run(args: argparse.Namespace) -> None:
    board = fit(**input_options.keywords_from(args, "format"))
    write_leaderboard(board, argparse.Namespace(format=args.format, out=None))
