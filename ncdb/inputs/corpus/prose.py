"""Splits running prose into paragraphs and sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import sentencex

from ncdb.inputs.records import Sentence
from ncdb.inputs.text import MAX_LINE, read_blocks
from ncdb.languages import LANGUAGES

TAG_LINE = re.compile(r"""<[A-Za-z/?!](?:[^<>"\n]++|"[^"\n]*+")*+>""")

_SOFT_BREAK = "\r"
"""Marks a line break inside a paragraph. `read_blocks` has removed this character from the text itself."""

_INNER_BREAK = re.compile(r"\n(?<=[^\n]\n)(?=[^\n])")
_BLANK_LINE = re.compile(r"\n[^\S\n]+(?=\n)")
_AROUND_SOFT_BREAK = re.compile(r" *\r\s*")
_SENTENCE_END = re.compile(r"[.!?…。][\"'”’»«“)\]]*\s*$")
_DOCUMENT_TAG = re.compile(
    rf"""^(?=<)(?:<doc [^\n]{{0,2000}}title="([^"\n]*+)"[^\n>]*+> *\n\1|{TAG_LINE.pattern}) *$""",
    re.MULTILINE,
)
_BROKEN = r"(?<![\w-])([\w-]*[^\W\d])([-\u2010\u00ad¬]) *+({0}\s*+)(\w++)(\S*+) ?"
_AFTER_OPEN_HYPHEN = {word for language in LANGUAGES.values() for word in language.after_suspended_hyphen}
_HYPHENATED_PREFIXES = {word for language in LANGUAGES.values() for word in language.hyphenated_prefixes}
_WIDEST_WRAP = 160
_WINDOW = 20_000


def read_paragraphs(path: Path, encoding: str, has_tags: bool = False) -> Iterator[tuple[int, str]]:
    """Yield blocks as `read_blocks` does, but with wrapped lines joined into one line per paragraph."""
    is_wrapped, pending, line = None, "", 1
    blocks = read_blocks(path, encoding)
    for first, block in _without_tags(blocks) if has_tags else blocks:
        if is_wrapped is None:
            is_wrapped = _is_wrapped(block)
        if not is_wrapped:
            yield first, block
            continue
        pending = _BLANK_LINE.sub("\n", pending + block)
        # Without blank lines the file is one paragraph, which may not fit in memory.
        end = pending.rfind("\n\n") + 1 or pending.rfind(".\n") + 2
        if end > 1 or len(pending) > MAX_LINE:
            end = end if end > 1 else len(pending)
            yield line, join_broken_words(_INNER_BREAK.sub(_SOFT_BREAK, pending[:end]))
            line += pending.count("\n", 0, end)
            pending = pending[end:]
    if pending:
        yield line, join_broken_words(_INNER_BREAK.sub(_SOFT_BREAK, pending))


def _without_tags(blocks: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Blank out the lines that consist of a tag, and the title that WikiExtractor repeats after <doc>."""
    pending = ""
    for first, block in blocks:
        first, block = first - bool(pending), pending + block
        last = block.rfind("\n", 0, -1) + 1
        block, pending = (block[:last], block[last:]) if block.startswith("<doc ", last) else (block, "")
        if block:
            yield first, _DOCUMENT_TAG.sub(lambda tag: "\n" * tag[0].count("\n"), block)


def join_broken_words(text: str, line_break: str = _SOFT_BREAK) -> str:
    """Rejoin words that were hyphenated at a line break, without changing the number of lines."""
    if not re.search(f"[-\u2010\u00ad¬] *{line_break}", text):
        return text

    def joined(broken: re.Match[str]) -> str:
        start, hyphen, gap, rest, after = broken.groups()
        if rest in _AFTER_OPEN_HYPHEN and hyphen == "-" and not after:  # pre- and post-war
            return broken[0]
        nearby = text[max(0, broken.start() - _WINDOW) : broken.end() + _WINDOW]
        keeps_hyphen = hyphen in "-\u2010" and (
            not (rest[0].islower() or (start + rest).isupper())
            or "-" in start + after[:1]
            or start.lower() in _HYPHENATED_PREFIXES
            or f"{start}-{rest}" in nearby
        )
        return f"{start}{hyphen * keeps_hyphen}{rest}{after}{gap}"

    return re.sub(_BROKEN.format(line_break), joined, text)


def paragraph_lines(first: int, block: str) -> range | list[int]:
    """Return the line of the file on which each paragraph of a block starts."""
    if _SOFT_BREAK not in block:
        return range(first, first + len(block))
    lines = [first]
    for paragraph in block.split("\n"):
        lines.append(lines[-1] + 1 + paragraph.count(_SOFT_BREAK))
    return lines


def split_sentences(paragraph: str, line: int, language: str) -> Iterator[Sentence]:
    if _SOFT_BREAK not in paragraph:
        for text in _segment(paragraph, language):
            if text := text.strip():
                yield Sentence(text, line)
        return
    lines = _AROUND_SOFT_BREAK.split(paragraph)
    joined = " ".join(lines)
    index, line_end, end = 0, len(lines[0]), 0
    for sentence in split_sentences(joined, line, language):
        start = joined.index(sentence.text, end)
        end = start + len(sentence.text)
        while start > line_end:
            index += 1
            line_end += 1 + len(lines[index])
        yield Sentence(sentence.text, line + index)


def _segment(paragraph: str, language: str) -> Iterator[str]:
    """Split a paragraph one window at a time, because sentencex takes more than linear time."""
    pending = ""
    for start in range(0, len(paragraph), _WINDOW):
        texts = sentencex.segment(language, pending + paragraph[start : start + _WINDOW])
        # The last two sentences may be split differently once the following text is known.
        n_final = len(texts) if start + _WINDOW >= len(paragraph) else max(0, len(texts) - 2)
        if sum(map(len, texts[n_final:])) > _WINDOW:
            n_final = len(texts)
        yield from texts[:n_final]
        pending = "".join(texts[n_final:])


def looks_like_prose(block: str, language: str) -> bool:
    """Say whether the text is in paragraphs or wrapped lines, rather than one sentence per line."""
    text = block[:_WINDOW]
    lines = text.split("\n")
    several = sum(
        len(line) for line in lines if len(line) > 200 and len(sentencex.segment(language, line)) > 1
    )
    return several > len(text) / 2 or (
        _is_wrapped(text) and len(re.findall(r"\w\. +\w", text)) > len(lines) / 8
    )


def _is_wrapped(block: str) -> bool:
    """Say whether the lines are short and often end in the middle of a sentence."""
    lines = [line.strip() for line in block[:_WINDOW].split("\n")]
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    n_broken = sum(not _SENTENCE_END.search(line[-10:]) and after[0].islower() for line, after in pairs)
    n_wide = sum(len(line) > _WIDEST_WRAP for line, _ in pairs)
    return n_broken > len(pairs) / 8 and n_wide <= len(pairs) / 20
