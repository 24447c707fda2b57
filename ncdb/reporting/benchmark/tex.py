"""Writes the table of methods by sets as LaTeX that fits a two-column paper."""

import pyarrow as pa

from ncdb.reporting import latex
from ncdb.reporting.benchmark.table import BenchmarkTable, Cell
from ncdb.reporting.tables import Table, headings_for
from ncdb.reporting.templating import render

_ROWS_PER_PAGE = 37
_LONGEST_NAME = 12
"""A method with a longer name gets a line for it, so that the table stays narrow."""
_LONGEST_HEADING = 10


def as_tex(table: BenchmarkTable) -> str:
    def across(text: str) -> str:
        return rf"\multicolumn{{{len(table.sets) + 1}}}{{@{{}}l}}{{{text}}}"

    pages: list[list[latex.Row]] = [[]]
    for title, rows in table.sections.items():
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
            page.append([name, *map(_figure, cells)])
            if any(cell.interval for cell in cells):
                page.append(["", *(_small(_bare(cell.interval).replace(" ", "")) for cell in cells)])
    headings = [_heading(name, size) for name, size in table.sets.items()]
    units = "Under each set is the number of its rated compounds"
    if sentences := [name for name, size in table.sets.items() if "sentence" in size]:
        units += f", or of its rated sentences ({', '.join(sentences)})"
    caption = " ".join([table.caption, f"{units}.", *table.notes])
    columns = headings_for(["method", *table.sets])
    captioned = Table(table.name, caption, pa.table({}), columns, table.provenance)
    return render("table.tex", table=captioned, headings=["", *headings], pages=pages, padding=0.35)


def _bare(figures: str) -> str:
    """Drop the zeros before decimal points, which lets nine sets fit a page."""
    return figures.replace("0.", ".")


def _small(text: str) -> str:
    """Raise and shrink text. Unlike a named size, this follows the size that the template chooses."""
    return rf"\textsuperscript{{{latex.escape(text)}}}" if text else ""


def _figure(cell: Cell) -> str:
    value = latex.escape(_bare(cell.value))
    value = rf"\textbf{{{value}}}" if cell.is_best else value
    return value + _small(f"{cell.marks} {cell.coverage}".rstrip())


def _heading(name: str, size: str) -> str:
    lines = name.replace("-", " -").split() if len(name) > _LONGEST_HEADING else [name]
    lines = [*map(latex.escape, lines), _small(size.partition(" ")[0]) + r"\strut"]
    return r"\begin{tabular}[b]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}"
