"""Each compound's score by group, such as by decade."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
from markupsafe import Markup
from matplotlib.colors import Normalize

from ncdb.evaluation.groups import by_group, compare_groups
from ncdb.inputs.records import in_group_order
from ncdb.reporting.charts import BLUE, GREY, panel
from ncdb.reporting.context import Report
from ncdb.reporting.plots import COLOUR_MAP, clipped, ink_on
from ncdb.warehouse.database import Record

TITLE = "Groups"

_MAX_GROUPS = 20
_MAX_LINE_CHARTS = 12
_MAX_MAPPED_COMPOUNDS = 300
_COMPOUNDS_PER_MAP = 34
_HEADINGS = {
    "compound": "compound",
    "group_name": "group",
    "compound_score": "score",
    "standard_error": "standard error",
    "head_score": "head's score",
    "modifier_score": "modifier's score",
    "n_used": "sentences used",
    "n_occurrences": "occurrences",
}
_MEAN_HEADINGS = {
    "group_name": "group",
    "compound_score": "mean score",
    "n_shared": "shared compounds",
    "difference": "difference",
    "low": "95% from",
    "high": "to",
    "p_value": "p",
}

Scores = dict[str, Record]
"""One compound's rows, by group."""


def build(report: Report) -> Record | None:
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
    by_compound: defaultdict[str, Scores] = defaultdict(dict)
    for row in rows.to_pylist():
        sizes[row["group_name"]] += row["n_used"]
        by_compound[row["compound"]][row["group_name"]] = row
    largest = dict(sizes.most_common(_MAX_GROUPS))
    groups = in_group_order(largest)
    with report.warehouse.registered(shown=rows):
        means = report.warehouse.table(
            "from shared_means('shown') order by try_cast(group_name as double), group_name"
        )
    mean_rows = {row["group_name"]: row for row in means.to_pylist()}
    drawn = [name for name, scores in by_compound.items() if scores.keys() & largest.keys()]
    drawn.sort(key=lambda name: -_movement(by_compound[name]))
    mapped = {name: by_compound[name] for name in sorted(drawn[:_MAX_MAPPED_COMPOUNDS])}
    method, scale = (rows[name][0].as_py() for name in ("method", "scale"))
    caption = f"Each compound's score in each group, by {method}. Scale: {scale}."
    return {
        "method": method,
        "scale": scale,
        "means": _mean_table(report, rows, means, groups),
        "n_groups": len(sizes),
        "n_drawn_groups": len(groups),
        "n_compounds": len(by_compound),
        "n_mapped": len(mapped),
        "lines": [
            _line_chart(report, number, by_compound[name], mean_rows, groups)
            for number, name in enumerate(drawn[:_MAX_LINE_CHARTS], 1)
        ],
        "maps": _heat_maps(report, mapped, groups) if len(drawn) > _MAX_LINE_CHARTS else [],
        "table": report.table("by-group", caption, rows, _HEADINGS, searchable=True),
    }


def _movement(scores: Scores) -> float:
    """The spread between groups, weighted by their sentences, so that a stray sentence does not decide."""
    values, counts = _values(scores, list(scores), "compound_score"), _values(scores, list(scores), "n_used")
    return float(counts @ (values - np.average(values, weights=counts)) ** 2)


def _values(scores: Scores, groups: list[str], column: str) -> np.ndarray:
    return np.array([scores[group][column] if group in scores else None for group in groups], float)


def _mean_table(report: Report, rows: pa.Table, means: pa.Table, groups: list[str]) -> Markup:
    scores = by_group(rows.to_pylist())
    tests = {group: compare_groups(scores[group], scores[groups[0]]).to_pylist()[:1] for group in groups[1:]}
    own: list[Record] = [next(iter(tests.get(name, ())), {}) for name in means["group_name"].to_pylist()]
    for column in ("difference", "low", "high", "p_value"):
        means = means.append_column(column, pa.array([test.get(column) for test in own], pa.float64()))
    caption = f"Each group's mean over the compounds that all share, and a paired test against {groups[0]}."
    return report.table("group-means", caption, means, _MEAN_HEADINGS, folded=False)


def _line_chart(report: Report, number: int, scores: Scores, means: Scores, groups: list[str]) -> Markup:
    compound = next(iter(scores.values()))["compound"]
    figure, axes = panel(2.8 if "rotation" in _slant(groups) else 2.2)
    values, errors, counts = (
        _values(scores, groups, name) for name in ("compound_score", "standard_error", "n_used")
    )
    # A line between genres would suggest an order that they lack.
    line = "-" if all(group[:1].isdigit() for group in groups) else ""
    axes.errorbar(range(len(groups)), values, errors, fmt=f"o{line}", color=BLUE, markersize=4)
    axes.plot(_values(means, groups, "compound_score"), f"_{line and ':'}", color=GREY, markersize=10)
    axes.set_xticks(range(len(groups)), [clipped(group, 14) for group in groups], **_slant(groups))
    axes.set(xlim=(-0.5, len(groups) - 0.5), ylabel="score")
    axes.set_title(clipped(compound, 40), pad=16)
    for place, count in enumerate(np.nan_to_num(counts)):
        axes.text(place, 1.02, f"{count:.0f}", transform=axes.get_xaxis_transform(), ha="center", size=7)
    return report.chart(
        f"groups-{number}",
        figure,
        f"{compound} ± standard error, under the numbers of sentences. Grey is the mean.",
    )


def _heat_maps(report: Report, compounds: dict[str, Scores], groups: list[str]) -> list[Markup]:
    names = list(compounds)
    values, counts = (
        np.array([_values(scores, groups, column) for scores in compounds.values()])
        for column in ("compound_score", "n_used")
    )
    scale = Normalize(np.nanmin(values), np.nanmax(values))
    charts: list[Markup] = []
    for start in range(0, len(names), _COMPOUNDS_PER_MAP):
        part = slice(start, start + _COMPOUNDS_PER_MAP)
        figure, axes = panel(1.4 + 0.15 * len(names[part]))
        image = axes.imshow(values[part], COLOUR_MAP, scale, aspect="auto", interpolation="none")
        for (row, place), count in np.ndenumerate(counts[part]):
            if count > 0:
                ink = ink_on(scale(values[start + row, place]))
                axes.text(
                    place, row, f"{count:.0f}", ha="center", va="center", color=ink, size=6.5, in_layout=False
                )
        axes.set_xticks(range(len(groups)), [clipped(group, 14) for group in groups], **_slant(groups))
        axes.set_yticks(range(len(names[part])), [clipped(name, 18) for name in names[part]], size=7.5)
        figure.colorbar(image, location="top", label="score")
        charts.append(
            report.chart(
                f"groups-map-{len(charts) + 1}",
                figure,
                f"From {names[part][0]} to {names[part][-1]}. Numbers count sentences.",
            )
        )
    return charts


def _slant(groups: list[str]) -> Record:
    return {"size": 8} | (
        {"rotation": 60, "ha": "right", "rotation_mode": "anchor"}
        if len(groups) * max(map(len, groups)) > 28
        else {}
    )
