"""Splits a closed compound into its modifier and head: Apfel+Saft, foot+ball.

Among the splits into two dictionary words, the one with the most frequent parts wins (Koehn and Knight,
2003). All frequencies are on the Zipf scale: the base-10 logarithm of a word's uses per billion words.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from math import log10
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.text import shorten
from ncdb.languages import LANGUAGES, Language, get_language
from ncdb.languages.base import SplittingRules
from ncdb.languages.dictionaries import at_least, continuations, lemma_dictionary, zipf_frequency

MAX_WORD_LENGTH = 60
_GUESSED = (LANGUAGES["en"], LANGUAGES["de"])
"""The languages among which a word's own is guessed. Dutch is too like both, so it is used only if known."""
_MIN_PART_FREQUENCY = 1.5
_FREQUENCY_CAP = 5.5
"""A part's frequency counts only up to this. Commoner words are function words, which prove nothing."""
_MAX_FREQUENCY_GAP = 1.2
"""How much rarer a part may be than the whole word."""
_MIN_SCORE = 4.0
_MIN_NESTED_LENGTH = 9
"""The length from which an unknown modifier is itself tried as a compound."""
_MIN_SHORT_HEAD_FREQUENCY = 4.5
"""After such a modifier, a head of three letters must be this common, as Amt is and Mus is not."""
_LINK_PENALTY = 0.6
_INFLECTION_PENALTY = 0.8
_INFLECTION_RANKING_PENALTY = 2.0
"""A further penalty that applies only when splits compete, so that nut+shell beats nuts+hell."""
_FORM_RANKING_PENALTY = 2.0
"""Likewise for a form that the modifier is unlikely to take: Wand has no form Wander."""
_MAX_JOINT_SHIFT = 2
_MIN_FAMILY_HEAD_FREQUENCY = 3.0


class NoSplitError(NcdbError):
    """A compound was given without its modifier and head, and they can't be inferred."""


class Split(NamedTuple):
    modifier: str
    head: str
    """The end of the word, with its inflection."""
    score: float
    """The sum of the parts' frequencies, minus the penalties for a linking element or an inflection."""
    doubt: float = 0.0
    """The penalties that apply only when splits compete."""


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
    languages = [language] if language else _GUESSED
    frequencies = {each: each.frequency(word.lower()) for each in languages}
    highest = max(frequencies.values())
    # A lower-case "bestseller" is English although German uses it more, since German would capitalise it.
    by_case = [
        each
        for each, frequency in frequencies.items()
        if word.islower() and not each.capitalises_nouns and frequency > max(0, highest - 1)
    ]
    by_frequency = [each for each, frequency in frequencies.items() if frequency == highest]
    for likely in (by_case, by_frequency):
        if splits := [(split, each) for each in likely for split in _plausible_splits(word.lower(), each)]:
            return _likeliest(word.lower(), splits)
    return None


def closed_parts(word: str, code: str) -> tuple[str, str]:
    """Return the modifier and head of a word that the user gave as a compound, or raise `NoSplitError`."""
    language = get_language(code)
    known = language if language.splitting and language not in _GUESSED else None
    if not (split := split_word(word, known)):
        languages = known.name if known else " or ".join(each.name for each in _GUESSED)
        raise NoSplitError(
            f"{shorten(word)} has no plausible split in {languages}. Mark its joint, as in Apfel+Saft, "
            'or put a compound of two words in quotes, as in "flea market".'
        )
    return split.modifier, split.head


@cache
def possible_parts(language: Language) -> frozenset[str]:
    """Return the dictionary's word forms that are frequent enough to be part of a compound, in lower case."""
    return at_least(_MIN_PART_FREQUENCY, map(str.lower, lemma_dictionary(language.code)), language.code)


def _likeliest(word: str, splits: list[tuple[Split, Language]]) -> Split:
    """Choose among a word's splits.

    A letter at the joint may fit either part, as in Arbeits+amt and Seiden+samt. Other compounds then show
    which form the modifier takes: many start with Arbeits or Seiden, and few with Arbeit or Seidens.
    """
    best, language = max(splits, key=lambda pair: pair[0].score - pair[0].doubt)
    rivals = [
        split
        for split, each in splits
        if each is language and abs(len(split.head) - len(best.head)) <= _MAX_JOINT_SHIFT
    ]
    if not language.closes_compounds or all(split.head == best.head for split in rivals):
        return best
    return max(
        rivals,
        key=lambda split: (
            split.score - split.doubt + log10(1 + _family_size(word[: -len(split.head)], language))
        ),
    )


@lru_cache(maxsize=1 << 14)
def _family_size(start: str, language: Language) -> int:
    """Count the words that are made of these letters and a common noun."""
    return sum(
        len(rest) > 3
        and zipf_frequency(rest, language.code) >= _MIN_FAMILY_HEAD_FREQUENCY
        and (language.lemma(rest).istitle() or not language.capitalises_nouns)
        for rest in continuations(language.standard_spelling(start), language.code)
    )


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
                doubt = _INFLECTION_RANKING_PENALTY * is_inflected + _form_doubt(start, stem, language, rules)
                splits.append(Split(written, cased(end), score, doubt))
            elif (
                len(stem) >= _MIN_NESTED_LENGTH
                and (len(end) > 3 or (start != stem and head.score >= _MIN_SHORT_HEAD_FREQUENCY))
                and start.startswith(stem)
                and (inner := split_word(stem, language))
            ):
                # The modifier is a compound that is too rare for the dictionary: Donaudampfschifffahrt.
                score, doubt = (
                    inner.score / 2 + head.score - penalty,
                    _form_doubt(start, stem, language, rules),
                )
                nested.append(Split(cased(stem), cased(end), score, doubt))
    return [split for split in splits or nested if split.score >= _MIN_SCORE]


def _form_doubt(start: str, stem: str, language: Language, rules: SplittingRules) -> float:
    """Return the penalty for a modifier that is unlikely to start a compound in this form."""
    if start == stem:
        return _FORM_RANKING_PENALTY * bool(re.fullmatch(rules.unlikely_modifiers, start))
    if rules.unlinker:  # It accepts only forms that the modifier takes.
        return 0.0
    return _FORM_RANKING_PENALTY * (start.startswith(stem) and start not in language.plurals(stem))


def _stems(start: str, rules: SplittingRules) -> Iterator[tuple[str, float]]:
    """Undo each linking element that fits the start of a compound, and yield the stem with its penalty."""
    if rules.unlinker and (stem := rules.unlinker(start)):
        yield stem, _LINK_PENALTY
    for gained, lost in rules.linking_elements:
        if start.endswith(gained) and (len(stem := start.removesuffix(gained)) >= 3 or not lost):
            yield stem + lost, _LINK_PENALTY * (bool(gained) + 2 * bool(lost))


def _as_part(part: str, word: str, language: Language, rules: SplittingRules) -> _Part | None:
    """Look up a possible part of the word. Return None if it is unknown, a name, too short or too rare."""
    frequency = language.frequency(part)
    if frequency < _MIN_PART_FREQUENCY or (len(part) < 3 and part not in rules.short_words):
        return None
    # A common word is not made of rare ones (Kar+Toffel). The limit is stricter for short parts, which
    # often occur by chance (win+dow).
    max_gap = _MAX_FREQUENCY_GAP * (1 if len(part) > 3 else 0 if word.endswith(part) else 0.5)
    if language.frequency(word) - frequency > max_gap:
        return None
    lemma = language.lemma(part)
    if not lemma or (lemma.istitle() and not language.capitalises_nouns):
        return None
    return _Part(lemma, lemma.istitle(), min(frequency, _FREQUENCY_CAP))
