"""Score against rating, with as many compounds named as fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ncdb.reporting.charts import BLUE, lay_out, panel
from ncdb.reporting.plots import clipped

_MAX_LINKED_POINTS = 1500
_MAX_NAMES = 24
_FONT_SIZE = 7.5


def score_against_rating(
    rows: Sequence[Mapping[str, Any]], anchors: Mapping[str, str], target: str
) -> tuple[Figure, dict[str, str]]:
    """The chart and its tooltips, from rows of `compound_errors`. Earlier rows are named first."""
    figure, axes = panel(3.3)
    points = np.array([(row["rating"], row["score"]) for row in rows])
    is_linked = len(rows) <= _MAX_LINKED_POINTS
    size = float(np.clip(4000 / len(rows), 3, 22))
    dots = axes.scatter(
        points[:, 0], points[:, 1], s=size, color=BLUE, alpha=0.55, linewidths=0, rasterized=not is_linked
    )
    axes.set(xlabel=f"rating of the {target}", ylabel="score")
    axes.autoscale_view()
    lay_out(figure)
    _name_points(axes, points, [clipped(row["compound"]) for row in rows])
    if not is_linked:
        return figure, {}
    links = [f"#{anchors[row['compound']]}" for row in rows]
    dots.set_urls(links)
    return figure, {
        link: f"{row['compound']}: rating {row['rating']:.2f}, score {row['score']:.3f}"
        for link, row in zip(links, rows, strict=True)
    }


def _name_points(axes: Axes, points: Any, names: Sequence[str]) -> None:
    """Put each name to the right or left of its point, where it covers no other name and few points."""
    pixels = axes.transData.transform(points)
    em = _FONT_SIZE * axes.figure.dpi / 72
    taken: list[Bbox] = []
    named = []
    for index, ((x, y), name) in enumerate(zip(pixels[:300], names, strict=False)):
        width = 0.56 * em * len(name)
        for side, left in ((1, x + em / 2), (-1, x - em / 2 - width)):
            box = Bbox.from_bounds(left, y - 0.55 * em, width, 1.1 * em)
            is_inside = axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1
            if (
                is_inside
                and not box.padded(em / 2, 0).count_overlaps(taken)
                and box.count_contains(pixels) <= len(pixels) // 400
            ):
                axes.annotate(
                    name,
                    points[index],
                    (side * 3.5, 0),
                    textcoords="offset points",
                    ha="left" if side == 1 else "right",
                    va="center",
                    size=_FONT_SIZE,
                    in_layout=False,
                )
                taken.append(box)
                named.append(index)
                break
        if len(named) == _MAX_NAMES:
            break
    axes.plot(*points[named].T, "o", color="black", markersize=2, in_layout=False)
