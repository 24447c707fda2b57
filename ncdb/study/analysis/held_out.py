"""Choose the best setting on half of the compounds, and score it on the other half."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import shake_128

import numpy as np

from ncdb.stats.bootstrap import MIN_COMPOUNDS, SEED
from ncdb.stats.ranks import (
    Floats,
    Indices,
    Mask,
    blocks,
    by_coverage,
    centred_ranks,
    correlation,
    spearman,
)
from ncdb.study.analysis.grid import Grid

N_HALVINGS = 50
N_FOLDS = 2 * N_HALVINGS


@dataclass(frozen=True)
class Choice:
    target: int
    fold: int
    setting: int
    chosen_rho: float
    held_out_rho: float


def held_out_halves(compounds: Sequence[str], ratings: Floats) -> Mask:
    """As [fold, compound]. Folds 2k and 2k + 1 are the two halves of the rated compounds.

    A compound's lot comes from its name, so two runs' halves agree wherever their compounds do. Stored
    choices are only valid for these halves: the rule can never change.
    """
    rated = np.flatnonzero(~np.isnan(ratings))
    digests = b"".join(
        shake_128(f"{SEED} {compounds[item]}".encode()).digest(8 * N_HALVINGS) for item in rated.tolist()
    )
    places = np.frombuffer(digests, ">u8").reshape(-1, N_HALVINGS).argsort(axis=0).argsort(axis=0).T
    halves = np.zeros((N_FOLDS, len(compounds)), bool)
    halves[0::2, rated] = places < len(rated) // 2
    halves[1::2, rated] = places >= len(rated) // 2
    return halves


def choose(grid: Grid, ratings: Floats) -> list[Choice]:
    """For each row of ratings and each fold, the best setting without the fold, and its rho on the fold."""
    targets = np.flatnonzero((~np.isnan(ratings)).sum(axis=1) >= MIN_COMPOUNDS)
    if not len(targets):
        return []
    held_out = np.concatenate([held_out_halves(grid.compounds, ratings[target]) for target in targets])
    fold_ratings = ratings[targets].repeat(N_FOLDS, axis=0)
    seen, unseen = np.where(held_out, np.nan, fold_ratings), np.where(held_out, fold_ratings, np.nan)
    shortlists = _shortlists(grid, seen)
    listed = np.unique(shortlists)
    scores = grid.scores(listed)
    choices = []
    for index, shortlist in enumerate(shortlists):
        candidates = scores[listed.searchsorted(shortlist)]
        [rhos], _ = spearman(candidates, seen[index, None])
        if not np.isnan(rhos).all():
            best = np.nanargmax(rhos)
            rho = spearman(candidates[best, None], unseen[index, None])[0].item()
            choices.append(
                Choice(targets[index // N_FOLDS], index % N_FOLDS, shortlist[best], rhos[best], rho)
            )
    return choices


def _shortlists(grid: Grid, seen: Floats) -> Indices:
    """For each row of ratings, the settings that could be the best, in the order in which they win ties.

    Ranking every setting's scores again within every half would take minutes. Their ranks among all the
    compounds give nearly the same rho by matrix products, and the more compounds, the nearer.
    """
    rough = np.empty((len(seen), grid.n_settings), np.float32)
    for numbers, scores in grid.sweep():
        for rows, scored in by_coverage(scores):
            members, rating_ranks = _ranks_within_halves(seen[:, scored])
            sizes = members.sum(axis=1, keepdims=True).clip(min=1)
            rating_squares = np.vecdot(rating_ranks, rating_ranks)[:, None]
            for block in blocks(rows, max(len(scored), len(seen))):
                ranks = centred_ranks(scores[block].compress(scored, axis=1)).astype(np.float32).T
                squares = members @ ranks**2 - (members @ ranks) ** 2 / sizes
                rough[:, numbers[block]] = correlation(rating_ranks @ ranks, squares * rating_squares)
    length = min(max(10, 40_000 // len(grid.compounds)), grid.n_settings)
    return np.array([np.sort(np.argpartition(-rhos, length - 1)[:length]) for rhos in rough])


def _ranks_within_halves(seen: Floats) -> tuple[Floats, Floats]:
    members = ~np.isnan(seen)
    # Absent ratings rank last, which only shifts the others' ranks.
    ranks = centred_ranks(np.where(members, seen, np.finfo(np.float32).max)) + (~members).sum(axis=1)[:, None]
    return members.astype(np.float32), (ranks * members).astype(np.float32)
