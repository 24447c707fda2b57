"""Reads CoNLL-U, the format of Universal Dependencies."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import MAX_LINE, read_lines, too_long


def read_conllu(path: Path, encoding: str) -> Iterator[Sentence]:
    """Comments such as `# sent_id = 7` become columns. Those on a document last until the next."""
    document: dict[str, str] = {}
    comments: dict[str, str] = {}
    rows: list[list[str]] = []
    first = size = 0
    for number, line in chain(read_lines(path, encoding), [(0, "")]):
        if line.startswith("#"):
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if key.startswith("newdoc") and not any(name.startswith("newdoc") for name in comments):
                document = {}
            comments[key] = value
            first = first or number
        elif line and not line.isspace():
            rows.append(line.split("\t"))
            first, size = first or number, size + len(line)
            if len(rows[-1]) < 10:
                raise NcdbError(
                    f"{path}, line {number}: CoNLL-U has 10 tab-separated columns, not {len(rows[-1])}. "
                    "Correct the line, or name another --corpus-format."
                )
            if size > MAX_LINE:
                raise too_long(path, first, "the sentence", "End each sentence with an empty line.")
        elif rows:
            text = comments.pop("text", "")
            document |= {
                key: value for key, value in comments.items() if key.startswith(("newdoc", "meta::"))
            }
            columns = {
                key.removeprefix("meta::"): value for key, value in (document | comments).items() if value
            }
            tokens, spelled = _tokens(rows)
            yield Sentence(text or spelled, first, columns, tokens=tokens)
            comments, rows, first, size = {}, [], 0, 0


def _tokens(rows: list[list[str]]) -> tuple[Tokens, str]:
    """The words, and the text that they spell."""
    tokens, text = Tokens([], [], [], []), []
    range_end, contraction = "", ""
    for row in rows:
        index, form = row[0], row[1]
        if "." in index:  # An empty node: a word that was left unsaid.
            continue
        if not range_end:
            text.append(form if "SpaceAfter=No" in row[9] else f"{form} ")
        if "-" in index:
            range_end, contraction = index.partition("-")[2], form
            continue
        tokens.words.append(form)
        tokens.lemmas.append(form if row[2] == "_" else row[2])
        tokens.tags.append(row[4] if row[3] == "_" else row[3])
        tokens.written.append(contraction if range_end else form)
        range_end, contraction = "" if index == range_end else range_end, ""
    if all(tag == "_" for tag in tokens.tags):
        tokens.tags.clear()
    return tokens, "".join(text).rstrip()
