"""Draws the kinds of chart that the sections use."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ncdb.evaluation.leaderboards import bounds_of
from ncdb.reporting.charts import BLUE, GREY, ORANGE, PALE_BLUE, freeze_layout, new_figure
from ncdb.reporting.point_labels import label_points
from ncdb.reporting.tables import headings_for
from ncdb.warehouse.database import Record

# Its lightness rises evenly, so it reads in grey and without colour vision.
COLOUR_MAP = colormaps["cividis"]
_MAX_NUMBERED_LAYERS = 13
_MANY_POINTS = 1500
_LONGEST_NAME = 24


def floats(rows: Sequence[Record], column: str) -> np.ndarray:
    """Return a column as an array, with NaN where a row has no value."""
    return np.array([row.get(column) for row in rows], float)


def shorten(name: str, length: int = _LONGEST_NAME) -> str:
    """Cut a long name in the middle, since the names of runs and files often differ only at the end."""
    name = " ".join(name.split())
    return name if len(name) <= length else f"{name[: length - 6]}…{name[-5:]}"


def label_cell(axes: Axes, x: float, y: float, text: str, shade: float, size: float) -> None:
    """Write on a cell of a heat map. `shade` is the cell's place on the colour map, from 0 to 1."""
    colour = "white" if shade < 0.5 else "black"
    axes.text(x, y, text, ha="center", va="center", color=colour, size=size, in_layout=False)


def span_heat_map(spans: Sequence[Record], column: str, title: str, boxed: Sequence[Record] = ()) -> Figure:
    """Draw a value for each first and last layer, with a frame around the spans that are `boxed`."""
    lowest, highest = min(span["first_layer"] for span in spans), max(span["last_layer"] for span in spans)
    edges = np.arange(lowest, highest + 2) - 0.5
    values = np.full((len(edges) - 1,) * 2, np.nan)
    for span in spans:
        values[span["first_layer"] - lowest, span["last_layer"] - lowest] = span[column]
    is_numbered = len(values) <= _MAX_NUMBERED_LAYERS
    figure, axes = new_figure(3.6 if len(values) > 5 else 2.4)
    scale = Normalize(np.nanmin(values), np.nanmax(values))
    mesh = axes.pcolormesh(edges, edges, values, cmap=COLOUR_MAP, norm=scale, rasterized=len(values) > 25)
    if is_numbered:
        for (y, x), value in np.ndenumerate(values):
            if not np.isnan(value):
                text = f"{value * 100:z.0f}".replace("-", "−")
                label_cell(axes, x + lowest, y + lowest, text, scale(value), 7 if len(values) > 8 else 10)
    else:
        figure.colorbar(mesh)
    x, y = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.44
    for span in boxed:
        axes.plot(span["last_layer"] + x, span["first_layer"] + y, color="black", linewidth=0.8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(14 if is_numbered else 8, integer=True, min_n_ticks=1))
    axes.set(xlabel="last layer", ylabel="first layer", xlim=edges[[0, -1]], ylim=edges[[0, -1]])
    axes.set_title(f"{title} × 100" if is_numbered else title)
    return figure


def box_plot(rows: Sequence[Record], labels: Sequence[str], title: str) -> Figure:
    """Draw each row's quartiles as a box and its extremes as whiskers. Mark its mean, and the paper's."""
    figure, axes = new_figure(1.0 + 0.19 * len(rows))
    statistics = ("whislo", "q1", "med", "q3", "whishi")
    boxes = [
        dict(zip(statistics, [row["min_rho"], *row["quartiles"], row["max_rho"]], strict=True))
        for row in rows
    ]
    places = np.arange(len(rows))
    axes.bxp(
        boxes,
        places,
        widths=0.6,
        orientation="horizontal",
        showfliers=False,
        showcaps=False,
        patch_artist=True,
        boxprops={"facecolor": PALE_BLUE, "edgecolor": BLUE},
        medianprops={"color": BLUE},
        whiskerprops={"color": BLUE},
    )
    axes.plot(floats(rows, "mean_rho"), places, "o", color="black", markersize=3, label="mean")
    if not np.isnan(published := floats(rows, "paper_mean")).all():
        axes.plot(published, places, "x", color=ORANGE, zorder=3, label="the paper's mean (ENCOW)")
        figure.legend(loc="outside lower center", ncols=2)
    _label_rows(axes, labels, "ρ", title)
    return figure


