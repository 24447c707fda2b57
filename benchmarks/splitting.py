"""Measures how closed compounds are split, and how well `ncdb find` tells them from accidents like car+pet.

    python benchmarks/splitting.py DATA [heads] [accidents] [fit]

LADEC's parses were checked by people. The German parses were made by a program, so that figure shows
agreement rather than accuracy. A seeded sample of the disagreements is printed for inspection.

`fit` prints the numbers for ncdb/finding/accidents.py. It reads only the tuning half of each list of words.
The accidents were labelled by a model: the English ones among the words of Wikipedia that can be split.
"""

import csv
import random
import sys
from collections import defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.optimize import minimize

from ncdb.finding.accidents import SplitSignals, split_signals
from ncdb.finding.closed_compounds import ClosedJudge
from ncdb.finding.tagging import CoarseTagger
from ncdb.inputs.splitting import split_word
from ncdb.languages import get_language

N_SHOWN = 40
KEPT = {"en": 0.89, "de": 0.965}
"""The share of real compounds that each threshold is set to accept."""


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


def read(path: Path, delimiter: str = "\t") -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def ladec(data: Path, correct_parse: str) -> dict[str, set[str]]:
    """Return the heads of LADEC's words by its right ("yes") or wrong ("no") parses."""
    words = defaultdict(set)
    for row in read(data / "ratings/LADECv1-2019.csv", ","):
        if row["correctParse"] == correct_parse:
            words[row["stim"]].add(row["c2"])
    return words


def heads(data: Path) -> None:
    compare("LADEC", ladec(data, "yes"))
    compare(
        "labels-de", {row["compound"]: {row["head"].lower()} for row in read(data / "static/labels-de.tsv")}
    )


def word_lists(data: Path) -> dict[tuple[str, str], dict[str, set[str] | None]]:
    """Return lists of words by language and kind. A word has the heads that count, or None if any does."""
    false = Path(__file__).with_name("accidents-model-labelled.txt").read_text(encoding="utf-8").split()
    lists = defaultdict(dict)
    lists["en", "compounds"], lists["en", "wrong parses"] = ladec(data, "yes"), ladec(data, "no")
    lists["en", "accidents"] = dict.fromkeys(false)
    for row in read(data / "static/verdicts-de.tsv"):
        kind = "accidents" if row["verdict"] == "not-a-compound" else "compounds"
        lists["de", kind][row["compound"].lower()] = None
    return lists


def is_for_tuning(word: str) -> bool:
    """Halve the words, keeping a regular plural with its singular."""
    return crc32(word.removesuffix("s").encode()) % 2 == 0


def judge_of(code: str) -> ClosedJudge:
    language = get_language(code)
    return ClosedJudge(language, language.finding, CoarseTagger(language.finding.tagger))


def accidents(data: Path) -> None:
    """Print the share of each list whose split `find` accepts, before it looks at the word's uses."""
    for (code, kind), words in word_lists(data).items():
        judge, halves = judge_of(code), defaultdict(list)
        for word, right in words.items():
            split = judge.split(word)
            halves[is_for_tuning(word)].append(bool(split) and (not right or split.head in right))
        print(
            f"{code} {kind}: {np.mean(halves[False]):.1%} of {len(halves[False]):,} held out are accepted, "
            f"and {np.mean(halves[True] + halves[False]):.1%} of all {len(words):,}"
        )


def fit(data: Path) -> None:
    lists = word_lists(data)
    for code, share in KEPT.items():
        real, false = (tuning_examples(code, lists[code, kind]) for kind in ("compounds", "accidents"))
        weights = minimize(loss, np.zeros(1 + len(SplitSignals._fields)), (real, false)).x[1:].round(2)
        n_kept = round(share * sum(map(is_for_tuning, lists[code, "compounds"])))
        print(f"{code}: weights {weights.tolist()}, threshold {np.sort(real[0] @ weights)[-n_kept]:.2f}")


def tuning_examples(code: str, words: dict[str, set[str] | None]) -> tuple[np.ndarray, np.ndarray]:
    """Return the signals and the importance of each word of the tuning half that can be split."""
    judge = judge_of(code)
    splits = {
        word: split
        for word in filter(is_for_tuning, words)
        if (split := judge.candidate_split(word)) and (not words[word] or split.head in words[word])
    }
    signals = [split_signals(word, split, judge.language) for word, split in splits.items()]
    # Most listed words are too rare for `find` to meet, so frequent ones count for more.
    return np.array(signals), np.exp([judge.language.frequency(word) for word in splits])


def loss(parameters: np.ndarray, real: tuple, false: tuple) -> float:
    """Return the logistic loss, in which the two classes count equally."""
    return sum(
        np.average(np.logaddexp(0, -sign * (parameters[0] + signals @ parameters[1:])), weights=importance)
        for sign, (signals, importance) in ((1, real), (-1, false))
    )


if __name__ == "__main__":
    measures = {"heads": heads, "accidents": accidents, "fit": fit}
    for chosen in sys.argv[2:] or measures:
        measures[chosen](Path(sys.argv[1]))
