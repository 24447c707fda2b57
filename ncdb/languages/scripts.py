"""Facts about writing systems, which hold whatever language a text is in."""

import re
import unicodedata

UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)
"""A character of a script without spaces between words: Thai, Lao, Burmese, Khmer, Japanese or Chinese."""


def count_tokens(text: str) -> int:
    """Return the number of space-separated tokens, or an estimate for a script without spaces."""
    n_spaced = len(text.split())
    n_unspaced = 0 if text.isascii() else len(UNSPACED.findall(text))
    # A Chinese or Japanese word has about two characters.
    return max(n_spaced, (n_unspaced + 1) // 2) if n_unspaced > len(text) / 2 else n_spaced


def is_inside_word(text: str, offset: int) -> bool:
    """Say whether the characters on both sides of an offset certainly belong to one word.

    A combining mark, such as a Hindi vowel sign, belongs to the character before it.
    """
    if not 0 < offset < len(text):
        return False
    if _is_combining(text[offset]):
        return True
    base = offset - 1
    while base and _is_combining(text[base]):
        base -= 1
    pair = text[base] + text[offset]
    return pair.replace("_", "a").isalnum() and not UNSPACED.search(pair)


def _is_combining(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
