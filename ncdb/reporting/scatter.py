"""Score against rating, with the largest errors named."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import textalloc
from matplotlib.figure import Figure

from ncdb.reporting.charts import BLUE, GREY, lay_out, panel
from ncdb.reporting.plots import clipped

_MAX_DRAWN_POINTS = 1500
_MAX_NAMES = 16


def score_against_rating(
    rows: Sequence[Mapping[str, Any]], target: str, method: str
) -> tuple[Figure, list[list[float]]]:
    """The chart, and each point's place as shares of its width and height. Earlier rows are named first."""
    figure, axes = panel(3.3)
    points = np.array([(row["rating"], row["score"]) for row in rows])
    size = float(np.clip(4000 / len(rows), 3, 22))
    x, y = points.T
    axes.scatter(x, y, s=size, color=BLUE, alpha=0.55, linewidths=0, rasterized=len(rows) > _MAX_DRAWN_POINTS)
    axes.set(xlabel=f"rating of the {target}", ylabel=f"score by {clipped(method)}")
    axes.autoscale_view()
    axes.set_autoscale_on(False)
    lay_out(figure)
    textalloc.allocate(
        axes,
        x[:_MAX_NAMES],
        y[:_MAX_NAMES],
        [clipped(row["compound"]) for row in rows[:_MAX_NAMES]],
        x_scatter=x[:_MAX_DRAWN_POINTS],
        y_scatter=y[:_MAX_DRAWN_POINTS],
        textsize=7.5,
        max_distance=0.06,
        draw_all=False,
        linecolor=GREY,
        linewidth=0.5,
    )
    places = (axes.transData + figure.transFigure.inverted()).transform(points)
    return figure, np.column_stack([places[:, 0], 1 - places[:, 1]]).round(4).tolist()
