"""Fetch public ratings and sentences, check their sums, and prepare them for `ncdb load`.

en280 is the paper's 280 English compounds, with sentences from news and the web (7 MB).

    ncdb download en280
    ncdb load --ratings data/en280/ratings.tsv --corpus data/en280/sentences.tsv.gz --max-sequences 10
"""

import argparse
import shlex
from pathlib import Path

from ncdb.inputs import en280


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", choices=["en280"])
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("data/en280"),
        metavar="FOLDER",
        help="where to write (default: %(default)s)",
    )
    parser.add_argument(
        "--mirror", default=en280.ADDRESS, metavar="URL", help="the base address (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> None:
    prepared = en280.prepare(args.out, args.mirror)
    counts = prepared.n_sentences.values()
    load = ["ncdb", "load", "--ratings", str(prepared.ratings), "--corpus", str(prepared.sentences)]
    print(en280.CREDITS)
    print(f"{prepared.ratings}: {len(counts)} compounds")
    n_covered = sum(count >= 10 for count in counts)
    print(f"{prepared.sentences}: {sum(counts):,} sentences, 10 or more for {n_covered} compounds")
    print(f"\nNext: {shlex.join(load)} --max-sequences 10")
