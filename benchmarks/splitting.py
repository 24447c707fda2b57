"""Measures how often the splitter finds a closed compound's head.

    python benchmarks/splitting.py DATA

LADEC's parses were checked by people. The German parses were made by a program, so that figure shows
agreement rather than accuracy. A seeded sample of the disagreements is printed for inspection.
"""

import csv
import random
import sys
from collections import defaultdict
from pathlib import Path

from ncdb.inputs.splitting import split_word

N_SHOWN = 40


def compare(name: str, heads: dict[str, set[str]]) -> None:
    splits = {word: split_word(word) for word in heads}
    others = [word for word, split in splits.items() if split and split.head.lower() not in heads[word]]
    n_unsplit = sum(split is None for split in splits.values())
    n_same = len(heads) - len(others) - n_unsplit
    print(
        f"{name}: {n_same / len(heads):.1%} of {len(heads):,} have the same head, "
        f"{len(others)} another, and {n_unsplit} were not split"
    )
    for word in random.Random(0).sample(others, min(N_SHOWN, len(others))):
        print(f"  {word}: {splits[word].modifier} + {splits[word].head}, not {' or '.join(heads[word])}")


def main(data: Path) -> None:
    english = defaultdict(set)
    with (data / "ratings/LADECv1-2019.csv").open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            if row["correctParse"] == "yes":
                english[row["stim"]].add(row["c2"])
    compare("LADEC", english)
    with (data / "static/labels-de.tsv").open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream, delimiter="\t")
        compare("labels-de", {row["compound"]: {row["head"].lower()} for row in rows})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
