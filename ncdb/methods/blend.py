"""Turns signals into scores by a weighted sum, and finds the weights, with ratings or without."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ncdb.inputs.records import TARGETS, RatingSet
from ncdb.methods.base import Signals
from ncdb.methods.signals import SIGNALS
from ncdb.stats.ranks import Floats

TOP = 5.0
"""Scores run from 0 to this, like the ratings of Reddy and of Cordeiro."""

_PENALTIES = (1, 3, 10, 30, 100, 300)
# Keeps the logit of a rating of 0 or 5 finite.
_MARGIN = 0.25


@dataclass(frozen=True)
class Blend:
    centres: Mapping[str, float]
    """Each feature of an average compound."""
    weights: Mapping[str, Mapping[str, float]]
    """By target and signal."""
    intercepts: Mapping[str, float]

    def of_means(self, means: Signals) -> Floats:
        """From each compound's mean over its sentences to [compound, target]."""
        return self._scores(_features(means))

    def of_sentences(self, signals: Signals) -> Floats:
        # Quotes are evidence only as a share of many sentences: in one, they would outweigh all else.
        scores = self._scores({name: values for name, values in signals.items() if name != "quoted"})
        names = signals["name"] == 1, TARGETS.index("compound")
        scores[names] = as_name(scores[names])
        return scores

    def _scores(self, features: Signals) -> Floats:
        centred = {name: features[name] - centre for name, centre in self.centres.items() if name in features}
        sums = [
            self.intercepts[target] + sum(self.weights[target][name] * centred[name] for name in centred)
            for target in TARGETS
        ]
        return np.asarray(TOP / (1 + np.exp(-np.array(sums).T)))


def as_name(scores: Floats) -> Floats:
    """A name has as little to do with its context as an idiom, but it is no figure of speech."""
    return TOP - 1 + scores / TOP


def rating_matrix(rating_set: RatingSet) -> Floats:
    """[compound, target]: the judgements of the types, and NaN where there is none."""
    rated = {(item.compound, item.target): item.rating for item in rating_set.ratings if not item.sequence}
    names = [compound.name for compound in rating_set.compounds]
    return np.array([[rated.get((name, target), np.nan) for target in TARGETS] for name in names])


def fit_blend(means: Signals, ratings: Floats) -> Blend:
    """Ridge regression on [compound, target], each target's penalty chosen by leaving one compound out."""
    standard, centres, spreads = _standardise(means)
    shares = ratings.clip(_MARGIN, TOP - _MARGIN) / TOP
    logits = np.log(shares / (1 - shares))
    weights = [_ridge(standard, column - column.mean()) / spreads for column in logits.T]
    return _named(centres, weights, logits.mean(axis=0))


def even_blend(means: Signals) -> Blend:
    """Equal weights on the standardised signals. A word's score leaves out those of the other word."""
    standard, centres, spreads = _standardise(means)

    def sign(name: str, target: str) -> float:
        if not name.endswith(("_head", "_modifier")):
            return -1 if name == "quoted" else 1
        # The compound has two cosines in each space, which together count as one signal.
        return 0.5 if target == "compound" else name.endswith(target)

    signs = np.array([[sign(name, target) for name in SIGNALS] for target in TARGETS])
    return _named(centres, [row / spreads / (standard @ row).std() for row in signs], np.zeros(len(TARGETS)))


def _named(centres: Floats, weights: Sequence[Floats], intercepts: Floats) -> Blend:
    def by_signal(values: Floats) -> dict[str, float]:
        return dict(zip(SIGNALS, values.tolist(), strict=True))

    by_target: dict[str, dict[str, float]] = dict(zip(TARGETS, map(by_signal, weights), strict=True))
    return Blend(by_signal(centres), by_target, dict(zip(TARGETS, intercepts.tolist(), strict=True)))


def _features(means: Signals) -> Signals:
    # The root keeps a compound that is nearly always quoted from being an outlier.
    return {**means, "quoted": np.sqrt(means["quoted"])}


def _standardise(means: Signals) -> tuple[Floats, Floats, Floats]:
    features = np.column_stack([_features(means)[name] for name in SIGNALS])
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
