"""Puts the sections together and writes the page, its tables and its charts."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from ncdb.drafts import atomic_write
from ncdb.reporting import charts, tables
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.sections import GRID_SECTIONS, RUN_SECTIONS, SECTIONS
from ncdb.reporting.signature import long_signature
from ncdb.reporting.templating import render
from ncdb.warehouse import Warehouse


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    body: Markup


def write_report(warehouse: Warehouse, out: Path) -> Path:
    """Write OUT/index.html, OUT/tables and OUT/charts for the selected run and rating set."""
    out.mkdir(parents=True, exist_ok=True)
    report = Report.of_selection(warehouse)
    left_out = {*(() if report.run else RUN_SECTIONS), *(() if report.has_grid else GRID_SECTIONS)}
    sections, missing = [], dict[tuple[str, str], list[str]]()
    with charts.chart_style():
        for name in (name for name in SECTIONS if name not in left_out):
            module = import_module(f"ncdb.reporting.sections.{name}")
            try:
                variables = module.build(report)
            except MissingData as lack:
                missing.setdefault((lack.reason, lack.command), []).append(module.TITLE)
                continue
            if variables is not None:
                body = render(f"sections/{name}.html", report=report, **variables)
                sections.append(Section(name, module.TITLE, body))
    html = render(
        "page.html",
        report=report,
        sections=sections,
        missing=missing,
        long_signature=report.run and long_signature(report.run),
        version=version("ncdb"),
    )
    of_tables = {
        table.path(end): text.encode() for table in report.tables for end, text in table.files.items()
    }
    of_charts = {chart.path(end): data for chart in report.charts for end, data in chart.files.items()}
    _replace_files(out, tables.FOLDER, of_tables)
    _replace_files(out, charts.FOLDER, of_charts)
    with atomic_write(page := out / "index.html") as draft:
        draft.write_text(html, encoding="utf-8")
    return page


def _replace_files(out: Path, folder: str, files: Mapping[str, bytes]) -> None:
    """Those of the last report, which may be another run's, go. Other files are left alone."""
    (out / folder).mkdir(exist_ok=True)
    listing = out / folder / ".written"
    earlier = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    for path in (out / folder).iterdir():
        if path.name in earlier:
            path.unlink()
    listing.write_text("\n".join(Path(name).name for name in files), encoding="utf-8")
    for name, content in files.items():
        (out / name).write_bytes(content)
