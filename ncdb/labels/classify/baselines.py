"""Models that use no vectors."""

import numpy as np

from ncdb.labels.classify.examples import Array, Examples, Fitted, TrainingSet, Weights


class AllCompositional:
    def fit(self, training: TrainingSet, seed: int) -> Fitted:
        return Fitted({}, np.zeros(training.is_validation.sum()))

    def predict(self, weights: Weights, examples: Examples) -> Array:
        return np.zeros(len(examples))


class HeadMajority:
    """The non-compositional share of the training compounds that have the same head."""

    def fit(self, training: TrainingSet, seed: int) -> Fitted:
        heads, labels = training.examples.head_ids, training.is_noncompositional
        held = training.is_validation
        # The same for both, or an unseen head would fall on either side of the tuned threshold by chance.
        overall = labels[~held].mean(keepdims=True)
        without_held = _shares(heads[~held], labels[~held], overall)
        return Fitted(_shares(heads, labels, overall), self.predict(without_held, training.examples[held]))

    def predict(self, weights: Weights, examples: Examples) -> Array:
        shares = dict(zip(weights["head_ids"].tolist(), weights["shares"].tolist(), strict=True))
        return np.array([shares.get(head, weights["overall"].item()) for head in examples.head_ids.tolist()])


def _shares(heads: Array, labels: Array, overall: Array) -> Weights:
    head_ids, index = np.unique(heads, return_inverse=True)
    # One imagined compound of the overall share breaks ties, and trusts a head more the oftener it was seen.
    shares = (np.bincount(index, labels) + overall) / (np.bincount(index) + 1)
    return {"head_ids": head_ids, "shares": shares, "overall": overall}
