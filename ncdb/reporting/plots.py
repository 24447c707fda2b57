"""The kinds of chart that the sections draw."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ncdb.reporting.charts import BLUE, GREY, ORANGE, PALE_BLUE, panel

Record = Mapping[str, Any]

# Its lightness rises evenly, so it reads in grey and without colour vision.
COLOUR_MAP = colormaps["cividis"]
_MAX_NUMBERED_LAYERS = 13


def ink_on(shade: float) -> str:
    """The colour of text on a cell, from the cell's place between 0 and 1 on the colour map."""
    return "white" if shade < 0.5 else "black"


def clipped(name: str, length: int = 24) -> str:
    """Cut in the middle, since the names of runs and files often differ only at the end."""
    name = " ".join(name.split())
    return name if len(name) <= length else f"{name[: length - 6]}…{name[-5:]}"


def span_heat_map(
    spans: Sequence[Record], column: str, title: str, *, boxed: Sequence[Record] = ()
) -> Figure:
    """A value for each first and last layer, with a frame around the spans that are `boxed`."""
    lowest, highest = min(span["first_layer"] for span in spans), max(span["last_layer"] for span in spans)
    edges = np.arange(lowest, highest + 2) - 0.5
    values = np.full((len(edges) - 1,) * 2, np.nan)
    for span in spans:
        values[span["first_layer"] - lowest, span["last_layer"] - lowest] = span[column]
    is_numbered = len(values) <= _MAX_NUMBERED_LAYERS
    figure, axes = panel(3.6 if len(values) > 5 else 2.4)
    scale = Normalize(np.nanmin(values), np.nanmax(values))
    mesh = axes.pcolormesh(edges, edges, values, cmap=COLOUR_MAP, norm=scale, rasterized=len(values) > 25)
    if is_numbered:
        for (row, place), value in np.ndenumerate(values):
            if not np.isnan(value):
                text, ink = f"{value * 100:z.0f}".replace("-", "−"), ink_on(scale(value))
                size = 7 if len(values) > 8 else 10
                axes.text(
                    place + lowest,
                    row + lowest,
                    text,
                    ha="center",
                    va="center",
                    color=ink,
                    size=size,
                    in_layout=False,
                )
    else:
        figure.colorbar(mesh)
    for span in boxed:
        across, down = span["last_layer"], span["first_layer"]
        corners = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) * 0.44
        axes.plot(across + corners[0], down + corners[1], color="black", linewidth=0.8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(14 if is_numbered else 8, integer=True, min_n_ticks=1))
    axes.set(xlabel="last layer", ylabel="first layer", xlim=edges[[0, -1]], ylim=edges[[0, -1]])
    axes.set_title(f"{title} × 100" if is_numbered else title)
    return figure


def distributions(rows: Sequence[Record], labels: Sequence[str], title: str) -> Figure:
    """Each row's quartiles as a box, its extremes as whiskers, its mean, and the paper's if given."""
    figure, axes = panel(1.0 + 0.19 * len(rows))
    boxes = [
        dict(
            zip(("q1", "med", "q3"), row["quartiles"], strict=True),
            whislo=row["min_rho"],
            whishi=row["max_rho"],
        )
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
    axes.plot([row["mean_rho"] for row in rows], places, "o", color="black", markersize=3, label="mean")
    if any(published := [row.get("paper_mean") for row in rows]):
        published_means = np.array(published, float)
        axes.plot(published_means, places, "x", color=ORANGE, zorder=3, label="the paper's mean (ENCOW)")
        figure.legend(loc="outside lower center", ncols=2)
    _label_rows(axes, labels)
    axes.set(xlabel="ρ", title=title)
    return figure


def changes(rows: Sequence[Record], labels: Sequence[str], title: str) -> Figure:
    """Each row's change with its interval: filled if it is more than noise, hollow if not."""
    figure, axes = panel(1.2 + 0.14 * max(len(rows), 6))
    places = np.arange(len(rows))
    change, low, high = (np.array([row[name] for row in rows], float) for name in ("change", "low", "high"))
    is_real = np.array([bool(row["beyond_noise"]) for row in rows])
    axes.hlines(places, low, high, color=BLUE)
    axes.plot(change[is_real], places[is_real], "o", color=BLUE, markersize=5, label="more than noise")
    axes.plot(
        change[~is_real],
        places[~is_real],
        "o",
        color=BLUE,
        markersize=5,
        mfc="white",
        label="not shown to be",
    )
    _label_rows(axes, labels)
    axes.set(xlabel="change in ρ", title=title)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def intervals(rows: Sequence[Record], title: str) -> Figure:
    """Each method's rho with its interval: hollow if the method has seen the ratings."""
    figure, axes = panel(0.9 + 0.2 * len(rows))
    places = np.arange(len(rows))
    rho, low, high = (np.array([row[name] for row in rows], float) for name in ("rho", "low", "high"))
    has_seen = np.array([bool(row["has_seen_ratings"]) for row in rows])
    axes.hlines(places, low, high, color=BLUE)
    axes.plot(rho[~has_seen], places[~has_seen], "o", color=BLUE, markersize=5)
    if has_seen.any():
        axes.plot(
            rho[has_seen], places[has_seen], "o", color=BLUE, ms=5, mfc="white", label="has seen the ratings"
        )
        figure.legend(loc="outside lower center")
    _label_rows(axes, [clipped(row["method"], 20) for row in rows])
    axes.set(xlabel="ρ", title=title)
    return figure


def _label_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels, size=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.grid(axis="x")
