"""Reads CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus."""

# This does not use the conllu package, which takes over three times as long on UD German-GSD even without
# its field parsers, and merges two sentences if the empty line between them is missing.

from collections.abc import Callable, Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import MAX_LINE, read_lines, too_long

_STANDARD = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_USED_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "MISC")

_Row = tuple[str, ...]
"""A token's cells, in the order of `_USED_COLUMNS`."""


def read_conllu(path: Path, encoding: str) -> Iterator[Sentence]:
    """Yield a file's sentences, with comments such as `# sent_id = 7` as their columns.

    Comments about a document apply to every sentence until the next document starts.
    """
    document: dict[str, str] = {}
    for first, comments, rows in _sentences(path, encoding):
        if any(key.startswith("newdoc") for key in comments):
            document = {}
        text = comments.pop("text", "")
        document |= {key: value for key, value in comments.items() if key.startswith(("newdoc", "meta::"))}
        columns = {key.removeprefix("meta::"): value for key, value in (document | comments).items() if value}
        tokens, spelled = _tokens(rows)
        yield Sentence(text or spelled, first, columns, tokens=tokens)


def _sentences(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str], list[_Row]]]:
    """Yield each sentence's first line number, its comments and its token rows."""
    names = _STANDARD.split()
    pick = _picker(names)
    comments: dict[str, str] = {}
    rows: list[_Row] = []
    first = size = 0
    for number, line in chain(read_lines(path, encoding), [(0, "")]):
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
            pick = _picker(names)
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
