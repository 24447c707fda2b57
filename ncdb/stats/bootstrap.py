"""Intervals and paired tests, from resampling the compounds (Efron and Tibshirani 1993).

Items are compounds, or sentences whose `owners` number their compounds. Scores are [item]; or they are
[fold, item], chosen anew for each of the `halves` on which they are judged. NaN is a missing value.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import erfc, hypot, nan, sqrt
from typing import NamedTuple

import numpy as np

from ncdb.stats.agreement import MEASURES, agreement
from ncdb.stats.folds import SEED
from ncdb.stats.ranks import Floats, Indices, Mask, by_coverage

MIN_COMPOUNDS = 10
"""With fewer, neither a resample nor a half says anything."""

SIGNIFICANT = 0.05
"""A p-value under this is more than noise."""

_Z_95 = 1.959964
_CELLS_PER_BLOCK = 1_000_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """One measure of two sides, over the same items. What cannot be estimated is NaN."""

    rho: float
    reference_rho: float
    standard_error: float
    n_compounds: int

    @property
    def difference(self) -> float:
        return self.rho - self.reference_rho

    @property
    def low(self) -> float:
        return self.difference - _Z_95 * self.standard_error

    @property
    def high(self) -> float:
        return self.difference + _Z_95 * self.standard_error

    @property
    def p_value(self) -> float:
        """Two-sided. From the normal curve, since counting resamples can't go low enough for many tests."""
        if self.standard_error == 0:
            return float(self.difference == 0)
        return erfc(abs(self.difference) / self.standard_error / sqrt(2))


def estimates(
    scores: Floats, ratings: Floats, owners: Indices | None = None, halves: Mask | None = None
) -> dict[str, Estimate]:
    """Each of the `MEASURES` with its 95% interval."""
    [resampled], n_compounds = _resample([scores], ratings, owners, halves, for_percentiles=halves is None)
    results = {}
    for measure, by_fold in zip(MEASURES, resampled, strict=True):
        value, *_ = values = _mean_of_folds(by_fold)
        # Nearly constant ratings leave many resamples undefined, and the rest are no fair sample.
        if n_compounds < MIN_COMPOUNDS or np.isnan(values).mean() > 0.025:
            bounds = np.full(2, nan)
        elif halves is None:
            bounds = np.nanquantile(values[1:], [0.025, 0.975])
        else:
            bounds = value + np.array([-_Z_95, _Z_95]) * _standard_error(by_fold)
        results[measure] = Estimate(float(value), *bounds.clip(-1, 1).tolist())
    return results


def differences(
    reference: Floats,
    other: Floats,
    ratings: Floats,
    owners: Indices | None = None,
    halves: Mask | None = None,
) -> dict[str, Difference]:
    """Each of the `MEASURES` of `other` against the reference's, over the rated items that both score."""
    sides, n_compounds = _resample([other, reference], ratings, owners, halves)
    return {measure: _difference(sides[:, index], n_compounds) for index, measure in enumerate(MEASURES)}


def interval(scores: Floats, ratings: Floats) -> tuple[float, float]:
    """That of rho alone, over compounds."""
    return estimates(scores, ratings)["rho"][1:]


def paired_tests(reference: Floats, others: Floats, ratings: Floats) -> list[Difference]:
    """Like `differences` in rho over compounds, for many rows of `others` at once."""
    tests = {}
    for rows, _ in by_coverage(others):
        sides, n_compounds = _resample([reference, *others[rows]], ratings, None, None)
        for side, row in enumerate(rows, 1):
            tests[row] = _difference(sides[[side, 0], 0], n_compounds)
    return [tests[row] for row in range(len(others))]


def holm(p_values: Floats) -> Floats:
    """The p-values adjusted for being many (Holm 1979). NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _resample(
    sides: list[Floats],
    ratings: Floats,
    owners: Indices | None,
    halves: Mask | None,
    for_percentiles: bool = False,
) -> tuple[Floats, int]:
    """[side, measure, fold, weighting], the data as it is first; and the number of compounds."""
    members = ~np.isnan(ratings) & (np.ones((1, len(ratings)), bool) if halves is None else halves)
    for side in sides:
        members &= ~np.isnan(side)
    anywhere = members.any(axis=0)
    numbers = np.zeros(len(ratings), np.intp)
    named, numbers[anywhere] = np.unique(
        np.flatnonzero(anywhere) if owners is None else owners[anywhere], return_inverse=True
    )
    # Fewer resamples of more items bound the time. A standard error needs fewer than a percentile.
    cells, least, most = (10_000_000, 400, 2000) if for_percentiles else (300_000, 200, 1000)
    n_resamples = int(np.clip(cells // max(1, anywhere.sum()), least, most))
    shape = (len(named), n_resamples, int(members.sum(axis=1).max()))
    kept = None if halves is None else list(_weightings(*shape))
    by_fold = [
        agreement(
            np.array([(side[fold] if side.ndim > 1 else side)[items] for side in sides]),
            ratings[items],
            numbers[items],
            kept or _weightings(*shape),
        )
        for fold, items in enumerate(members)
    ]
    return np.stack(by_fold, axis=2), len(named)


def _weightings(n_compounds: int, n_resamples: int, n_items: int) -> Iterator[Floats]:
    yield np.ones((n_compounds, 1))
    generator = np.random.default_rng(SEED)
    step = max(1, _CELLS_PER_BLOCK // max(1, n_items))
    for start in range(0, n_resamples, step):
        width = min(step, n_resamples - start)
        drawn = generator.integers(max(1, n_compounds), size=(width, n_compounds)) * width
        counts = np.bincount((drawn + np.arange(width)[:, None]).ravel(), minlength=drawn.size)
        yield counts.reshape(n_compounds, width).astype(np.float32)


def _difference(sides: Floats, n_compounds: int) -> Difference:
    """From [other or reference, fold, weighting]."""
    other, reference = np.where(np.isnan(sides).any(axis=0), nan, sides) if sides.shape[1] > 1 else sides
    error = _standard_error(other - reference) if n_compounds >= MIN_COMPOUNDS else nan
    return Difference(
        _mean_of_folds(other)[0].item(), _mean_of_folds(reference)[0].item(), error, n_compounds
    )


def _standard_error(by_fold: Floats) -> float:
    error = _deviation(_mean_of_folds(by_fold)[1:])
    if len(by_fold) == 1:
        return error
    # Resampling keeps each fold's setting, and so misses the luck of choosing it. The spread between
    # halvings stands in for that, as in Chernozhukov et al. (2018).
    return hypot(error, _deviation(by_fold[:, 0].reshape(-1, 2).mean(axis=1)))


def _mean_of_folds(by_fold: Floats) -> Floats:
    counts = (~np.isnan(by_fold)).sum(axis=0)
    return np.asarray(np.nansum(by_fold, axis=0) / np.where(counts, counts, nan))


def _deviation(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else nan
