"""Lemmas from simplemma and word frequencies from wordfreq, by language code. Each loads on first use."""

from collections.abc import Mapping
from functools import cache
from math import log10


@cache
def lemma_dictionary(code: str) -> Mapping[str, str]:
    """Return the lemma of each known word form. The keys are case-sensitive."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary(code)


def zipf_frequency(word: str, code: str) -> float:
    """Return the base-10 logarithm of the word's uses per billion words, or 0 if the word is unknown."""
    frequency = _frequencies(code).get(word.casefold())
    return 9 + log10(frequency) if frequency else 0.0


@cache
def _frequencies(code: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(code)
