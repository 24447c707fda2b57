"""Draws the scores of compounds for a paper: over their groups if they have any, or else one in each row."""

import io
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import fill

import numpy as np
import pyarrow as pa
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts, fontManager, get_font

from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError
from ncdb.evaluation.change import has_trend, most_changed_first
from ncdb.evaluation.groups import group_sizes
from ncdb.inputs.periods import in_group_order, places_of
from ncdb.inputs.text import list_some
from ncdb.methods.base import RATING_SCALE, TOP_RATING
from ncdb.reporting.charts import BLUE, GREEN, ORANGE, chart_style, export_figure, new_figure
from ncdb.reporting.plots import floats, shorten
from ncdb.stats.ranks import Floats
from ncdb.stats.student import SIGNIFICANT
from ncdb.warehouse.database import Record

log = logging.getLogger(__name__)

MAX_GROUPS = 20
"""The most groups that are named on an axis."""
_COLUMN_INCHES = 3.2
_FONT_SIZES = {"font.size": 8, "legend.fontsize": 7, "ytick.labelsize": 7.5}
# Okabe and Ito's palette without its yellow, which is too pale, and with two of Paul Tol's colours.
_COLOURS = (ORANGE, BLUE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#332288")
_MARKERS = "os^Dv<>P"
_PALE = "#c9ccd1"
_ABOUT_BARS = "Bars are 95% intervals."
_NOTE: Record = {"size": 6.5, "x": 0.015, "ha": "left"}
_N_PICKED, _MAX_ROWS = 5, 40


def write_figure(scores: pa.Table, out: Path, group_by: str | None = None, width: int | None = None) -> None:
    """Draw a table of `ncdb score` as PDF, SVG or PNG, by the file's ending. `width` is that of the bins."""
    rows = [
        row | {"n_used": row["n_sentences"]}
        for row in scores.to_pylist()
        if row["compound_score"] is not None
    ]
    if not rows:
        raise NcdbError(f"{out}: no compound has a score, so there is nothing to draw.")
    ending = out.suffix.lower()[1:]
    names = [group_by or "", *(row["compound"] + (row.get("group_name") or "") for row in rows)]
    families, lacking = _fonts_for(names)
    if lacking and ending != "svg":
        log.warning(
            "%s shows boxes for %s, which no installed font has. Install one such as Noto Sans, or write an "
            ".svg file, whose text is left to the program that shows it.",
            *(out, list_some(lacking)),
        )
    fonts = {**_FONT_SIZES, "font.family": [*families, "sans-serif"]}
    with (
        chart_style(),
        style.context(fonts),
        atomic_write(out) as draft,
    ):
        if group_by:
            figure = _over_groups(rows, f"{group_by}, in bins of {width}" if width else group_by)
        else:
            figure = _in_rows(rows)
        figure.set_figwidth(_COLUMN_INCHES)
        if ending == "png":
            figure.savefig(png := io.BytesIO(), format="png", dpi=600)
        draft.write_bytes(png.getvalue() if ending == "png" else export_figure(figure)[ending])


def _over_groups(rows: Sequence[Record], title: str) -> Figure:
    """Draw each compound's scores over the groups, and their shared mean. Of many, most are left grey."""
    sizes, compounds = group_sizes(rows), most_changed_first(rows)
    groups = list(places_of(sizes)) or in_group_order(name for name, _ in sizes.most_common(MAX_GROUPS))
    x, is_ordered = axis_of(groups)
    compounds = {name: scores for name, scores in compounds.items() if scores.keys() & groups}
    named = list(compounds)[: len(_COLOURS) if len(compounds) <= len(_COLOURS) else _N_PICKED]
    line, gap = "-" if is_ordered else "", np.diff(x).min() if len(x) > 1 else 1
    # Side by side, so that no interval hides another.
    shifts = (np.arange(len(named)) - (len(named) - 1) / 2) * gap * (0.05 if is_ordered else 0.7 / len(named))
    figure, axes = new_figure(2.2)
    legend: list[tuple[Artist, str]] = []
    for name, shift, colour, marker in zip(named, shifts, _COLOURS, _MARKERS, strict=False):
        at, y, low, high = _points(compounds[name], groups, x + shift, "score", "low", "high")
        axes.vlines(at, low, high, color=colour, linewidth=0.7, alpha=0.65, zorder=3)
        size = 3.6 if len(groups) <= MAX_GROUPS else 2
        [drawn] = axes.plot(
            at, y, marker + line, color=colour, linewidth=1, markersize=size, mew=0.4, zorder=4
        )
        legend.append((drawn, shorten(name, 22) + " *" * has_trend(next(iter(compounds[name].values())))))
    if others := [_points(compounds[name], groups, x, "score") for name in compounds if name not in named]:
        # One broken line is drawn much faster than many lines.
        points = np.hstack([np.column_stack([one, [np.nan] * 2]) for one in others])
        [drawn] = axes.plot(*points, line or ".", color=_PALE, linewidth=0.5, markersize=2, zorder=1)
        legend.append((drawn, f"the other {len(others):,}"))
    if (n_shared := rows[0]["n_shared"]) > 1:
        means = {row["group_name"]: row["group_mean"] for row in rows}
        at, y = x, np.array([means[name] for name in groups])
        if not is_ordered:
            # A rule across each group.
            at, y = np.add.outer(x, [-0.4, 0.4, np.nan]).ravel(), y.repeat(3)
        [drawn] = axes.plot(at, y, color="black", dashes=(3, 1.5), linewidth=1.1, zorder=5)
        legend.append((drawn, f"mean of {n_shared:,} compounds"))

    notes = [_ABOUT_BARS] if any(row["compound_low"] is not None for row in rows) else []
    if others:
        notes.append(f"The {len(named)} that {'changed most' if is_ordered else 'differ most'} are named.")
    if any(map(has_trend, rows)):
        notes.append(f"* Trend beyond the other compounds' (corrected p < {SIGNIFICANT}).")
    label_groups(axes, groups, x)
    axes.set_xlabel(
        shorten(title, 40) + f" (the {len(groups)} largest of {len(sizes):,})" * (len(groups) < len(sizes))
    )
    axes.set(**_score_axis("y", rows[0]["scale"]))
    axes.grid(axis="y", linewidth=0.5)
    handles, labels = zip(*legend, strict=True)
    figure.legend(handles, labels, loc="outside upper center", ncols=2, columnspacing=1.2, labelspacing=0.3)
    figure.supxlabel("\n".join(notes), **_NOTE)
    is_slanted = bool(axes.get_xticklabels()[0].get_rotation())
    figure.set_figheight(2.3 + 0.13 * ((len(legend) + 1) // 2 + len(notes)) + 0.4 * is_slanted)
    return figure


def axis_of(groups: Sequence[str]) -> tuple[Floats, bool]:
    """Return the groups' places on an axis, and whether they have an order, which lines may then show."""
    places = places_of(groups)
    return np.array(list(places.values()) or range(len(groups)), float), len(places) > 1


def label_groups(axes: Axes, groups: Sequence[str], x: Floats) -> None:
    """Name the groups at their places. Where they lie too close for that, some are left unnamed."""
    margin = max(np.diff(x).min() / 2, np.ptp(x) / 40) if len(x) > 1 else 0.5
    axes.set_xlim(x[0] - margin, x[-1] + margin)
    labels = [shorten(group, 18) for group in groups]
    # In shares of the axis, which has room for about 38 characters, or 22 slanted labels.
    shares, width = x / np.ptp(axes.get_xlim()), (max(map(len, labels)) + 1) / 38
    # A long row of years reads better with every second or third named than slanted.
    may_skip = len(groups) > 10 and width < 0.16 and bool(places_of(groups))
    is_slanted = np.diff(shares).min(initial=1) < width and not may_skip
    named = [0]
    for index, share in enumerate(shares):
        if share - shares[named[-1]] >= (1 / 22 if is_slanted else width):
            named.append(index)
    slant: Record = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(x, minor=True)
    axes.set_xticks(x[named], [labels[index] for index in named], size=7.5, **slant)


def _points(scores: Mapping[str, Record], groups: Sequence[str], x: Floats, *parts: str) -> Floats:
    """Return the places of the groups that a compound has, and below them these parts of its scores."""
    rows = [scores[group] for group in groups if group in scores]
    return np.array(
        [x[[group in scores for group in groups]], *(floats(rows, f"compound_{part}") for part in parts)]
    )


def _in_rows(scored: Sequence[Record]) -> Figure:
    """Draw each compound's score with its interval, the least literal first. Of many, draw both ends."""
    rows = sorted(scored, key=lambda row: row["compound_score"])
    if (n_left_out := len(rows) - _MAX_ROWS) > 1:
        rows[_MAX_ROWS // 2 : -_MAX_ROWS // 2] = [{"compound": f"… {n_left_out:,} more …"}]
    figure, axes = new_figure(0.75 + 0.14 * len(rows))
    places, low = np.arange(len(rows)), floats(rows, "compound_low")
    axes.hlines(places, low, floats(rows, "compound_high"), color=BLUE, linewidth=1)
    axes.plot(floats(rows, "compound_score"), places, "o", color=BLUE, markersize=3.6)
    axes.set_yticks(places, [shorten(row["compound"], 22) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), **_score_axis("x", rows[0]["scale"]))
    axes.tick_params(axis="y", length=0)
    axes.grid(linewidth=0.5)
    if not np.isnan(low).all():
        figure.supxlabel(_ABOUT_BARS, **_NOTE)
    return figure


def _score_axis(axis: str, scale: str) -> Record:
    if not scale.startswith(RATING_SCALE):
        return {f"{axis}label": fill(f"score ({scale})", 32)}
    label = f"score (0 idiomatic, {TOP_RATING:g} literal)"
    return {f"{axis}label": label, f"{axis}lim": (-0.12, TOP_RATING + 0.12), f"{axis}ticks": range(6)}


def _fonts_for(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return installed font families that together have the texts' letters, and the letters that none has."""
    lacking = {letter for letter in "".join(texts) if letter.isprintable()}
    families: list[str] = []
    for path in _font_files():
        with suppress(OSError, RuntimeError, NotImplementedError):  # A file that Matplotlib can't use.
            font = get_font(path)
            found = {letter for letter in lacking if font.get_char_index(ord(letter))}
            if (found or not families) and font.style_name in ("Book", "Regular"):
                # Matplotlib's own list of fonts lacks those that were installed after its first use.
                fontManager.addfont(path)
                families.append(font.family_name)
                lacking -= found
        if not lacking:
            break
    return families, sorted(lacking)


def _font_files() -> Iterator[str]:
    yield fontManager.findfont("DejaVu Sans")
    yield from sorted(findSystemFonts(), key=lambda path: ("Sans" not in path, path))
