"""Shows compounds with their scores and example sentences, as a page or as paragraphs for a terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ncdb.drafts import atomic_write
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import Matching
from ncdb.inputs.records import TARGETS, Compound
from ncdb.languages import get_language
from ncdb.reporting.output import CONTROL_ESCAPES
from ncdb.reporting.tables import Table, headings_for
from ncdb.reporting.templating import count, render, show
from ncdb.warehouse.database import Record

CONTEXT_CHARACTERS = 110
EXTREMES = ("most_literal", "least_literal")
_SCORE_COLUMNS = ("compound", "group_name", "compound_score", "count", "figurative_share", "two_kinds")
_LIST_COLUMNS = ("compound", "modifier", "head", "count", "log_likelihood")

Segments = list[tuple[str, str]]
"""The parts of a sentence, each with its role: "modifier", "head" or ""."""


def write_page(rows: pa.Table, out: Path) -> None:
    is_explained = "reasons" in rows.column_names
    shown = [
        name for name in (_SCORE_COLUMNS if is_explained else _LIST_COLUMNS) if name in rows.column_names
    ]
    if is_words_alone := is_explained and not any(rows["n_sentences"].to_pylist()):
        shown = ["compound", "modifier", "head", *(f"{target}_score" for target in TARGETS)]
    headings = headings_for(shown, count="uses" if is_explained else "count", log_likelihood="log-likelihood")
    caption = f"{count(len(rows), 'row')}. A heading sorts by its column."
    table = Table("compounds", caption, rows, headings, {}, searchable=True, is_saved=False)
    sentences = [
        [_segments(row, extreme, _language(rows)) for extreme in EXTREMES]
        for row in table.shown
        if is_explained
    ]
    page = render(
        "evidence.html", table=table, is_explained=is_explained, sentences=[] if is_words_alone else sentences
    )
    with atomic_write(out) as draft:
        draft.write_text(page, encoding="utf-8")


def paragraphs(rows: pa.Table) -> Iterator[str]:
    for row in rows.to_pylist():
        group = f" in {row['group_name']}" if row.get("group_name") else ""
        title = f"{row['compound']} ({row['modifier']} + {row['head']}){group}"
        is_scored = row["n_sentences"] or row["compound_score"] is not None
        lines = _lines(title, row, _language(rows)) if is_scored else [f"{title}: {row['warning']}"]
        yield "\n  ".join(line.translate(CONTROL_ESCAPES) for line in lines)


def _language(rows: pa.Table) -> str:
    return str(rows.schema.metadata[b"language"].decode())


def _lines(title: str, row: Record, language: str) -> Iterator[str]:
    # A method need not give an interval, the words' scores or the scores of sentences.
    interval = (
        "" if row["compound_low"] is None else f" [{row['compound_low']:.2f}, {row['compound_high']:.2f}]"
    )
    words = [f"{word} {row[f'{word}_score']:.2f}" for word in TARGETS[1:] if row[f"{word}_score"] is not None]
    yield "; ".join(
        filter(None, [f"{title}: {show(row['compound_score'], digits=2)}{interval}", ", ".join(words)])
    )
    yield _uses(row) if row["n_sentences"] else f"{row['warning'].capitalize()}."
    if row["reasons"]:
        yield row["reasons"]
    for extreme in filter(row.get, EXTREMES):
        sentence = "".join(text for text, _ in _segments(row, extreme, language))
        yield f"{extreme.replace('_', ' ').capitalize()}: {sentence}"


def _uses(row: Record) -> str:
    uses = f"{count(row['count'], 'use')}, {row['n_sentences']:,} scored"
    if row["figurative_share"] is not None:
        uses += f", {row['figurative_share']:.0%} of them figurative"
    if row["two_kinds"]:
        uses += ". They fall into a literal and a figurative kind"
    return f"{uses}." + (f" That is {row['warning']}." if row["warning"] else "")


def _segments(row: Record, column: str, language: str) -> Segments:
    if not (text := row[column]):
        return []
    matching = Matching(plurals=get_language(language).has_plurals, spellings=True, language=language)
    if not (found := find_sequence(text, Compound(row["compound"], row["modifier"], row["head"]), matching)):
        return [(text, "")]  # Only the corpus's lemmas matched, and they are not at hand here.
    return highlight(found.text, found.modifier, found.head)


def highlight(
    text: str, modifier: Sequence[int], head: Sequence[int], context: int = CONTEXT_CHARACTERS
) -> Segments:
    """Split a sentence at the spans of its modifier and head, and keep `context` characters on each side."""
    ((start, first_end), first), ((second_start, end), second) = sorted(
        [(modifier, "modifier"), (head, "head")]
    )
    before, after = text[:start], text[end:]
    if len(before) > context:
        before = "… " + before[-context:].split(" ", 1)[-1]
    if len(after) > context:
        after = after[:context].rsplit(" ", 1)[0] + " …"
    parts = before, text[start:first_end], text[first_end:second_start], text[second_start:end], after
    return list(zip(parts, ("", first, "", second, ""), strict=True))
