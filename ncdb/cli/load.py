"""Find the compounds in a corpus, encode a sample of their sentences, and score every setting.

  ncdb load --ratings ratings.tsv --corpus sentences.tsv.gz
  ncdb load --ratings list.txt --corpus news/ --model xlm-roberta-base --layers 0-1 --run news

Run the same command again to resume it, to raise --max-sequences, or after correcting the ratings:
no sentence is encoded twice.
"""

import argparse

from ncdb.api.load import load
from ncdb.cli.flags import add_flags_of, call_with_flags


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, load)


def run(args: argparse.Namespace) -> None:
    call_with_flags(load, args)
