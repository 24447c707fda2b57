"""Spearman's rho and the AUC of scores against ratings, for many bootstrap resamples at once."""

from collections.abc import Iterable

import numpy as np

from ncdb.stats.cosine import cosine_of_dots
from ncdb.stats.ranks import Floats, Indices, centred_ranks

MEASURES = ("rho", "rho_within", "auc", "auc_within")
"""A `_within` measure is computed within each compound and then averaged. An AUC needs binary ratings."""


class _Ranking:
    """Sorts the values once, so that they can be ranked cheaply in any resample."""

    def __init__(self, values: Floats) -> None:
        self._order = values.argsort()
        ascending = values[self._order]
        self._below, self._up_to = ascending.searchsorted(values), ascending.searchsorted(values, "right")

    def ranks(self, weights: Floats) -> Floats:
        """Return centred ranks as [item, resample]: the weight below each value minus the weight above it."""
        cumulative = np.zeros((len(weights) + 1, weights.shape[1]), weights.dtype)
        np.cumsum(weights[self._order], axis=0, out=cumulative[1:])
        ranks: Floats = cumulative[self._below]
        ranks += cumulative[self._up_to]
        ranks -= cumulative[-1]
        return ranks


def agreement(scores: Floats, ratings: Floats, owners: Indices, weightings: Iterable[Floats]) -> Floats:
    """Return the `MEASURES` as [method, measure, resample], for scores given as [method, item] without NaN.

    `owners` gives the index of each item's compound. `weightings` yields blocks of resamples as [compound,
    resample], which say how often each compound is drawn, with all of its items.
    """
    rating_order, score_orders = _Ranking(ratings), [_Ranking(row) for row in scores]
    has_sentences = np.bincount(owners).max(initial=0) > 1
    within = [_within_compounds(row, ratings, owners) for row in scores] if has_sentences else []
    blocks = []
    for draws in weightings:
        weights = draws[owners]
        rating_ranks = rating_order.ranks(weights)
        weighted = rating_ranks * weights
        rating_squares = _column_dots(weighted, rating_ranks)
        block = np.full((len(scores), len(MEASURES), draws.shape[1]), np.nan)
        for method, ranking in enumerate(score_orders):
            ranks = ranking.ranks(weights)
            sums = _column_dots(weighted, ranks), _column_dots(ranks * weights, ranks), rating_squares
            block[method, 0::2] = _rho_and_auc(*sums)
        for method, values in enumerate(within):
            counts = ~np.isnan(values) @ draws[: values.shape[1]]
            totals = np.nan_to_num(values) @ draws[: values.shape[1]]
            block[method, 1::2] = totals / np.where(counts > 0, counts, np.nan)
        blocks.append(block)
    measures = np.concatenate(blocks, axis=2)
    if len(np.unique(ratings)) != 2:
        measures[:, 2:] = np.nan
    return measures


def sizes_where_varied(ratings: Floats, owners: Indices) -> Indices:
    """Count the sentences of each compound whose ratings vary. Only those have a `_within` measure."""
    _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
    return np.asarray(sizes[np.unique(owners[ratings != ratings[firsts][owners]])])


def _rho_and_auc(products: Floats, score_squares: Floats, rating_squares: Floats) -> Floats:
    """Compute rho and the AUC from sums over centred ranks. The AUC is Mann and Whitney's U per pair."""
    auc = 0.5 + products / np.where(rating_squares > 0, 2 * rating_squares, np.nan)
    return np.array([cosine_of_dots(products, score_squares * rating_squares), auc])


def _within_compounds(scores: Floats, ratings: Floats, owners: Indices) -> Floats:
    """Return rho and the AUC among each compound's own sentences, as [measure, compound]."""

    def ranks(values: Floats) -> Floats:
        keys = owners * len(values) + np.unique(values, return_inverse=True)[1]
        [overall] = centred_ranks(keys[None].astype(float))
        return np.asarray(overall - (np.bincount(owners, overall) / np.bincount(owners).clip(min=1))[owners])

    left, right = ranks(scores), ranks(ratings)
    return _rho_and_auc(
        *(np.bincount(owners, terms).astype(float) for terms in (left * right, left**2, right**2))
    )


def _column_dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right), dtype=np.float64)
