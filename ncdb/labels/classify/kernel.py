"""Kernel ridge regression, in which two compounds are similar if they relate to their words in a similar way.

The constants were chosen on German compounds; docs/classifier.md says on which labels.
"""

import logging

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ncdb.labels.classify.examples import (
    Array,
    Examples,
    FitResult,
    Tensors,
    column_scales,
    row_cosines,
    unit_rows,
)

log = logging.getLogger(__name__)

MAX_EXAMPLES = 10_000
"""Memory grows with the square of this (400 MB), and time with its cube."""
RIDGE = 0.12
RARE_CLASS_POWER = 1 / 3
"""The rarer class's odds are multiplied by the classes' ratio to this power, so that 0.5 suits its F1."""
_BLOCK_ROWS = 256


class KernelRidge:
    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        rows = np.random.default_rng(seed).permutation(len(examples))[:MAX_EXAMPLES]
        if len(rows) < len(examples):
            log.info("The kernel model learns from a random %d of %d compounds.", len(rows), len(examples))
        # With the validation rows last, one factorisation solves the problem both without and with them.
        rows = rows[np.argsort(is_validation[rows], kind="stable")]
        n_train = int((~is_validation[rows]).sum())
        scaling = _fit_scaling(examples[rows[:n_train]])
        known = _features(examples[rows], scaling)
        gram = _kernel(known, known)
        gram[np.diag_indices(len(rows))] += RIDGE
        factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        inverse_factor, _ = lapack.strtri(factor, lower=True, overwrite_c=True)

        known = {**known, "labels": labels[rows]}
        trained = {name: column[:n_train] for name, column in known.items()}
        validated = {**scaling, **_solve(trained, inverse_factor[:n_train, :n_train])}
        probabilities = self.predict(validated, examples[is_validation])
        return FitResult({**scaling, **_solve(known, inverse_factor)}, probabilities)

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        blocks = (examples[start : start + 2048] for start in range(0, len(examples), 2048))
        evidence = np.vstack([_evidence(parameters, block) for block in blocks])
        *slopes, intercept = parameters["calibration"]
        return np.asarray(expit(evidence @ slopes + intercept))


def _solve(known: Tensors, inverse_factor: Array) -> Tensors:
    """Add the dual coefficients, which saved files call "votes", and the calibration."""
    labels = known["labels"]
    targets = (labels - labels.mean()).astype(np.float32)
    votes = inverse_factor.T @ (inverse_factor @ targets)
    # Ridge regression has a closed form for the score that each row would get if it were left out.
    scores = targets - votes / np.einsum("ij,ij->j", inverse_factor, inverse_factor)
    _, heads = np.unique(known["head_ids"], return_inverse=True)
    # The others' mean target, smoothed by one compound, is what `_evidence` gives a new compound.
    by_head = (np.bincount(heads, targets)[heads] - targets) / np.bincount(heads)[heads]
    return {**known, "votes": votes, "calibration": _calibrate(np.column_stack([scores, by_head]), labels)}


def _evidence(parameters: Tensors, examples: Examples) -> Array:
    """Return each compound's score, and how far its head's share of labels lies above the overall share."""
    scores = _kernel(_features(examples, parameters), parameters) @ parameters["votes"]
    if "labels" not in parameters:  # Older files use the score alone.
        return np.asarray(scores[:, None])
    labels, same_head = parameters["labels"], examples.head_ids[:, None] == parameters["head_ids"]
    return np.column_stack([scores, same_head @ (labels - labels.mean()) / (same_head.sum(axis=1) + 1)])


def _fit_scaling(examples: Examples) -> Tensors:
    """Learn to centre and partly whiten vectors, so that a few common directions don't dominate cosines."""
    words = unit_rows(np.vstack([examples.c, examples.m, examples.h]))
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(words.T)))
    variances = np.maximum(variances, 1e-3 * variances.mean() + 1e-12)
    scaling = {"centre": words.mean(axis=0), "whitening": (axes / variances**0.125).astype(np.float32)}
    *_, measures = _whiten_and_measure(examples, scaling)
    return {**scaling, "measure_mean": measures.mean(axis=0), "measure_scale": column_scales(measures)}


def _features(examples: Examples, scaling: Tensors) -> Tensors:
    c, m, h, measures = _whiten_and_measure(examples, scaling)
    measures = (measures - scaling["measure_mean"]) / scaling["measure_scale"]
    return {"c": c, "m": m, "h": h, "measures": measures, "head_ids": examples.head_ids}


def _whiten_and_measure(examples: Examples, scaling: Tensors) -> tuple[Array, Array, Array, Array]:
    """Return the whitened vectors, and nine measures: the cosines after and before whitening, and lengths."""
    raw_c, raw_m, raw_h = raw = examples.c, examples.m, examples.h
    c, m, h = (unit_rows((unit_rows(words) - scaling["centre"]) @ scaling["whitening"]) for words in raw)
    pairs = [(c, h), (c, m), (m, h), (raw_c, raw_h), (raw_c, raw_m), (raw_m, raw_h)]
    lengths = [np.log(np.maximum(np.linalg.norm(words, axis=1), 1e-3)) for words in raw]
    return c, m, h, np.column_stack([*(row_cosines(a, b) for a, b in pairs), *lengths])


def _kernel(new: Tensors, known: Tensors) -> Array:
    known_sum, known_difference = unit_rows(known["c"] + known["h"]), unit_rows(known["c"] - known["h"])
    gram = np.empty((len(new["c"]), len(known["c"])), np.float32)
    for start in range(0, len(gram), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        c, h = new["c"][rows], new["h"][rows]
        same_head = (new["head_ids"][rows, None] == known["head_ids"]).astype(np.float32)
        alike_parts = 0.33 * _gaussian(h, known["h"], 1) + 0.23 * same_head
        if "m" in known:  # Older files have no modifiers.
            alike_parts += 0.15 * _gaussian(new["m"][rows], known["m"], 1)
        gram[rows] = (
            _gaussian(c, known["c"], 1) * alike_parts
            + 0.15 * _gaussian(unit_rows(c + h), known_sum, 1.5)
            + 0.08 * _gaussian(unit_rows(c - h), known_difference, 1)
            + 0.21 * _gaussian(new["measures"][rows], known["measures"], 1 / 30)
        )
    return gram


def _gaussian(a: Array, b: Array, gamma: float) -> Array:
    closeness = 2 * (a @ b.T) - np.einsum("ij,ij->i", a, a)[:, None] - np.einsum("ij,ij->i", b, b)
    return np.asarray(np.exp(gamma * closeness))


def _calibrate(evidence: Array, labels: Array) -> Array:
    """Fit the slopes and intercept of Platt's (1999) sigmoid, whose soft targets keep them finite."""
    n_positive, n_negative = labels.sum(), (~labels).sum()
    targets = np.where(labels, 1 - 1 / (n_positive + 2), 1 / (n_negative + 2))

    def loss(line: Array) -> float:
        logits = evidence @ line[:-1] + line[-1]
        return -float(np.mean(targets * log_expit(logits) + (1 - targets) * log_expit(-logits)))

    # A small training set could give the score a negative slope by chance, which would reverse the ranking.
    line = minimize(loss, [4.0, 0.0, 0.0], bounds=[(0.1, None), (None, None), (None, None)]).x
    line[-1] += RARE_CLASS_POWER * np.log((n_negative + 1) / (n_positive + 1))
    return np.asarray(line)
