"""The section that shows each compound's score by group, such as by decade."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from ncdb.evaluation.groups import by_group, mean_changes
from ncdb.inputs.records import in_group_order
from ncdb.reporting.charts import BLUE, GREY, Chart, new_figure
from ncdb.reporting.context import Report
from ncdb.reporting.plots import COLOUR_MAP, floats, label_cell, shorten
from ncdb.warehouse.database import Record

_MAX_GROUPS = 20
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
    sizes: Counter[str] = Counter()
    by_compound: defaultdict[str, ByGroup] = defaultdict(dict)
    for row in rows.to_pylist():
        sizes[row["group_name"]] += row["n_used"]
        by_compound[row["compound"]][row["group_name"]] = row
    largest = in_group_order(name for name, _ in sizes.most_common(_MAX_GROUPS))
    means = _tested_means(report, rows, largest)
    mean_by_group = {row["group_name"]: row for row in means.to_pylist()}
    drawn = [name for name, scores in by_compound.items() if scores.keys() & largest]
    drawn.sort(key=lambda name: -_variation(by_compound[name]))
    mapped = {name: by_compound[name] for name in sorted(drawn[:_MAX_MAPPED_COMPOUNDS])}
    return {
        "rows": rows,
        "method": rows["method"][0].as_py(),
        "scale": rows["scale"][0].as_py(),
        "has_default_method": report.warehouse.rows("from method_sources where run = $run and is_default"),
        "means": means,
        "groups": largest,
        "n_groups": len(sizes),
        "n_compounds": len(by_compound),
        "n_mapped": len(mapped),
        "lines": [
            _line_chart(report, number, by_compound[name], mean_by_group, largest)
            for number, name in enumerate(drawn[:_MAX_LINE_CHARTS], 1)
        ],
        "maps": list(_heat_maps(report, mapped, largest)) if len(drawn) > _MAX_LINE_CHARTS else [],
    }


def _variation(scores: ByGroup) -> float:
    """Return the sum of squares between groups. It is weighted, so that one stray sentence counts little."""
    values, counts = _values(scores, list(scores), "compound_score"), _values(scores, list(scores), "n_used")
    return float(counts @ (values - np.average(values, weights=counts)) ** 2)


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


def _line_chart(report: Report, number: int, scores: ByGroup, means: ByGroup, groups: list[str]) -> Chart:
    compound = next(iter(scores.values()))["compound"]
    figure, axes = new_figure(2.8 if _are_crowded(groups) else 2.2)
    values, errors = _values(scores, groups, "compound_score"), _values(scores, groups, "standard_error")
    # A line between genres would suggest an order that they lack.
    is_ordered = all(group[:1].isdigit() for group in groups)
    axes.errorbar(range(len(groups)), values, errors, fmt="o-" if is_ordered else "o", color=BLUE, ms=4)
    axes.plot(_values(means, groups, "compound_score"), "_:" if is_ordered else "_", color=GREY, ms=10)
    _label_groups(axes, groups)
    axes.set(xlim=(-0.5, len(groups) - 0.5), ylabel="score")
    axes.set_title(shorten(compound, 40), pad=16)
    for x, count in enumerate(np.nan_to_num(_values(scores, groups, "n_used"))):
        axes.text(x, 1.02, f"{count:.0f}", transform=axes.get_xaxis_transform(), ha="center", size=7)
    caption = f"{compound} ± standard error, under the numbers of sentences. Grey is the mean."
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
        _label_groups(axes, groups)
        axes.set_yticks(range(len(names)), [shorten(name, 18) for name in names], size=7.5)
        figure.colorbar(image, location="top", label="score")
        caption = f"From {names[0]} to {names[-1]}. Numbers count sentences."
        yield report.chart(f"groups-map-{number}", figure, caption)


def _are_crowded(labels: list[str]) -> bool:
    return len(labels) * max(map(len, labels)) > 28


def _label_groups(axes: Axes, groups: list[str]) -> None:
    slant: Record = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if _are_crowded(groups) else {}
    axes.set_xticks(range(len(groups)), [shorten(group, 14) for group in groups], size=8, **slant)
