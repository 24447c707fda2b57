"""Tests of a difference between two means."""

import numpy as np

from ncdb.stats.ranks import Floats
from ncdb.stats.student import critical_t, two_sided_p


def t_test(differences: Floats, errors: Floats, freedom: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the lower and upper bounds of the 95% interval, and the two-sided p-value.

    All three are NaN where the standard error or the degrees of freedom are not positive.
    """
    errors, freedom = np.where(errors > 0, errors, np.nan), np.where(freedom > 0, freedom, np.nan)
    margin = critical_t(freedom) * errors
    return differences - margin, differences + margin, two_sided_p(differences / errors, freedom)


def welch(errors: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Return the standard error and degrees of freedom of each difference between two means (Welch 1947).

    The means' standard errors and sample sizes are given as [first or second mean, pair].
    """
    variance, (smaller, larger) = (errors**2).sum(axis=0), np.sort(sizes, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = variance**2 / (errors**4 / (sizes - 1)).sum(axis=0)
    # A small group's sentences may agree by chance, and Welch's formula then gives it the large group's
    # degrees of freedom. The limit is the small group's own if the sizes are far apart, and none if equal.
    return np.sqrt(variance), np.minimum(freedom, (smaller - 1) * (1 + (smaller / larger) ** 2))
