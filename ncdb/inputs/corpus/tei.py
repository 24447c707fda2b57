"""Streams TEI and similar XML, such as that of the BNC and OPUS."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.prose import join_broken_words
from ncdb.inputs.corpus.sentences import split_sentences
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import BLOCK_BYTES, MAX_LINE, decoder_for, not_text, open_bytes, shorten, too_long

_SENTENCES = {"s", "sentence"}
_TOKENS = {"w", "pc", "c"}
_BREAKS = {"lb", "pb", "cb"}
_SPACES = {"l", "space", "gap", "pause"}
_BLOCKS = re.compile(
    r"p|ab|head|div\d?|[ws]?text|body|front|back|lg|item|list|cell|u|sp|speaker|label|opener|closer|byline"
    r"|dateline|salute|signed|trailer|argument|epigraph|titlePart|docAuthor|docImprint|castItem|post"
)
_ASIDES = {"note", "stage", "figure"}
"""Elements that interrupt a sentence with separate text."""
_SKIPPED = {
    "teiHeader",
    "meta",
    "facsimile",
    "standOff",
    "fw",
    "del",
    "rdg",
    "desc",
    "figDesc",
    "index",
    "fs",
}
_CORRECTED = {"sic", "orig", "abbr"}
"""Inside <choice>, these are skipped in favour of the corrected or expanded reading."""
_JOIN = "\0"
"""Marks a place where the text on both sides is joined without a space."""
_JOINED = re.compile(rf"(?:[-¬\u00ad]|(?<!\s))\s*+{_JOIN}\s*")


@dataclass
class _Paragraph:
    parts: list[str] = field(default_factory=list)
    tokens: list[tuple[str, str, str]] = field(default_factory=list)
    size: int = 0
    line: int = 0


def read_tei(path: Path, encoding: str, language: str) -> Iterator[Sentence]:
    """Yield a file's sentences. Its XML declaration gives the encoding, unless the user names one."""
    reader = _Reader(path, language)
    decoder = None if encoding == "utf-8" else decoder_for(encoding)
    with open_bytes(path) as stream:
        while True:
            data = stream.read(BLOCK_BYTES + min(reader.n_unparsed, MAX_LINE))
            try:
                reader.feed(decoder.decode(data, not data) if decoder else data, is_last=not data)
            except UnicodeError as error:
                raise not_text(path, reader.line, encoding) from error
            except (expat.ExpatError, ValueError, LookupError) as error:
                raise NcdbError(
                    f"{path} is not well-formed XML ({error}). Correct it, or name its --corpus-encoding."
                ) from error
            yield from reader.sentences
            reader.sentences.clear()
            if not data:
                return


class _Reader:
    def __init__(self, path: Path, language: str) -> None:
        self.sentences: list[Sentence] = []
        self.n_unparsed = 0
        self._path, self._language = path, language
        self._open: list[tuple[str, dict[str, str], int]] = []
        """Each open element's name, attributes, and start in the `parts` of its paragraph."""
        self._paragraphs = [_Paragraph()]
        self._n_skipped = self._n_sentences = self._n_tokens = 0
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._refuse_entity
        parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def feed(self, data: str | bytes, is_last: bool) -> None:
        before = self._parser.CurrentByteIndex
        self._parser.Parse(data, is_last)
        self.n_unparsed = self.n_unparsed + len(data) if self._parser.CurrentByteIndex == before else 0
        if self.n_unparsed > MAX_LINE:
            raise too_long(self._path, self.line, "a tag or comment", "Shorten it.")

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise NcdbError(
            f"{self._path}, line {self.line}: the entity {shorten(name)} is declared, and entities are never "
            "expanded. Write them out first, as with xmllint --noent --dropdtd."
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if len(self._open) > 1000:
            raise NcdbError(
                f"{self._path}, line {self.line}: elements are nested over 1,000 deep. Close them."
            )
        is_skipped = name in _SKIPPED or (name in _CORRECTED and self._open and self._open[-1][0] == "choice")
        if self._n_skipped or is_skipped:
            self._n_skipped += 1
            return
        if name in _ASIDES:
            self._paragraphs.append(_Paragraph())
        elif name in _SENTENCES or _BLOCKS.fullmatch(name):
            self._end_paragraph()
            self._n_sentences += name in _SENTENCES
        elif name in _BREAKS or name in _SPACES:
            self._add(_JOIN if attributes.get("break") == "no" else "\n")
        elif name in _TOKENS:
            self._n_tokens += 1
            if attributes.get("join") in ("left", "both"):
                self._add(_JOIN)
        self._open.append((name, attributes, len(self._paragraphs[-1].parts)))

    def _end(self, _: str) -> None:
        if self._n_skipped:
            self._n_skipped -= 1
            return
        name, attributes, start = self._open[-1]
        if name in _TOKENS:
            self._n_tokens -= 1
            word = "".join(self._paragraphs[-1].parts[start:]).replace(_JOIN, "").strip()
            if word and not self._n_tokens:
                lemma = attributes.get("lemma") or attributes.get("hw") or attributes.get("lem") or word
                self._paragraphs[-1].tokens.append((word, lemma, attributes.get("pos", "")))
            if attributes.get("join") in ("right", "both"):
                self._add(_JOIN)
        elif name in _ASIDES or name in _SENTENCES or _BLOCKS.fullmatch(name) or len(self._open) == 1:
            self._end_paragraph()
            self._n_sentences -= name in _SENTENCES
            if name in _ASIDES:
                self._paragraphs.pop()
        self._open.pop()

    def _text(self, text: str) -> None:
        if not self._n_skipped and self._open and self._open[-1][0] not in ("choice", "app", "subst"):
            self._add(text)

    def _add(self, text: str) -> None:
        paragraph = self._paragraphs[-1]
        if paragraph.parts or text.strip():
            paragraph.line = paragraph.line or self.line
            paragraph.parts.append(text)
            paragraph.size += len(text)
            if paragraph.size > MAX_LINE:
                raise too_long(self._path, paragraph.line, "the paragraph", "Divide it with <p> or <s>.")

    def _end_paragraph(self) -> None:
        paragraph, self._paragraphs[-1] = self._paragraphs[-1], _Paragraph()
        text = "".join(paragraph.parts)
        words, lemmas, tags = ([token[index] for token in paragraph.tokens] for index in range(3))
        if text == "".join(words):  # The file has no whitespace between its tokens.
            text = " ".join(words)
        text = _JOINED.sub("", text) if _JOIN in text else text
        if not (text := " ".join(join_broken_words(text, "\n").split())):
            return
        columns = {
            f"{name}_id" if key in ("id", "xml:id") else key: value
            for name, attributes, _ in self._open
            for key, value in attributes.items()
            if not key.startswith("xmlns")
        }
        if self._n_sentences:
            tokens = Tokens(words, lemmas, tags if any(tags) else [], words) if words else None
            self.sentences.append(Sentence(text, paragraph.line, columns, tokens=tokens))
        else:
            parts = split_sentences(text, paragraph.line, self._language)
            self.sentences += [Sentence(part.text, paragraph.line, columns) for part in parts]
