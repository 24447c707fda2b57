"""Detects the format of a corpus file from its ending and its first lines."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.prose import TAG_LINE
from ncdb.inputs.corpus.subtitles import TIMING
from ncdb.inputs.corpus.vertical import tag_separator
from ncdb.inputs.normalising import normalise
from ncdb.inputs.sources import MemoryTable, Readable
from ncdb.inputs.tables.dialects import starts_with_quoted_words
from ncdb.inputs.tables.reader import FORMAT_ENDINGS, header_key
from ncdb.inputs.text import decoder_for, ending, open_bytes, shorten

FORMATS = {
    "lines": (".txt", ""),
    "prose": (".prose",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
    "subtitles": (".srt", ".vtt"),
    "documents": (),
    "per-compound": (),
    "numbered": (),
    **FORMAT_ENDINGS,
    "conllu": (".conllu", ".conll", ".conllup", ".cupt"),
    "vertical": (".vrt", ".vert", ".xml"),
    "tagged": (),
    "tei": (".tei",),
}
FORMAT_OF_ENDING = {end: name for name, ends in FORMATS.items() for end in ends}
PROSE = ("prose", "documents")
PLAIN = ("lines", "per-compound", *PROSE)
MARKED_UP = ("markdown", "html", "subtitles")

TEXT_HEADERS = [
    *("sentence", "context", "sent", "sentences"),
    *("content", "body", "target", "example", "selftext", "tweet", "article", "paragraph", "headline"),
]

_HEAD_BYTES = 1 << 15
_HEAD_LINES = 200
_MAGIC_BYTES = {b"PAR1\x15": "parquet", b"ARROW1\0": "arrow", b"\xff\xff\xff\xff": "arrow"}
_TEI = re.compile(r"<(\w+:)?(TEI|teiCorpus|TEI\.2|bncDoc)[\s>]")
_SENTENCE_ELEMENT = re.compile(r"<(s|sentence)[\s>]")
_PAGE = re.compile(r"\s*(<\?xml|<!doctype|<html|<mediawiki)", re.IGNORECASE)
_UNSUPPORTED = {
    rb"%PDF-|\{\\rtf": "a formatted document. Save it as plain text",
    rb"PK\x03\x04": "a zip archive, a workbook or a document. Give it its ending, such as .zip or .xlsx",
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive. Give it its ending, such as .tar or .tar.gz",
}
_END_TAG = re.compile(r"</[\w:.-]+>")
_ELEMENT = re.compile(r"<(?!script)[A-Za-z/!?].*>", re.DOTALL)
_ANY_TAG = re.compile(r"</?[A-Za-z][\w:.-]*+(?: [^<>]*+)?/?>")
_SEGMENT_TAG = re.compile(r"<seg[ >]", re.IGNORECASE)
_HTML = re.compile(
    r"(<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(!doctype html|html|head>\s*<|body[ >])", re.I | re.DOTALL
)
_JSON_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:')
_JSON = re.compile(r"""(\[\s*)*(\{\s*(["'][^"']*["'])\s*:|\[\s*(["'])[^"']*\4\s*[,\]]\s*(["'\]]|$))""")
_TREE = re.compile(r"\([A-Z$]+ [^ ()]+\)[ )]*+(\(|$)")
_MARKED_TOKEN = re.compile(r"\S+[-_\\#^~+][A-Za-z$.,:]{1,5}\d?")
_TAGS_AFTER_TOKEN = re.compile(
    r"\S+( [^a-z\s]+)* ([BI]-[A-Z]+|O|NN\w*|NOUN|DT|DET|IN|ADP|V[BV]\w*|VERB)( \S+)?"
)
_NUMBERED = re.compile(r"\d+\t[^\t]* [^\t]*")
_NUMBERED_CELLS = re.compile(r"\d+[,;|][^\d\s]")
_QUOTED_ROW = re.compile(r'"[^" ]*" [^"]*"')
"""A row as R's write.table writes it."""
_FINAL_TOKEN = re.compile(r"(^|\t)[.!?](\t|$)")


def choose_format(file: Readable, encoding: str, named: str | None) -> str:
    """Return a file's format, checking the one `named` by the user against the file's content.

    A file of markup, JSON or tagged words in no known format is an error, unless the user names "lines".
    """
    if isinstance(file, MemoryTable):
        if named not in (None, "parquet"):
            raise NcdbError(f"{file} is not a file, so --corpus-format {named} does not apply. Leave it out.")
        return "parquet"  # Its cells are typed as Parquet's are, and signatures store this name.
    format = named or FORMAT_OF_ENDING.get(ending(file), "lines")
    if named == "lines" or format not in (*PLAIN, "vertical"):
        return format
    start = _first_bytes(file)
    if reason := next((what for mark, what in _UNSUPPORTED.items() if re.match(mark, start)), None):
        raise NcdbError(f"{file} is {reason}.")
    # Decoding errors are left to the file's reader, which can report their line.
    try:
        head = decoder_for(encoding, "replace").decode(start).lstrip()
    except UnicodeError:
        return format
    lines = [
        line
        for raw in re.split(r"[\r\n]+", head, maxsplit=_HEAD_LINES)[:_HEAD_LINES]
        if (line := raw.strip())
    ]
    found = next((name for mark, name in _MAGIC_BYTES.items() if start.startswith(mark)), None)
    is_text = lines and head.count("\0") <= 1 + len(head) // 100
    found = found or (_by_content(head, lines, format) if is_text else format)
    if found in (None, "documents", "numbered") and (
        kind := _document_kind(head, found) or non_sentence_kind(_untagged(lines, found))
    ):
        raise not_sentences_error(file, kind, "--corpus-format lines")
    if format == "vertical" and (found is None or (named and found not in ("vertical", "conllu"))):
        raise NcdbError(
            f"{file} is not vertical text, which has one token on each line. "
            "Name its format with --corpus-format."
        )
    if not named or (found, named) == ("documents", "prose"):
        return found or format
    if named != "vertical" and found not in (None, named, "tsv", "csv"):
        raise NcdbError(
            f"{file} has the format {found}: --corpus-format {named} would read more than its sentences. "
            "Leave that option out."
        )
    return named


def first_text(file: Path, encoding: str) -> str:
    """Return the start of a text file. Its reader will report any decoding error, with the line."""
    try:
        text = decoder_for(encoding, "replace").decode(_first_bytes(file))
    except UnicodeError:
        return ""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _first_bytes(file: Path) -> bytes:
    with open_bytes(file) as stream:
        return stream.read(_HEAD_BYTES)


def non_sentence_kind(texts: Sequence[str]) -> str | None:
    """Describe the texts if most are markup, JSON, parse trees or tagged words. Otherwise return None."""
    texts = [text[:2000] for text in texts[:30]]
    if _most(texts, _is_markup):
        return f"markup, as in {shorten(next(text for text in texts if '<' in text))}"
    if _most(texts, _JSON.match):
        return "JSON"
    if _most(texts, _TREE.search, 0.4):
        return "parse trees"
    tokens = [token[-50:] for text in texts for token in text.split()[:30]]
    if (
        tag_separator(texts, share=0.5)
        or (len(texts) > 4 and _most(texts, _TAGS_AFTER_TOKEN.fullmatch))
        or (len(tokens) > 3 * len(texts) and _most(tokens, _MARKED_TOKEN.fullmatch, 0.8))
    ):
        return f"words with tags, as in {shorten(max(texts, key=lambda text: ' ' in text))}"
    return None


def _is_markup(text: str) -> bool:
    """Say whether the text is full of tags other than those of HTML, which the normaliser removes."""
    text = normalise(text) if "<" in text else text
    is_dense = len(_END_TAG.findall(text)) > 2 or len(_ANY_TAG.findall(text)) > max(4, text.count(" ") / 4)
    return is_dense or bool(_ELEMENT.fullmatch(text) or _SEGMENT_TAG.match(text))


def not_sentences_error(file: Readable, kind: str, option: str) -> NcdbError:
    return NcdbError(
        f"{file} holds {kind}, which would be read as sentences. Convert it to plain text, JSON Lines, "
        f"CoNLL-U, vertical text or TEI. To read it as it stands, add {option}."
    )


def _by_content(head: str, lines: list[str], by_ending: str) -> str | None:
    """Return the format that the first lines indicate, or None if they indicate no particular one."""
    if _JSON_OBJECT.match(lines[0]) and (lines[0].endswith("}") or len(lines) == 1):
        return "jsonl"
    if head.startswith("WEBVTT") or any(map(TIMING.match, lines[:2])):
        return "subtitles"
    if _HTML.match(head):
        return "html"
    rows = [line for line in lines if not line.startswith("#")]
    if head.startswith("# global.columns") or _most(rows, _is_conllu, 0.9):
        return "conllu"
    texts = [line for line in lines if not TAG_LINE.fullmatch(line)]
    if _is_vertical(head, texts, by_ending):
        return "vertical"
    # A file that starts with <s> has no root element, so it is marked-up lines of text, not XML.
    has_sentences = _SENTENCE_ELEMENT.search(head) and not _SENTENCE_ELEMENT.match(head)
    if head.startswith("<") and (_TEI.search(head) or (has_sentences and "<html" not in head.lower())):
        return "tei"
    starts_with_tag = TAG_LINE.fullmatch(lines[0]) and not head.startswith(("<!--", "<script"))
    if starts_with_tag or any(line.startswith("<doc ") and line.endswith(">") for line in lines):
        return None if by_ending == "vertical" and "<doc" not in head.lower() else "documents"
    if by_ending == "prose":
        return None
    has_header = "\t" in lines[0] and not lines[0][0].isdecimal()
    if _most(lines, _NUMBERED.fullmatch) and not has_header:
        return "numbered"
    if tag_separator(lines, share=0.9):
        return "tagged"
    if len(lines) > 1 and _most(lines, lambda line: "\t" in line, 0.9):
        return "tsv"
    headers = [header_key(cell) for cell in re.split("[,;|]", lines[0])]
    is_header = len(headers) > 1 and " " not in lines[0].replace(", ", ",") and not lines[0].endswith(".")
    if starts_with_quoted_words(enumerate(lines)) and _most(lines, _QUOTED_ROW.match, 0.6):
        return "csv"
    is_numbered = len(lines) > 2 and _most(lines, _NUMBERED_CELLS.match, 0.9)
    return "csv" if is_numbered or (is_header and {"text", *TEXT_HEADERS}.intersection(headers)) else None


def _is_conllu(line: str) -> bool:
    return line.count("\t") == 9 and bool(re.match(r"\d+([-.]\d+)?\t", line))


def _is_vertical(head: str, texts: list[str], by_ending: str) -> bool:
    if by_ending == "vertical":
        if not texts:
            return not _TEI.search(head)
        return _most(texts, lambda text: _is_token(text) or ("\t" in text and not _END_TAG.search(text)))
    has_ends = "<s>" in head or "<s " in head or any(map(_FINAL_TOKEN.search, texts))
    return has_ends and _most(texts, _is_token, 0.8)


def _is_token(line: str) -> bool:
    return " " not in line and not TAG_LINE.match(line) and not _END_TAG.search(line)


def _document_kind(head: str, found: str | None) -> str | None:
    """Describe the file if it starts like an HTML, XML or JSON document that cannot be read."""
    if _PAGE.match(head) and not (found and re.search(r"^<doc\b", head, re.IGNORECASE | re.MULTILINE)):
        return "HTML" if "<html" in head.lower() else "XML that is neither TEI nor vertical text"
    return "JSON" if _JSON.match(head) else None


def _untagged(lines: list[str], found: str | None) -> list[str]:
    if found == "numbered":
        return [line.rpartition("\t")[2] for line in lines]
    return [line for line in lines if not TAG_LINE.fullmatch(line)] if found else lines


def _most(texts: Sequence[str], test: Callable[[str], object], share: float = 0.5) -> bool:
    """Say whether more than `share` of the texts pass the test."""
    return len(list(filter(test, texts))) > share * len(texts)
