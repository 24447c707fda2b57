"""Reads the paragraphs of HTML and Markdown files, without their marks, code and addresses."""

import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import TYPE_CHECKING

from ncdb.inputs.corpus.sentences import SOFT_BREAK
from ncdb.inputs.normalising import BLOCK_TAGS, SEPARATING_TAGS
from ncdb.inputs.text import read_blocks

if TYPE_CHECKING:
    from markdown_it.token import Token

Paragraphs = Iterator[tuple[int, str]]
"""Each paragraph's first line and its text, in which `SOFT_BREAK` marks the end of a line."""

_NOT_TEXT = {"script", "style", "template", "noscript", "title", "nav", "pre", "svg", "math", "select", "rt"}
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n[\w-]+ ?[:=].*?\n\1\n", re.DOTALL)


def read_html(path: Path, encoding: str) -> Paragraphs:
    return _html_paragraphs(block for _, block in read_blocks(path, encoding))


def _html_paragraphs(blocks: Iterable[str]) -> Paragraphs:
    page = _Page()
    for block in blocks:
        # HTMLParser fails on a marked section that it does not know, which a browser takes for a comment.
        page.feed(block.replace("<![", "<! ["))
        yield from page.paragraphs
        page.paragraphs.clear()
    page.close()
    page.end_paragraph()
    yield from page.paragraphs


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[tuple[int, str]] = []
        self._parts: list[str] = []
        self._skipped: list[str] = []
        self._line = 0
        self._is_after_break = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in BLOCK_TAGS or (tag == "br" and self._is_after_break):
            self.end_paragraph()
        if tag in _NOT_TEXT:
            self._skipped.append(tag)
        elif tag == "br":
            self.handle_data(" ")
            self._is_after_break = True
        elif tag in SEPARATING_TAGS and self._parts and self._parts[-1][-1:].isalpha():
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._skipped:
            del self._skipped[self._skipped.index(tag) :]
        if tag in BLOCK_TAGS:
            self.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._skipped and (self._parts or data.strip()):
            self._line = self._line if self._parts else self.getpos()[0]
            self._parts.append(data)
            self._is_after_break &= data.isspace()

    def end_paragraph(self) -> None:
        if self._parts:
            text = re.sub(r"[^\S\n]+", " ", "".join(self._parts))
            self.paragraphs.append((self._line, text.replace("\n", SOFT_BREAK)))
            self._parts.clear()


def read_markdown(path: Path, encoding: str) -> Paragraphs:
    """Yield the paragraphs, headings, list items and table cells of a Markdown file."""
    for first, tokens in _markdown_tokens(path, encoding):
        for token in tokens:
            line = first + (token.map[0] if token.map else 0)
            if token.type == "inline":
                yield line, "".join(map(_inline_text, token.children or ()))
            elif token.type == "html_block":
                yield from ((line + n - 1, text) for n, text in _html_paragraphs([token.content]))


def _markdown_tokens(path: Path, encoding: str) -> Iterator[tuple[int, list["Token"]]]:
    """Parse a file in parts, so that memory stays flat. Yield each part's first line and its tokens."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt().enable(["table", "strikethrough"])
    first, pending, n_parsed = 1, "", 0
    for number, block in read_blocks(path, encoding):
        if len(pending) > 2 * n_parsed:
            tokens = parser.parse(pending)
            # The last element may go on in the next block, so it is parsed again with that.
            starts = [
                (index, token.map[0]) for index, token in enumerate(tokens) if token.map and not token.level
            ]
            index, n_lines = starts[-1] if starts else (0, 0)
            yield first, tokens[:index]
            first, pending = first + n_lines, pending.split("\n", n_lines)[-1]
            n_parsed = len(pending)
        pending += (
            _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), block) if number == 1 else block
        )
    yield first, parser.parse(pending)


def _inline_text(token: "Token") -> str:
    match token.type:
        case "text" | "code_inline" | "html_inline":  # Tags are left to the normaliser.
            return "" if token.content.startswith("<!--") else token.content.replace("\n", SOFT_BREAK)
        case "softbreak" | "hardbreak":
            return SOFT_BREAK
        case _:
            return ""
