"""How well scores agree with ratings, under many weightings of the compounds at once."""

from collections.abc import Iterable

import numpy as np

from ncdb.stats.cosine import cosine_of_dots
from ncdb.stats.ranks import Floats, Indices, centred_ranks

MEASURES = ("rho", "rho_within", "auc", "auc_within")
"""Over all items, or as the mean of each compound's own. An AUC needs ratings with two values."""


class _Ranking:
    """One sort, which serves every weighting."""

    def __init__(self, values: Floats) -> None:
        self._order = values.argsort()
        ascending = values[self._order]
        self._below, self._through = ascending.searchsorted(values), ascending.searchsorted(values, "right")

    def ranks(self, weights: Floats) -> Floats:
        """For [item, weighting]: the weight below each value less the weight above."""
        running = np.zeros((len(weights) + 1, weights.shape[1]), weights.dtype)
        np.cumsum(weights[self._order], axis=0, out=running[1:])
        ranks: Floats = running[self._below]
        ranks += running[self._through]
        ranks -= running[-1]
        return ranks


def agreement(scores: Floats, ratings: Floats, owners: Indices, weightings: Iterable[Floats]) -> Floats:
    """From [side, item] to [side, measure, weighting]. Nothing may be NaN.

    `owners` has each item's compound, and each block of weightings is [compound, weighting]: how often the
    compound is drawn, with all its items.
    """
    of_ratings, of_scores = _Ranking(ratings), [_Ranking(row) for row in scores]
    has_sentences = np.bincount(owners).max(initial=0) > 1
    within = [_within_compounds(row, ratings, owners) for row in scores] if has_sentences else []
    blocks = []
    for drawn in weightings:
        weights = drawn[owners]
        rating_ranks = of_ratings.ranks(weights)
        weighted = rating_ranks * weights
        rating_squares = _column_dots(weighted, rating_ranks)
        block = np.full((len(scores), len(MEASURES), drawn.shape[1]), np.nan)
        for side, ranking in enumerate(of_scores):
            ranks = ranking.ranks(weights)
            sums = _column_dots(weighted, ranks), _column_dots(ranks * weights, ranks), rating_squares
            block[side, 0::2] = _rho_and_auc(*sums)
        for side, values in enumerate(within):
            counts = ~np.isnan(values) @ drawn[: values.shape[1]]
            totals = np.nan_to_num(values) @ drawn[: values.shape[1]]
            block[side, 1::2] = totals / np.where(counts > 0, counts, np.nan)
        blocks.append(block)
    measures = np.concatenate(blocks, axis=2)
    if len(np.unique(ratings)) != 2:
        measures[:, 2:] = np.nan
    return measures


def _rho_and_auc(products: Floats, score_squares: Floats, rating_squares: Floats) -> Floats:
    """Where the ratings have two values, the same sums give Mann and Whitney's U as a share of all pairs."""
    auc = 0.5 + products / np.where(rating_squares > 0, 2 * rating_squares, np.nan)
    return np.array([cosine_of_dots(products, score_squares * rating_squares), auc])


def _within_compounds(scores: Floats, ratings: Floats, owners: Indices) -> Floats:
    """[rho or AUC, compound]"""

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
