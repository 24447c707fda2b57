"""Kernel ridge regression: compounds vote on others that relate to their heads in a similar way.

The constants were chosen on German compounds labelled from OpenThesaurus; docs/classifier.md has the details.
"""

import logging

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ncdb.labels.classify.examples import (
    Array,
    Examples,
    Fitted,
    TrainingSet,
    Weights,
    row_cosines,
    spread,
    unit_rows,
)

log = logging.getLogger(__name__)

MAX_EXAMPLES = 10_000
"""Memory grows with the square of this (400 MB), and time with its cube."""
RIDGE = 0.12
_BLOCK_ROWS = 256


class KernelRidge:
    def fit(self, training: TrainingSet, seed: int) -> Fitted:
        rows = np.random.default_rng(seed).permutation(len(training.examples))
        if len(rows) > MAX_EXAMPLES:
            log.info("The kernel model learns from a random %d of %d compounds.", MAX_EXAMPLES, len(rows))
            rows = rows[:MAX_EXAMPLES]
        # With the validation rows last, one factorisation solves the problem both without and with them.
        held = training.is_validation
        rows = rows[np.argsort(held[rows], kind="stable")]
        n_train = int((~held[rows]).sum())
        examples, labels = training.examples[rows], training.is_noncompositional[rows]
        targets = (labels - labels[:n_train].mean()).astype(np.float32)

        space = _fit_space(examples[:n_train])
        known = _describe(examples, space)
        gram = _kernel(known, known)
        gram[np.diag_indices(len(rows))] += RIDGE
        factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)

        without_held = cho_solve((factor[:n_train, :n_train], True), targets[:n_train], check_finite=False)
        held_scores = _scores(training.examples[held], space, _rows(known, slice(n_train)), without_held)
        calibration = _calibrate(held_scores, training.is_noncompositional[held])
        votes = cho_solve((factor, True), targets, check_finite=False)
        weights = {**space, **known, "votes": votes, "calibration": calibration}
        return Fitted(weights, expit(calibration[0] * held_scores + calibration[1]))

    def predict(self, weights: Weights, examples: Examples) -> Array:
        slope, intercept = weights["calibration"]
        return np.asarray(expit(slope * _scores(examples, weights, weights, weights["votes"]) + intercept))


def _fit_space(examples: Examples) -> Weights:
    """Centre the vectors and half whiten them, so that a few common directions do not rule every cosine."""
    words = unit_rows(np.vstack([examples.c, examples.m, examples.h]))
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(words.T)))
    variances = np.maximum(variances, 1e-3 * variances.mean() + 1e-12)
    space = {"centre": words.mean(axis=0), "whitening": (axes / variances**0.25).astype(np.float32)}
    measures = _measures(examples, *_whiten(examples, space))
    return {**space, "measure_mean": measures.mean(axis=0), "measure_scale": spread(measures)}


def _whiten(examples: Examples, space: Weights) -> list[Array]:
    vectors = (examples.c, examples.m, examples.h)
    return [unit_rows((unit_rows(words) - space["centre"]) @ space["whitening"]) for words in vectors]


def _measures(examples: Examples, c: Array, m: Array, h: Array) -> Array:
    """The three cosines before and after whitening, and the three lengths."""
    raw_c, raw_m, raw_h = raw = examples.c, examples.m, examples.h
    pairs = [(c, h), (c, m), (m, h), (raw_c, raw_h), (raw_c, raw_m), (raw_m, raw_h)]
    lengths = [np.log(np.maximum(np.linalg.norm(words, axis=1), 1e-3)) for words in raw]
    return np.column_stack([*(row_cosines(a, b) for a, b in pairs), *lengths])


def _describe(examples: Examples, space: Weights) -> Weights:
    c, m, h = _whiten(examples, space)
    measures = (_measures(examples, c, m, h) - space["measure_mean"]) / space["measure_scale"]
    return {"c": c, "h": h, "measures": measures, "head_ids": examples.head_ids}


def _rows(described: Weights, rows: slice) -> Weights:
    return {name: described[name][rows] for name in ("c", "h", "measures", "head_ids")}


def _kernel(new: Weights, known: Weights) -> Array:
    known_sum, known_difference = unit_rows(known["c"] + known["h"]), unit_rows(known["c"] - known["h"])
    gram = np.empty((len(new["c"]), len(known["c"])), np.float32)
    for start in range(0, len(gram), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        c, h = new["c"][rows], new["h"][rows]
        same_head = (new["head_ids"][rows, None] == known["head_ids"]).astype(np.float32)
        gram[rows] = (
            _gaussian(c, known["c"], 1) * (0.33 * _gaussian(h, known["h"], 1) + 0.23 * same_head)
            + 0.15 * _gaussian(unit_rows(c + h), known_sum, 1.5)
            + 0.08 * _gaussian(unit_rows(c - h), known_difference, 1)
            + 0.21 * _gaussian(new["measures"][rows], known["measures"], 1 / 30)
        )
    return gram


def _gaussian(a: Array, b: Array, gamma: float) -> Array:
    closeness = 2 * (a @ b.T) - np.einsum("ij,ij->i", a, a)[:, None] - np.einsum("ij,ij->i", b, b)
    return np.asarray(np.exp(gamma * closeness))


def _scores(examples: Examples, space: Weights, known: Weights, votes: Array) -> Array:
    blocks = (examples[start : start + 2048] for start in range(0, len(examples), 2048))
    scores = [_kernel(_describe(block, space), known) @ votes for block in blocks]
    return np.concatenate(scores, dtype=np.float64)


def _calibrate(scores: Array, labels: Array) -> Array:
    """The slope and intercept of Platt's (1999) sigmoid, whose soft targets keep both finite."""
    targets = np.where(labels, 1 - 1 / (labels.sum() + 2), 1 / ((~labels).sum() + 2))

    def loss(line: Array) -> float:
        logits = line[0] * scores + line[1]
        return -float(np.mean(targets * log_expit(logits) + (1 - targets) * log_expit(-logits)))

    # A positive slope keeps the ranking, however unlucky a small validation part is.
    return np.asarray(minimize(loss, [4.0, 0.0], bounds=[(0.1, None), (None, None)]).x)
