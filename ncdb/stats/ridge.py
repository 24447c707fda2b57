"""Ridge regression on items that come in groups, such as the sentences of one compound."""

from collections.abc import Sequence

import numpy as np

from ncdb.stats.ranks import Floats, Indices


def ridge(
    free: Floats, features: Floats, values: Floats, penalties: Sequence[float], owners: Indices | None = None
) -> Floats:
    """[penalty, weight]: those of the `free` columns, which are not penalised, and then the features'.

    Items with one owner are taken to share an error as large as their own (a random intercept, fitted by
    subtracting part of each group's mean), so that a compound with many sentences does not count as many.
    """
    whole = np.column_stack([free, features, values]).astype(np.float64)
    if owners is not None:
        sizes = np.bincount(owners)[owners, None]
        whole -= (1 - np.sqrt(2 / (1 + sizes))) * group_means(whole, owners)[owners]
    free, rest = np.hsplit(whole, [free.shape[1]])
    explained = np.linalg.pinv(free) @ rest
    left = rest - free @ explained
    features, values = left[:, :-1], left[:, -1]
    # The two forms are equal, and each is quick where its square matrix is the smaller.
    is_wide = len(features) < features.shape[1]
    gram, goal = (features @ features.T, values) if is_wide else (features.T @ features, features.T @ values)
    solutions = np.zeros((len(penalties), len(gram)))
    for row in np.flatnonzero(np.isfinite(penalties)).tolist():
        solutions[row] = np.linalg.solve(gram + penalties[row] * np.eye(len(gram)), goal)
    weights = solutions @ features if is_wide else solutions
    return np.hstack([explained[:, -1] - weights @ explained[:, :-1].T, weights])


def group_means(rows: Floats, owners: Indices, weights: Floats | None = None) -> Floats:
    """A row for each number up to the highest owner; zeros for one that owns nothing."""
    from scipy.sparse import csr_array

    weights = np.ones(len(owners)) if weights is None else weights
    shares = weights / np.bincount(owners, weights)[owners]
    return np.asarray(csr_array((shares, (owners, np.arange(len(owners))))) @ rows)
