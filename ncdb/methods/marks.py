"""What the spelling around a compound shows: that it is in quotation marks, or that it is a name."""

import re
from collections.abc import Sequence

from ncdb.inputs.records import Passage
from ncdb.languages import get_language

# Tokenised corpora put a space inside the quotes, and the Penn Treebank writes `` and ''.
_OPENING = re.compile(r"""["“‘'`«„]\s?$""")
_CLOSING = re.compile(r"""\s?[,.!?]?\s?["”’'»](?!s\b)""")
_LONG_WORD = re.compile(r"\w{5,}")


def is_quoted(passage: Passage) -> bool:
    """Say whether the compound stands alone in quotation marks, as writers mark a figure of speech."""
    start, end = min(passage.modifier + passage.head), max(passage.modifier + passage.head)
    return bool(
        _OPENING.search(passage.text[max(0, start - 2) : start]) and _CLOSING.match(passage.text, end)
    )


def looks_like_name(passage: Passage, language: str = "en") -> bool:
    """Say whether both words have capitals, as in the Red Flag exercise, but not in a headline or a shout."""
    if get_language(language).capitalises_nouns:
        return False
    words = (passage.text[slice(*span)] for span in (passage.modifier, passage.head))
    is_capitalised = all(word[0].isupper() and not word.isupper() for word in words)
    return is_capitalised and any(word.islower() for word in _LONG_WORD.findall(passage.text))


def example_uses(passages: Sequence[Passage], language: str) -> list[int]:
    """Return the indices of the passages in which the compound is not a name, or all if there are none."""
    places = list(range(len(passages)))
    real = [place for place in places if not looks_like_name(passages[place], language)] or places
    if get_language(language).capitalises_nouns:
        return real
    return [place for place in real if not _ends_capitalised(passages[place])] or real


def _ends_capitalised(passage: Passage) -> bool:
    """Tell whether the last word may be part of a title, as in Hammond Highway or MILLION DOLLAR MYSTERY."""
    (start, joint), (last, _) = sorted([passage.modifier, passage.head])
    word = last if re.search(r"\W", passage.text[joint:last]) else start
    return passage.text[word].isupper() and any(map(str.isalpha, passage.text[:word]))
