"""Puts the sections together and writes the page and its tables."""

from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import duckdb
from markupsafe import Markup

from ncdb.reporting.charts import chart_style
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.sections import RUN_SECTIONS, SECTIONS
from ncdb.reporting.tables import FOLDER, Table
from ncdb.reporting.templating import render


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    body: Markup


def write_report(connection: duckdb.DuckDBPyConnection, out: Path) -> Path:
    """Write OUT/index.html and OUT/tables/ for the selected run and rating set, and return the page."""
    (out / FOLDER).mkdir(parents=True, exist_ok=True)
    report = Report.of_selection(connection)
    names = ["answer", *(RUN_SECTIONS if report.run else ()), *SECTIONS]
    with chart_style():
        sections = [section for name in names if (section := _build_section(name, report))]
    html = render("page.html", report=report, sections=sections, version=version("ncdb"))
    _write_tables(report.tables, out / FOLDER)
    page = out / "index.html"
    page.write_text(html, encoding="utf-8")
    return page


def _build_section(name: str, report: Report) -> Section | None:
    module = import_module(f"ncdb.reporting.sections.{name}")
    try:
        variables = module.build(report)
    except MissingData as missing:
        return Section(name, module.TITLE, render("missing.html", missing=missing))
    if variables is None:
        return None
    return Section(name, module.TITLE, render(f"sections/{name}.html", report=report, **variables))


def _write_tables(tables: list[Table], folder: Path) -> None:
    """Replace the tables of the last report, which may be another run's, and leave other files alone."""
    files = {f"{table.name}.{ending}": text for table in tables for ending, text in table.files.items()}
    listing = folder / ".written"
    earlier = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    for path in folder.iterdir():
        if path.name in earlier:
            path.unlink()
    listing.write_text("\n".join(files), encoding="utf-8")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="")
