"""Takes what is not language out of a corpus's text: markup, addresses and typographic letter forms.

    >>> normalise("The <b>ﬂea</b>&nbsp;market--see https://example.org.")
    'The flea market—see ….'

Text that has none of these stays exactly as it is. No rule adds or removes a line break.
"""

# ftfy has two of these rules, for entities and ligatures. The standard library does both in a line each, and
# a rule that is a regular expression also tells `original_spans` where it changed the text.

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from typing import AnyStr, NamedTuple

import numpy as np

from ncdb.inputs.records import Compound, Span, sequence_id

PARAGRAPH_BREAK = "\u2029"
"""Stands for markup that ends a paragraph, such as </p>. No sentence goes on beyond it."""
OMISSION = "…"
"""Stands for an address, so that the words on either side do not become neighbours."""

BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"),
    *("header", "hr", "html", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary"),
    *("table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
SEPARATING_TAGS = ("a", "sup")
"""A link or a footnote's mark that starts right after a letter is no part of that word."""
_INLINE_TAGS = {
    *("a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "img", "ins", "mark", "q", "s"),
    *("small", "span", "strike", "strong", "sub", "sup", "tt", "u", "wbr"),
}
_ATTRIBUTES = r"""(?: ++[\w:-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s<>]++)[^<>\n]*+)?"""
_LETTER_FORMS = "ﬀﬁﬂﬃﬄﬅﬆĲĳſ"
_SMALL_E = "\u0364"
_DOMAINS = ("com", "org", "net", "edu", "gov", "co", "io", "ly", "be", "uk", "de", "fr", "es", "it", "br")
_PATH = r"""[^\s<>"\u2000-\uffff]*[^\s<>"'.,;:!?)\]*_»\u2000-\uffff]"""
_MAX_ROUNDS = 4


class _Rule(NamedTuple):
    marks: tuple[str, ...]
    """The pattern can only match in a text that has one of these, which is far quicker to test."""
    pattern: re.Pattern[str]
    replace: Callable[[re.Match[str]], str]
    joins_words: bool = True
    """Whether the rule can bring together letters or words that a search would otherwise see apart."""
    clue: re.Pattern[str] | None = None
    """A second quick test, for a slow pattern with a common mark."""

    def apply(self, text: str) -> str:
        for mark in self.marks:
            if mark in text and (not self.clue or self.clue.search(text)):
                return self.pattern.sub(self.replace, text)
        return text


def _entity(found: re.Match[str]) -> str:
    if not found[1].startswith("#") and found[1] not in html5:
        return found[0]
    text = html.unescape(f"&{found[1]}")
    return " " if text.isspace() else text


def _gap(found: re.Match[str]) -> str:
    """Return what stands for a run of line breaks and block tags. A single break is only a space."""
    is_single = re.fullmatch(r" *(<br */?>|(\\r)?\\n) *", found[0], re.IGNORECASE)
    return " " if is_single else PARAGRAPH_BREAK


def _tag(names: Iterable[str]) -> str:
    return rf"</?(?i:{'|'.join(sorted(names))}){_ATTRIBUTES} */?>"


_LETTERS = _Rule(
    (*_LETTER_FORMS, _SMALL_E),
    re.compile(f"[{_LETTER_FORMS}]|[aouAOU]{_SMALL_E}"),
    lambda found: unicodedata.normalize("NFKC", found[0].replace(_SMALL_E, "\u0308")),
)
_RULES = (
    _Rule(("\x1b",), re.compile(r"\x1b\[[\d;]*[mK]"), lambda _: ""),  # A terminal's colours.
    _Rule(("&",), re.compile(r"&(?:amp;)*((?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,30});)"), _entity),
    _Rule(("<",), re.compile(rf"(?<=[^\W\d])(?:</a>)?(?!</){_tag(SEPARATING_TAGS)}"), lambda _: " "),
    _Rule(("<",), re.compile(_tag(_INLINE_TAGS)), lambda _: ""),
    _Rule(
        ("<", "\\"),
        # The first alternative passes over a Windows path, such as C:\new.
        re.compile(rf"(\b[C-H]:\\[^\s<]*)| ?(?:(?:{_tag({*BLOCK_TAGS, 'br'})}|(?:\\r)?\\n) *+)++"),
        lambda found: found[1] or _gap(found),
    ),
    _Rule(("\\",), re.compile(r'\\"'), lambda _: '"'),
    _Rule(("]",), re.compile(r"\[([^\[\]\n]++)\]\((?:https?:|www\.|/)[^\s)]*+\)"), lambda found: found[1]),
    _Rule(
        ("/", "@", "www."),
        re.compile(
            r"(?<![a-zA-Z\d@.+-])(?:"
            rf"(?:(?i:https?|ftp)://|www\.|(?:[a-z\d-]++\.){{1,5}}(?:{'|'.join(_DOMAINS)})/){_PATH}"
            r"|(?:mailto:)?[a-zA-Z\d][\w.+-]{0,63}+@[\w-]++(?:\.[\w-]++)++"
            r"|(?<!\w)@[^\W\d][\w]*+(?:[.@-]\w++)*+)"
        ),
        lambda _: OMISSION,
        joins_words=False,
        clue=re.compile(r"[/@w](?:(?<=@)|(?<=:/)|(?<=\.\w\w/)|(?<=\.\w\w\w/)|(?<=w)ww\.)"),
    ),
    _Rule(
        ("*",),
        re.compile(r"(?<!\w)(?<!\w\*)(?<!\w\*\*)(\*{1,3}+)((?=[^\s*])[^*\n]++)(?<=\S)\1(?!\w)"),
        lambda found: found[2],
    ),
    # These need no partner, because a book's italics may run over several sentences.
    _Rule(
        ("_",),
        re.compile(r"""(?<!\w)_{1,3}(?=["'“‘(]?[^\W_])|(?:(?<=[^\W_])|(?<=\w[.,;:!?"'”’)]))_{1,3}(?!\w)"""),
        lambda _: "",
    ),
    _Rule(("--",), re.compile(r"(?<=\w)--++|(?<!-)--++(?=\w)"), lambda _: "—", joins_words=False),
    _LETTERS,
)
_MARKS = tuple(dict.fromkeys(mark for rule in _RULES for mark in rule.marks))
_JOINING_MARKS = tuple({mark.encode() for rule in _RULES if rule.joins_words for mark in rule.marks})


def normalise(text: str) -> str:
    """Return the text as one run of plain words, for a sentence that is not to be split."""
    normal = normalise_paragraphs(text)
    return text if normal == text else normal.replace(PARAGRAPH_BREAK, " ").strip()


def normalise_paragraphs(text: str) -> str:
    """Return the text in plain words, with `PARAGRAPH_BREAK` where markup ended a paragraph."""
    for mark in _MARKS:
        if mark in text:
            return _rewrite(text)
    return text


def normalise_lines(block: str) -> str:
    """Apply `normalise_paragraphs` to each line of a block, without a look at the lines that have no mark."""
    return "".join(_with_lines_changed(block, _MARKS, "\n", _rewrite))


def searchable(block: bytes) -> bytes:
    """Normalise just those lines of a block of UTF-8 in which a search might otherwise miss a compound."""

    def rewrite(line: bytes) -> bytes:
        # Bytes that are not UTF-8 are passed on, for the caller to report.
        return _rewrite(line.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    # Looking for several bytes is slow, so such marks are first looked for among the few beyond ASCII.
    codes = np.frombuffer(block, np.uint8)
    beyond_ascii = codes[codes > 127].tobytes()
    marks = [mark for mark in _JOINING_MARKS if mark.isascii() or mark in beyond_ascii]
    return b"".join(_with_lines_changed(block, marks, b"\n", rewrite))


def original_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Return where spans of `normalise_paragraphs(text)` lie in the text itself."""
    origins = [(offset, offset + 1) for offset in range(len(text))]
    for rule, before, _ in _steps(text):
        moved, end = [], 0
        for found in rule.pattern.finditer(before):
            new, old = rule.replace(found), origins[found.start() : found.end()]
            kept = found[0].find(new)
            moved += origins[end : found.start()]
            moved += old[kept : kept + len(new)] if kept >= 0 else [(old[0][0], old[-1][1])] * len(new)
            end = found.end()
        origins = moved + origins[end:]
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


def in_plain_letters(compound: Compound) -> Compound:
    """Spell a compound as normalised text does, in case it was copied from a PDF with its ligatures."""
    return Compound(*map(_LETTERS.apply, (compound.name, compound.modifier, compound.head)))


def original_ids(texts: Iterable[str]) -> dict[str, str]:
    """Map the id of each normalised sentence to the id of the sentence as it was written."""
    texts = set(texts)
    changed = ((normalise(text), text) for text in sorted(texts))
    return {sequence_id(normal): sequence_id(text) for normal, text in changed if normal not in texts}


def _rewrite(text: str) -> str:
    for _, _, after in _steps(text):
        text = after
    return text


def _steps(text: str) -> Iterator[tuple[_Rule, str, str]]:
    """Yield each rule that changes the text, with the text before and after it.

    The rules are tried again after a change, since one may uncover work for another, as in &lt;b&gt;.
    """
    for _ in range(_MAX_ROUNDS):
        start = text
        for rule in _RULES:
            if (new := rule.apply(text)) != text:
                yield rule, text, new
                text = new
        if text is start:
            return


def _with_lines_changed(
    block: AnyStr, marks: Iterable[AnyStr], newline: AnyStr, change: Callable[[AnyStr], AnyStr]
) -> Iterator[AnyStr]:
    """Yield the block in pieces, with `change` applied to each line that has one of the marks."""
    lines = set()
    for mark in marks:
        end = 0
        while (found := block.find(mark, end)) >= 0:
            end = block.find(newline, found) % (len(block) + 1)
            lines.add((block.rfind(newline, 0, found) + 1, end))
    done = 0
    for start, end in sorted(lines):
        if (new := change(line := block[start:end])) != line:
            yield from (block[done:start], new)
            done = end
    yield block[done:]
