"""Student's t distribution. SciPy has it too, but importing that would noticeably slow `ncdb evaluate`."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ncdb.stats.ranks import Floats

SIGNIFICANT = 0.05
"""The significance level of every test, and the share of true values that an interval may miss."""

_MAX_FREEDOM = 100_000
"""With more degrees of freedom, the distribution no longer changes."""


def two_sided_p(t: ArrayLike, freedom: ArrayLike) -> Floats:
    """Return the probability of a statistic at least as far from 0 as t."""
    # With t = sqrt(freedom) / tan(angle), the angle's density is proportional to sin(angle) ** (freedom - 1).
    degrees, (nodes, weights) = np.minimum(freedom, _MAX_FREEDOM), _quadrature()
    angles = np.arctan2(np.sqrt(degrees), [np.abs(t), np.zeros_like(t)])
    tail, whole = angles * (np.sin(angles[..., None] * nodes) ** (degrees[..., None] - 1) @ weights)
    return np.asarray(tail / whole)


def critical_t(freedom: ArrayLike) -> Floats:
    """Return how many standard errors a 95% interval reaches to each side. NaN with no degree of freedom."""
    degrees, places = np.unique(np.where(np.greater(freedom, 0), freedom, np.nan), return_inverse=True)
    # Newton's method. On logarithmic scales the curve is nearly straight, so a few steps are enough.
    t, step = np.full(len(degrees), 2.0), 1.0001
    for _ in range(4):
        p = two_sided_p(t, degrees)
        t *= step ** (np.log(SIGNIFICANT / p) / np.log(two_sided_p(t * step, degrees) / p))
    return np.asarray(t[places])


@cache
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(100)
    return (nodes + 1) / 2, weights
