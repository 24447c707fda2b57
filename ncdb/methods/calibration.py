"""Maps scores onto the scale of a user's own ratings."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.names import spellings
from ncdb.inputs.records import TARGETS, RatingSet, Sample
from ncdb.stats.ranks import Floats
from ncdb.warehouse.scores import Scores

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
    lines: dict[str, Line]
    """By target. A target without one keeps the method's own scale."""
    source: str
    """The name of the ratings' file."""

    def apply(self, scores: Scores) -> Scores:
        table, names = scores.table, ("score", "low", "high", "standard_error")
        score, low, high, error = columns = np.array([table[name].to_numpy() for name in names])
        for target, line in self.lines.items():
            rows = table["target"].to_numpy() == target
            error[rows] = np.abs(line(score[rows] + error[rows]) - line(score[rows] - error[rows])) / 2
            low[rows], high[rows] = np.sort([line(low[rows]), line(high[rows])], axis=0)
            score[rows] = line(score[rows])
        for name, values in zip(names, columns, strict=True):
            table = table.set_column(table.column_names.index(name), name, pa.array(values, from_pandas=True))
        return Scores(table)

    def describe(self, own_scale: str) -> str:
        is_whole = len(self.lines) == len(TARGETS)
        return f"that of {self.source}" + (
            "" if is_whole else f" for the {' and '.join(self.lines)}, else {own_scale}"
        )


def fit_calibration(scores: Scores, ratings: RatingSet, sample: Sample, source: object) -> Calibration:
    """Fit a least-squares line for each target that has enough ratings."""
    spelled = spellings((item.name for item in ratings.compounds), (item.name for item in sample.compounds))
    items: list[tuple[str, str | None]] = [(item.compound, item.id) for item in ratings.sentences]
    items = items or [(compound.name, None) for compound in ratings.compounds]
    predicted = scores.look_up([(spelled[name], sequence, None) for name, sequence in items])
    rated = ratings.matrix(items)
    known = ~np.isnan(predicted) & ~np.isnan(rated)
    if (most := int(known.sum(axis=0).max())) < MIN_RATED:
        which, advice = (
            (" that are in the corpus", ", or add text that holds them") if sample.has_corpus else ("", "")
        )
        raise NcdbError(
            f"{source}: --calibrate needs at least {MIN_RATED} rated compounds{which}, "
            f"and has {most}. Rate more{advice}."
        )
    lines: dict[str, Line] = {
        target: line
        for index, (target, rows) in enumerate(zip(TARGETS, known.T, strict=True))
        if (line := fit_line(predicted[rows, index], rated[rows, index], target))
    }
    if not lines:
        raise NcdbError(
            f"{source}: the ratings are all equal, so they set no scale. Rate other compounds too."
        )
    return Calibration(lines, source.name if isinstance(source, Path) else str(source))


def fit_line(scores: Floats, ratings: Floats, target: str) -> Line | None:
    if len(scores) < MIN_RATED or not np.ptp(scores) or not np.ptp(ratings):
        log.warning(
            "%s_score keeps its own scale, since there are too few different %s ratings.", target, target
        )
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
