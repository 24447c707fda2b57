"""Writes a benchmark's rows for a terminal, a paper, a Markdown file or a page."""

import io
from pathlib import Path

import pyarrow as pa

from ncdb.drafts import atomic_write
from ncdb.reporting.benchmark.markdown import as_md
from ncdb.reporting.benchmark.table import BenchmarkTable
from ncdb.reporting.benchmark.tex import as_tex
from ncdb.reporting.output import BENCHMARK_FORMATS, CONTROL_ESCAPES, choose_format, write_result, write_table
from ncdb.reporting.tables import Table, embedded_url, headings_for
from ncdb.reporting.templating import render

_MAIN = "rating_set target method rho low high n_compounds coverage difference p auc note"
_LEGEND = (
    "rho lies within low and high (95%). difference and p (Holm's) are against the best method, "
    "by the AUC where there is one."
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
    caption = "Every figure. The difference and p are against the best method, by the AUC where there is one."
    details = Table(
        "benchmark-rows", caption, table.rows, headings, table.provenance, searchable=True, is_saved=False
    )
    return render("benchmark.html", table=table, details=details, tex=embedded_url(as_tex(table).encode()))


def _filled(table: Table, columns: str) -> list[str]:
    """Return those of the columns that have any value."""
    return [name for name in columns.split() if table.rows[name].null_count < len(table.rows)]
