"""Tests whether a compound's score rises or falls over ordered groups by more than the others' scores do.

Each compound has a line of its own. All share the departures from those lines, so a drift of any shape is
nobody's trend. A score misses its line because of the sentences that were drawn, and because the sentences of
one period resemble each other. Arrays are [compound, group].
"""

from dataclasses import dataclass

import numpy as np

from ncdb.stats.corrections import holm
from ncdb.stats.means import t_test
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.student import SIGNIFICANT

_BORROWED_FREEDOM = 8
"""The weight of all compounds' scatter beside a compound's own. Periods affect some more than others."""
_FREEDOM_OF_SENTENCES = 2
"""What the variance between sentences adds to the scatter's degrees of freedom, as its lower limit."""


@dataclass(frozen=True)
class Trends:
    change: Floats
    """How far each compound's line moves from its first group to its last."""
    beyond: Floats
    """That change, less the other compounds' over the same groups."""
    error: Floats
    """The standard error of `beyond`."""
    low: Floats
    high: Floats
    p: Floats
    """Of `beyond`, with Holm's correction for the number of compounds."""

    def order(self) -> Indices:
        """Order the compounds by the size of their change, with the significant ones first."""
        return np.lexsort((-np.abs(self.beyond), ~(self.p < SIGNIFICANT)))


def trends(places: Floats, scores: Floats, errors: Floats, sizes: Floats) -> Trends:
    """Test each compound's slope over the groups' `places` against the median slope of the others.

    A missing score or standard error is NaN. `sizes` count sentences. Every compound needs two scores.
    If none has three, there are no intervals and no tests.
    """
    table = _Table(places, scores, errors, sizes)
    result = table.test(np.ones(len(scores), bool))
    # Real changes pull the median and add to the scatter, so the test is repeated without them.
    is_steady = ~(result.p < SIGNIFICANT)
    if is_steady.all():
        # An abrupt change fits a line badly. Among few compounds, that raises the estimated noise enough to
        # hide the change, so the likeliest compound is left out of the estimate.
        is_steady[np.nan_to_num(np.abs(result.beyond) / result.error).argmax()] = False
    if is_steady.sum() <= max(len(scores) / 2, 1):
        return result
    repeated = table.test(is_steady)
    return result if np.isnan(repeated.p).all() else repeated


@dataclass(frozen=True)
class _Fit:
    contrasts: Floats
    """The factors that turn a compound's scores into its slope."""
    shared: Floats
    """How far all compounds depart from their lines in each group."""
    covariance: Floats
    """That of `shared`."""
    misses: Floats
    freedom: int
    """The degrees of freedom of the steady compounds' misses."""


