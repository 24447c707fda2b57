"""Download public sets of ratings and sentences, and convert them to tables that ncdb reads.

  ncdb download en280 fr180
  ncdb load --ratings data/en280/ratings.tsv --corpus data/en280/sentences.tsv.gz --max-sequences 10

Each set gets a folder with ratings.tsv, and with sentences.tsv.gz if it has sentences. The command
needs the network. It verifies each file's checksum, and prints each set's credits and terms of use.
"""

import argparse

from ncdb.api.download import download
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.inputs.sets import SETS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "public sets:\n" + "\n".join(
        f"  {name:14}{public.description}" for name, public in SETS.items()
    )
    add_flags_of(parser, download)


def run(args: argparse.Namespace) -> None:
    call_with_flags(download, args)
