"""Writes a benchmark's rows as a table of methods by sets, for a paper, a Markdown file or a page."""

import io
import re
from dataclasses import dataclass
from functools import cached_property
from math import floor
from pathlib import Path
from string import ascii_lowercase

import pyarrow as pa

from ncdb.drafts import atomic_write
from ncdb.reporting import latex
from ncdb.reporting.output import BENCHMARK_FORMATS, CONTROL_ESCAPES, choose_format, write_result, write_table
from ncdb.reporting.tables import Table, headings_for
from ncdb.reporting.templating import count, render, show
from ncdb.stats.student import SIGNIFICANT
from ncdb.warehouse.database import Record

_MARKS = {
    "*": f"Differs from the best (paired test, p < {SIGNIFICANT} after Holm's correction).",
    "†": "Has seen ratings of these compounds, so it is neither ranked nor tested.",
    "‡": "Its setting was chosen on ratings of some of these compounds.",
    "?": "Whether it has seen these ratings is unknown.",
}
_SECTIONS = {
    ("compound", "rho"): "ρ, compound",
    ("head", "rho"): "ρ, head",
    ("modifier", "rho"): "ρ, modifier",
    ("compound", "auc"): "AUC, where each use is either literal or idiomatic",
}
"""The title of each part of the table, by its target and its measure."""
_MAIN = "rating_set target method rho low high n_compounds coverage difference p auc note"
_LEGEND = "rho lies within low and high (95%). difference and p (Holm's) are against the best method."
_DETAILS = (
    "rating_set target method rho low high n_compounds n_sentences coverage difference p has_seen_ratings "
    "rmse rho_within auc auc_within reason"
)
_ROWS_PER_PAGE = 37
_LONGEST_NAME = 12
"""In LaTeX, a method with a longer name gets a line for it, so that the table stays narrow."""
_LONGEST_HEADING = 10


