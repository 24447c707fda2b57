"""Learns what a user's ratings add to the shipped weights."""

from dataclasses import replace

import numpy as np

from ncdb.inputs.records import TARGETS
from ncdb.methods.multilingual.evidence import SIGNALS, states_of
from ncdb.methods.multilingual.method import total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import Correction, Probe, Sum, Weights
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Mask
from ncdb.stats.ridge import group_means, ridge

N_FOLDS = 10

_PENALTIES = (np.inf, 30, 10, 3, 1)
"""The first changes only the scale, and so keeps the shipped method's order."""
_N_INNER_FOLDS = 5
_SIGNAL_SCALE = 0.3
"""Of a standardised signal, against a state of length 1."""
_EVIDENCE = 1.5
"""A change to the order must gain this many standard errors, or few ratings would do worse than none."""


class Learner:
    """For one target. `groups` has, for each example, what no fold may split."""

    def __init__(
        self, start: Weights, examples: Examples, level: str, target: str, groups: list[str]
    ) -> None:
        column = TARGETS.index(target)
        shipped = total(start, examples.signals, level)[:, column]
        self._scales = np.array([_SIGNAL_SCALE / signal.spread for signal in SIGNALS.values()])
        signals = np.column_stack([examples.signals[name] for name in SIGNALS]) * self._scales
        features = np.hstack([signals, states_of(examples.states, target)])
        self._usual = features.mean(axis=0)
        self._columns = np.column_stack([np.ones(len(groups)), shipped, features - self._usual])
        self._ratings, self._owners, self._groups = examples.ratings[:, column], examples.owners, groups

    def held_out_scores(self) -> Floats:
        """Each from weights, and a penalty, that were found without its fold. Only their order has meaning.

        Each fold's own baseline and slope would shuffle even an order that no fold has changed. So the folds
        share the slope's size, and give only its sign and what they add to that line.
        """
        folds = grouped_folds(self._groups, N_FOLDS)
        slopes, added = np.empty((2, len(folds)))
        for held in (folds == fold for fold in np.unique(folds)):
            [line] = self._weights(~held, _PENALTIES[:1])
            slopes[held], added[held] = line[1], self._columns[held] @ (self._best_weights(~held) - line)
        return np.asarray(np.sign(slopes) * np.abs(slopes).mean() * self._columns[:, 1] + added)

    def correction(self) -> Correction:
        return self._as_correction(self._best_weights(np.ones(len(self._ratings), bool)))

    def rescaling(self) -> Correction:
        """For a target without ratings, so that all three scores are on one scale."""
        [weights] = self._weights(np.ones(len(self._ratings), bool), _PENALTIES[:1])
        correction = self._as_correction(weights)
        return replace(correction, added=Sum(correction.added.baseline, {}, {}))

    def _best_weights(self, rows: Mask) -> Floats:
        folds = np.full(len(rows), -1)
        folds[rows] = grouped_folds(np.array(self._groups)[rows].tolist(), _N_INNER_FOLDS)
        errors = np.zeros((len(rows), len(_PENALTIES)))
        for fold in np.unique(folds[rows]):
            held = folds == fold
            predicted = self._columns[held] @ self._weights(rows & ~held, _PENALTIES).T
            errors[held] = (predicted - self._ratings[held, None]) ** 2
        by_compound = group_means(errors[rows], np.unique(self._owners[rows], return_inverse=True)[1])
        gains = by_compound[:, :1] - by_compound
        is_clear = gains.mean(axis=0) > _EVIDENCE * gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
        best = int(np.where(is_clear, gains.mean(axis=0), 0).argmax())
        return np.asarray(self._weights(rows, (_PENALTIES[best],))[0])

    def _weights(self, rows: Mask, penalties: tuple[float, ...]) -> Floats:
        free, features = np.hsplit(self._columns[rows], [2])
        ratings, owners, shipped = self._ratings[rows], self._owners[rows], free[:, 1]
        weights = ridge(free, features, ratings, penalties, owners)
        for line in (row for row, penalty in zip(weights, penalties, strict=True) if penalty == np.inf):
            # Reversing the order is a change too, so a slope that may be negative by chance is mirrored.
            fall = -line[1] * shipped.std() * np.sqrt(len(set(owners.tolist())) - 1)
            if 0 < fall < _EVIDENCE * ratings.std():
                line[:2] += 2 * line[1] * np.array([shipped.mean(), -1])
        return weights

    def _as_correction(self, weights: Floats) -> Correction:
        (baseline, slope), of_signals, of_states = np.split(weights, [2, 2 + len(SIGNALS)])
        usual_signals, usual_states = np.split(self._usual, [len(SIGNALS)])
        by_signal = (
            dict(zip(SIGNALS, values.tolist(), strict=True))
            for values in (of_signals * self._scales, usual_signals / self._scales)
        )
        return Correction(
            float(slope),
            Sum(float(baseline), *by_signal),
            Probe(float(-usual_states @ of_states), of_states),
            float(self._ratings.min()),
            float(self._ratings.max()),
        )
