"""Confidence intervals and paired tests, from resampling the compounds (Efron and Tibshirani 1993).

An item is a compound or a sentence. For sentences, `owners` gives the index of each one's compound. Scores
are given as [item], or as [fold, item] if a setting was chosen separately for each fold. `halves` then marks
the items on which each fold is evaluated, unless the others are NaN. NaN is a missing value.

The resamples give a standard error, and Student's t allows for the number of compounds behind it. Their
percentiles would be too narrow with few compounds, and too coarse to survive a correction for many tests.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import atanh, hypot, inf, isnan, nan, sqrt, tanh
from typing import NamedTuple

import numpy as np

from ncdb.stats.agreement import MEASURES, agreement, sizes_where_varied
from ncdb.stats.folds import SEED
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.student import SIGNIFICANT, critical_t, two_sided_p

MIN_COMPOUNDS = 10
"""The fewest compounds for which an interval or a held-out correlation is computed."""

_MIN_WITHIN = 5
"""The fewest compounds with varied ratings for which a measure within compounds gets an interval."""
_CELLS_PER_BLOCK = 1_000_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class _Basis(NamedTuple):
    """How much data a measure rests on."""

    n_compounds: int
    n_effective: float
    """How many compounds they are worth, which is fewer if one of two ratings is rare."""
    is_enough: bool
    chance_error: float
    """The standard error that it would have for independent items, whose scores ignore the ratings."""


@dataclass(frozen=True)
class Difference:
    """A paired comparison of two methods on one measure. A value that can't be estimated is NaN."""

    rho: float
    reference_rho: float
    standard_error: float
    n_compounds: int
    n_effective: float

    @property
    def difference(self) -> float:
        return self.rho - self.reference_rho

    @property
    def low(self) -> float:
        return self.difference - _margin(self.standard_error, self.n_effective)

    @property
    def high(self) -> float:
        return self.difference + _margin(self.standard_error, self.n_effective)

    @property
    def p_value(self) -> float:
        """Return the two-sided p-value."""
        if isnan(self.standard_error):
            return nan
        if self.standard_error == 0:
            return float(self.difference == 0)
        return float(two_sided_p(self.difference / self.standard_error, self.n_effective - 1))


def estimates(
    scores: Floats, ratings: Floats, owners: Indices | None = None, halves: Mask | None = None
) -> dict[str, Estimate]:
    """Return each of the `MEASURES` with its 95% confidence interval."""
    [resampled], bases = _resample([_held_out(scores, halves)], ratings, owners)
    results = {}
    for measure, by_fold, basis in zip(MEASURES, resampled, bases, strict=True):
        value, error = float(_mean_of_folds(by_fold)[0]), _standard_error(by_fold, basis)
        if measure.startswith("auc"):
            low, high = ((bound + 1) / 2 for bound in _bounds(2 * value - 1, 2 * error, basis))
        else:
            low, high = _bounds(value, error, basis)
        results[measure] = Estimate(value, low, high)
    return results


def differences(
    reference: Floats,
    other: Floats,
    ratings: Floats,
    owners: Indices | None = None,
    halves: Mask | None = None,
) -> dict[str, Difference]:
    """Compare `other` with `reference` on each of the `MEASURES`, over the rated items that both score."""
    methods, bases = _resample([_held_out(other, halves), _held_out(reference, halves)], ratings, owners)
    return dict(zip(MEASURES, map(_difference, *methods, bases), strict=True))


def interval(scores: Floats, ratings: Floats) -> tuple[float, float]:
    """Return the 95% confidence interval of rho, for one score per compound."""
    return estimates(scores, ratings)["rho"][1:]


def paired_tests(
    reference: Floats,
    others: Sequence[Floats] | Floats,
    ratings: Floats,
    owners: Indices | None = None,
    measure: str = "rho",
) -> list[Difference]:
    """Compare each of `others` with `reference` on one of the `MEASURES`, as `differences` does."""
    place = MEASURES.index(measure)
    # Methods that lack the same items share the resamples, and the reference is resampled once for them all.
    alike = defaultdict(list)
    for index, scores in enumerate(others):
        alike[np.isnan(scores).tobytes()].append(index)
    tests = {}
    for indices in alike.values():
        (first, *rest), bases = _resample([reference, *(others[index] for index in indices)], ratings, owners)
        for index, own in zip(indices, rest, strict=True):
            tests[index] = _difference(own[place], first[place], bases[place])
    return [tests[index] for index in range(len(others))]


def _held_out(scores: Floats, halves: Mask | None) -> Floats:
    return scores if halves is None or scores.ndim == 1 else np.where(halves, scores, nan)


