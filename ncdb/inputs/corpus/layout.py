"""Tells from the start of a text whether it has a sentence a line, a paragraph a line, or wrapped lines."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ncdb.inputs.corpus.sentences import segment
from ncdb.inputs.normalising import PARAGRAPH_BREAK

SAMPLE_SIZE = 20_000
"""How many characters at the start of a file decide its layout."""

_MARK, _CLOSERS = "[.!?…。！？।؟]", r"""["'”’»«“)\]_*]*"""
SENTENCE_END = re.compile(rf"{_MARK}{_CLOSERS}(?:\s[\"'”»)])?\s*$")
# In tokenised text, the splitter takes the dots of "U . S ." and "Mr ." for ends, so they are no evidence.
# Nor are those of "z. B." and "am 3. Mai", which it knows only once the language is known.
_INNER_END = re.compile(
    rf"{_MARK}(?:(?<=\S.)(?<!\b\w\.)(?<!\b\d\d\.)|(?<=[^\W\d]{{4}} .)){_CLOSERS}(?:\s+\S|(?<=[。！？]).)"
)
_CLEAR_END = re.compile(r"[.!?](?<=\w\w[\w ].)(?:\s|$)")
_BETWEEN_WORDS = re.compile(r"\.(?<=[a-zß-ÿ]{3}\.)\s+[A-ZÀ-Þ]")
MAX_SENTENCE = 600
"""Hardly any sentence has more characters than this."""
_MAX_SHARE_OF_SEVERAL = 0.2
"""The splitter finds several sentences in a few lines of any real file of one sentence a line."""


def looks_like_prose(start: str, language: str) -> bool:
    """Say whether the text is in paragraphs or wrapped lines, rather than one sentence a line."""
    return are_paragraphs(start[:SAMPLE_SIZE].split("\n"), language) or is_wrapped(start)


def are_paragraphs(texts: Sequence[str], language: str) -> bool:
    """Say whether a good share of the text is in lines or cells that hold more than one sentence."""
    allowed = _MAX_SHARE_OF_SEVERAL * sum(map(len, texts))
    for text in texts:
        if (PARAGRAPH_BREAK in text or _INNER_END.search(text)) and len(segment(text[:2000], language)) > 1:
            allowed -= len(text)
            if allowed < 0:
                return True
    return False


def is_paragraph(text: str) -> bool:
    """Say whether a line or a cell is to be split even if the rest of its file has one sentence in each."""
    return (
        len(text) > MAX_SENTENCE
        or PARAGRAPH_BREAK in text
        or (text.count(".") > 2 and len(_BETWEEN_WORDS.findall(text)) > 1)
    )


def is_wrapped(start: str) -> bool:
    """Say whether sentences run on from one line to the next.

    Lines that end without a full stop do not show that, since many corpora lack punctuation or capitals.
    """
    lines = [line.strip() for line in start[:SAMPLE_SIZE].split("\n")]
    pairs = [(line, following) for line, following in pairwise(["", *lines]) if following]
    opened: list[tuple[str, str]] = []
    closed: list[tuple[str, str]] = []
    for line, following in pairs:
        is_open = line and not SENTENCE_END.search(line[-10:])
        (opened if is_open else closed).append((line, following))
    if len(opened) <= sum(bool(line) for line, _ in pairs) / 8:
        return False
    n_ends = sum(bool(line) for line, _ in closed) + len(_CLEAR_END.findall(start, 0, SAMPLE_SIZE))
    if n_ends < len(pairs) / 10:
        return False
    # Where sentences start with a capital, a line that starts without one continues the line before it.
    n_continued = sum(following[0].islower() for _, following in opened)
    n_lower_starts = sum(following[0].islower() for _, following in closed)
    if n_continued > len(opened) / 3 and n_lower_starts <= len(closed) / 10:
        return True
    # Otherwise the margin must show it: a line is broken only where the next word would not have fitted.
    width = sorted(len(line) for line, _ in opened)[len(opened) * 9 // 10]
    n_full = sum(is_full(line, following, width) for line, following in opened)
    n_inner = sum(bool(_INNER_END.search(line)) for line in lines)
    return len(opened) > 2 and n_full > 0.8 * len(opened) and n_inner > len(pairs) / 8


def is_full(line: str, following: str, width: int) -> bool:
    """Say whether the next line's first word would have taken a line to about the margin, or beyond."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > 0.9 * width
