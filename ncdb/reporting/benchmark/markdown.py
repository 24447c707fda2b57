"""Writes the table of methods by sets as Markdown."""

import re

from ncdb.reporting.benchmark.table import BenchmarkTable, Cell


def as_md(table: BenchmarkTable) -> str:
    from tabulate import tabulate

    headings = ["method", *(f"{name} ({size})" if size else name for name, size in table.sets.items())]
    rows = []
    for title, methods in table.sections.items():
        rows.append([f"*{title}*"] + [""] * len(table.sets))
        rows += [[_escape(method), *map(_figure, cells)] for method, cells in methods.items()]
    parts = [
        tabulate(rows, headings, "github", disable_numparse=True),
        _escape(" ".join([table.caption, *table.notes])),
        f"Signature: {_escape(table.provenance['signature'])}",
    ]
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _figure(cell: Cell) -> str:
    value = f"**{cell.value}**" if cell.is_best else cell.value
    marks = f" ({cell.marks})" if cell.marks.isalpha() else _escape(cell.marks)
    return " ".join(filter(None, [value + marks, cell.interval, cell.coverage]))
