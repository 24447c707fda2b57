"""Writes a benchmark's rows for a terminal, a paper, a Markdown file or a page."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from markupsafe import Markup

from ncdb.drafts import atomic_write
from ncdb.inputs.sets import SETS
from ncdb.methods.registry import METHODS
from ncdb.reporting.benchmark.markdown import as_md
from ncdb.reporting.benchmark.table import BenchmarkTable, Cell
from ncdb.reporting.benchmark.tex import as_tex
from ncdb.reporting.output import BENCHMARK_FORMATS, CONTROL_ESCAPES, choose_format, write_result, write_table
from ncdb.reporting.tables import Table, embedded_url, headings_for
from ncdb.reporting.templating import render

_MAIN = "rating_set target method rho low high n_compounds coverage difference p auc note"
_LEGEND = (
    "low and high are the 95% interval of rho. difference and p compare a method with the best one, by the "
    "AUC where the set has one. p has Holm's correction."
)
_DETAILS = (
    "rating_set target method rho low high n_compounds n_sentences coverage difference p "
    "rmse rho_within auc auc_within note"
)
_SEEN = {True: "has seen the ratings", None: "unknown if it has seen the ratings", False: None}


def write_benchmark(board: pa.Table, output_format: str | None = None, out: Path | None = None) -> None:
    """Write the benchmark's rows in any of the `BENCHMARK_FORMATS`, to a file or to standard output."""
    output_format = choose_format(output_format, out, BENCHMARK_FORMATS)
    caption = "Spearman's ρ with people's ratings, and its 95% interval."
    provenance = {"signature": board["signature"][0].as_py()}
    notes = pa.array([row["reason"] or _SEEN[row["has_seen_ratings"]] for row in board.to_pylist()], "string")
    table = BenchmarkTable("benchmark", caption, board.append_column("note", notes), {}, provenance)
    texts = {"table": _as_text, "tex": as_tex, "md": as_md, "html": _as_html}
    if output_format not in texts:
        write_result(board, output_format, out)
    elif out:
        with atomic_write(out) as draft:
            draft.write_text(texts[output_format](table), encoding="utf-8")
    else:
        print(texts[output_format](table), end="")


def _as_text(table: BenchmarkTable) -> str:
    write_table(table.rows.select(_filled(table, _MAIN)).to_reader(), text := io.StringIO())
    return f"{text.getvalue()}\n{_LEGEND}\n{table.provenance['signature'].translate(CONTROL_ESCAPES)}\n"


def _as_html(table: BenchmarkTable) -> str:
    headings = headings_for(
        _filled(table, _DETAILS),
        rating_set="set",
        rmse="RMSE",
        rho_within="ρ within",
        auc_within="AUC within",
    )
    caption = (
        "Each row is one method on one set. The difference and p compare it with the best method, "
        "by the AUC where the set has one."
    )
    details = Table(
        "benchmark-rows", caption, table.rows, headings, table.provenance, searchable=True, is_saved=False
    )
    parts = [_part(table, number, *section) for number, section in enumerate(table.sections.items(), 1)]
    tex = embedded_url(as_tex(table).encode())
    known = METHODS | SETS
    names = dict.fromkeys([*table.rows["method"].to_pylist(), *table.sets])
    descriptions = {name: f"{known[name].description.rstrip('.')}." for name in names if name in known}
    return render(
        "benchmark.html", table=table, parts=parts, details=details, tex=tex, descriptions=descriptions
    )


def _part(table: BenchmarkTable, number: int, title: str, methods: Mapping[str, Sequence[Cell]]) -> Table:
    """Return one target's table of methods by sets, without the sets that have no ratings of that target."""
    by_set = zip(table.sets, zip(*methods.values(), strict=True), strict=True)
    extras = {name: list(map(_cell, cells)) for name, cells in by_set if any(cell.value for cell in cells)}
    headings = {
        name: f"{name} ({size})" if (size := table.sets.get(name)) else name for name in ["method", *extras]
    }
    rows = pa.table({"method": list(methods)})
    return Table(
        f"part-{number}", title, rows, headings, {}, is_saved=False, extras=extras, has_downloads=False
    )


def _cell(cell: Cell) -> Markup:
    value = Markup("<b>{}</b>").format(cell.value) if cell.is_best else cell.value
    details = Markup("<br>").join(filter(None, [cell.interval, cell.coverage and f"{cell.coverage} scored"]))
    return Markup("{}<sup>{}</sup> <br><small>{}</small>").format(value, cell.marks, details)


def _filled(table: Table, columns: str) -> list[str]:
    """Return those of the columns that have any value."""
    return [name for name in columns.split() if table.rows[name].null_count < len(table.rows)]
