"""The definitions, stated plainly with NumPy and SciPy, one setting at a time."""

import warnings
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr

ESTIMATES = [
    *(f"{a}-{b}" for a, b in combinations(["modif", "head", "comp", "cont", "cls"], 2)),
    *(f"{how}-{role}" for role in ["comp", "cont", "cls"] for how in ["add", "mult", "comb"]),
]


class Sentence(NamedTuple):
    n_tokens: int
    means: np.ndarray
    """[modif/head/cont/cls, layer, width]"""
    n_pieces: np.ndarray


class Setting(NamedTuple):
    first_layer: int
    last_layer: int
    pooling: str
    min_length: int
    n_sequences: int
    estimate: str
    aggregation: str


def settings(n_layers, sizes):
    spans = combinations_with_replacement(range(n_layers), 2)
    grid = product(spans, ["avg", "sum"], [3, 20], sizes, ESTIMATES, ["token", "type"])
    return [Setting(*span, *rest) for span, *rest in grid]


def role_vectors(role, means, n_pieces, setting):
    """[sentence, width]"""
    if role == "comp":
        words = [role_vectors(word, means, n_pieces, setting) for word in ("modif", "head")]
        return (words[0] + words[1]) / (1 if setting.pooling == "sum" else 2)
    index = ["modif", "head", "cont", "cls"].index(role)
    layers = means[:, index, setting.first_layer : setting.last_layer + 1]
    if setting.pooling == "concat":
        return layers.reshape(len(layers), -1)
    return layers.mean(axis=1) if setting.pooling == "avg" else layers.sum(axis=1) * n_pieces[:, index, None]


def estimates(means, n_pieces, setting):
    """One for each sentence, or one for the type."""

    def cosine(*roles):
        a, b = (role_vectors(role, means, n_pieces, setting) for role in roles)
        if setting.aggregation == "type":
            a, b = (np.sum(v, axis=0) if setting.pooling == "sum" else np.mean(v, axis=0) for v in (a, b))
        return (a * b).sum(axis=-1) / (np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1))

    left, right = setting.estimate.split("-")
    if left not in ("add", "mult", "comb"):
        return cosine(left, right)
    modifier, head = cosine("modif", right), cosine("head", right)
    return {"add": modifier + head, "mult": modifier * head, "comb": modifier + head + modifier * head}[left]


def sample(sentences, min_length, n_sequences):
    """The means and piece counts of the sample, stacked; None if it is empty."""
    chosen = [sentence for sentence in sentences if sentence.n_tokens >= min_length][:n_sequences]
    return (np.stack([s.means for s in chosen]), np.stack([s.n_pieces for s in chosen])) if chosen else None


def score(stacked_sample, setting):
    return float(np.mean(estimates(*stacked_sample, setting)))


def correlation(scores, ratings):
    """(rho or None, n) over the keys that have both."""
    both = [key for key in scores if scores[key] is not None and ratings.get(key) is not None]
    with warnings.catch_warnings(action="ignore"):
        rho = spearmanr([scores[key] for key in both], [ratings[key] for key in both]).statistic
    return None if np.isnan(rho) else float(rho), len(both)