def change_plot(rows: Sequence[Record], labels: Sequence[str], title: str) -> Figure:
    """Draw each row's change with its interval. The point is filled if the change is more than noise."""
    figure, axes = new_figure(1.2 + 0.14 * max(len(rows), 6))
    is_hollow = [not row["beyond_noise"] for row in rows]
    _draw_intervals(axes, rows, "change", is_hollow, ("more than noise", "may be noise"))
    _label_rows(axes, labels, "change in ρ", title)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def leaderboard_plot(rows: Sequence[Record], title: str) -> Figure:
    """Draw each method's rho or AUC with its interval. The point is hollow if it has seen the ratings."""
    # Names such as MODEL:SET may differ in either part, so a long one is broken at its colon.
    labels = [
        row["method"]
        if len(row["method"]) <= _LONGEST_NAME
        else ":\n".join(map(shorten, row["method"].split(":", 1)))
        for row in rows
    ]
    figure, axes = new_figure(0.9 + (0.3 if any("\n" in label for label in labels) else 0.2) * len(rows))
    has_seen = [bool(row["has_seen_ratings"]) for row in rows]
    measure = rows[0]["measure"]
    _draw_intervals(axes, rows, measure, has_seen, (None, "has seen the ratings"), bounds_of(measure))
    if any(has_seen):
        figure.legend(loc="outside lower center")
    _label_rows(axes, labels, headings_for([measure])[measure], title, zero=0.5 if measure == "auc" else 0)
    return figure


def _draw_intervals(
    axes: Axes,
    rows: Sequence[Record],
    column: str,
    is_hollow: list[bool],
    legend: tuple[str | None, str],
    bounds: tuple[str, str] = ("low", "high"),
) -> None:
    places, values, hollow = np.arange(len(rows)), floats(rows, column), np.array(is_hollow)
    axes.hlines(places, floats(rows, bounds[0]), floats(rows, bounds[1]), color=BLUE)
    axes.plot(values[~hollow], places[~hollow], "o", color=BLUE, markersize=5, label=legend[0])
    axes.plot(values[hollow], places[hollow], "o", color=BLUE, markersize=5, mfc="white", label=legend[1])


def _label_rows(axes: Axes, labels: Sequence[str], xlabel: str, title: str, zero: float = 0) -> None:
    axes.set_yticks(range(len(labels)), labels, size=8)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=xlabel, title=title)
    axes.axvline(zero, color=GREY, linewidth=0.8)
    axes.grid(axis="x")


def scatter_plot(rows: Sequence[Record], target: str, method: str) -> tuple[Figure, list[list[float]]]:
    """Draw score against rating, and name some of the first rows.

    Also return each point's position, as shares of the figure's width and height from the top left.
    """
    figure, axes = new_figure(3.3)
    x, y = floats(rows, "rating"), floats(rows, "score")
    if len(values := np.unique(x)) == 2:
        # Spread out, since the points would hide each other in two lines.
        x += np.random.default_rng(0).uniform(-0.15, 0.15, len(x)) * np.ptp(values)
        axes.set_xticks(values)
    size = float(np.clip(4000 / len(rows), 3, 22))
    axes.scatter(x, y, s=size, color=BLUE, alpha=0.55, linewidths=0, rasterized=len(rows) > _MANY_POINTS)
    axes.set(xlabel=f"rating of the {target}", ylabel=f"score by {shorten(method)}")
    axes.margins(0.08)  # This leaves room for the names of the outermost points.
    axes.autoscale_view()
    axes.set_autoscale_on(False)
    freeze_layout(figure)
    label_points(axes, np.column_stack([x, y]), (shorten(row["compound"]) for row in rows), size)
    across, up = (axes.transData + figure.transFigure.inverted()).transform(np.column_stack([x, y])).T
    return figure, np.column_stack([across, 1 - up]).round(4).tolist()
