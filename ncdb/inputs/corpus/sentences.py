"""Splits a paragraph into sentences."""

import re
from collections.abc import Iterator

import sentencex

from ncdb.inputs.normalising import PARAGRAPH_BREAK
from ncdb.inputs.records import Sentence

SOFT_BREAK = "\r"
"""Marks a line break inside a paragraph. `read_blocks` has removed this character from the text itself."""

_AROUND_SOFT_BREAK = re.compile(r" *(\r[\r \t]*)")
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u202f\u205f\u3000]")
_WINDOW = 20_000


def split_sentences(paragraph: str, line: int, language: str) -> Iterator[Sentence]:
    """Yield the sentences of a paragraph that starts on `line`, each with the line on which it starts."""
    if SOFT_BREAK not in paragraph:
        for text in segment(paragraph, language):
            yield Sentence(text, line)
        return
    parts = _AROUND_SOFT_BREAK.split(paragraph)
    lines, breaks = parts[::2], parts[1::2]
    joined = " ".join(lines)
    index, line_end, end = 0, len(lines[0]), 0
    for text in segment(joined, language):
        start = joined.index(text, end)
        end = start + len(text)
        while start > line_end:
            line += breaks[index].count(SOFT_BREAK)
            index += 1
            line_end += 1 + len(lines[index])
        yield Sentence(text, line)


def segment(text: str, language: str) -> list[str]:
    """Return the sentences of a text, without the spaces around them."""
    if not text.isascii() and not text.isprintable() and _WIDE_SPACE.search(text):
        # sentencex panics on a space beyond ASCII near a full stop, so it gets a copy with plain spaces.
        sentences, end = [], 0
        plain = _WIDE_SPACE.sub(" ", text)
        for sentence in _segment_paragraphs(plain, language):
            end = plain.index(sentence, end) + len(sentence)
            sentences.append(text[end - len(sentence) : end])
        return sentences
    return _segment_paragraphs(text, language)


def _segment_paragraphs(text: str, language: str) -> list[str]:
    """Split each paragraph one window at a time, because sentencex takes more than linear time."""
    sentences = []
    for paragraph in text.split(PARAGRAPH_BREAK):
        pending = ""
        for start in range(0, len(paragraph), _WINDOW):
            texts = sentencex.segment(language, pending + paragraph[start : start + _WINDOW])
            # The last two sentences may be split differently once the following text is known.
            n_final = len(texts) if start + _WINDOW >= len(paragraph) else max(0, len(texts) - 2)
            if sum(map(len, texts[n_final:])) > _WINDOW:
                n_final = len(texts)
            sentences += texts[:n_final]
            pending = "".join(texts[n_final:])
    return list(filter(None, map(str.strip, sentences)))
