"""Finds the joint of a closed German or English compound: Apfel+Saft, foot+ball.

Of the splits into two dictionary words, the one whose parts are commonest wins (Koehn and Knight, 2003).
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log10
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.text import list_some, shorten

log = logging.getLogger(__name__)

LONGEST_WORD = 60
_RAREST_PART = 1.5
"""On the Zipf scale, the logarithm of a word's uses in a billion."""
_COMMONEST_PART = 5.5
"""Above this lie function words, and their frequency is no evidence of a joint."""
_RARER_THAN_WHOLE = 1.2
_LEAST_EVIDENCE = 4.0
_SHORTEST_NESTED = 9
_LINK_COST = 0.6
_INFLECTION_COST = 0.8
_INFLECTION_DOUBT = 2.0
"""A further cost where there is a choice: nut+shell, not nuts+hell."""


class NoSplitError(NcdbError):
    """One word came without its parts, and has no plausible joint."""


class Split(NamedTuple):
    modifier: str
    head: str
    """The word's end, as it is spelled there."""
    evidence: float
    """The sum of the parts' Zipf frequencies, less the cost of a link or an inflection."""
    is_inflected: bool = False


class _Part(NamedTuple):
    lemma: str
    is_noun: bool
    """Known only where nouns have a capital."""
    weight: float


@dataclass(frozen=True)
class _Morphology:
    affixes: str
    """Matches, in start+end, what is spelled like a word but makes no compound: Wissen+schaft, pass+ion."""
    short_words: tuple[str, ...]
    links: tuple[tuple[str, str], ...] = (("", ""),)
    """What a modifier gains and loses at the joint: Esel+s, Schul(e)."""
    capitalises_nouns: bool = False


_MORPHOLOGIES = {
    "en": _Morphology(
        r"^(com|con|des|dis|inter|mis|non|per|pre|pro|res|sub|the|trans)\+"
        r"|\+(able|ably|ally|ant|ate|dom|ent|er|est|ful|ies|ine|ing|ion|ish|ism|ist|ity|less|ment|ness|per|ted)s?$",
        ("ox",),
    ),
    "de": _Morphology(
        r"^(anti|der|des|die|dis|emp|ent|ern|inter|kom|kon|per|prä|pro|sub|trans|ver|zer)\+|er\+ei$"
        r"|(?<!ungs)(?<!ions)\+haft(en)?$"
        r"|\+(ant|bar|ber|chen|ent|erin|ern|heit|ier|innen|ion|ismus|ist|keit|lein|ler|ling|ner|nis|schaft"
        r"|sel|tel|ten|ter|tum|ung)(en)?$",
        ("ei", "öl"),
        (
            *((link, "") for link in ("", "s", "es", "n", "en", "e", "er", "ns", "ens")),
            *[("", "e"), ("", "en"), ("s", "e"), ("el", "eln"), ("er", "ern")],
        ),
        capitalises_nouns=True,
    ),
}
LANGUAGES = tuple(_MORPHOLOGIES)


@lru_cache(maxsize=1 << 16)
def split_word(word: str, language: str | None = None) -> Split | None:
    """The likeliest split, if any is plausible. Without a language, in the one that uses the word most."""
    if not word.lower().isalpha() or len(word) > LONGEST_WORD:
        return None
    uses = {code: zipf(word, code) for code in ([language] if language else LANGUAGES)}
    # German has borrowed bestseller, but would write it with a capital.
    splits = (
        _splits(word, "en") if word.islower() and uses.get("en", 0) > max(0, max(uses.values()) - 1) else []
    )
    splits = splits or [
        s for code in uses if uses[code] == max(uses.values()) for s in _splits(word.lower(), code)
    ]
    return max(
        splits, key=lambda split: split.evidence - _INFLECTION_DOUBT * split.is_inflected, default=None
    )


def closed_parts(word: str) -> tuple[str, str]:
    """The modifier and the head of a word that a user gave as a compound."""
    if not (split := split_word(word)):
        raise NoSplitError(
            f"{shorten(word)} has no plausible split in English or German. Mark its joint, as in Apfel+Saft, "
            'or put a compound of two words in quotes, as in "flea market".'
        )
    return split.modifier, split.head


