"""Chooses the best setting on half of the compounds, and scores it on the other half."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ncdb.grid.analysis.score_matrix import ScoreMatrix
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.cosine import cosine_of_dots
from ncdb.stats.folds import N_FOLDS, held_out_halves
from ncdb.stats.ranks import Floats, Indices, Mask, blocks, centred_ranks, group_by_missing, spearman


class Choice(NamedTuple):
    target: int
    fold: int
    setting: int
    chosen_rho: float
    held_out_rho: float


def choose(grid: ScoreMatrix, ratings: Floats, barred: Mask | None = None) -> list[Choice]:
    """Choose the best setting outside each fold, for each row of ratings, and compute its rho on the fold."""
    names = np.array(grid.compounds, object)
    targets = np.flatnonzero([len(set(names[~np.isnan(row)])) >= MIN_COMPOUNDS for row in ratings])
    if not len(targets):
        return []
    held_out = np.concatenate([held_out_halves(grid.compounds, ratings[target]) for target in targets])
    training = ratings[targets].repeat(N_FOLDS, axis=0)
    training[held_out] = np.nan
    barred = np.zeros((len(ratings), grid.n_settings), bool) if barred is None else barred
    barred = barred[targets].repeat(N_FOLDS, axis=0)
    shortlists = _shortlists(grid, training, barred)
    listed = np.unique(shortlists)
    scores = grid.scores(listed)
    choices = []
    for index, (target, fold) in enumerate(product(targets.tolist(), range(N_FOLDS))):
        shortlist = shortlists[index]
        candidates = scores[listed.searchsorted(shortlist)]
        [rhos], _ = spearman(candidates, training[index, None])
        rhos[barred[index, shortlist]] = np.nan
        if not np.isnan(rhos).all():
            best = np.nanargmax(rhos)
            held_out_ratings = np.where(held_out[index], ratings[target], np.nan)
            rho = spearman(candidates[best, None], held_out_ratings[None])[0].item()
            choices.append(Choice(target, fold, shortlist[best], rhos[best], rho))
    return choices


def _shortlists(grid: ScoreMatrix, training: Floats, barred: Mask) -> Indices:
    """List the settings that could be the best for each row of ratings, in the order in which they win ties.

    Ranking every setting's scores again within every half would take minutes. Instead, the scores are
    ranked once among all compounds, and matrix products give an approximate rho for each half. The
    approximation improves with the number of compounds, so the lists get shorter.
    """
    approximate = np.empty((len(training), grid.n_settings), np.float32)
    for numbers, scores in grid.parts():
        for rows, scored in group_by_missing(scores):
            members, rating_ranks = _ranks_within_halves(training[:, scored])
            sizes = members.sum(axis=1, keepdims=True).clip(min=1)
            rating_squares = np.vecdot(rating_ranks, rating_ranks)[:, None]
            for block in blocks(rows, max(len(scored), len(training))):
                ranks = centred_ranks(scores[block].compress(scored, axis=1)).astype(np.float32).T
                squares = members @ ranks**2 - (members @ ranks) ** 2 / sizes
                approximate[:, numbers[block]] = cosine_of_dots(
                    rating_ranks @ ranks, squares * rating_squares
                )
    approximate[barred] = np.nan
    length = min(max(10, 40_000 // len(grid.compounds)), grid.n_settings)
    return np.array([np.sort(np.argpartition(-rhos, length - 1)[:length]) for rhos in approximate])


def _ranks_within_halves(training: Floats) -> tuple[Floats, Floats]:
    """Return which items each row rates (1 or 0), and the centred ranks of those ratings."""
    members, ranks = ~np.isnan(training), np.empty(training.shape, np.float32)
    for block in blocks(np.arange(len(training)), training.shape[1]):
        # Absent ratings rank last, which only shifts the others' ranks.
        among_all = centred_ranks(np.where(members[block], training[block], np.finfo(np.float32).max))
        ranks[block] = (among_all + (~members[block]).sum(axis=1)[:, None]) * members[block]
    return members.astype(np.float32), ranks
