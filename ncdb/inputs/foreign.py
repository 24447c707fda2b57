"""Notices compounds that are plainly not English, where there is no text to tell the language from.

One false alarm stops a whole list, so a doubtful compound passes. Frequencies are on the Zipf scale.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_name
from ncdb.inputs.splitting import MAX_WORD_LENGTH, split_word
from ncdb.inputs.text import list_some, shorten
from ncdb.languages import DEFAULT_LANGUAGE, LANGUAGES
from ncdb.languages.dictionaries import lemma_dictionary, zipf_frequency

_KNOWN = 1.75
"""A word this frequent in English text is at least a loan, as are fraîche and bête."""
_COMMON = 3.0
"""wordfreq's small lists end here. They load quickly enough to try every language."""
_GAP = 2.0
"""A foreign word is this much more frequent in its own language than in English."""
_MOST_PARTS = 3
_WORD = re.compile(r"[^\W\d_]+")


def require_english(names: Iterable[str]) -> None:
    """Ask for --language if any of these compounds is plainly not English."""
    if foreign := [shorten(name) for name in dict.fromkeys(names) if is_foreign(name)]:
        raise NcdbError(
            f"These compounds do not look English: {list_some(foreign)}. Without sentences, ncdb can't "
            "tell the language. Name it with --language, as in --language de, or --language en if it is "
            "English."
        )


def is_foreign(name: str) -> bool:
    words = _WORD.findall(compound_name(name).lower())
    # One such letter is not enough, since β blocker is English.
    if sum("LATIN" not in unicodedata.name(letter, "") for letter in "".join(words)) > 1:
        return True
    if not (unknown := [word for word in words if not _may_be_english(word)]):
        return False
    return _is_common_elsewhere(words, unknown) or (words == unknown and any(map(_splits_elsewhere, words)))


def _may_be_english(word: str) -> bool:
    return (
        zipf_frequency(word, DEFAULT_LANGUAGE) >= _KNOWN
        or word in lemma_dictionary(DEFAULT_LANGUAGE)
        or _is_made_of_english(word, _MOST_PARTS)
    )


def _is_made_of_english(word: str, n_parts: int) -> bool:
    """Say whether the word is up to `n_parts` English words in a row, each of three letters or more."""
    if word in lemma_dictionary(DEFAULT_LANGUAGE) and zipf_frequency(word, DEFAULT_LANGUAGE) >= _KNOWN:
        return True
    return n_parts > 1 and any(
        _is_made_of_english(word[:joint], 1) and _is_made_of_english(word[joint:], n_parts - 1)
        for joint in range(3, min(len(word), MAX_WORD_LENGTH) - 2)
    )


def _is_common_elsewhere(words: Sequence[str], unknown: Sequence[str]) -> bool:
    """Say whether some language has one of the unknown words, and suits all the words as well as English."""
    from wordfreq import available_languages

    return any(
        any(_lead(word, code, "small") >= _GAP for word in unknown)
        and all(_lead(word, code, "small", _COMMON) >= 0 for word in words)
        for code in available_languages("small")
    )


def _splits_elsewhere(word: str) -> bool:
    """Say whether another language splits the word, and is the home of the word or of both its parts."""
    return any(
        _lead(word, code, "best") >= _GAP
        or min(_lead(split.modifier, code, "best"), _lead(split.head, code, "best")) >= 0
        for code, language in LANGUAGES.items()
        if language.splitting and code != DEFAULT_LANGUAGE and (split := split_word(word, language))
    )


def _lead(word: str, code: str, wordlist: str, floor: float = 0) -> float:
    """Return a word's frequency in that language, raised to `floor`, minus its frequency in English."""
    return max(zipf_frequency(word, code, wordlist), floor) - zipf_frequency(word, DEFAULT_LANGUAGE)
