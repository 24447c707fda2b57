"""Splits compounds into reproducible folds for cross-validation."""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np

from ncdb.stats.ranks import Floats, Indices, Mask

SEED = 0
N_HALVINGS = 50
N_FOLDS = 2 * N_HALVINGS


def held_out_halves(compounds: Sequence[str], ratings: Floats) -> Mask:
    """Split the rated items in half `N_HALVINGS` times, and return a mask as [fold, item].

    `compounds` names each item's compound. Folds 2k and 2k + 1 are the two halves of split k. Compounds are
    assigned by a hash of their name, so a compound's sentences stay together, and two runs with the same
    compounds get the same halves. Warehouses store settings chosen on these halves, so the rule must never
    change.
    """
    rated = np.flatnonzero(~np.isnan(ratings))
    names, owners = np.unique(np.array(compounds, object)[rated], return_inverse=True)
    digests = b"".join(shake_128(f"{SEED} {name}".encode()).digest(8 * N_HALVINGS) for name in names)
    positions = np.frombuffer(digests, ">u8").reshape(-1, N_HALVINGS).argsort(axis=0).argsort(axis=0).T
    is_first = (positions < len(names) // 2)[:, owners]
    halves = np.zeros((N_FOLDS, len(compounds)), bool)
    halves[0::2, rated], halves[1::2, rated] = is_first, ~is_first
    return halves


def grouped_folds(groups: Sequence[str], n_folds: int) -> Indices:
    """Return each item's fold. A group is never split, and the order of the items makes no difference."""
    hashes = np.array([shake_128(f"{SEED} {group}".encode()).hexdigest(8) for group in groups])
    return np.unique(hashes, return_inverse=True)[1] % n_folds
