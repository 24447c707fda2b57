"""Puts the sections together and writes the page, its tables and its charts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from ncdb.drafts import write_files
from ncdb.errors import NcdbError
from ncdb.reporting.charts import chart_style, export_chart, small_font
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.inline_charts import Chart
from ncdb.reporting.sections import compounds, grid, groups, labels, leaderboard
from ncdb.reporting.signature import long_signature
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import render
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.workers import Workers

_LISTING = ".written"
"""A file in each of the report's folders, which names the files that ncdb wrote there."""


def _sections(report: Report) -> Iterator[tuple[str, Callable[[Report], Record | None]]]:
    """Yield the title and the function of each section that applies to this report, in order."""
    yield "The answer", leaderboard.answer
    if report.run:
        yield "Compounds", compounds.compounds
        yield "Groups", groups.groups
    yield "Errors of the methods", leaderboard.methods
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


def write_report(warehouse: Warehouse, out: Path, workers: Workers) -> Path:
    """Write OUT/index.html, OUT/tables and OUT/charts for the selected run and rating set."""
    report = Report(warehouse)
    built, missing = [], dict[tuple[str, ...], list[str]]()

    def build_sections() -> Iterator[Figure]:
        """Yield each section's figures at once, so that other cores export them while the next is built."""
        for title, build in _sections(report):
            try:
                if (variables := build(report)) is not None:
                    built.append((build.__name__, title, variables))
            except MissingData as error:
                missing.setdefault(error.args, []).append(title)
            while report.new_figures:
                yield report.new_figures.pop(0)

    with chart_style(), small_font() as font:
        for number, files in enumerate(workers.map(partial(export_chart, font=font), build_sections())):
            report.charts[number].files.update(files)
    sections = [
        (name, title, render(f"sections/{name}.html", report=report, **variables))
        for name, title, variables in built
    ]
    signature = report.run and long_signature(report.run)
    html = render("report.html", report=report, sections=sections, missing=missing, long_signature=signature)
    _replace_report(page := out / "index.html", html, {"tables": report.tables, "charts": report.charts})
    return page


def _replace_report(page: Path, html: str, folders: Mapping[str, Sequence[Table | Chart]]) -> None:
    """Put a report in the place of the previous one, which may be another run's. Keep all other files."""
    files: dict[Path, bytes] = {}
    listings: dict[Path, bytes] = {}
    earlier = {page} if page.is_file() and b"<title>ncdb report" in page.read_bytes() else set()
    for name, items in folders.items():
        folder = page.parent / name
        contents = {f"{item.name}.{end}": content for item in items for end, content in item.files.items()}
        listing = folder / _LISTING
        listed = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
        earlier |= {path for path in folder.glob("*") if path.name in listed}
        files |= {folder / file: content for file, content in contents.items()}
        # Old and new files are listed first, so that none passes for the user's after an interruption.
        listings[listing] = _names_in(folder, earlier | files.keys())
    files[page] = html.encode()
    if own := [path for path in files if path.exists() and path not in earlier]:
        raise NcdbError(
            f"{own[0]} is not part of a report that ncdb wrote, and the report would replace it. "
            "Move it, or name another folder with --out."
        )
    write_files(listings | files)
    for path in earlier - files.keys():
        path.unlink()
    write_files({listing: _names_in(listing.parent, files) for listing in listings})


def _names_in(folder: Path, files: Iterable[Path]) -> bytes:
    return "\n".join(path.name for path in files if path.parent == folder).encode()
