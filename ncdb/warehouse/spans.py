"""The ten cosines of every layer span, from one Gram matrix."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

STORED_ROLES = ("modif", "head", "cont", "cls")
ROLES = ("modif", "head", "comp", "cont", "cls")
COSINES = tuple(f"{first}-{second}" for first, second in combinations(ROLES, 2))
POOLINGS = ("avg", "sum", "concat")

_FIRST, _SECOND = np.triu_indices(len(ROLES), k=1)


def span_cosines(vectors: NDArray[np.float32], n_pieces: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cosines as [item, pooling, span, cosine], NaN where a role is absent.

    `vectors` is [item, stored role, layer, width], with zeros for an absent role, and `n_pieces` is
    [item, stored role]. Spans come in the order of `np.triu_indices(n_layers)`.
    """
    n_items, n_roles, n_layers, width = vectors.shape
    stacked = vectors.reshape(n_items, n_roles * n_layers, width)
    gram = (stacked @ stacked.transpose(0, 2, 1)).reshape(n_items, n_roles, n_layers, n_roles, n_layers)
    by_layer_pair = gram.transpose(0, 1, 3, 2, 4).astype(np.float64)

    # A dot product of sums is a block sum of dot products; one of concatenations is the block's trace.
    first, last = np.triu_indices(n_layers)
    layers = np.arange(n_layers)
    inside = ((first[:, None] <= layers) & (layers <= last[:, None])).astype(np.float64)
    pooled = ((by_layer_pair @ inside.T) * inside.T).sum(axis=3)
    concatenated = np.diagonal(by_layer_pair, axis1=3, axis2=4) @ inside.T

    # Cosines ignore scale, so avg and sum differ only in how the two words weigh within `comp`.
    equal = np.sign(n_pieces)
    by_pooling = (_cosines(pooled, equal), _cosines(pooled, n_pieces), _cosines(concatenated, equal))
    return np.stack(by_pooling, axis=1)


def _cosines(dots: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """From [item, stored role, stored role, span] to [item, span, cosine]."""
    n_items, n_roles, _, n_spans = dots.shape
    mixture = np.zeros((n_items, len(ROLES), n_roles))
    for index, role in enumerate(STORED_ROLES):
        mixture[:, ROLES.index(role), index] = 1
    mixture[:, ROLES.index("comp"), :2] = weights[:, :2] * weights[:, :2].all(axis=1, keepdims=True)
    half_mixed = (mixture @ dots.reshape(n_items, n_roles, -1)).reshape(n_items, -1, n_roles, n_spans)
    mixed = mixture[:, None] @ half_mixed
    with np.errstate(divide="ignore", invalid="ignore"):
        norms = np.sqrt(np.einsum("irrs->irs", mixed))
        cosines = mixed[:, _FIRST, _SECOND] / (norms[:, _FIRST] * norms[:, _SECOND])
    cosines[~np.isfinite(cosines)] = np.nan
    return np.asarray(np.clip(cosines, -1, 1).transpose(0, 2, 1))
