"""Measures how strongly two words are associated in a corpus."""

import numpy as np
from numpy.typing import NDArray


def log_likelihood(
    together: NDArray[np.int64], first: NDArray[np.int64], second: NDArray[np.int64], total: int
) -> NDArray[np.float64]:
    """Return Dunning's (1993) G², made negative where two words co-occur less often than by chance."""
    first_only, second_only = first - together, second - together
    neither = np.maximum(total - together - first_only - second_only, 0)
    observed = np.array([[together, first_only], [second_only, neither]], np.float64)
    expected = observed.sum(1)[:, None] * observed.sum(0)[None] / observed.sum((0, 1))
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(np.copysign(2 * (observed * np.log(ratios)).sum((0, 1)), together - expected[0, 0]))
