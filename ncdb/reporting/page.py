"""Puts the sections together and writes the page, its tables and its charts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ncdb.drafts import atomic_write
from ncdb.reporting.charts import Chart, chart_style
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.sections import compounds, grid, groups, labels, leaderboard
from ncdb.reporting.signature import long_signature
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import render
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record


def _sections(report: Report) -> Iterator[tuple[str, Callable[[Report], Record | None]]]:
    """Yield the title and the function of each section that applies to this report, in order."""
    yield "The answer", leaderboard.answer
    if report.run:
        yield "Compounds", compounds.compounds
        yield "Groups", groups.groups
    yield "Methods", leaderboard.methods
    if report.has_grid:
        yield "The paper's search", grid.search
        yield "Single sentences", grid.sentences
        yield "Layers", grid.layers
        yield "Ablation", grid.ablation
        yield "Settings", grid.settings
        yield "Properties of the head", grid.bands
        yield "Side checks", grid.checks
        yield "Other runs", grid.runs
    yield "Static word vectors", labels.static_vectors
    yield "Compositional or not", labels.classifier


def write_report(warehouse: Warehouse, out: Path) -> Path:
    """Write OUT/index.html, OUT/tables and OUT/charts for the selected run and rating set."""
    out.mkdir(parents=True, exist_ok=True)
    report = Report(warehouse)
    sections, missing = [], dict[tuple[str, ...], list[str]]()
    with chart_style():
        for title, build in _sections(report):
            try:
                variables = build(report)
            except MissingData as error:
                missing.setdefault(error.args, []).append(title)
                continue
            if variables is not None:
                name = build.__name__
                sections.append((name, title, render(f"sections/{name}.html", report=report, **variables)))
    signature = report.run and long_signature(report.run)
    html = render("page.html", report=report, sections=sections, missing=missing, long_signature=signature)
    _replace_files(out / "tables", report.tables)
    _replace_files(out / "charts", report.charts)
    with atomic_write(page := out / "index.html") as draft:
        draft.write_text(html, encoding="utf-8")
    return page


def _replace_files(folder: Path, items: Sequence[Table | Chart]) -> None:
    """Delete the files of the previous report, which may be another run's, and write these. Keep the rest."""
    files = {f"{item.name}.{ending}": content for item in items for ending, content in item.files.items()}
    folder.mkdir(exist_ok=True)
    listing = folder / ".written"
    earlier = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    for path in folder.iterdir():
        if path.name in earlier:
            path.unlink()
    listing.write_text("\n".join(files), encoding="utf-8")
    for name, content in files.items():
        (folder / name).write_bytes(content)
