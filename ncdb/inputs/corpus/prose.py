"""Reads running prose as paragraphs, joining its wrapped lines and the words that they break."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ncdb.inputs.corpus.layout import is_full, is_wrapped
from ncdb.inputs.corpus.sentences import SOFT_BREAK
from ncdb.inputs.normalising import PARAGRAPH_BREAK
from ncdb.inputs.text import MAX_LINE, read_blocks
from ncdb.languages import LANGUAGES

TAG_LINE = re.compile(r"""<[A-Za-z/?!](?:[^<>"\n]++|"[^"\n]*+")*+>""")

_INNER_BREAK = re.compile(r"\n(?<=[^\n]\n)(?=[^\n])")
_BLANK_LINE = re.compile(r"\n[^\S\n]+(?=\n)")
_DOCUMENT_TAG = re.compile(
    rf"""^(?=<)(?:<doc [^\n]{{0,2000}}title="([^"\n]*+)"[^\n>]*+> *\n\1|{TAG_LINE.pattern}) *$""",
    re.MULTILINE,
)
_BROKEN = r"(?<![\w-])([\w-]*[^\W\d])([-\u2010\u00ad¬]) *+({0}\s*+)(\w++)(\S*+) ?"
_AFTER_OPEN_HYPHEN = {word for language in LANGUAGES.values() for word in language.after_suspended_hyphen}
_HYPHENATED_PREFIXES = {word for language in LANGUAGES.values() for word in language.hyphenated_prefixes}
_NARROWEST_WRAP = 25
_WINDOW = 20_000


def read_paragraphs(path: Path, encoding: str, has_tags: bool = False) -> Iterator[tuple[int, str]]:
    """Yield blocks as `read_blocks` does, but with wrapped lines joined into one line per paragraph."""
    has_wrapping, pending, line = None, "", 1
    blocks = read_blocks(path, encoding)
    for first, block in _without_tags(blocks) if has_tags else blocks:
        if has_wrapping is None:
            has_wrapping = is_wrapped(block)
        if not has_wrapping:
            yield first, block
            continue
        pending = _BLANK_LINE.sub("\n", pending + block)
        # Without blank lines the file is one paragraph, which may not fit in memory.
        end = pending.rfind("\n\n") + 1 or pending.rfind(".\n") + 2
        if end > 1 or len(pending) > MAX_LINE:
            end = end if end > 1 else len(pending)
            yield line, join_broken_words(_INNER_BREAK.sub(SOFT_BREAK, pending[:end]))
            line += pending.count("\n", 0, end)
            pending = pending[end:]
    if pending:
        yield line, join_broken_words(_INNER_BREAK.sub(SOFT_BREAK, pending))


def _without_tags(blocks: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Blank out the lines that consist of a tag, and the title that WikiExtractor repeats after <doc>."""
    pending = ""
    for first, block in blocks:
        first, block = first - bool(pending), pending + block
        last = block.rfind("\n", 0, -1) + 1
        block, pending = (block[:last], block[last:]) if block.startswith("<doc ", last) else (block, "")
        if block:
            yield first, _DOCUMENT_TAG.sub(lambda tag: "\n" * tag[0].count("\n"), block)


def join_broken_words(text: str, line_break: str = SOFT_BREAK) -> str:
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


def unwrapped(cell: str) -> str:
    """Join the wrapped lines of a cell, and end a paragraph at its other line breaks, as after a title."""
    if "\n" not in cell:
        return cell
    lines = [line.strip() for line in cell.split("\n")]
    width, parts = max(_NARROWEST_WRAP, *map(len, lines)), lines[:1]
    for line, following in pairwise(lines):
        goes_on = line and following and (following[0].islower() or is_full(line, following, width))
        parts += [" " if goes_on else PARAGRAPH_BREAK, following]
    return "".join(parts)


def paragraph_lines(first: int, block: str) -> range | list[int]:
    """Return the line of the file on which each paragraph of a block starts."""
    if SOFT_BREAK not in block:
        return range(first, first + len(block))
    lines = [first]
    for paragraph in block.split("\n"):
        lines.append(lines[-1] + 1 + paragraph.count(SOFT_BREAK))
    return lines
