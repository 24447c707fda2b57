"""Sample compounds' sentences from a corpus, encode them with a model, and try every setting.

  ncdb load --ratings ratings.tsv --corpus sentences.tsv.gz
  ncdb load --ratings list.txt --corpus news/ --model xlm-roberta-base --layers 0-1 --run news

This is the search of Miletić and Schulte im Walde. A setting is one way to get a score from the
model's layers, and the command prints the settings that agree best with your ratings. With a plain
list of compounds instead of ratings, it only computes the scores. Rated sentences need no --corpus.

The sample and its scores are stored as a run, and the ratings as a rating set. Both go into the
warehouse, a DuckDB file that `ncdb report`, `ncdb query` and `ncdb methods` read. You can repeat
the command to resume it, to raise --max-sequences, or after correcting the ratings. No sentence is
encoded twice.
"""

import argparse

from ncdb.api.load import load
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, load)


def run(args: argparse.Namespace) -> None:
    call_with_flags(load, args)
