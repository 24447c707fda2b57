"""Tests of a difference between two means."""

import numpy as np

from ncdb.stats.ranks import Floats


def t_test(differences: Floats, errors: Floats, freedom: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the lower and upper bounds of the 95% interval, and the two-sided p-value.

    All three are NaN where the standard error or the degrees of freedom are not positive.
    """
    from scipy.special import stdtr, stdtrit

    errors, freedom = np.where(errors > 0, errors, np.nan), np.where(freedom > 0, freedom, np.nan)
    margin = stdtrit(freedom, 0.975) * errors
    return differences - margin, differences + margin, 2 * stdtr(freedom, -np.abs(differences) / errors)


def welch(errors: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Return the standard error and degrees of freedom of each difference between two means (Welch 1947).

    The means' standard errors and sample sizes are given as [first or second mean, pair].
    """
    variance = (errors**2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(variance), variance**2 / (errors**4 / (sizes - 1)).sum(axis=0)
