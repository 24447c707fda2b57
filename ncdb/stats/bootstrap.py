"""Confidence intervals and paired tests, from resampling the compounds (Efron and Tibshirani 1993).

An item is a compound or a sentence. For sentences, `owners` gives the index of each one's compound. Scores
are given as [item], or as [fold, item] if a setting was chosen separately for each fold. `halves` then marks
the items on which each fold is evaluated. NaN is a missing value.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import erfc, hypot, nan, sqrt
from typing import NamedTuple

import numpy as np

from ncdb.stats.agreement import MEASURES, agreement
from ncdb.stats.folds import SEED
from ncdb.stats.ranks import Floats, Indices, Mask, group_by_missing

MIN_COMPOUNDS = 10
"""The fewest compounds for which an interval or a held-out correlation is computed."""

SIGNIFICANT = 0.05
"""The significance level for p-values."""

_Z_95 = 1.959964
_CELLS_PER_BLOCK = 1_000_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """A paired comparison of two methods on one measure. A value that can't be estimated is NaN."""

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
        """Return the two-sided p-value from the normal approximation.

        Counting resamples instead could not give values small enough to survive a correction for many tests.
        """
        if self.standard_error == 0:
            return float(self.difference == 0)
        return erfc(abs(self.difference) / self.standard_error / sqrt(2))


def estimates(
    scores: Floats, ratings: Floats, owners: Indices | None = None, halves: Mask | None = None
) -> dict[str, Estimate]:
    """Return each of the `MEASURES` with its 95% confidence interval."""
    [resampled], n_compounds = _resample([scores], ratings, owners, halves, for_percentiles=halves is None)
    results = {}
    for measure, by_fold in zip(MEASURES, resampled, strict=True):
        value, *_ = values = _mean_of_folds(by_fold)
        # Nearly constant ratings leave rho undefined in many resamples, and the others are then biased.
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
    """Compare `other` with `reference` on each of the `MEASURES`, over the rated items that both score."""
    methods, n_compounds = _resample([other, reference], ratings, owners, halves)
    return {measure: _difference(methods[:, index], n_compounds) for index, measure in enumerate(MEASURES)}


def interval(scores: Floats, ratings: Floats) -> tuple[float, float]:
    """Return the 95% confidence interval of rho, for one score per compound."""
    return estimates(scores, ratings)["rho"][1:]


def paired_tests(reference: Floats, others: Floats, ratings: Floats) -> list[Difference]:
    """Compare the rho of each row of `others` with that of `reference`, for one score per compound."""
    tests = {}
    for rows, _ in group_by_missing(others):
        methods, n_compounds = _resample([reference, *others[rows]], ratings, None, None)
        for method, row in enumerate(rows, 1):
            tests[row] = _difference(methods[[method, 0], 0], n_compounds)
    return [tests[row] for row in range(len(others))]


def holm(p_values: Floats) -> Floats:
    """Adjust p-values for multiple comparisons (Holm 1979). A NaN does not count as a test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _resample(
    methods: list[Floats],
    ratings: Floats,
    owners: Indices | None,
    halves: Mask | None,
    for_percentiles: bool = False,
) -> tuple[Floats, int]:
    """Return the bootstrapped measures as [method, measure, fold, resample], and the number of compounds.

    Resample 0 is the original data.
    """
    in_fold = ~np.isnan(ratings) & (np.ones((1, len(ratings)), bool) if halves is None else halves)
    for method in methods:
        in_fold &= ~np.isnan(method)
    is_used = in_fold.any(axis=0)
    compound_indices = np.zeros(len(ratings), np.intp)
    compounds, compound_indices[is_used] = np.unique(
        np.flatnonzero(is_used) if owners is None else owners[is_used], return_inverse=True
    )
    # Large data sets get fewer resamples, to bound the time. Percentiles need more than a standard error.
    cells, least, most = (10_000_000, 400, 2000) if for_percentiles else (300_000, 200, 1000)
    n_resamples = int(np.clip(cells // max(1, is_used.sum()), least, most))
    shape = (len(compounds), n_resamples, int(in_fold.sum(axis=1).max()))
    reused = None if halves is None else list(_draw_resamples(*shape))
    by_fold = [
        agreement(
            np.array([(method[fold] if method.ndim > 1 else method)[items] for method in methods]),
            ratings[items],
            compound_indices[items],
            reused or _draw_resamples(*shape),
        )
        for fold, items in enumerate(in_fold)
    ]
    return np.stack(by_fold, axis=2), len(compounds)


def _draw_resamples(n_compounds: int, n_resamples: int, n_items: int) -> Iterator[Floats]:
    """Yield blocks of draw counts as [compound, resample]. The first block is the original data."""
    yield np.ones((n_compounds, 1))
    generator = np.random.default_rng(SEED)
    step = max(1, _CELLS_PER_BLOCK // max(1, n_items))
    for start in range(0, n_resamples, step):
        width = min(step, n_resamples - start)
        draws = generator.integers(max(1, n_compounds), size=(width, n_compounds)) * width
        counts = np.bincount((draws + np.arange(width)[:, None]).ravel(), minlength=draws.size)
        yield counts.reshape(n_compounds, width).astype(np.float32)


def _difference(methods: Floats, n_compounds: int) -> Difference:
    """Compare two methods, given as [method, fold, resample] with the reference second."""
    other, reference = (
        np.where(np.isnan(methods).any(axis=0), nan, methods) if methods.shape[1] > 1 else methods
    )
    error = _standard_error(other - reference) if n_compounds >= MIN_COMPOUNDS else nan
    return Difference(
        _mean_of_folds(other)[0].item(), _mean_of_folds(reference)[0].item(), error, n_compounds
    )


def _standard_error(by_fold: Floats) -> float:
    error = _standard_deviation(_mean_of_folds(by_fold)[1:])
    if len(by_fold) == 1:
        return error
    # Resampling keeps each fold's chosen setting fixed, so it misses the variance of that choice. The
    # variance between splits is added in its place, as in Chernozhukov et al. (2018).
    return hypot(error, _standard_deviation(by_fold[:, 0].reshape(-1, 2).mean(axis=1)))


def _mean_of_folds(by_fold: Floats) -> Floats:
    counts = (~np.isnan(by_fold)).sum(axis=0)
    return np.asarray(np.nansum(by_fold, axis=0) / np.where(counts, counts, nan))


def _standard_deviation(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else nan
