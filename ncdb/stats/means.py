"""Tests of a difference between two means."""

import numpy as np

from ncdb.stats.ranks import Floats


def t_test(differences: Floats, errors: Floats, freedom: Floats) -> tuple[Floats, Floats, Floats]:
    """The 95% interval's two ends and the two-sided p-value; NaN without a spread or a degree of freedom."""
    from scipy.special import stdtr, stdtrit

    errors, freedom = np.where(errors > 0, errors, np.nan), np.where(freedom > 0, freedom, np.nan)
    reach = stdtrit(freedom, 0.975) * errors
    return differences - reach, differences + reach, 2 * stdtr(freedom, -np.abs(differences) / errors)


def welch(errors: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """From [side, pair] to each difference's standard error and degrees of freedom (Welch 1947)."""
    variance = (errors**2).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(variance), variance**2 / (errors**4 / (sizes - 1)).sum(axis=0)
