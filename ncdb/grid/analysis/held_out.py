"""Choose the best setting on half of the compounds, and score it on the other half."""

from dataclasses import dataclass

import numpy as np

from ncdb.grid.analysis.score_matrix import ScoreMatrix
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.cosine import cosine_of_dots
from ncdb.stats.folds import N_FOLDS, held_out_halves
from ncdb.stats.ranks import Floats, Indices, Mask, blocks, centred_ranks, group_by_missing, spearman


@dataclass(frozen=True)
class Choice:
    target: int
    fold: int
    setting: int
    chosen_rho: float
    held_out_rho: float


def choose(grid: ScoreMatrix, ratings: Floats, barred: Mask | None = None) -> list[Choice]:
    """For each row of ratings and each fold, the best setting without the fold, and its rho on the fold."""
    names = np.array(grid.compounds, object)
    targets = np.flatnonzero([len(set(names[~np.isnan(row)])) >= MIN_COMPOUNDS for row in ratings])
    if not len(targets):
        return []
    held_out = np.concatenate([held_out_halves(grid.compounds, ratings[target]) for target in targets])
    seen = ratings[targets].repeat(N_FOLDS, axis=0)
    seen[held_out] = np.nan
    barred = np.zeros((len(ratings), grid.n_settings), bool) if barred is None else barred
    barred = barred[targets].repeat(N_FOLDS, axis=0)
    shortlists = _shortlists(grid, seen, barred)
    listed = np.unique(shortlists)
    scores = grid.scores(listed)
    choices = []
    for index, shortlist in enumerate(shortlists):
        candidates = scores[listed.searchsorted(shortlist)]
        [rhos], _ = spearman(candidates, seen[index, None])
        rhos[barred[index, shortlist]] = np.nan
        if not np.isnan(rhos).all():
            best = np.nanargmax(rhos)
            unseen = np.where(held_out[index], ratings[targets[index // N_FOLDS]], np.nan)
            rho = spearman(candidates[best, None], unseen[None])[0].item()
            choices.append(
                Choice(targets[index // N_FOLDS], index % N_FOLDS, shortlist[best], rhos[best], rho)
            )
    return choices


def _shortlists(grid: ScoreMatrix, seen: Floats, barred: Mask) -> Indices:
    """For each row of ratings, the settings that could be the best, in the order in which they win ties.

    Ranking every setting's scores again within every half would take minutes. Their ranks among all the
    compounds give nearly the same rho by matrix products, and the more compounds, the nearer.
    """
    rough = np.empty((len(seen), grid.n_settings), np.float32)
    for numbers, scores in grid.sweep():
        for rows, scored in group_by_missing(scores):
            members, rating_ranks = _ranks_within_halves(seen[:, scored])
            sizes = members.sum(axis=1, keepdims=True).clip(min=1)
            rating_squares = np.vecdot(rating_ranks, rating_ranks)[:, None]
            for block in blocks(rows, max(len(scored), len(seen))):
                ranks = centred_ranks(scores[block].compress(scored, axis=1)).astype(np.float32).T
                squares = members @ ranks**2 - (members @ ranks) ** 2 / sizes
                rough[:, numbers[block]] = cosine_of_dots(rating_ranks @ ranks, squares * rating_squares)
    rough[barred] = np.nan
    length = min(max(10, 40_000 // len(grid.compounds)), grid.n_settings)
    return np.array([np.sort(np.argpartition(-rhos, length - 1)[:length]) for rhos in rough])


def _ranks_within_halves(seen: Floats) -> tuple[Floats, Floats]:
    members, ranks = ~np.isnan(seen), np.empty(seen.shape, np.float32)
    for block in blocks(np.arange(len(seen)), seen.shape[1]):
        # Absent ratings rank last, which only shifts the others' ranks.
        among_all = centred_ranks(np.where(members[block], seen[block], np.finfo(np.float32).max))
        ranks[block] = (among_all + (~members[block]).sum(axis=1)[:, None]) * members[block]
    return members.astype(np.float32), ranks
