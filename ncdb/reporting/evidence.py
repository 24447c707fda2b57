"""Shows compounds with their scores and example sentences, as paragraphs for a terminal."""

from collections.abc import Iterator

import pyarrow as pa

from ncdb.inputs.records import TARGETS
from ncdb.inputs.text import counted
from ncdb.methods.results.origin import Origin
from ncdb.reporting.examples import as_line, examples_of, labelled
from ncdb.reporting.output import CONTROL_ESCAPES
from ncdb.reporting.templating import show
from ncdb.warehouse.database import Record


def paragraphs(rows: pa.Table) -> Iterator[str]:
    language = Origin.of(rows).language
    for row in rows.to_pylist():
        group = f" in {row['group_name']}" if row.get("group_name") else ""
        title = f"{row['compound']} ({row['modifier']} + {row['head']}){group}"
        is_scored = row["n_sentences"] or row["compound_score"] is not None
        lines = _lines(title, row, language) if is_scored else [f"{title}: {row['warning']}"]
        yield "\n  ".join(line.translate(CONTROL_ESCAPES) for line in lines)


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
    for label, segments in labelled(*examples_of(row, language)).items():
        yield f"{label}: {as_line(segments)}"


def _uses(row: Record) -> str:
    uses = f"The corpus has {counted(row['count'], 'use')}. "
    uses += f"The score rests on {counted(row['n_sentences'], 'sentence')}"
    if row["figurative_share"] is not None:
        uses += f" ({row['figurative_share']:.0%} idiomatic)"
    if row["two_kinds"]:
        uses += ". Some uses are clearly literal, and others clearly idiomatic"
    return f"{uses}." + (f" That is {row['warning']}." if row["warning"] else "")
