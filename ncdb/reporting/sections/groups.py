"""The section that shows each compound's score by group, such as by decade."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from matplotlib.colors import Normalize

from ncdb.errors import NcdbError
from ncdb.evaluation.change import about_trends, has_trend, most_changed_first, trend_table, with_trends
from ncdb.evaluation.groups import by_group, group_sizes, mean_changes
from ncdb.inputs.periods import in_group_order
from ncdb.methods.base import Method
from ncdb.reporting.charts import BLUE, GREY, new_figure
from ncdb.reporting.context import Report
from ncdb.reporting.inline_charts import Chart
from ncdb.reporting.plots import COLOUR_MAP, floats, label_cell, shorten
from ncdb.reporting.score_figure import MAX_GROUPS, axis_of, label_groups
from ncdb.stats.student import critical_t
from ncdb.warehouse.database import Record

_MAX_LINE_CHARTS = 12
_MAX_MAPPED_COMPOUNDS = 300
_COMPOUNDS_PER_MAP = 34

ByGroup = dict[str, Record]


def groups(report: Report) -> Record | None:
    rows = report.warehouse.table(
        """
        select * exclude (run) from scores_by_group(selected_method())
        where run = $run and compound_score is not null
        order by compound, try_cast(group_name as double), group_name
        """
    )
    if not len(rows):
        return None
    try:
        tested = trend_table(by_group(rows.to_pylist()))
    except NcdbError:
        tested = None
    records = (rows if tested is None else with_trends(rows, tested)).to_pylist()
    sizes, by_compound = group_sizes(records), most_changed_first(records)
    largest = in_group_order(name for name, _ in sizes.most_common(MAX_GROUPS))
    means = _tested_means(report, rows, largest)
    mean_by_group = {row["group_name"]: row for row in means.to_pylist()}
    drawn = [name for name, scores in by_compound.items() if scores.keys() & largest]
    shown = [row["compound_score"] for name in drawn[:_MAX_LINE_CHARTS] for row in by_compound[name].values()]
    # The range follows the scores and not their intervals, which are huge for two or three sentences.
    margin = np.ptp(shown) / 4 or 1
    span = min(shown) - margin, max(shown) + margin
    mapped = {name: by_compound[name] for name in sorted(drawn[:_MAX_MAPPED_COMPOUNDS])}
    return {
        "rows": rows,
        "method": rows["method"][0].as_py(),
        "scale": rows["scale"][0].as_py(),
        "has_default_method": report.warehouse.rows("from method_sources where run = $run and is_default"),
        "means": means,
        "trends": tested,
        "about_trends": tested and about_trends(tested),
        "changed": [name for name, scores in by_compound.items() if any(map(has_trend, scores.values()))],
        "bin": (json.loads(report.run["signature"]).get("corpus") or {}).get("bin"),
        "groups": largest,
        "n_groups": len(sizes),
        "n_compounds": len(by_compound),
        "n_mapped": len(mapped),
        "enough": Method.enough_sentences,
        "n_few": sum(row["n_used"] < Method.enough_sentences for row in records),
        "lines": [
            _line_chart(report, number, by_compound[name], mean_by_group, largest, span)
            for number, name in enumerate(drawn[:_MAX_LINE_CHARTS], 1)
        ],
        "maps": list(_heat_maps(report, mapped, largest)) if len(drawn) > _MAX_LINE_CHARTS else [],
    }


def _values(scores: ByGroup, groups: list[str], column: str) -> np.ndarray:
    return floats([scores.get(group, {}) for group in groups], column)


def _tested_means(report: Report, rows: pa.Table, groups: list[str]) -> pa.Table:
    """Return every group's mean. Each of `groups` also gets a paired test against the first of them."""
    with report.warehouse.registered(shown=rows):
        means = report.warehouse.table(
            "from shared_means('shown') order by try_cast(group_name as double), group_name"
        )
    tests = mean_changes(by_group(rows.to_pylist()), groups)
    for column in ("difference", "low", "high", "p_value"):
        values = _values(tests, means["group_name"].to_pylist(), column)
        means = means.append_column(column, pa.array(values, from_pandas=True))
    return means


def _line_chart(
    report: Report, number: int, scores: ByGroup, means: ByGroup, groups: list[str], span: tuple[float, float]
) -> Chart:
    compound = next(iter(scores.values()))["compound"]
    figure, axes = new_figure(2.4)
    values, errors = _values(scores, groups, "compound_score"), _values(scores, groups, "standard_error")
    x, is_ordered = axis_of(groups)
    margins = errors * critical_t(_values(scores, groups, "n_used") - 1)
    axes.errorbar(x, values, margins, fmt="o-" if is_ordered else "o", color=BLUE, ms=4)
    axes.plot(x, _values(means, groups, "compound_score"), "_:" if is_ordered else "_", color=GREY, ms=10)
    label_groups(axes, groups, x)
    # All charts have one range, so that a steady compound looks steady.
    axes.set_ylim(span)
    axes.set(xlabel=shorten(report.run["group_by"], 40), ylabel="score")
    axes.set_title(shorten(compound, 40), pad=16)
    for at, count in zip(x, np.nan_to_num(_values(scores, groups, "n_used")), strict=True):
        axes.text(at, 1.02, f"{count:.0f}", transform=axes.get_xaxis_transform(), ha="center", size=7)
    caption = (
        f"The score of {compound}, with its 95% interval. Grey is the group's mean, and the numbers at the "
        "top count sentences."
    )
    return report.chart(f"groups-{number}", figure, caption)


def _heat_maps(report: Report, compounds: dict[str, ByGroup], groups: list[str]) -> Iterator[Chart]:
    values = np.array([_values(scores, groups, "compound_score") for scores in compounds.values()])
    counts = np.array([_values(scores, groups, "n_used") for scores in compounds.values()])
    scale = Normalize(np.nanmin(values), np.nanmax(values))
    for number, start in enumerate(range(0, len(compounds), _COMPOUNDS_PER_MAP), 1):
        part = slice(start, start + _COMPOUNDS_PER_MAP)
        names = list(compounds)[part]
        figure, axes = new_figure(1.4 + 0.15 * len(names))
        image = axes.imshow(values[part], COLOUR_MAP, scale, aspect="auto", interpolation="none")
        for (y, x), count in np.ndenumerate(counts[part]):
            if count > 0:
                label_cell(axes, x, y, f"{count:.0f}", scale(values[start + y, x]), 6.5)
        label_groups(axes, groups, np.arange(len(groups), dtype=float))
        axes.set_yticks(range(len(names)), [shorten(name, 18) for name in names], size=7.5)
        figure.colorbar(image, location="top", label="score")
        caption = f"The scores of the compounds from {names[0]} to {names[-1]}. The numbers count sentences."
        yield report.chart(f"groups-map-{number}", figure, caption)
