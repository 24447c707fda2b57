"""Kernel ridge regression, in which two compounds are similar if they relate to their heads in a similar way.

The constants were chosen on German compounds labelled from OpenThesaurus; docs/classifier.md has the details.
"""

import logging

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ncdb.labels.classify.examples import Array, Examples, FitResult, Tensors, column_scales, row_cosines

log = logging.getLogger(__name__)

MAX_EXAMPLES = 10_000
"""Memory grows with the square of this (400 MB), and time with its cube."""
RIDGE = 0.12
_BLOCK_ROWS = 256


class KernelRidge:
    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        rows = np.random.default_rng(seed).permutation(len(examples))[:MAX_EXAMPLES]
        if len(rows) < len(examples):
            log.info("The kernel model learns from a random %d of %d compounds.", len(rows), len(examples))
        # With the validation rows last, one factorisation solves the problem both without and with them.
        rows = rows[np.argsort(is_validation[rows], kind="stable")]
        n_train = int((~is_validation[rows]).sum())
        targets = (labels[rows] - labels[rows[:n_train]].mean()).astype(np.float32)

        scaling = _fit_scaling(examples[rows[:n_train]])
        known = _features(examples[rows], scaling)
        gram = _kernel(known, known)
        gram[np.diag_indices(len(rows))] += RIDGE
        factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)

        # "votes" is the saved files' name for the dual coefficients.
        trained = {name: feature[:n_train] for name, feature in known.items()}
        trained["votes"] = cho_solve(
            (factor[:n_train, :n_train], True), targets[:n_train], check_finite=False
        )
        scores = _scores({**scaling, **trained}, examples[is_validation])
        calibration = _calibrate(scores, labels[is_validation])
        votes = cho_solve((factor, True), targets, check_finite=False)
        parameters = {**scaling, **known, "votes": votes, "calibration": calibration}
        return FitResult(parameters, expit(calibration[0] * scores + calibration[1]))

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        slope, intercept = parameters["calibration"]
        return np.asarray(expit(slope * _scores(parameters, examples) + intercept))


def _unit_rows(matrix: Array) -> Array:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12))


def _fit_scaling(examples: Examples) -> Tensors:
    """Learn to centre and partly whiten vectors, so that a few common directions don't dominate cosines."""
    words = _unit_rows(np.vstack([examples.c, examples.m, examples.h]))
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(words.T)))
    variances = np.maximum(variances, 1e-3 * variances.mean() + 1e-12)
    scaling = {"centre": words.mean(axis=0), "whitening": (axes / variances**0.25).astype(np.float32)}
    *_, measures = _whiten_and_measure(examples, scaling)
    return {**scaling, "measure_mean": measures.mean(axis=0), "measure_scale": column_scales(measures)}


def _features(examples: Examples, scaling: Tensors) -> Tensors:
    c, h, measures = _whiten_and_measure(examples, scaling)
    measures = (measures - scaling["measure_mean"]) / scaling["measure_scale"]
    return {"c": c, "h": h, "measures": measures, "head_ids": examples.head_ids}


def _whiten_and_measure(examples: Examples, scaling: Tensors) -> tuple[Array, Array, Array]:
    """Return the whitened c and h, and nine measures: the cosines after and before whitening, and lengths."""
    raw_c, raw_m, raw_h = raw = examples.c, examples.m, examples.h
    c, m, h = (_unit_rows((_unit_rows(words) - scaling["centre"]) @ scaling["whitening"]) for words in raw)
    pairs = [(c, h), (c, m), (m, h), (raw_c, raw_h), (raw_c, raw_m), (raw_m, raw_h)]
    lengths = [np.log(np.maximum(np.linalg.norm(words, axis=1), 1e-3)) for words in raw]
    return c, h, np.column_stack([*(row_cosines(a, b) for a, b in pairs), *lengths])


def _kernel(new: Tensors, known: Tensors) -> Array:
    known_sum, known_difference = _unit_rows(known["c"] + known["h"]), _unit_rows(known["c"] - known["h"])
    gram = np.empty((len(new["c"]), len(known["c"])), np.float32)
    for start in range(0, len(gram), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        c, h = new["c"][rows], new["h"][rows]
        same_head = (new["head_ids"][rows, None] == known["head_ids"]).astype(np.float32)
        gram[rows] = (
            _gaussian(c, known["c"], 1) * (0.33 * _gaussian(h, known["h"], 1) + 0.23 * same_head)
            + 0.15 * _gaussian(_unit_rows(c + h), known_sum, 1.5)
            + 0.08 * _gaussian(_unit_rows(c - h), known_difference, 1)
            + 0.21 * _gaussian(new["measures"][rows], known["measures"], 1 / 30)
        )
    return gram


def _gaussian(a: Array, b: Array, gamma: float) -> Array:
    closeness = 2 * (a @ b.T) - np.einsum("ij,ij->i", a, a)[:, None] - np.einsum("ij,ij->i", b, b)
    return np.asarray(np.exp(gamma * closeness))


def _scores(parameters: Tensors, examples: Examples) -> Array:
    blocks = (examples[start : start + 2048] for start in range(0, len(examples), 2048))
    scores = [_kernel(_features(block, parameters), parameters) @ parameters["votes"] for block in blocks]
    return np.concatenate(scores, dtype=np.float64)


def _calibrate(scores: Array, labels: Array) -> Array:
    """Fit the slope and intercept of Platt's (1999) sigmoid, whose soft targets keep both finite."""
    targets = np.where(labels, 1 - 1 / (labels.sum() + 2), 1 / ((~labels).sum() + 2))

    def loss(line: Array) -> float:
        logits = line[0] * scores + line[1]
        return -float(np.mean(targets * log_expit(logits) + (1 - targets) * log_expit(-logits)))

    # A small validation set could give a negative slope by chance, which would reverse the ranking.
    return np.asarray(minimize(loss, [4.0, 0.0], bounds=[(0.1, None), (None, None)]).x)
