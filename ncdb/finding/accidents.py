"""Tells a compound from a word that merely contains two words, such as plain+tiff.

A logistic model weighs four signals from the language's word lists. It has seen no rating of literalness, so
it does not hold an idiom's meaning against it. `python benchmarks/splitting.py DATA fit` prints its numbers.
"""

from bisect import bisect_left
from collections import Counter
from functools import cache
from itertools import chain
from math import log10
from operator import add
from typing import NamedTuple

from ncdb.inputs.splitting import Split, possible_parts
from ncdb.languages import Language
from ncdb.languages.dictionaries import at_least

_MIN_REST_LENGTH = 4
_COMMON = 3.0
"""The Zipf frequency from which a word is common."""


class SplitSignals(NamedTuple):
    productivity: float
    """How readily the two parts form other compounds."""
    frequency_lead: float
    """How much commoner the word is than its parts. Massacre is hardly rarer than mass and acre."""
    cohesion: float
    """How much likelier the letters at the joint are inside a word than across a space: "ckp" is not."""
    doubled_letter: float
    """1 if the joint divides a doubled letter, which is usually a matter of spelling: pup+pet."""


_MODELS = {
    False: (SplitSignals(4.08, -1.29, -0.83, -3.56), -0.58),
    True: (SplitSignals(2.0, -0.62, 0.06, 0.71), -0.55),
}
"""The weights, and the lowest weighted sum of a compound, by whether the language usually closes its
compounds. They were fitted to English and to German."""


def plausibility(word: str, split: Split, language: Language) -> float:
    """Return how far the evidence for a split lies above the threshold, in log odds."""
    weights, threshold = _MODELS[language.closes_compounds]
    signals = split_signals(word, split, language)
    return sum(weight * signal for weight, signal in zip(weights, signals, strict=True)) - threshold


def split_signals(word: str, split: Split, language: Language) -> SplitSignals:
    start, end = map(language.standard_spelling, (word[: -len(split.head)], split.head.lower()))
    # A head's plural is in fewer words than its singular.
    lemma = language.lemma(end).lower()
    head = lemma if end[:-1] == lemma else end
    return SplitSignals(
        _productivity(start, language, is_head=False) + _productivity(head, language, is_head=True),
        language.frequency(word) - split.score / 2,
        _cohesion(start[-1:], end[:2], language) + _cohesion(start[-2:], end[:1], language),
        start[-1] == end[0],
    )


@cache
def _productivity(part: str, language: Language, is_head: bool) -> float:
    """Among the words that start with a modifier or end in a head, return the log odds of a compound.

    Most words that start with "air" go on with a common word, but few that start with "car" do.
    """
    # Heads are looked up in a list of reversed words, where a common ending becomes a common prefix.
    step = -1 if is_head else 1
    words, prefix = _sorted_words(language, step), part[::step]
    family = words[bisect_left(words, prefix) : bisect_left(words, f"{prefix}\uffff")]
    rests = [word[len(part) :][::step] for word in family if len(word) - len(part) >= _MIN_REST_LENGTH]
    known, common = possible_parts(language), _common_words(language)
    if is_head and language.finding:
        rests = [
            rest if rest in known else rest.removesuffix(language.finding.linking_letter) for rest in rests
        ]
    # A rest that is a rare word may be one by chance, and counts for neither side. The added counts make a
    # part that is in no other word doubtful.
    return log10((sum(rest in common for rest in rests) + 1) / (sum(rest not in known for rest in rests) + 3))


def _cohesion(before: str, after: str, language: Language) -> float:
    """Return the log ratio of how often these letters occur in words to how often they would at a joint."""
    counts, n_words = _letter_groups(language), len(_common_words(language))
    by_chance = (counts[f"{before} "] + 1) * (counts[f" {after}"] + 1) / n_words
    return log10((counts[before + after] + 1) / by_chance)


@cache
def _letter_groups(language: Language) -> Counter[str]:
    """Count the groups of two and three characters in common words. A space marks a word's start or end."""
    text = f" {' '.join(_common_words(language))} "
    pairs = list(map(add, text, text[1:]))
    return Counter(chain(pairs, map(add, pairs, text[2:])))


@cache
def _common_words(language: Language) -> frozenset[str]:
    return at_least(_COMMON, possible_parts(language), language.code)


@cache
def _sorted_words(language: Language, step: int) -> list[str]:
    return sorted(word[::step] for word in possible_parts(language))
