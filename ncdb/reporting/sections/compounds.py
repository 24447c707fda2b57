"""The section that lists every compound, with its error and its most and least literal sentences."""

from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from markupsafe import Markup

from ncdb.inputs.records import Passage
from ncdb.languages import DEFAULT_LANGUAGE
from ncdb.methods.marks import example_uses
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.examples import as_cell, highlight
from ncdb.reporting.inline_charts import Chart
from ncdb.reporting.plots import scatter_plot
from ncdb.reporting.templating import show
from ncdb.warehouse.database import Record


def compounds(report: Report) -> Record:
    target = report.leader["target"] if report.leader else [*report.targets, "compound"][0]
    method, sentence_method = _methods_to_show(report, target)
    rows = report.query("reporting/compounds", method=method, target=target)
    # Not method_sources: the default may be a method that no leaderboard lists.
    query = "select scale, description from methods_per_run where run = $run and method = $method"
    if not (source := next(iter(report.warehouse.records(query, method=method)), None)):
        raise MissingData("No method has scored this run.", "ncdb methods")
    examples = _examples(report, sentence_method, target)
    rated = report.warehouse.records(
        """
        select target, compound, score, rating from rated_scores
        where (run, rating_set, method, level) = ($run, $rating_set, $method, 'compound') and fold is null
        order by target, abs(rank_error) desc, compound
        """,
        method=method,
    )
    by_target = groupby(rated, itemgetter("target"))
    return {
        "rows": rows.append_column("method", pa.repeat(method, len(rows))),
        "charts": [_scatter_chart(report, list(own), name, method) for name, own in by_target],
        "examples": examples and [examples.get(name, Markup()) for name in rows["compound"].to_pylist()],
        "method": method,
        "sentence_method": sentence_method,
        "source": source,
    }


def _examples(report: Report, method: str, target: str) -> dict[str, Markup]:
    """Return the cell with each compound's most and least literal sentence."""
    uses = report.query("reporting/uses", method=method, target=target).to_pylist()
    language, cells = report.run["language"] or DEFAULT_LANGUAGE, {}
    for compound, own in groupby(uses, itemgetter("compound")):
        passages = [Passage.from_stored(use["passage"]) for use in own]
        places = example_uses(passages, language)
        cells[compound] = as_cell(highlight(passages[places[0]]), highlight(passages[places[-1]]))
    return cells


def _methods_to_show(report: Report, target: str) -> tuple[str, str]:
    """Choose the method that scores the compounds, and the one that picks their sentences.

    Each is the leader if it has such scores, and otherwise the run's default.
    """
    default = report.warehouse.value("select selected_method()")
    method = report.leader["method"] if report.leader else default
    if len(set(report.leaderboard["method"].to_pylist())) < 2:
        # With too few compounds to cross-validate, a method that was tuned on the ratings has no rank.
        query = """
            select min(method) from rated_scores
            where (run, rating_set, level) = ($run, $rating_set, 'compound') and not is_judged
        """
        method = report.warehouse.value(query) or method
    query = "from scores_per_run where (run, method, target) = (?, ?, ?) and sequence > '' limit 1"
    return method, method if report.warehouse.rows(query, report.run["run"], method, target) else default


def _scatter_chart(report: Report, rows: list[Record], target: str, method: str) -> Chart:
    figure, positions = scatter_plot(rows, target, method)
    points = []
    for (x, y), row in zip(positions, rows, strict=True):
        text = f"rating {show(row['rating'], digits=2)}, score {show(row['score'])}."
        points.append([x, y, row["compound"], text])
    caption = f"Score against the rating of the {target}. The named points are among the largest errors."
    return report.chart(f"scores-{target}", figure, caption, points)
