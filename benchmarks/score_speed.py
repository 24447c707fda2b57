"""The time of `ncdb score` as a share of an all-layer `ncdb load` of the same sentences, start-up included.

python benchmarks/score_speed.py $DATA/en280 [--max-sequences 10]
"""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings


def seconds(*arguments):
    """Wall-clock and CPU time of one ncdb command."""
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "ncdb", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="with ratings.tsv and sentences.tsv.gz")
    parser.add_argument("--max-sequences", type=int, default=10)
    args = parser.parse_args()
    ratings = args.folder / "ratings.tsv"
    with TemporaryDirectory() as scratch:
        # A load also samples long sentences, so both get a corpus that holds only what `ncdb score` reads.
        corpus = Path(scratch, "sentences.csv")
        write_sample(args.folder, args.max_sequences, corpus)
        shared = ("--corpus", corpus, "--max-sequences", args.max_sequences, "--device", "cpu")
        score = seconds("score", "--compounds", ratings, *shared)
        load = seconds("load", "--ratings", ratings, *shared, "--db", Path(scratch, "load.duckdb"))
    for clock, part, whole in zip(("wall", "CPU"), score, load, strict=True):
        print(f"{clock}: score {part:.1f} s, load {whole:.1f} s, ratio {part / whole:.2f}")


def write_sample(folder, size, path):
    compounds = read_ratings([folder / "ratings.tsv"]).compounds
    corpus = find_corpus([folder / "sentences.tsv.gz"])
    sample = sample_corpus(corpus, compounds, Inputs(max_sequences=size))
    rows = [(name, item.text) for name, items in sample.sequences.items() for item in items[:size]]
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("compound", "sentence"), *rows])
    print(f"{len(rows):,} sentences")


if __name__ == "__main__":
    main()
