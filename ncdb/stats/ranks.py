"""Spearman's rho for many rows of scores at once. NaN stands for a missing or undefined value.

The SQL macros `spearman` and `rank_correlations` compute the same, and a test checks that they agree.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ncdb.stats.cosine import Floats as Floats
from ncdb.stats.cosine import cosine_of_dots

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CELLS_PER_BLOCK = 250_000


def spearman(scores: Floats, ratings: Floats) -> tuple[Floats, Indices]:
    """Correlate scores [setting, item] with ratings [target, item].

    Return rho and the number of items that it is based on, both as [target, setting].
    """
    rho = np.full((len(ratings), len(scores)), np.nan)
    n_items = np.zeros(rho.shape, np.intp)
    for targets, rated in group_by_missing(ratings):
        for settings, scored in group_by_missing(scores):
            both = rated & scored
            n_items[np.ix_(targets, settings)] = both.sum()
            rating_ranks = centred_ranks(ratings[targets][:, both])
            for block in blocks(settings, len(both)):
                score_ranks = centred_ranks(scores[block].compress(both, axis=1))
                squares = np.outer(np.vecdot(rating_ranks, rating_ranks), np.vecdot(score_ranks, score_ranks))
                rho[np.ix_(targets, block)] = cosine_of_dots(rating_ranks @ score_ranks.T, squares)
    return rho, n_items


def centred_ranks(rows: Floats) -> NDArray[np.float64]:
    """Return each value's average rank in its row, centred and doubled so that it is a whole number."""
    n_rows, width = rows.shape
    order = rows.argsort(axis=1) + np.arange(n_rows)[:, None] * width
    ascending = rows.take(order)
    in_order = np.tile(np.arange(1.0 - width, width, 2), (n_rows, 1))
    # Few rows have ties. Averaging ranks only in those is several times as fast as SciPy's `rankdata`.
    if (tied := (ascending[:, 1:] == ascending[:, :-1]).any(axis=1)).any():
        is_first = np.diff(ascending[tied], axis=1, prepend=-np.inf) != 0
        sizes = np.diff(np.flatnonzero(is_first), append=is_first.size)
        in_order[tied] = np.repeat(in_order[tied][is_first] + sizes - 1, sizes).reshape(-1, width)
    ranks = np.empty(rows.size)
    ranks[order] = in_order
    return ranks.reshape(rows.shape)


def group_by_missing(rows: Floats) -> Iterator[tuple[Indices, Mask]]:
    """Group rows by which items they lack. Yield each group's row indices, and a mask of the items it has."""
    present = ~np.isnan(rows)
    groups = defaultdict(list)
    for index, pattern in enumerate(np.packbits(present, axis=1)):
        groups[pattern.tobytes()].append(index)
    for indices in groups.values():
        yield np.array(indices), present[indices[0]]


def blocks(indices: Indices, width: int, cells: int = _CELLS_PER_BLOCK) -> Iterator[Indices]:
    """Split row indices into blocks of about `cells` values, for rows of this width, to bound memory."""
    step = max(1, cells // max(1, width))
    return (indices[start : start + step] for start in range(0, len(indices), step))
