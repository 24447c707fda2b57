"""Splits a closed compound into its modifier and head: Apfel+Saft, foot+ball.

Among the splits into two dictionary words, the one with the most frequent parts wins (Koehn and Knight,
2003). All frequencies are on the Zipf scale: the base-10 logarithm of a word's uses per billion words.
"""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.text import list_some, shorten
from ncdb.languages import LANGUAGES, Language
from ncdb.languages.base import SplittingRules
from ncdb.languages.dictionaries import lemma_dictionary, zipf_frequency

log = logging.getLogger(__name__)

MAX_WORD_LENGTH = 60
_MIN_PART_FREQUENCY = 1.5
_FREQUENCY_CAP = 5.5
"""A part's frequency counts only up to this. Commoner words are function words, which prove nothing."""
_MAX_FREQUENCY_GAP = 1.2
"""How much rarer a part may be than the whole word."""
_MIN_SCORE = 4.0
_MIN_NESTED_LENGTH = 9
"""The length from which an unknown modifier is itself tried as a compound."""
_LINK_PENALTY = 0.6
_INFLECTION_PENALTY = 0.8
_INFLECTION_RANKING_PENALTY = 2.0
"""A further penalty that applies only when splits compete, so that nut+shell beats nuts+hell."""


class NoSplitError(NcdbError):
    """A single word was given without its modifier and head, and has no plausible split."""


class Split(NamedTuple):
    modifier: str
    head: str
    """The end of the word, with its inflection."""
    score: float
    """The sum of the parts' frequencies, minus the penalties for a linking element or an inflection."""
    is_inflected: bool = False
    """Whether the modifier is an inflected form."""


class _Part(NamedTuple):
    lemma: str
    is_noun: bool
    """Always false in a language that does not capitalise nouns, where the dictionary doesn't show it."""
    score: float


@lru_cache(maxsize=1 << 16)
def split_word(word: str, language: Language | None = None) -> Split | None:
    """Return the word's likeliest split, or None if no split is plausible.

    Without a language, the word is split in the language in which it is most frequent.
    """
    if not word.lower().isalpha() or len(word) > MAX_WORD_LENGTH:
        return None
    languages = [language] if language else _languages_with_splitting()
    frequencies = {each: zipf_frequency(word, each.code) for each in languages}
    highest = max(frequencies.values())
    # A lower-case "bestseller" is English although German uses it more, since German would capitalise it.
    by_case = [
        each
        for each, frequency in frequencies.items()
        if word.islower() and not each.capitalises_nouns and frequency > max(0, highest - 1)
    ]
    by_frequency = [each for each, frequency in frequencies.items() if frequency == highest]
    for likely in (by_case, by_frequency):
        if splits := [split for each in likely for split in _plausible_splits(word.lower(), each)]:
            return max(splits, key=lambda s: s.score - _INFLECTION_RANKING_PENALTY * s.is_inflected)
    return None


def closed_parts(word: str) -> tuple[str, str]:
    """Return the modifier and head of a word that the user gave as a compound, or raise `NoSplitError`."""
    if not (split := split_word(word)):
        languages = " or ".join(language.name for language in _languages_with_splitting())
        raise NoSplitError(
            f"{shorten(word)} has no plausible split in {languages}. Mark its joint, as in Apfel+Saft, "
            'or put a compound of two words in quotes, as in "flea market".'
        )
    return split.modifier, split.head


def show_splits(texts: Iterable[str]) -> None:
    """Log how the single words among these compounds were split, and warn about those that were not."""
    splits = {text: split_word(text) for text in texts if text.isalpha()}
    advice = "mark its joint, as in Apfel+Saft, or give its modifier and head in a table."
    if made := [f"{word} = {split.modifier} + {split.head}" for word, split in splits.items() if split]:
        log.info("Split %s. To correct one, %s", list_some(made, 20), advice)
    if unsplit := [word for word, split in splits.items() if not split]:
        log.warning(
            "Left out for want of a plausible split: %s. To keep one, %s", list_some(unsplit, 20), advice
        )


@cache
def possible_parts(language: Language) -> frozenset[str]:
    """Return the dictionary's word forms that are frequent enough to be part of a compound, in lower case."""
    words = (word.lower() for word in lemma_dictionary(language.code))
    return frozenset(word for word in words if zipf_frequency(word, language.code) >= _MIN_PART_FREQUENCY)


def _languages_with_splitting() -> list[Language]:
    return [language for language in LANGUAGES.values() if language.splitting]


def _plausible_splits(word: str, language: Language) -> list[Split]:
    if not (rules := language.splitting):
        return []
    splits, nested = [], []
    for boundary in range(2, len(word) - 1):
        start, end = word[:boundary], word[boundary:]
        head = _as_part(end, word, language, rules)
        if not head or re.search(rules.affixes, f"{start}+{end}"):
            continue
        if language.capitalises_nouns and not head.is_noun:
            continue
        cased = str.title if head.is_noun else str.lower
        for stem, penalty in _stems(start, rules):
            if modifier := _as_part(stem, word, language, rules):
                is_inflected = modifier.lemma.lower() != stem
                if is_inflected and not start.startswith(stem):
                    continue
                penalty += _INFLECTION_PENALTY * is_inflected
                score = modifier.score + head.score - penalty
                written = modifier.lemma if modifier.is_noun else stem
                splits.append(Split(written, cased(end), score, is_inflected))
            elif (
                len(stem) >= _MIN_NESTED_LENGTH
                and len(end) > 3
                and start.startswith(stem)
                and (inner := split_word(stem, language))
            ):
                # The modifier is a compound that is too rare for the dictionary: Donaudampfschifffahrt.
                nested.append(Split(cased(stem), cased(end), inner.score / 2 + head.score - penalty))
    return [split for split in splits or nested if split.score >= _MIN_SCORE]


def _stems(start: str, rules: SplittingRules) -> Iterator[tuple[str, float]]:
    """Undo each linking element that fits the start of a compound, and yield the stem with its penalty."""
    for gained, lost in rules.linking_elements:
        if start.endswith(gained) and (len(stem := start.removesuffix(gained)) >= 3 or not lost):
            yield stem + lost, _LINK_PENALTY * (bool(gained) + 2 * bool(lost))


def _as_part(part: str, word: str, language: Language, rules: SplittingRules) -> _Part | None:
    """Look up a possible part of the word. Return None if it is unknown, a name, too short or too rare."""
    frequency = zipf_frequency(part, language.code)
    if frequency < _MIN_PART_FREQUENCY or (len(part) < 3 and part not in rules.short_words):
        return None
    # A common word is not made of rare ones (Kar+Toffel). The limit is stricter for short parts, which
    # often occur by chance (win+dow).
    max_gap = _MAX_FREQUENCY_GAP * (1 if len(part) > 3 else 0 if word.endswith(part) else 0.5)
    if zipf_frequency(word, language.code) - frequency > max_gap:
        return None
    lemma = language.lemma(part)
    if not lemma or (lemma.istitle() and not language.capitalises_nouns):
        return None
    return _Part(lemma, lemma.istitle(), min(frequency, _FREQUENCY_CAP))
