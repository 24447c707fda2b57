"""Tells which language a text is in.

py3langid does the work. lingua is a little more often right on a single sentence, but starts ten times as
slowly and needs nearly a gigabyte.
"""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from ncdb.errors import NcdbError
from ncdb.languages import DEFAULT_LANGUAGE, get_language, language_code
from ncdb.languages.dictionaries import zipf_frequency
from ncdb.languages.en import MARKER_WORDS

log = logging.getLogger(__name__)

_N_PASSAGES, _PASSAGE_SIZE = 30, 600
_CONFIDENT = 0.7
_MAJORITY = 2 / 3
_MARKER_SHARE = 0.05
"""A passage with this share of English marker words needs no identifier, which is slow to start."""
_SHORT = 50
"""Below this number of words, the identifier can be confident and wrong."""
_WORD = re.compile(r"[^\W\d_]+")


def identify_language(sentences: Sequence[str]) -> str:
    """Return the code of the language that most of the sentences are in, and name it in the log."""
    size = len(sentences) // _N_PASSAGES + 1
    passages = [
        " ".join(text[:_PASSAGE_SIZE] for text in sentences[start : start + size])[:_PASSAGE_SIZE]
        for start in range(0, len(sentences), size)
    ]
    if not (passages := [passage for passage in passages if _WORD.search(passage)]):
        return DEFAULT_LANGUAGE
    code = _language_of(passages)
    log.info("Language: %s, identified from the text.", get_language(code).name)
    return code


def _language_of(passages: Sequence[str]) -> str:
    if sum(map(_has_english_markers, passages)) >= _MAJORITY * len(passages):
        return DEFAULT_LANGUAGE
    words = _WORD.findall(" ".join(passages).lower())
    is_short = len(words) < _SHORT
    guesses = [_identifier().classify(text) for text in ([" ".join(passages)] if is_short else passages)]
    votes = Counter(language_code(code) for code, _ in guesses).most_common()
    sure = Counter(language_code(code) for code, probability in guesses if probability >= _CONFIDENT)
    best = votes[0][0]
    # zxx stands for what is in no language, such as a list of numbers.
    is_clear = best != "zxx" and sure[best] >= _MAJORITY * max(sure.total(), len(guesses) / 2)
    if is_clear and not is_short:
        return best
    if _looks_english(words, [code for code, _ in votes[:2] if code != DEFAULT_LANGUAGE]):
        return DEFAULT_LANGUAGE
    if is_clear:
        return best
    names = " or ".join(code for code, _ in votes[:2] if code != "zxx")
    raise NcdbError(
        f"The text is too short or too mixed to tell its language{names and f', which may be {names}'}. "
        "Name it with --language, as in --language en."
    )


def _has_english_markers(passage: str) -> bool:
    words = _WORD.findall(passage.lower())
    markers = [word for word in words if word in MARKER_WORDS]
    # A single marker may be another language's word too, and Dutch has both "is" and "of".
    distinct = set(markers)
    return len(markers) >= _MARKER_SHARE * len(words) and len(distinct) > 1 and distinct != {"is", "of"}


def _looks_english(words: Sequence[str], rivals: Sequence[str]) -> bool:
    """Say whether most of the words are commoner in English than in each of the rival languages."""
    from wordfreq import available_languages

    known = [code for code in rivals if code in available_languages()]
    n_english = sum(
        zipf_frequency(word, DEFAULT_LANGUAGE)
        > max((zipf_frequency(word, code) for code in known), default=0)
        for word in words
    )
    return n_english >= _MAJORITY * len(words)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