def show_splits(texts: Iterable[str]) -> None:
    """Say what became of the closed ones among compounds that came without their parts."""
    splits = {text: split_word(text) for text in texts if text.isalpha()}
    advice = "mark its joint, as in Apfel+Saft, or give its modifier and head in a table."
    if made := [f"{word} = {split.modifier} + {split.head}" for word, split in splits.items() if split]:
        log.info("Split %s. To correct one, %s", list_some(made, 20), advice)
    if refused := [word for word, split in splits.items() if not split]:
        log.warning(
            "Left out for want of a plausible split: %s. To keep one, %s", list_some(refused, 20), advice
        )


def zipf(word: str, language: str) -> float:
    frequency = _frequencies(language).get(word.casefold())
    return 9 + log10(frequency) if frequency else 0.0


def lemma_of(word: str, language: str) -> str:
    """Of a word in lower case, as a noun if it can be one. Empty if the word is unknown."""
    lemmas = _dictionary(language)
    if language not in _MORPHOLOGIES or not _MORPHOLOGIES[language].capitalises_nouns:
        return lemmas.get(word, "")
    noun = lemmas.get(title := word.title(), "")
    # The dictionary takes Beutel for a form of beuteln, but knows the noun of Beutels.
    if not noun.istitle() and any(lemmas.get(title + ending) == title for ending in ("s", "n")):
        return title
    lemma = noun if noun.istitle() else lemmas.get(word, noun)
    # The dictionary has some in their old spelling: Paß.
    return lemma.replace("ß", "ss") if "ss" in word else lemma


@cache
def common_words(language: str) -> frozenset[str]:
    """The dictionary's forms that are frequent enough to be a part, in lower case."""
    words = (word.lower() for word in _dictionary(language))
    return frozenset(word for word in words if zipf(word, language) >= _RAREST_PART)


def _splits(word: str, language: str) -> list[Split]:
    morphology, splits, nested = _MORPHOLOGIES[language], [], []
    for joint in range(2, len(word) - 1):
        start, end = word[:joint], word[joint:]
        head = _part(end, word, language)
        if not head or re.search(morphology.affixes, f"{start}+{end}"):
            continue
        if morphology.capitalises_nouns and not head.is_noun:
            continue
        for stem, cost in _stems(start, morphology):
            if modifier := _part(stem, word, language):
                is_inflected = modifier.lemma.lower() != stem
                if is_inflected and not start.startswith(stem):
                    continue
                cost += _INFLECTION_COST * is_inflected
                evidence = modifier.weight + head.weight - cost
                written = modifier.lemma if modifier.is_noun else stem
                splits.append(Split(written, _cased(end, head), evidence, is_inflected))
            elif (
                len(stem) >= _SHORTEST_NESTED
                and len(end) > 3
                and start.startswith(stem)
                and (inner := split_word(stem, language))
            ):
                # Too rare a compound for the dictionary: Donaudampfschifffahrts+kapitän.
                evidence = inner.evidence / 2 + head.weight - cost
                nested.append(Split(_cased(stem, head), _cased(end, head), evidence))
    return [split for split in splits or nested if split.evidence >= _LEAST_EVIDENCE]


def _stems(start: str, morphology: _Morphology) -> Iterator[tuple[str, float]]:
    for gained, lost in morphology.links:
        if start.endswith(gained) and (len(stem := start.removesuffix(gained)) >= 3 or not lost):
            yield stem + lost, _LINK_COST * (bool(gained) + 2 * bool(lost))


def _cased(text: str, like: _Part) -> str:
    return text.title() if like.is_noun else text


def _part(part: str, word: str, language: str) -> _Part | None:
    """The part as a word of its own, if it is a plausible one for this word."""
    morphology, frequency = _MORPHOLOGIES[language], zipf(part, language)
    if frequency < _RAREST_PART or (len(part) < 3 and part not in morphology.short_words):
        return None
    # A common word is not made of rare ones, and short ones turn up anywhere: Kar+Toffel, win+dow.
    leeway = _RARER_THAN_WHOLE * (1 if len(part) > 3 else 0 if word.endswith(part) else 0.5)
    if zipf(word, language) - frequency > leeway:
        return None
    lemma = lemma_of(part, language)
    if not lemma or (lemma.istitle() and not morphology.capitalises_nouns):
        return None
    return _Part(lemma, lemma.istitle(), min(frequency, _COMMONEST_PART))


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary(language)


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language)
