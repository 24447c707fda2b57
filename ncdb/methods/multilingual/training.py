"""Fits the shipped probes and linear models to rated compounds and labelled uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ncdb.inputs.records import TARGETS, WORDS
from ncdb.methods.multilingual.evidence import SIGNALS, sentence_weights, states_of
from ncdb.methods.multilingual.method import features_of, probe_signals
from ncdb.methods.multilingual.weights import LinearModel, Probe, rounded
from ncdb.methods.signals import Signals
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.ridge import group_means, ridge

_N_FOLDS = 10
_WORD_PENALTY, _USE_PENALTY = 1.0, 2.0
_SUM_PENALTY = 0.25
"""The ridge penalty per example."""

# A kind of signal, such as "theme", has one signal for each word. A word's score uses that word's signal,
# and the compound's score uses the mean of the two.
_COMPOUND_KINDS = ("probe", "probe_use", "theme", "phrase_granite", "kinship", "in_quotes")
_WORD_KINDS = ("probe", "theme", "nearby", "in_quotes")

# These weights are constants. Few compounds have both literal and figurative labelled uses, so a fit would
# learn how compounds differ from each other, and not how the uses of one compound differ.
_SENTENCE_WEIGHTS = {"probe_use": 0.8, "nearby": 3.2, "probe": 0.25}

# These are constants too, because the training data has no closed compounds. They are round numbers that did
# well on half of a sample of LADEC and on model-labelled German compounds. A closed compound's embedding is
# distinct from those of its words, so the phrase signals are much more informative than for open compounds.
_CLOSED_BASELINE = 3.4
_CLOSED = {
    # kind: (its usual value, its weight for the compound, for the head, for the modifier)
    "probe": (3.2, 0.35, 0.2, 0.3),
    "probe_use": (2.5, 0.15, 0.15, 0),
    "theme": (0.07, 3, 3.5, 4),
    "nearby": (0.1, 0, 0, 0),
    "phrase_granite": (0.52, 0.7, 0.4, 1),
    "phrase_minilm": (0.43, 0.5, 1, 0.6),
    "apart_granite": (0.77, 0.6, 0.8, 0.2),
    "apart_minilm": (0.67, 0.6, 0.4, 0.3),
}
_WITHOUT_CONTEXT = ("phrase_granite", "phrase_minilm", "apart_granite", "apart_minilm")


@dataclass(frozen=True)
class Examples:
    """Training data, with one row for each rated compound or for each labelled use of a compound."""

    compounds: Sequence[str]
    signals: Signals
    states: Mapping[str, Floats]
    ratings: Floats
    """The ratings as [row, target]."""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        def columns(tables: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
            return {name: np.concatenate([part[name] for part in tables]) for name in tables[0]}

        return cls(
            [name for part in parts for name in part.compounds],
            columns([part.signals for part in parts]),
            columns([part.states for part in parts]),
            np.vstack([part.ratings for part in parts]),
        )

    @property
    def owners(self) -> Indices:
        """Return the index of each row's compound."""
        return np.unique(self.compounds, return_inverse=True)[1]

    def where(self, kept: Mask) -> "Examples":
        return Examples(
            np.array(self.compounds)[kept].tolist(),
            {name: rows[kept] for name, rows in self.signals.items()},
            {name: rows[kept] for name, rows in self.states.items()},
            self.ratings[kept],
        )

    def without_nan(self) -> "Examples":
        """Drop the rows in which a signal or a hidden state is NaN."""
        columns = np.column_stack([*self.signals.values(), *(rows.sum(1) for rows in self.states.values())])
        return self.where(~np.isnan(columns.sum(axis=1)))

    def mean_by_compound(self) -> "Examples":
        """Average the rows of each compound's sentences into one row."""
        names, firsts, owners = np.unique(self.compounds, return_index=True, return_inverse=True)
        signals, states = (
            {name: group_means(rows, owners, sentence_weights(self.signals)) for name, rows in part.items()}
            for part in (self.signals, self.states)
        )
        return Examples(names.tolist(), signals, states, self.ratings[firsts])


