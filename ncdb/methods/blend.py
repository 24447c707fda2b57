"""Turns signals into scores by a weighted sum, and finds the weights, with ratings or without."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from scipy.special import expit, logit

from ncdb.inputs.records import RatingSet, Target
from ncdb.methods.signals import QUOTED, SIGNALS
from ncdb.stats.ranks import Floats, Mask

TARGETS: tuple[Target, ...] = get_args(Target)
TOP = 5.0
"""Scores run from 0 to this, like the ratings of Reddy and of Cordeiro."""

_PENALTIES = (1, 3, 10, 30, 100, 300)
# Keeps the logit of a rating of 0 or 5 finite.
_MARGIN = 0.25


@dataclass(frozen=True)
class Blend:
    centres: Sequence[float]
    """The features of an average compound."""
    weights: Sequence[Sequence[float]]
    """[target, signal]"""
    intercepts: Sequence[float]

    def of_means(self, means: Floats) -> Floats:
        """From [compound, signal], each the mean over its sentences, to [compound, target]."""
        return self._scores(_features(means))

    def of_sentences(self, signals: Floats, is_name: Mask) -> Floats:
        """From [sentence, signal] to [sentence, target]."""
        features = signals.copy()
        # Quotes are evidence only as a share of many sentences: in one, they would outweigh all else.
        features[:, QUOTED] = self.centres[QUOTED]
        scores = self._scores(features)
        # A name has as little to do with its context as an idiom, but it is no figure of speech.
        scores[is_name, 0] = TOP - 1 + scores[is_name, 0] / TOP
        return scores

    def _scores(self, features: Floats) -> Floats:
        sums = (features - np.array(self.centres)) @ np.array(self.weights).T + np.array(self.intercepts)
        return np.asarray(TOP * expit(sums))


def rating_matrix(rating_set: RatingSet) -> Floats:
    """[compound, target]: the judgements of the types, and NaN where there is none."""
    rated = {(item.compound, item.target): item.rating for item in rating_set.ratings if not item.sequence}
    names = [compound.name for compound in rating_set.compounds]
    return np.array([[rated.get((name, target), np.nan) for target in TARGETS] for name in names])


def fit_blend(means: Floats, ratings: Floats) -> Blend:
    """Ridge regression on [compound, target], each target's penalty chosen by leaving one compound out."""
    standard, centres, spreads = _standardise(means)
    logits = logit(ratings.clip(_MARGIN, TOP - _MARGIN) / TOP)
    weights = [_ridge(standard, column - column.mean()) / spreads for column in logits.T]
    return Blend(centres.tolist(), np.array(weights).tolist(), logits.mean(axis=0).tolist())


def even_blend(means: Floats) -> Blend:
    """Equal weights on the standardised signals. A word's score leaves out those of the other word."""
    standard, centres, spreads = _standardise(means)
    weights = []
    for target in TARGETS:
        other = {"head": "_modifier", "modifier": "_head"}.get(target)
        signs = np.array([0.0 if other and name.endswith(other) else 1.0 for name in SIGNALS])
        # The compound has two cosines in each space, which together count as one signal.
        signs[: SIGNALS.index("pair")] /= 1 if other else 2
        signs[QUOTED] = -1
        weights.append(signs / spreads / (standard @ signs).std())
    return Blend(centres.tolist(), np.array(weights).tolist(), [0.0] * len(TARGETS))


def _features(means: Floats) -> Floats:
    features = means.copy()
    # The root keeps a compound that is nearly always quoted from being an outlier.
    features[:, QUOTED] = np.sqrt(features[:, QUOTED])
    return features


def _standardise(means: Floats) -> tuple[Floats, Floats, Floats]:
    features = _features(means)
    centres, spreads = features.mean(axis=0), features.std(axis=0)
    spreads = np.where(spreads > 1e-9, spreads, np.inf)
    return (features - centres) / spreads, centres, spreads


def _ridge(features: Floats, values: Floats) -> Floats:
    def solve(penalty: float) -> tuple[float, Floats]:
        inverse = np.linalg.solve(features.T @ features + penalty * np.eye(len(SIGNALS)), features.T)
        weights = inverse @ values
        leverages = np.vecdot(features, inverse.T) + 1 / len(values)
        return float((((values - features @ weights) / (1 - leverages)) ** 2).sum()), weights

    return min(map(solve, _PENALTIES), key=lambda solution: solution[0])[1]
