"""A list of compounds with their scores and evidence, as a page or as paragraphs for a terminal."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa

from ncdb.drafts import atomic_write
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound
from ncdb.languages import get_language
from ncdb.reporting.output import VISIBLE_CONTROLS
from ncdb.reporting.sections.compounds import CONTEXT, marked_pieces
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import count, render
from ncdb.warehouse.database import Record

_HEADINGS = {
    "compound": "compound",
    "group_name": "group",
    "compound_score": "score",
    "count": "uses",
    "figurative_share": "figurative share",
    "two_kinds": "two kinds",
}
_LIST_HEADINGS = {
    name: name.replace("_", "-") for name in ("compound", "modifier", "head", "count", "log_likelihood")
}
_ENDS = ("most_literal", "least_literal")


def write_page(rows: pa.Table, language: str, out: Path) -> None:
    is_explained = "reasons" in rows.column_names
    wanted = _HEADINGS if is_explained else _LIST_HEADINGS
    headings = {name: heading for name, heading in wanted.items() if name in rows.column_names}
    caption = f"{count(len(rows), 'row')}. A heading sorts by its column."
    table = Table("compounds", caption, rows, headings, {}, is_saved=False)
    page = render(
        "evidence.html",
        table=table,
        searchable=True,
        is_explained=is_explained,
        sentences=[[_pieces(row, end, language) for end in _ENDS] for row in table.shown if is_explained],
        version=version("ncdb"),
    )
    with atomic_write(out) as draft:
        draft.write_text(page, encoding="utf-8")


def paragraphs(rows: pa.Table, language: str) -> Iterator[str]:
    for row in rows.to_pylist():
        group = f" in {row['group_name']}" if row.get("group_name") else ""
        title = f"{row['compound']} ({row['modifier']} + {row['head']}){group}"
        lines = _lines(title, row, language) if row["n_sentences"] else [f"{title}: {row['warning']}"]
        yield "\n  ".join(line.translate(VISIBLE_CONTROLS) for line in lines)


def _lines(title: str, row: Record, language: str) -> Iterator[str]:
    interval = f" [{row['compound_low']:.2f}, {row['compound_high']:.2f}]" if row["n_sentences"] > 1 else ""
    parts = f"head {row['head_score']:.2f}, modifier {row['modifier_score']:.2f}"
    yield f"{title}: {row['compound_score']:.2f}{interval}; {parts}"
    uses = f"{count(row['count'], 'use')}, {row['n_sentences']:,} scored"
    if row["figurative_share"] is not None:
        uses += f", {row['figurative_share']:.0%} of them figurative"
    if row["two_kinds"]:
        uses += ". They fall into a literal and a figurative kind"
    yield f"{uses}." + (f" That is {row['warning']}." if row["warning"] else "")
    if row["reasons"]:
        yield row["reasons"]
    for end in _ENDS:
        sentence = "".join(text for text, _ in _pieces(row, end, language))
        yield f"{end.replace('_', ' ').capitalize()}: {sentence}"


def _pieces(row: Record, end: str, language: str) -> list[tuple[str, str]]:
    if not (text := row[end]):
        return []
    matching = Matching(plurals=get_language(language).has_plurals, spellings=True, language=language)
    if not (found := find_sequence(text, Compound(row["compound"], row["modifier"], row["head"]), matching)):
        return [(text, "")]  # It was matched by the corpus's own lemmas.
    spans = dict(
        zip(
            ("modifier_start", "modifier_end", "head_start", "head_end"),
            (*found.modifier, *found.head),
            strict=True,
        )
    )
    return marked_pieces({"text": found.text, **spans}, CONTEXT)
