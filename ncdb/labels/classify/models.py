"""The two baselines, and every classifier by the name that it has in results and saved files."""

import numpy as np

from ncdb.labels.classify.examples import Array, Classifier, Examples, FitResult, Tensors, row_cosines
from ncdb.labels.classify.kernel import KernelRidge
from ncdb.labels.classify.network import Network

BASELINE = "head-majority"
BEST = "kernel([c,m,h])"


class AllCompositional:
    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        return FitResult({}, np.zeros(is_validation.sum()))

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        return np.zeros(len(examples))


class HeadMajority:
    """Predicts the non-compositional share of the training compounds that have the same head."""

    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        # Both fits share one prior. Otherwise chance would put unseen heads above or below the threshold.
        prior = labels[~is_validation].mean(keepdims=True)
        trained = _head_shares(examples.head_ids[~is_validation], labels[~is_validation], prior)
        probabilities = self.predict(trained, examples[is_validation])
        return FitResult(_head_shares(examples.head_ids, labels, prior), probabilities)

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        shares = dict(zip(parameters["head_ids"].tolist(), parameters["shares"].tolist(), strict=True))
        prior = parameters["overall"].item()
        return np.array([shares.get(head, prior) for head in examples.head_ids.tolist()])


def _head_shares(heads: Array, labels: Array, prior: Array) -> Tensors:
    head_ids, index = np.unique(heads, return_inverse=True)
    # Smoothing with the prior breaks ties, and makes a frequent head more decisive than a rare one.
    shares = (np.bincount(index, labels) + prior) / (np.bincount(index) + 1)
    return {"head_ids": head_ids, "shares": shares, "overall": prior}


MODELS: dict[str, Classifier] = {
    "all-compositional": AllCompositional(),
    "sim(h,c)": Network(lambda words: [row_cosines(words.h, words.c)]),
    "sim(m+h,c)": Network(lambda words: [row_cosines(words.m + words.h, words.c)]),
    "predict([c])": Network(lambda words: [words.c]),
    "predict([m,h])": Network(lambda words: [words.m, words.h]),
    "predict([c,m,h])": Network(lambda words: [words.c, words.m, words.h]),
    BASELINE: HeadMajority(),
    BEST: KernelRidge(),
}
