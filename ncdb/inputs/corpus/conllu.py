"""Reads CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus."""

# This does not use the conllu package, which takes over three times as long on UD German-GSD even without
# its field parsers, and merges two sentences if the empty line between them is missing.

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import itemgetter
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.blocks import Piece
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import MAX_LINE, lines_of, read_blocks, too_long

_STANDARD = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_USED_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "MISC")
_SENTENCE_END = re.compile(r"^[^#\s].*\n\n", re.MULTILINE)
_MAX_UNCUT = 1_000_000
_ABOUT_DOCUMENT = ("newdoc", "meta::")
_LASTING_COMMENTS = (*_ABOUT_DOCUMENT, "global.columns")

_Row = tuple[str, ...]
"""A token's cells, in the order of `_USED_COLUMNS`."""


@dataclass
class _Context:
    """What the earlier sentences of a file say about the later ones."""

    names: list[str] = field(default_factory=_STANDARD.split)
    document: dict[str, str] = field(default_factory=dict)


def conllu_pieces(path: Path, encoding: str) -> Iterator[Piece]:
    """Cut a file at the empty lines that end sentences."""
    context, line, text = _Context(), 1, ""
    blocks = read_blocks(path, encoding)
    for _, block in blocks:
        text, start = text + block, 0
        for end in _SENTENCE_END.finditer(text):
            part, start = text[start : end.end()], end.end()
            yield Piece.of(len(part), _read_part, path, line, part, context)
            if any(map(part.__contains__, _LASTING_COMMENTS)):
                deque(_read(path, lines_of(line, part), context := replace(context)), 0)
            line += part.count("\n")
        text = text[start:]
        if len(text) > _MAX_UNCUT:
            break
    # The rest is either the last sentence, or has no empty lines to cut at.
    rest = chain.from_iterable(lines_of(*block) for block in chain([(line, text)], blocks))
    yield from map(Piece.parsed, _read(path, rest, replace(context)))


def _read_part(path: Path, line: int, text: str, context: _Context) -> Iterator[Sentence]:
    return _read(path, lines_of(line, text), replace(context))


def _read(path: Path, lines: Iterable[tuple[int, str]], context: _Context) -> Iterator[Sentence]:
    """Yield sentences, with comments such as `# sent_id = 7` as their columns, and update the context.

    Comments about a document apply to every sentence until the next document starts.
    """
    for first, comments, rows in _sentences(path, lines, context):
        document = {} if any(key.startswith("newdoc") for key in comments) else context.document
        text = comments.pop("text", "")
        lasting = {key: value for key, value in comments.items() if key.startswith(_ABOUT_DOCUMENT)}
        context.document = document = document | lasting
        columns = {key.removeprefix("meta::"): value for key, value in (document | comments).items() if value}
        tokens, spelled = _tokens(rows)
        yield Sentence(text or spelled, first, columns, tokens=tokens)


def _sentences(
    path: Path, lines: Iterable[tuple[int, str]], context: _Context
) -> Iterator[tuple[int, dict[str, str], list[_Row]]]:
    """Yield each sentence's first line number, its comments and its token rows."""
    names = context.names
    pick = _picker(names)
    comments: dict[str, str] = {}
    rows: list[_Row] = []
    first = size = 0
    for number, line in chain(lines, [(0, "")]):
        row = None
        is_comment = line.startswith("#") and (names[0] == "ID" or "\t" not in line)
        if line and not is_comment and not line.isspace():
            if len(cells := line.split("\t")) < len(names):
                raise NcdbError(
                    f"{path}, line {number}: CoNLL-U has {len(names)} tab-separated columns, "
                    f"not {len(cells)}. Correct the line, or for other columns add --corpus-format vertical."
                )
            cells.append("_")
            row = pick(cells)
        # Where the empty line was forgotten, a comment or a new first word ends the sentence too.
        if rows and (not row or (row[0].partition("-")[0] == "1" and rows[-1][0].isdecimal())):
            yield first, comments, rows
            comments, rows, first, size = {}, [], 0, 0
        if not row and not is_comment:
            continue
        first, size = first or number, size + len(line)
        if size > MAX_LINE:
            raise too_long(path, first, "the sentence", "End each sentence with an empty line.")
        if row:
            rows.append(row)
            continue
        key, _, value = (part.strip() for part in line[1:].partition("="))
        if key != "global.columns":
            comments[key] = value
        elif "FORM" in (names := value.upper().split()):
            pick, context.names = _picker(names), names
        else:
            raise NcdbError(f"{path}, line {number}: global.columns names no FORM. Add the words' column.")


def _picker(names: list[str]) -> Callable[[list[str]], _Row]:
    """Return a function that selects the used cells. A missing column gets the "_" appended to each row."""
    return itemgetter(*(names.index(name) if name in names else -1 for name in _USED_COLUMNS))


def _tokens(rows: list[_Row]) -> tuple[Tokens, str]:
    """Return a sentence's tokens, and its text as reconstructed from them."""
    tokens, text = Tokens([], [], [], []), []
    range_end, contraction = "", ""
    for index, form, lemma, tag, own_tag, misc in rows:
        if "." in index:  # An empty node stands for an elided word.
            continue
        if not range_end:
            text.append(form if "SpaceAfter=No" in misc else f"{form} ")
        if "-" in index:
            range_end, contraction = index.partition("-")[2], form
            continue
        tokens.words.append(form)
        tokens.lemmas.append(form if lemma == "_" else lemma)
        tokens.tags.append(own_tag if tag == "_" else tag)
        tokens.written.append(contraction if range_end else form)
        range_end, contraction = "" if index == range_end else range_end, ""
    if all(tag == "_" for tag in tokens.tags):
        tokens.tags.clear()
    return tokens, "".join(text).rstrip()