class _Table:
    """The scores, with the variance that each owes to its sentences."""

    def __init__(self, places: Floats, scores: Floats, errors: Floats, sizes: Floats) -> None:
        self.has, self.scores = ~np.isnan(scores), np.nan_to_num(scores)
        self.places = (places - places.mean()) / np.ptp(places)
        sizes = np.where(self.has, sizes, 1)
        own = np.nan_to_num(errors) ** 2 * sizes
        freedom = np.where(own > 0, sizes - 1, 0)
        squares, total = (own * freedom).sum(axis=1, keepdims=True), freedom.sum(axis=1, keepdims=True)
        typical = np.median(squares[total > 0] / total[total > 0]) if total.any() else 1
        # The variance of each compound's sentences within a group. Two typical ones keep it away from zero.
        self.spread = (squares + 2 * typical) / (total + 2)
        # A few sentences may agree by chance, so a group's variance leans on its compound's.
        self.sampling = (own * freedom + 4 * self.spread) / (freedom + 4) / sizes
        self.freedom = np.minimum(freedom + 4, total)

    def test(self, is_steady: Mask) -> Trends:
        """Test every compound. What they have in common is estimated from the steady ones."""
        fit, variance, freedom = self._with_periods(is_steady)
        slopes = (fit.contrasts * (self.scores - fit.shared)).sum(axis=1)
        centre, of_centre = _median_of_others(slopes, variance, is_steady)
        spans = np.array([np.ptp(self.places[row]) for row in self.has])
        # Rounded, since scores that never vary would make a rounding error significant.
        beyond = ((slopes - centre) * spans).round(10)
        error = np.sqrt(variance + of_centre) * spans
        # A line fits two groups exactly. With no scatter, a period's topics can't be told from a trend.
        limit = fit.freedom + _FREEDOM_OF_SENTENCES if fit.freedom > 0 else 0
        low, high, p = t_test(beyond, error, np.minimum(freedom, limit))
        return Trends((fit.contrasts * self.scores).sum(axis=1) * spans, beyond, error, low, high, holm(p))

    def _with_periods(self, is_steady: Mask) -> tuple[_Fit, Floats, Floats]:
        """Estimate the variance that periods add. Return the fit, and each slope's variance and freedom."""
        by_period = 0.0
        for _ in range(5):
            weights = self.has / (self.sampling + by_period * self.spread)
            fit = self._fit(weights, is_steady)
            squares = (weights * fit.misses**2).sum(axis=1)
            scatter = squares[is_steady].sum() / fit.freedom if fit.freedom > 0 else 0
            if scatter <= 1.001:
                break
            # Newton's step to the variance at which the misses are as large as expected (Paule and Mandel).
            fall = ((weights * fit.misses) ** 2 * self.spread)[is_steady].sum()
            by_period += (scatter - 1) * scatter * fit.freedom / fall

        parts = fit.contrasts**2 / np.where(self.has, weights, 1)
        # Where compounds have different groups, an error in the shared departures tilts their lines apart.
        unlike = fit.contrasts - fit.contrasts[is_steady].mean(axis=0)
        variance = parts.sum(axis=1) + (unlike @ fit.covariance * unlike).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            freedom = np.nan_to_num(parts.sum(axis=1) ** 2 / (parts**2 / self.freedom).sum(axis=1))
            if fit.freedom <= 0:
                return fit, variance, freedom
            # A compound's own scatter may widen its interval, but never narrows it.
            borrowed = np.minimum(freedom, min(fit.freedom + _FREEDOM_OF_SENTENCES, _BORROWED_FREEDOM))
            n_misses = self.has.sum(axis=1) - 2
            freedom = borrowed + n_misses * np.where(is_steady, fit.freedom / n_misses[is_steady].sum(), 1)
            widening = np.maximum((borrowed + squares) / freedom, np.where(borrowed > 0, 1, scatter))
            return fit, variance * widening, freedom

    def _fit(self, weights: Floats, is_steady: Mask) -> _Fit:
        """Fit the lines and the shared departures from them, by weighted least squares."""
        shares = weights / weights.sum(axis=1, keepdims=True)
        centred = self.places - (shares @ self.places)[:, None]
        contrasts = shares * centred / (shares * centred**2).sum(axis=1, keepdims=True)

        def off_line(values: Floats) -> Floats:
            level, slope = ((factors * values).sum(axis=1, keepdims=True) for factors in (shares, contrasts))
            return np.asarray(values - level - slope * centred)

        steady = weights * is_steady[:, None]
        information = np.diag(steady.sum(axis=0)) - steady.T @ shares - (steady * centred).T @ contrasts
        # No line is a departure, so the matrix is singular. With two groups it is nothing but rounding error.
        values, axes = np.linalg.eigh(information)
        known = values > 1e-9 * steady.sum()
        covariance = axes[:, known] / values[known] @ axes[:, known].T
        shared = covariance @ (steady * off_line(self.scores)).sum(axis=0)
        freedom = int((self.has.sum(axis=1) - 2)[is_steady].sum() - known.sum())
        return _Fit(contrasts, shared, covariance, off_line(self.scores - shared), freedom)


def _median_of_others(values: Floats, variances: Floats, is_steady: Mask) -> tuple[Floats, Floats]:
    """Return for each value the median of the other steady ones, and that median's variance."""
    medians, of_medians = np.full((2, len(values)), np.nan)
    order = np.argsort(values)
    usable = order[(is_steady & (variances > 0))[order]]
    for index, value in enumerate(values):
        if n := len(others := usable[usable != index]):
            # Either of two middle values may be a real change, so the nearer one counts.
            medians[index] = min(max(value, values[others[(n - 1) // 2]]), values[others[n // 2]])
            of_medians[index] = (np.pi / 2 if n > 2 else 1) * n / (variances[others] ** -0.5).sum() ** 2
    return medians, of_medians
