"""Cosine similarity. The SQL macro `static_cosine` computes the same, and a test checks that they agree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def cosine(left: Floats, right: Floats) -> Floats:
    """Return the cosine of each pair of rows, or NaN where a row is all zeros."""
    left, right = left.astype(np.float64), right.astype(np.float64)
    return cosine_of_dots(np.vecdot(left, right), np.vecdot(left, left) * np.vecdot(right, right))


def cosine_of_dots(products: Floats, squares: Floats) -> Floats:
    """Return cosines from dot products and products of squared lengths. For centred ranks, this is rho."""
    return np.asarray(products / np.sqrt(np.where(squares > 0, squares, np.nan))).clip(-1, 1)


def unit(vectors: Floats) -> NDArray[np.float32]:
    """Scale vectors to length 1 along the last axis. A zero vector becomes NaN."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.nan), np.float32)
