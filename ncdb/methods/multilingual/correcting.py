"""Learns a correction to the shipped weights from a user's ratings."""

from dataclasses import replace

import numpy as np

from ncdb.inputs.records import TARGETS
from ncdb.methods.multilingual.evidence import SIGNALS, STATE_WIDTH, states_of
from ncdb.methods.multilingual.method import total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import Correction, LinearModel, Probe, Weights
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Mask
from ncdb.stats.ridge import group_means, ridge

N_FOLDS = 10

_PENALTIES = (np.inf, 30, 10, 3, 1)
"""The ridge penalties to try. An infinite one only rescales the shipped scores, and keeps their ranking."""
_N_INNER_FOLDS = 5
_SIGNAL_SCALE = 0.3
"""The standard deviation that each signal is scaled to. A hidden state, for comparison, has length 1."""
_MIN_STANDARD_ERRORS = 1.5
"""The gain needed to change the ranking. Without it, fitting to few ratings would do more harm than good."""


class CorrectionFitter:
    """Fits the correction for one target."""

    def __init__(
        self,
        start: Weights,
        examples: Examples,
        level: str,
        target: str,
        groups: list[str],
        strata: list[str] | None = None,
    ) -> None:
        """Examples with the same value in `groups` stay in the same fold.

        With `strata`, the ranking is learned only from differences among examples with the same value in it.
        """
        column = TARGETS.index(target)
        shipped = total(start, examples.signals, level)[:, column]
        self._scales = np.array([_SIGNAL_SCALE / signal.spread for signal in SIGNALS.values()])
        signals = np.column_stack([examples.signals[name] for name in SIGNALS]) * self._scales
        features = np.hstack([signals, states_of(examples.states, target)[:, :STATE_WIDTH]])
        self._means = features.mean(axis=0)
        self._design = np.column_stack([np.ones(len(groups)), shipped, features - self._means])
        self._ratings, self._owners, self._groups = (
            examples.ratings[:, column],
            examples.owners,
            np.array(groups),
        )
        self._strata = None if strata is None else np.array(strata)

    def held_out_scores(self) -> Floats:
        """Return cross-validated scores.

        Each fold's weights and penalty are chosen without that fold. Separate intercepts and slopes would
        reorder examples across folds even if no fold changed the ranking. So all folds share the mean and the
        size of the slope, and each contributes only the slope's sign and what its other weights add.
        """
        folds = grouped_folds(self._groups.tolist(), N_FOLDS)
        slopes, added = np.empty((2, len(folds)))
        for held_out in (folds == fold for fold in np.unique(folds)):
            [line] = self._fit(~held_out, _PENALTIES[:1])
            slopes[held_out], added[held_out] = (
                line[1],
                self._design[held_out] @ (self._fit_with_best_penalty(~held_out) - line),
            )
        scores = np.sign(slopes) * np.abs(slopes).mean() * self._design[:, 1] + added
        return np.asarray(scores - scores.mean() + self._ratings.mean())

    def correction(self) -> Correction:
        """Fit the correction to all examples."""
        return self._as_correction(self._fit_with_best_penalty(np.ones(len(self._ratings), bool)))

    def rescaling(self) -> Correction:
        """Return a correction that only rescales, to put an unrated target on the same scale as this one."""
        [weights] = self._fit(np.ones(len(self._ratings), bool), _PENALTIES[:1])
        correction = self._as_correction(weights)
        return replace(correction, added=LinearModel(correction.added.baseline, {}, {}))

    def _fit_with_best_penalty(self, rows: Mask) -> Floats:
        """Fit these rows with the penalty that does best in an inner cross-validation."""
        folds = np.full(len(rows), -1)
        folds[rows] = grouped_folds(self._groups[rows].tolist(), _N_INNER_FOLDS)
        errors = np.zeros((len(rows), len(_PENALTIES)))
        for fold in np.unique(folds[rows]):
            held_out = folds == fold
            predicted = self._design[held_out] @ self._fit(rows & ~held_out, _PENALTIES).T
            errors[held_out] = predicted - self._ratings[held_out, None]
        squares = self._within_strata(errors[rows], rows) ** 2
        by_group = group_means(squares, np.unique(self._groups[rows], return_inverse=True)[1])
        gains = by_group[:, :1] - by_group
        is_clear = gains.mean(axis=0) > _MIN_STANDARD_ERRORS * gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
        best = int(np.where(is_clear, gains.mean(axis=0), 0).argmax())
        return np.asarray(self._fit(rows, (_PENALTIES[best],))[0])

    def _fit(self, rows: Mask, penalties: tuple[float, ...]) -> Floats:
        """Return the coefficients for each penalty: intercept, slope of the shipped score, then features."""
        free, features = np.hsplit(self._design[rows], [2])
        ratings, owners, shipped = self._ratings[rows], self._owners[rows], free[:, 1]
        weights = ridge(free, self._within_strata(features, rows), ratings, penalties, owners)
        for line in (row for row, penalty in zip(weights, penalties, strict=True) if penalty == np.inf):
            # A negative slope reverses the ranking, so flip its sign if it may be negative only by chance.
            decline = -line[1] * shipped.std() * np.sqrt(len(set(owners.tolist())) - 1)
            if 0 < decline < _MIN_STANDARD_ERRORS * ratings.std():
                line[:2] += 2 * line[1] * np.array([shipped.mean(), -1])
        return weights

    def _within_strata(self, values: Floats, rows: Mask) -> Floats:
        """Subtract from the values of these rows the mean of their stratum, if there are strata."""
        if self._strata is None:
            return values
        strata = np.unique(self._strata[rows], return_inverse=True)[1]
        return np.asarray(values - group_means(values, strata)[strata])

    def _as_correction(self, weights: Floats) -> Correction:
        (baseline, slope), signal_weights, state_weights = np.split(weights, [2, 2 + len(SIGNALS)])
        signal_means, state_means = np.split(self._means, [len(SIGNALS)])
        by_signal = (
            dict(zip(SIGNALS, values.tolist(), strict=True))
            for values in (signal_weights * self._scales, signal_means / self._scales)
        )
        return Correction(
            float(slope),
            LinearModel(float(baseline), *by_signal),
            Probe(float(-state_means @ state_weights), state_weights),
            float(self._ratings.min()),
            float(self._ratings.max()),
        )
