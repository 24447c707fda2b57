"""The cosine. The macro `static_cosine` is its twin for the stock shell, and a test holds the two equal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def cosine(left: Floats, right: Floats) -> Floats:
    """Row by row; NaN where a row is all zeros."""
    left, right = left.astype(np.float64), right.astype(np.float64)
    return cosine_of_dots(np.vecdot(left, right), np.vecdot(left, left) * np.vecdot(right, right))


def cosine_of_dots(products: Floats, squares: Floats) -> Floats:
    """From the dot product and the product of the squared lengths. Of centred ranks, it is Spearman's rho."""
    return np.asarray(products / np.sqrt(np.where(squares > 0, squares, np.nan))).clip(-1, 1)


def unit(vectors: Floats) -> NDArray[np.float32]:
    """Scaled to length 1 along the last axis; NaN where that is all zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.nan), np.float32)
