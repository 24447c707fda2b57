"""Corrects p-values for the number of tests."""

import numpy as np

from ncdb.stats.ranks import Floats


def holm(p_values: Floats, n_tests: int = 0) -> Floats:
    """Adjust p-values for multiple comparisons (Holm 1979). A NaN does not count as a test.

    If they were picked from a larger number of tests, give that as `n_tests`. The rest count as p = 1.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    remaining = max(n_tests, len(order)) - np.arange(len(order))
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * remaining).clip(max=1)
    return adjusted


def holm_against_best(p_values: Floats) -> Floats:
    """Adjust the tests of some methods against the best. Any might have been the best, so all pairs count."""
    n_others = int(np.count_nonzero(~np.isnan(p_values)))
    return holm(p_values, n_others * (n_others + 1) // 2)


def holm_against_best_setting(p_values: Floats, n_settings: int) -> Floats:
    """Adjust the tests of each change to the best setting. Any might have been the best, and have as many."""
    return holm(p_values, n_settings * int(np.count_nonzero(~np.isnan(p_values))) // 2)
