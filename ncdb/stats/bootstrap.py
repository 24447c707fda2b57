"""Intervals and paired tests, from resampling the compounds (Efron and Tibshirani 1993)."""

from dataclasses import dataclass, replace
from math import erfc, hypot, nan, sqrt

import numpy as np

from ncdb.stats.ranks import Floats, Mask, by_coverage, correlation

MIN_COMPOUNDS = 10
"""With fewer, neither a resample nor a half says anything."""

SEED = 0
_Z_95 = 1.959964
_INTERVAL_RESAMPLES = 2000


@dataclass(frozen=True)
class Difference:
    """Two correlations over the same compounds. What cannot be estimated is NaN."""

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


class WeightedRatings:
    """Ratings under many weightings of the items, ready to be correlated with any scores."""

    def __init__(self, ratings: Floats, weights: Floats) -> None:
        """`weights` is [item, weighting]: how often each item is drawn."""
        self._weights = weights
        ranks = self._ranks(ratings)
        self._weighted_ranks = ranks * weights
        self._squares = _column_dots(self._weighted_ranks, ranks)

    def rho(self, scores: Floats) -> Floats:
        """Spearman's rho under each weighting."""
        ranks = self._ranks(scores)
        squares = _column_dots(ranks * self._weights, ranks)
        return correlation(_column_dots(self._weighted_ranks, ranks), squares * self._squares)

    def _ranks(self, values: Floats) -> Floats:
        """The weight below each value less the weight above: one sort serves every weighting."""
        order = values.argsort()
        running = np.zeros((len(values) + 1, self._weights.shape[1]), self._weights.dtype)
        np.cumsum(self._weights[order], axis=0, out=running[1:])
        ranks: Floats = running[values[order].searchsorted(values, "left")]
        ranks += running[values[order].searchsorted(values, "right")]
        ranks -= running[-1]
        return ranks


def interval(scores: Floats, ratings: Floats) -> tuple[float, float]:
    """The 95% percentile interval of rho; NaN with too few compounds."""
    both = ~np.isnan(scores) & ~np.isnan(ratings)
    if both.sum() < MIN_COMPOUNDS:
        return nan, nan
    rhos = WeightedRatings(ratings[both], _draws(both.sum(), _INTERVAL_RESAMPLES)).rho(scores[both])
    # Nearly constant ratings leave many resamples undefined, and the rest are no fair sample.
    if np.isnan(rhos).mean() > 0.025:
        return nan, nan
    low, high = np.nanquantile(rhos, [0.025, 0.975]).clip(-1, 1)
    return float(low), float(high)


def paired_tests(reference: Floats, others: Floats, ratings: Floats) -> list[Difference]:
    """Each row of `others` against the reference, over the rated compounds that both score."""
    tests = {}
    for rows, scored in by_coverage(others):
        shared = scored & ~np.isnan(reference) & ~np.isnan(ratings)
        weighted = WeightedRatings(ratings[shared], _test_weights(shared.sum()))
        reference_rhos = weighted.rho(reference[shared])
        for row in rows:
            tests[row] = _difference(weighted.rho(others[row, shared]), reference_rhos, shared.sum())
    return [tests[row] for row in range(len(others))]


def paired_test_of_halves(reference: Floats, other: Floats, ratings: Floats, halves: Mask) -> Difference:
    """Like `paired_tests`, for the mean rho over held-out halves, each with its own scores.

    `reference`, `other` and `halves` are [fold, compound], and folds 2k and 2k + 1 are one halving.
    """
    shared = halves & ~np.isnan(reference) & ~np.isnan(other) & ~np.isnan(ratings)
    anywhere = shared.any(axis=0)
    weights = _test_weights(anywhere.sum())
    rhos = np.full((2, len(halves), weights.shape[1]), np.nan)
    for fold, members in enumerate(shared):
        weighted = WeightedRatings(ratings[members], weights[members[anywhere]])
        rhos[:, fold] = weighted.rho(other[fold, members]), weighted.rho(reference[fold, members])
    defined = ~np.isnan(rhos).any(axis=0)
    n_defined = np.where(defined.any(axis=0), defined.sum(axis=0), np.nan)
    other_means, reference_means = np.where(defined, rhos, 0).sum(axis=1) / n_defined
    test = _difference(other_means, reference_means, anywhere.sum())
    # Resampling keeps each fold's setting, and so misses the luck of choosing it. The spread between
    # halvings stands in for that, as in Chernozhukov et al. (2018).
    by_halving = (rhos[0, :, 0] - rhos[1, :, 0]).reshape(-1, 2).mean(axis=1)
    return replace(test, standard_error=hypot(test.standard_error, _deviation(by_halving)))


def holm(p_values: Floats) -> Floats:
    """The p-values adjusted for being many (Holm 1979). NaN is no test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _difference(rhos: Floats, reference_rhos: Floats, n_compounds: np.integer) -> Difference:
    error = _deviation((rhos - reference_rhos)[1:]) if n_compounds >= MIN_COMPOUNDS else nan
    return Difference(float(rhos[0]), float(reference_rhos[0]), error, int(n_compounds))


def _deviation(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else nan


def _test_weights(n_items: np.integer) -> Floats:
    """The data as it is, and then the resamples. A standard error needs only 200, which bounds the time."""
    n_resamples = int(np.clip(300_000 // max(1, int(n_items)), 200, 1000))
    return np.hstack([np.ones((int(n_items), 1), np.float32), _draws(n_items, n_resamples)])


def _draws(n_items: np.integer, n_resamples: int) -> Floats:
    generator = np.random.default_rng(SEED)
    counts = np.empty((int(n_items), n_resamples), np.float32)
    if n_items:
        for column in counts.T:
            column[:] = np.bincount(generator.integers(n_items, size=len(column)), minlength=len(column))
    return counts


def _column_dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right), dtype=np.float64)
