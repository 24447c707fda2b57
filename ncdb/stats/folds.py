"""Seeded parts of the compounds, for choosing or fitting on some and judging on the others."""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np

from ncdb.stats.ranks import Floats, Indices, Mask

SEED = 0
N_HALVINGS = 50
N_FOLDS = 2 * N_HALVINGS


def held_out_halves(compounds: Sequence[str], ratings: Floats) -> Mask:
    """As [fold, item], given each item's compound. Folds 2k and 2k + 1 are the two halves of what is rated.

    A compound's lot comes from its name, so its sentences stay together, and two runs' halves agree wherever
    their compounds do. Stored choices are only valid for these halves: the rule can never change.
    """
    rated = np.flatnonzero(~np.isnan(ratings))
    names, owners = np.unique(np.array(compounds, object)[rated], return_inverse=True)
    digests = b"".join(shake_128(f"{SEED} {name}".encode()).digest(8 * N_HALVINGS) for name in names)
    places = np.frombuffer(digests, ">u8").reshape(-1, N_HALVINGS).argsort(axis=0).argsort(axis=0).T
    is_first = (places < len(names) // 2)[:, owners]
    halves = np.zeros((N_FOLDS, len(compounds)), bool)
    halves[0::2, rated], halves[1::2, rated] = is_first, ~is_first
    return halves


def grouped_folds(groups: Sequence[str], n_folds: int) -> Indices:
    """Each item's fold. A group is never split, and the order of the items makes no difference."""
    lots = np.array([shake_128(f"{SEED} {group}".encode()).hexdigest(8) for group in groups])
    return np.unique(lots, return_inverse=True)[1] % n_folds
