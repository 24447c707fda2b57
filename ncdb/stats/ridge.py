"""Ridge regression on items that come in groups, such as the sentences of one compound."""

from collections.abc import Sequence

import numpy as np

from ncdb.stats.ranks import Floats, Indices


def ridge(
    free: Floats, features: Floats, values: Floats, penalties: Sequence[float], owners: Indices | None = None
) -> Floats:
    """Fit a ridge regression for each penalty, and return the coefficients as [penalty, column].

    The `free` columns are not penalised, and their coefficients come before those of the `features`.

    `owners` gives each item's group. A group gets a random intercept with the same variance as an item's own
    error, so that a compound with many sentences does not count as many compounds. It is fitted by
    subtracting part of each group's mean.
    """
    columns = np.column_stack([free, features, values]).astype(np.float64)
    if owners is not None:
        sizes = np.bincount(owners)[owners, None]
        columns -= (1 - np.sqrt(2 / (1 + sizes))) * group_means(columns, owners)[owners]
    free, rest = np.hsplit(columns, [free.shape[1]])
    explained = np.linalg.pinv(free) @ rest
    residuals = rest - free @ explained
    features, values = residuals[:, :-1], residuals[:, -1]
    # The primal and dual forms give the same weights, so solve the one with the smaller matrix.
    is_wide = len(features) < features.shape[1]
    gram, right_side = (
        (features @ features.T, values) if is_wide else (features.T @ features, features.T @ values)
    )
    solutions = np.zeros((len(penalties), len(gram)))
    for row in np.flatnonzero(np.isfinite(penalties)).tolist():
        solutions[row] = np.linalg.solve(gram + penalties[row] * np.eye(len(gram)), right_side)
    weights = solutions @ features if is_wide else solutions
    return np.hstack([explained[:, -1] - weights @ explained[:, :-1].T, weights])


def group_means(rows: Floats, owners: Indices, weights: Floats | None = None) -> Floats:
    """Return the weighted mean of each group's rows. `owners` numbers the groups; an empty one gets zeros."""
    from scipy.sparse import csr_array

    weights = np.ones(len(owners)) if weights is None else weights
    shares = weights / np.bincount(owners, weights)[owners]
    return np.asarray(csr_array((shares, (owners, np.arange(len(owners))))) @ rows)
