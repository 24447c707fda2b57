"""The page of `score` and `find`: a list of compounds, with any scores and their evidence."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
from markupsafe import Markup

from ncdb.drafts import atomic_write
from ncdb.inputs.text import counted
from ncdb.methods.base import RATING_SCALE
from ncdb.methods.results.by_compound import FROM_WORDS, TOO_FEW
from ncdb.methods.results.origin import Origin
from ncdb.reporting.examples import as_cell, examples_of
from ncdb.reporting.tables import MAX_SHOWN_ROWS, Table, headings_for
from ncdb.reporting.templating import render
from ncdb.warehouse.database import Record

_LIST_COLUMNS = "compound modifier head count log_likelihood"
_WORDS_COLUMNS = "compound modifier head compound_score head_score modifier_score"
_SCORE_COLUMNS = (
    "compound group_name compound_score compound_low compound_high head_score modifier_score n_sentences "
    "count figurative_share two_kinds difference p trend trend_p"
)
_HEADINGS = {
    "n_sentences": "sentences scored",
    "count": "uses",
    "figurative_share": "idiomatic share",
    "log_likelihood": "log-likelihood",
}
_ORDERS = {
    "": "The compounds are in the order in which they were given.",
    "compound_score": "The least literal come first.",
    "log_likelihood": "Those whose words are most strongly associated come first.",
}


def write_page(rows: pa.Table, out: Path) -> None:
    origin, records = Origin.of(rows), rows.to_pylist()
    has_sentences = any(row.get("n_sentences") for row in records)
    columns = _SCORE_COLUMNS if has_sentences else _WORDS_COLUMNS if origin.description else _LIST_COLUMNS
    shown = [name for name in columns.split() if any(row.get(name) is not None for row in records)]
    # A warning that most rows share is shown once, above the table, since each row still shows its number
    # of sentences. Without that number, a warning moves there only if every row has it.
    most = len(rows) / 2 if has_sentences else len(rows) - 1
    warnings = Counter(row["warning"] for row in records if row.get("warning"))
    shared = {warning: _about(warning, records) for warning, number in warnings.items() if number > most}
    cells = [
        _evidence(row, origin.language, shared) for row in records[:MAX_SHOWN_ROWS] if origin.description
    ]
    extras = {"evidence": cells} if any(cells) else {}
    table = Table(
        "compounds",
        _caption(records, origin),
        rows,
        headings_for([*(shown or ["compound"]), *extras], **_HEADINGS),
        provenance={},
        is_saved=False,
        extras=extras,
        sorted_by=origin.sorted_by,
        digits=2,
    )
    with atomic_write(out) as draft:
        draft.write_text(render("list.html", table=table, origin=origin, warnings=shared.values()), "utf-8")


def _caption(records: list[Record], origin: Origin) -> str:
    """Say what the list holds, in which order, and what its scores mean."""
    if not records:
        return f"No compound was found in {origin.corpus}. A lower --min-count may find some."
    n_compounds = len({row["compound"] for row in records})
    source = f", as used in {origin.corpus}" if origin.corpus else ", without any corpus"
    caption = f"This list has {counted(n_compounds, 'compound')}{source}."
    if "group_name" in records[0]:
        caption += " Each has a row for each group of sentences."
    if n_compounds > 1:
        caption += f" {_ORDERS[origin.sorted_by[0]]}"
    if not origin.description:
        return caption
    method, scale = records[0]["method"], records[0]["scale"]
    if scale == RATING_SCALE:
        return f"{caption} The method {method} scores each from {scale}."
    return f"{caption} The method {method} gives higher scores to more literal ones. Its scale is “{scale}”."


def _about(warning: str, records: list[Record]) -> str:
    """Return the sentence that stands above the table for a warning that most rows share."""
    rows = [row for row in records if row["warning"] == warning]
    which = "every row" if len(rows) == len(records) else f"{len(rows):,} of the {len(records):,} rows"
    if warning == FROM_WORDS:
        return "These scores come from the words alone. To score the compounds in your text, add --corpus."
    if not warning.startswith(TOO_FEW):
        return f"For {which}, the warning is “{warning}”."
    most = max(row["n_sentences"] for row in rows)
    advice = " A higher --max-sequences reads more." * any(row["count"] > 2 * most for row in rows)
    return (
        f"In {which}, the score rests on at most {counted(most, 'sentence')}, so it is less precise.{advice}"
    )


def _evidence(row: Record, language: str, shared_warnings: Collection[str]) -> Markup:
    cell = as_cell(*examples_of(row, language))
    if row["warning"] and row["warning"] not in shared_warnings:
        cell = Markup('<p class="warning">{}.</p>').format(row["warning"].capitalize()) + cell
    return cell + Markup("<p><small>{}</small></p>").format(row["reasons"]) if row["reasons"] else cell
