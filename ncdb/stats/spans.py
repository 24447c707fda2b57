"""Computes the cosines between all ten pairs of roles, for every span of layers, from one Gram matrix."""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ncdb.stats.cosine import cosine_of_dots

STORED_ROLES = ("modif", "head", "cont", "cls")
ROLES = ("modif", "head", "comp", "cont", "cls")
COSINES = tuple(f"{first}-{second}" for first, second in combinations(ROLES, 2))
POOLINGS = ("avg", "sum", "concat")

_FIRST, _SECOND = np.triu_indices(len(ROLES), k=1)


Spans = tuple[tuple[int, int], ...]
"""The first and last layer of each span."""


def span_cosines(
    vectors: NDArray[np.float32], n_pieces: NDArray[np.float64], spans: Spans
) -> NDArray[np.float64]:
    """Return the cosines as [item, pooling, span, cosine], with NaN where a role is absent.

    `vectors` is [item, stored role, layer, width], with zeros for an absent role. `n_pieces` is the number of
    subwords as [item, stored role].
    """
    n_items, n_roles, n_layers, width = vectors.shape
    stacked = vectors.reshape(n_items, n_roles * n_layers, width)
    gram = (stacked @ stacked.transpose(0, 2, 1)).reshape(n_items, n_roles, n_layers, n_roles, n_layers)
    by_layer_pair = np.ascontiguousarray(gram.transpose(1, 3, 0, 2, 4), np.float64).reshape(-1, n_layers**2)
    pooled, concatenated = (
        (by_layer_pair @ pairs).reshape(n_roles, n_roles, n_items, -1)
        for pairs in _layer_pairs(n_layers, spans)
    )
    # Cosines ignore scale, so avg and sum differ only in how the two words weigh within `comp`.
    weights = (n_pieces[:, :2] * n_pieces[:, :2].all(axis=1, keepdims=True)).T[:, :, None]
    equal = np.sign(weights)
    by_pooling = [_cosines(pooled, equal), _cosines(pooled, weights), _cosines(concatenated, equal)]
    return np.array(by_pooling).transpose(2, 0, 3, 1)


@cache
def _layer_pairs(n_layers: int, spans: Spans) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Mark the pairs of layers that make up each span's dot product, as [layer pair, span].

    The first matrix is for summed layers, whose dot product is the sum of a block of the Gram matrix. The
    second is for concatenated layers, whose dot product is the trace of that block.
    """
    first, last = np.array(spans).T
    layers = np.arange(n_layers)[:, None]
    inside = (first <= layers) & (layers <= last)
    block = (inside[:, None] & inside).astype(np.float64)
    return block.reshape(-1, len(first)), (block * np.eye(n_layers)[:, :, None]).reshape(-1, len(first))


def _cosines(dots: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return cosines as [cosine, item, span], from dot products as [stored role, stored role, item, span].

    The role `comp` is added as the sum of the modifier and the head, with the given `weights`.
    """
    for axis in (0, 1):
        comp = dots.take(0, axis) * weights[0] + dots.take(1, axis) * weights[1]
        dots = np.insert(dots, ROLES.index("comp"), comp, axis)
    squares = np.einsum("rris->ris", dots)
    return np.asarray(cosine_of_dots(dots[_FIRST, _SECOND], squares[_FIRST] * squares[_SECOND]), np.float64)
