"""Maps scores onto the scale of a user's own ratings."""

import logging
from dataclasses import dataclass

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.records import TARGETS
from ncdb.stats.ranks import Floats

log = logging.getLogger(__name__)

MIN_RATED = 5
_BEND = 0.05
"""The share of the ratings' range, at each end, in which the line levels off."""


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float
    lowest: float
    highest: float

    def __call__(self, scores: Floats) -> Floats:
        """Levelling off keeps scores within the ratings' range, without the ties that clipping would make."""
        straight = self.slope * scores + self.intercept
        bend = _BEND * (self.highest - self.lowest)
        inside = straight.clip(self.lowest + bend, self.highest - bend)
        excess = straight - inside
        return np.asarray(inside + excess * bend / (bend + np.abs(excess)))


@dataclass(frozen=True)
class Calibration:
    lines: tuple[Line | None, ...] = (None,) * len(TARGETS)

    def __call__(self, scores: Floats) -> Floats:
        """Both are [item, target]."""
        pairs = zip(self.lines, scores.T, strict=True)
        return np.column_stack([line(column) if line else column for line, column in pairs])


def fit_calibration(scores: Floats, ratings: Floats, source: object) -> Calibration:
    """A least-squares line for each target that has enough ratings. Both are [item, target], with NaN."""
    known = ~np.isnan(scores) & ~np.isnan(ratings)
    if (most := int(known.sum(axis=0).max())) < MIN_RATED:
        raise NcdbError(
            f"{source}: --calibrate needs at least {MIN_RATED} rated compounds that are in the corpus, "
            f"and has {most}. Rate more, or add text that holds them."
        )
    lines = tuple(
        _fit_line(scores[rows, index], ratings[rows, index], target)
        for index, (target, rows) in enumerate(zip(TARGETS, known.T, strict=True))
    )
    if not any(lines):
        raise NcdbError(
            f"{source}: the ratings are all equal, so they set no scale. Rate other compounds too."
        )
    return Calibration(lines)


def _fit_line(scores: Floats, ratings: Floats, target: str) -> Line | None:
    if len(scores) < MIN_RATED or not np.ptp(scores) or not np.ptp(ratings):
        log.warning("%s_score keeps its own scale: too few different %s ratings.", target, target)
        return None
    slope, intercept = np.polyfit(scores, ratings, 1)
    line = Line(float(slope), float(intercept), float(ratings.min()), float(ratings.max()))
    log.info(
        "Calibrated %s_score on %d ratings from %g to %g: r = %.2f, mean error %.2g.",
        *(target, len(scores), line.lowest, line.highest),
        *(np.corrcoef(scores, ratings)[0, 1], np.abs(line(scores) - ratings).mean()),
    )
    if slope < 0:
        log.warning("These %s ratings fall as literalness rises, and now so does %s_score.", target, target)
    return line