def _resample(
    methods: list[Floats], ratings: Floats, owners: Indices | None
) -> tuple[list[Floats], list[_Basis]]:
    """Bootstrap the methods on the rated items that they all score.

    Return each one's measures as [measure, fold, resample], and the basis of each measure.
    Resample 0 is the original data. A method without folds is judged on all the items at once, as one fold.
    """
    in_fold = ~np.isnan(ratings)[None]
    for method in methods:
        in_fold = in_fold & ~np.isnan(method)
    is_used = np.asarray(in_fold.any(axis=0))
    compound_indices = np.zeros(len(ratings), np.intp)
    compounds, compound_indices[is_used] = np.unique(
        np.flatnonzero(is_used) if owners is None else owners[is_used], return_inverse=True
    )
    # Large data sets get fewer resamples, to bound the time.
    n_resamples = int(np.clip(600_000 // max(1, is_used.sum()), 200, 1000))
    shape = (len(compounds), n_resamples, int(is_used.sum()))
    reused = list(_draw_resamples(*shape)) if len(in_fold) > 1 else None

    def measures(rows: list[Floats], items: Mask) -> Floats:
        if not items.any():
            return np.full((len(rows), len(MEASURES), n_resamples + 1), nan)
        scores = np.array([row[items] for row in rows])
        return agreement(scores, ratings[items], compound_indices[items], reused or _draw_resamples(*shape))

    resampled: dict[int, Floats] = {}
    if plain := [index for index, method in enumerate(methods) if method.ndim == 1]:
        by_fold = [measures([methods[index] for index in plain], is_used)]
        resampled.update(zip(plain, np.stack(by_fold, axis=2), strict=True))
    if folded := [index for index, method in enumerate(methods) if method.ndim > 1]:
        by_fold = [
            measures([methods[index][fold] for index in folded], items) for fold, items in enumerate(in_fold)
        ]
        resampled.update(zip(folded, np.stack(by_fold, axis=2), strict=True))
    return [resampled[index] for index in range(len(methods))], _bases(
        ratings[is_used], compound_indices[is_used]
    )


def _bases(ratings: Floats, owners: Indices) -> list[_Basis]:
    n_compounds, sizes = len(np.unique(owners)), sizes_where_varied(ratings, owners)
    overall = _Basis(
        n_compounds,
        min(n_compounds, _worth_of_two_values(ratings, owners)),
        n_compounds >= MIN_COMPOUNDS,
        1 / sqrt(max(1, len(ratings) - 3)),
    )
    within = _Basis(
        len(sizes),
        len(sizes),
        overall.is_enough and len(sizes) >= _MIN_WITHIN,
        sqrt((1 / (sizes - 1)).sum()) / max(1, len(sizes)),
    )
    return [within if measure.endswith("_within") else overall for measure in MEASURES]


def _worth_of_two_values(ratings: Floats, owners: Indices) -> float:
    """Return the size of an evenly split set that has as many degrees of freedom, by Welch's formula.

    The error of an AUC comes mostly from the rarer rating. Graded ratings set no such limit.
    """
    if len(values := np.unique(ratings)) != 2:
        return inf
    counts = np.array([len(np.unique(owners[ratings == value])) for value in values], float)
    return float(2 + (1 / counts).sum() ** 2 / (1 / counts**2 / np.maximum(counts - 1, 1)).sum())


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


def _difference(other: Floats, reference: Floats, basis: _Basis) -> Difference:
    """Compare two methods, each given as [fold, resample]."""
    by_fold = other - reference
    if len(other) == len(reference) > 1:
        other, reference = np.where(np.isnan(by_fold), nan, [other, reference])
    rho, reference_rho = (float(_mean_of_folds(side)[0]) for side in (other, reference))
    error = _standard_error(by_fold, basis)
    return Difference(rho, reference_rho, error, basis.n_compounds, basis.n_effective)


def _bounds(value: float, error: float, basis: _Basis) -> tuple[float, float]:
    """Return the interval of a value from -1 to 1. It is symmetric on Fisher's z scale."""
    if isnan(value + error):
        return nan, nan
    if abs(value) > 1 - 1e-6:
        # Every resample agrees perfectly too. The bound is Clopper and Pearson's for n successes out of n.
        bound = 2 * (SIGNIFICANT / 2) ** (1 / basis.n_effective) - 1
        return (bound, 1) if value > 0 else (-1, -bound)
    # A few compounds may all reach the highest value that ties allow, and their resamples then hardly vary.
    margin = _margin(max(error / (1 - value**2), basis.chance_error), basis.n_effective)
    return tanh(atanh(value) - margin), tanh(atanh(value) + margin)


def _margin(error: float, n_effective: float) -> float:
    return float(critical_t(n_effective - 1)) * error


def _standard_error(by_fold: Floats, basis: _Basis) -> float:
    resampled = _mean_of_folds(by_fold)[1:]
    # Nearly constant ratings leave rho undefined in many resamples, and the others are then biased.
    if not basis.is_enough or np.isnan(resampled).mean() > 0.025:
        return nan
    # The bootstrap's variance is too small by this factor, as that of a mean shows.
    error = _standard_deviation(resampled) * sqrt(basis.n_effective / (basis.n_effective - 1))
    if len(by_fold) == 1:
        return error
    # Resampling keeps each fold's chosen setting fixed, so it misses the variance of that choice. The
    # variance between splits is added in its place, as in Chernozhukov et al. (2018).
    by_split = _mean_of_folds(by_fold[:, 0].reshape(-1, 2).T)
    # With a single split, the interval is that of the one model that was trained.
    return hypot(error, np.nan_to_num(_standard_deviation(by_split)))


def _mean_of_folds(by_fold: Floats) -> Floats:
    counts = (~np.isnan(by_fold)).sum(axis=0)
    return np.asarray(np.nansum(by_fold, axis=0) / np.where(counts, counts, nan))


def _standard_deviation(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.std(ddof=1)) if len(defined) > 1 else nan
