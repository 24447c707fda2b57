"""Names points of a scatter plot, but only where a name can't be taken for another point's."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

from ncdb.reporting.charts import ORANGE
from ncdb.stats.ranks import Floats

_N_TRIED, _MAX_NAMED = 60, 12
# All lengths are in typographic points.
_FONT_SIZE = 7.0
_GAP = 3.0
_CLEARANCE = 2.0
"""Every other point lies at least this much further from a name than the name's own point."""
_SIDES = {
    (0, 1): ("center", "bottom"),
    (0, -1): ("center", "top"),
    (1, 0): ("left", "center"),
    (-1, 0): ("right", "center"),
}


def label_points(axes: Axes, values: Floats, names: Iterable[str], marker_size: float) -> None:
    """Name and colour the first few points that have room for a name. Freeze the figure's layout first."""
    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    points, frame = to_points.transform(values), axes.viewLim.transformed(to_points)
    boxes: dict[int, Bbox] = {}
    for index, name in enumerate(islice(names, _N_TRIED)):
        width, _, _ = text_to_path.get_text_width_height_descent(name, FontProperties(size=_FONT_SIZE), False)
        half = np.array([width, _FONT_SIZE]) / 2
        for side, (across, up) in _SIDES.items():
            centre = points[index] + (half + _GAP) * side
            box = Bbox([centre - half, centre + half])
            is_inside = frame.count_contains(box.corners()) == 4
            is_apart = not box.padded(_CLEARANCE).count_overlaps([*boxes.values()])
            if is_inside and is_apart and _is_nearest(points, index, centre, half):
                boxes[index] = box
                x, y = to_points.inverted().transform(points[index] + np.multiply(_GAP, side))
                axes.text(x, y, name, ha=across, va=up, size=_FONT_SIZE)
                break
        if len(boxes) == _MAX_NAMED:
            break
    x, y = values[list(boxes)].T
    axes.scatter(x, y, s=max(marker_size, 12), color=ORANGE, marker="D", linewidths=0)


def _is_nearest(points: Floats, index: int, centre: Floats, half: Floats) -> bool:
    """Tell whether a point is clearly the nearest, both to the middle of a name and to its edge."""
    offsets = np.abs(points - centre)
    distances = np.hypot(*np.array([offsets, (offsets - half).clip(min=0)]).T)
    return bool((np.delete(distances, index, axis=0) > distances[index] + _CLEARANCE).all())