def train(
    rated: Examples, uses: Examples
) -> tuple[dict[str, Probe], dict[str, dict[str, dict[str, LinearModel]]]]:
    """Fit and return the `probes` and the `sums` of `Weights`."""
    signals = features_of({**rated.signals, **_held_out_probes(rated, uses)})
    kinds = (*_COMPOUND_KINDS, *_WORD_KINDS)
    usual = {kind: _mean_of_kind(signals, kind, "compound").mean() for kind in kinds}
    # The head and the modifier share their weights, since languages differ in which comes first.
    baseline, weights = _fit_weights(signals, rated.ratings, WORDS, _WORD_KINDS)
    open_compound = {word: _as_sum(word, baseline, weights, usual) for word in WORDS}
    # Quotation marks are useful as a rate over many sentences. In one sentence they would dominate the score.
    open_sentence = {word: _as_sum(word, baseline, weights | {"in_quotes": 0}, usual) for word in WORDS}
    baseline, weights = _fit_weights(signals, rated.ratings, ["compound"], _COMPOUND_KINDS)
    open_compound["compound"] = _as_sum("compound", baseline, weights, usual)
    open_sentence["compound"] = _as_sum("compound", baseline, _SENTENCE_WEIGHTS, usual)
    usual, *by_target = (dict(zip(_CLOSED, row, strict=True)) for row in zip(*_CLOSED.values(), strict=True))
    closed_compound: dict[str, LinearModel] = {
        target: _as_sum(target, _CLOSED_BASELINE, weights, usual)
        for target, weights in zip(TARGETS, by_target, strict=True)
    }
    weights = _SENTENCE_WEIGHTS | {kind: by_target[0][kind] for kind in _WITHOUT_CONTEXT}
    closed_sentence = closed_compound | {"compound": _as_sum("compound", _CLOSED_BASELINE, weights, usual)}
    return _fit_probes(rated, uses), {
        "compound": {"open": open_compound, "closed": closed_compound},
        "sentence": {"open": open_sentence, "closed": closed_sentence},
    }


def _fit_probes(rated: Examples, uses: Examples) -> dict[str, Probe]:
    def fit(states: Floats, values: Floats, penalty: float, owners: Indices | None = None) -> Probe:
        [weights] = ridge(np.ones((len(values), 1)), states, values, [penalty], owners)
        return Probe(float(weights[0]), weights[1:])

    # One probe for both words has twice the examples, and does not learn which of them comes first.
    words = np.vstack([rated.states[word] for word in WORDS])
    word_ratings = np.concatenate([rated.ratings[:, TARGETS.index(word)] for word in WORDS])
    compounds = np.vstack([states_of(part.states, "compound") for part in (rated, uses)])
    compound_ratings = np.concatenate([part.ratings[:, 0] for part in (rated, uses)])
    owners = np.concatenate([np.arange(len(rated.compounds)), len(rated.compounds) + uses.owners])
    word_probe = fit(words, word_ratings, _WORD_PENALTY)
    return {"word": word_probe, "use": fit(compounds, compound_ratings, _USE_PENALTY, owners)}


def _held_out_probes(rated: Examples, uses: Examples) -> Signals:
    """Return cross-validated probe outputs. In-sample outputs would earn the probes too much weight."""
    folds = grouped_folds([*rated.compounds, *uses.compounds], _N_FOLDS)
    rated_folds, use_folds = np.split(folds, [len(rated.compounds)])
    held_out: dict[str, Floats] = {}
    for fold in np.unique(rated_folds):
        probes = _fit_probes(rated.where(rated_folds != fold), uses.where(use_folds != fold))
        for name, values in probe_signals(probes, rated.where(rated_folds == fold).states).items():
            held_out.setdefault(name, np.zeros(len(rated_folds)))[rated_folds == fold] = values
    return held_out


def _signals_of_kind(kind: str, target: str) -> list[str]:
    """Return the names of the signals of one kind that a target's score uses."""
    return [kind] if kind in SIGNALS else [f"{kind}_{word}" for word in WORDS if target in (word, "compound")]


def _mean_of_kind(signals: Signals, kind: str, target: str) -> Floats:
    return np.asarray(np.mean([signals[name] for name in _signals_of_kind(kind, target)], axis=0))


def _fit_weights(
    signals: Signals, ratings: Floats, targets: Sequence[str], kinds: Sequence[str]
) -> tuple[float, dict[str, float]]:
    """Fit a baseline and a weight for each kind of signal, shared by all the given targets."""
    features = np.hstack([[_mean_of_kind(signals, kind, target) for kind in kinds] for target in targets]).T
    values = np.concatenate([ratings[:, TARGETS.index(target)] for target in targets])
    deviations = features.std(axis=0).clip(min=1e-6)
    standardised = (features - features.mean(axis=0)) / deviations
    [fitted] = ridge(np.ones((len(values), 1)), standardised, values, [_SUM_PENALTY * len(values)])
    # The penalty also shrinks every score towards the mean, so refit the slope to undo that.
    slope, baseline = np.polyfit(standardised @ fitted[1:], values, 1)
    return baseline, dict(zip(kinds, slope * fitted[1:] / deviations, strict=True))


def _as_sum(
    target: str, baseline: float, weights: Mapping[str, float], usual: Mapping[str, float]
) -> LinearModel:
    """Build a target's model, dividing the weight of each kind of signal equally among its signals."""
    kinds = {
        name: kind for kind, weight in weights.items() if weight for name in _signals_of_kind(kind, target)
    }
    return LinearModel(
        rounded(baseline),
        {name: rounded(weights[kind] / len(_signals_of_kind(kind, target))) for name, kind in kinds.items()},
        {name: rounded(usual[kind]) for name, kind in kinds.items()},
    )
