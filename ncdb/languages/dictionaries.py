"""Lemmas from simplemma and word frequencies from wordfreq, by language code. Each loads on first use."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cache
from math import log10

_MAX_PLURAL_LEAD = 1.0
"""How much more frequent than its singular a plural may be, on the Zipf scale."""


@cache
def lemma_dictionary(code: str) -> Mapping[str, str]:
    """Return the lemma of each known word form. The keys are case-sensitive."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary(code)


def zipf_frequency(word: str, code: str, wordlist: str = "best") -> float:
    """Return the base-10 logarithm of the word's uses per billion words, or 0 if the word is unknown."""
    frequency = _frequencies(code, wordlist).get(word.casefold())
    return 9 + log10(frequency) if frequency else 0.0


def at_least(zipf: float, words: Iterable[str], code: str) -> frozenset[str]:
    """Return the words that have at least this Zipf frequency. This is quicker than asking for each."""
    frequencies = _frequencies(code, "best")
    lowest = min(value for value in set(frequencies.values()) if 9 + log10(value) >= zipf)
    return frozenset(word for word in words if frequencies.get(word.casefold(), 0) >= lowest)


def noun_lemma(word: str, code: str, rules: Iterable[tuple[str, str]]) -> str:
    """Return the lemma of a lower-case word, reading an inflected one as a plural if it can be one."""
    lemma = lemma_dictionary(code).get(word, "")
    return lemma if lemma == word else commonest_singular(word, code, rules) or lemma


def commonest_singular(word: str, code: str, rules: Iterable[tuple[str, str]]) -> str:
    """Undo a plural ending by each pattern and replacement, and return the commonest known word, or ""."""
    forms = sorted({re.sub(pattern, ending, word, count=1) for pattern, ending in rules} - {word})
    known = {form: zipf_frequency(form, code) for form in forms if form in lemma_dictionary(code)}
    best = max(known, key=known.__getitem__, default="")
    return best if best and zipf_frequency(word, code) - known[best] <= _MAX_PLURAL_LEAD else ""


def continuations(start: str, code: str) -> list[str]:
    """Return the rest of each word that begins with these letters."""
    words, start = _sorted_words(code), start.casefold()
    family = words[bisect_left(words, start) : bisect_left(words, f"{start}\uffff")]
    return [word[len(start) :] for word in family]


@cache
def _sorted_words(code: str) -> list[str]:
    return sorted(_frequencies(code, "best"))


@cache
def _frequencies(code: str, wordlist: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(code, wordlist)
