"""Learn a scoring method from your own ratings of compounds or of sentences, on any scale.

  ncdb fit --ratings my-ratings.csv --corpus texte/ --language de --out mine.json
  ncdb fit --ratings rated-sentences.csv --out uses.json
  ncdb score Apfel+Saft --corpus texte/ --language de --method mine.json

The new method is the default method, multilingual, corrected by your ratings. The command prints
how well each of the two agrees with the ratings, using cross-validation for the new one. Without
--corpus, it learns from the rated sentences, or if there are none, from the compounds' words alone.
"""

import argparse

from ncdb.api.fit import fit
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.reporting.output import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, fit)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="table",
        help="Print the figures in this format. The default is table.",
    )


def run(args: argparse.Namespace) -> None:
    write_leaderboard(call_with_flags(fit, args), argparse.Namespace(format=args.format, out=None))