@dataclass(frozen=True)
class Cell:
    """One method's figure on one set. It is blank where the set has no such ratings."""

    value: str = ""
    marks: str = ""
    interval: str = ""
    coverage: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class BenchmarkTable(Table):
    """Its CSV has the benchmark's rows, and its other forms have a column for each set."""

    @cached_property
    def sets(self) -> dict[str, str]:
        """Return the size of each set, such as "280 compounds"."""
        sizes = dict.fromkeys((row["rating_set"] for row in self.records), "")
        for row in reversed([row for row in self.records if row["coverage"]]):
            n_rated = round((row["n_sentences"] or row["n_compounds"]) / row["coverage"])
            sizes[row["rating_set"]] = count(n_rated, row["level"])
        return sizes

    @cached_property
    def sections(self) -> dict[str, dict[str, list[Cell]]]:
        """Return each method's cells, under the title of each part of the table."""
        rows = {(row["target"], row["method"], row["rating_set"]): row for row in self.records}
        methods = list(dict.fromkeys(row["method"] for row in self.records))
        sections = {}
        for (target, measure), title in _SECTIONS.items():
            own = [row for row in self.records if row["target"] == target]
            if sets := {row["rating_set"] for row in own if measure == "rho" or row[measure] is not None}:
                sections[title] = {
                    method: [
                        self._cell(rows[target, method, name], measure) if name in sets else Cell()
                        for name in self.sets
                    ]
                    for method in methods
                }
        return sections

    @cached_property
    def notes(self) -> list[str]:
        """Explain the marks that the table uses."""
        cells = [cell for rows in self.sections.values() for row in rows.values() for cell in row]
        notes = ["The best method is bold."] if any(cell.is_best for cell in cells) else []
        if not all(cell.value for cell in cells):
            notes.append("A cell is blank where the set has no such ratings.")
        if any(cell.coverage for cell in cells):
            notes.append("A percentage is the share of the set that a method scores, where that is not all.")
        used = {mark for cell in cells for mark in cell.marks}
        notes += [f"({mark}) {meaning}" for mark, meaning in _MARKS.items() if mark in used]
        return notes + [f"({letter}) {reason}" for reason, letter in self._letters.items()]

    @cached_property
    def files(self) -> dict[str, bytes]:
        return {"csv": self._csv().encode(), "tex": self.as_tex().encode()}

    def as_text(self) -> str:
        """Return the main columns, for a terminal."""
        seen = {True: "has seen the ratings", None: "unknown if it has seen the ratings", False: None}
        notes = [row["reason"] or seen[row["has_seen_ratings"]] for row in self.records]
        shown = self.rows.append_column("note", pa.array(notes, pa.string()))
        shown = shown.select([name for name in _MAIN.split() if shown[name].null_count < len(shown)])
        write_table(shown.to_reader(), text := io.StringIO())
        return f"{text.getvalue()}\n{_LEGEND}\n{self.provenance['signature'].translate(CONTROL_ESCAPES)}\n"

    def as_tex(self) -> str:
        def across(text: str) -> str:
            return rf"\multicolumn{{{len(self.sets) + 1}}}{{@{{}}l}}{{{text}}}"

        pages: list[list[latex.Row]] = [[]]
        for title, rows in self.sections.items():
            for place, (method, cells) in enumerate(rows.items()):
                # A method takes two rows, and a section stays on one page if it can.
                if pages[-1] and len(pages[-1]) + (2 if place else 2 * len(rows)) > _ROWS_PER_PAGE:
                    pages.append([])
                page, name = pages[-1], latex.escape(method)
                if not (place and page):
                    page.append([r"\midrule" * bool(page) + across(rf"\emph{{{latex.escape(title)}}}")])
                if len(method) > _LONGEST_NAME:
                    page.append([across(name)])
                    name = ""
                page.append([name, *map(_tex_figure, cells)])
                if any(cell.interval for cell in cells):
                    page.append(["", *(_tex_small(_bare(cell.interval).replace(" ", "")) for cell in cells)])
        headings = [_tex_heading(name, size) for name, size in self.sets.items()]
        units = "Under each set is the number of its rated compounds"
        if sentences := [name for name, size in self.sets.items() if "sentence" in size]:
            units += f", or of its rated sentences ({', '.join(sentences)})"
        caption = " ".join([self.caption, f"{units}.", *self.notes])
        columns = headings_for(["method", *self.sets])
        table = Table(self.name, caption, pa.table({}), columns, self.provenance)
        return render("table.tex", table=table, headings=["", *headings], pages=pages, padding=0.35)

    def as_md(self) -> str:
        from tabulate import tabulate

        headings = ["method", *(f"{name} ({size})" if size else name for name, size in self.sets.items())]
        rows = []
        for title, methods in self.sections.items():
            rows.append([f"*{title}*"] + [""] * len(self.sets))
            rows += [[_md_text(method), *map(_md_figure, cells)] for method, cells in methods.items()]
        parts = [
            tabulate(rows, headings, "github", disable_numparse=True),
            _md_text(" ".join([self.caption, *self.notes])),
            f"Signature: {_md_text(self.provenance['signature'])}",
        ]
        return "\n\n".join(parts) + "\n"

    def as_html(self) -> str:
        shown = [name for name in _DETAILS.split() if self.rows[name].null_count < len(self.rows)]
        headings = headings_for(
            shown, rating_set="set", rmse="RMSE", rho_within="ρ within", auc_within="AUC within"
        )
        caption = "Every figure. The difference and p are against the best method."
        details = Table(
            "benchmark-rows", caption, self.rows, headings, self.provenance, searchable=True, is_saved=False
        )
        return render("benchmark.html", table=self, details=details)

    @cached_property
    def _letters(self) -> dict[str, str]:
        """Return the mark of each reason for an empty cell."""
        reasons = dict.fromkeys(row["reason"] for row in self.records if row["reason"])
        return {reason: ascii_lowercase[n % 26] * (n // 26 + 1) for n, reason in enumerate(reasons)}

    def _cell(self, row: Record, measure: str) -> Cell:
        if row["reason"]:
            return Cell(show(None), self._letters[row["reason"]])
        # The test is of rho, so an AUC has no mark for it.
        is_rho = measure == "rho"
        applies = {
            "*": is_rho and row["p"] is not None and row["p"] < SIGNIFICANT,
            "†": row["has_seen_ratings"],
            "‡": row["n_chosen_on"],
            "?": row["has_seen_ratings"] is None,
        }
        low, high = (row[bound if is_rho else f"{measure}_{bound}"] for bound in ("low", "high"))
        return Cell(
            show(row[measure], digits=2),
            "".join(mark for mark in _MARKS if applies[mark]),
            "" if low is None else f"[{show(low, digits=2)}, {show(high, digits=2)}]",
            f"{floor(round(100 * row['coverage'], 6))}%" if row["coverage"] < 1 else "",
            is_rho and row["method"] == row["against"] and len(self.rows["method"].unique()) > 1,
        )


def write_benchmark(board: pa.Table, output_format: str | None = None, out: Path | None = None) -> None:
    """Write the benchmark's rows in any of the `BENCHMARK_FORMATS`, to a file or to standard output."""
    output_format = choose_format(output_format, out, BENCHMARK_FORMATS)
    caption = "Spearman's ρ with people's ratings, and its 95% interval."
    provenance = {"signature": board["signature"][0].as_py()}
    table = BenchmarkTable("benchmark", caption, board, {}, provenance, is_saved=False)
    texts = {"table": table.as_text, "tex": table.as_tex, "md": table.as_md, "html": table.as_html}
    if output_format not in texts:
        write_result(board, output_format, out)
    elif out:
        with atomic_write(out) as draft:
            draft.write_text(texts[output_format](), encoding="utf-8")
    else:
        print(texts[output_format](), end="")


def _bare(figures: str) -> str:
    """Drop the zeros before decimal points, which lets nine sets fit a page."""
    return figures.replace("0.", ".")


def _tex_small(text: str) -> str:
    """Raise and shrink text. Unlike a named size, this follows the size that the template chooses."""
    return rf"\textsuperscript{{{latex.escape(text)}}}" if text else ""


def _tex_figure(cell: Cell) -> str:
    value = latex.escape(_bare(cell.value))
    value = rf"\textbf{{{value}}}" if cell.is_best else value
    return value + _tex_small(f"{cell.marks} {cell.coverage}".rstrip())


def _tex_heading(name: str, size: str) -> str:
    lines = name.replace("-", " -").split() if len(name) > _LONGEST_HEADING else [name]
    lines = [*map(latex.escape, lines), _tex_small(size.partition(" ")[0]) + r"\strut"]
    return r"\begin{tabular}[b]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _md_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _md_figure(cell: Cell) -> str:
    value = f"**{cell.value}**" if cell.is_best else cell.value
    marks = f" ({cell.marks})" if cell.marks.isalpha() else _md_text(cell.marks)
    return " ".join(filter(None, [value + marks, cell.interval, cell.coverage]))
