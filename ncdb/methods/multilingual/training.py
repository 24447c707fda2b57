"""Fits the shipped probes and sums to rated compounds and to labelled uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ncdb.inputs.records import TARGETS
from ncdb.methods.base import Signals
from ncdb.methods.multilingual.evidence import SIGNALS, sentence_weights, states_of
from ncdb.methods.multilingual.method import features_of, probe_signals
from ncdb.methods.multilingual.weights import Probe, Sum, rounded
from ncdb.methods.signals import WORDS
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.ridge import group_means, ridge

_N_FOLDS = 10
_WORD_PENALTY, _USE_PENALTY = 1.0, 2.0
_SUM_PENALTY = 0.25
"""For each example."""

# A kind of signal, such as "theme", stands for the word's own, or for the mean of both words'.
_FOR_COMPOUND = ("probe", "probe_use", "theme", "phrase_granite", "kinship", "in_quotes")
_FOR_WORD = ("probe", "theme", "nearby", "in_quotes")

# Set, not fitted: few compounds have labelled uses of both sorts, so a fit would learn how compounds differ
# and not how one compound's uses do.
_FOR_USE = {"probe_use": 0.8, "nearby": 3.2, "probe": 0.25}

# Also set, since the download has no closed compounds: round numbers that did well on half of a sample of
# LADEC and on model-labelled German compounds. A closed compound has a vector of its own, apart from its
# words', so the phrase signals say much more than elsewhere.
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
    """A row for each rated compound, or for each labelled use of one."""

    compounds: Sequence[str]
    signals: Signals
    states: Mapping[str, Floats]
    ratings: Floats
    """[row, target]"""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        def columns(of_parts: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
            return {name: np.concatenate([part[name] for part in of_parts]) for name in of_parts[0]}

        return cls(
            [name for part in parts for name in part.compounds],
            columns([part.signals for part in parts]),
            columns([part.states for part in parts]),
            np.vstack([part.ratings for part in parts]),
        )

    @property
    def owners(self) -> Indices:
        return np.unique(self.compounds, return_inverse=True)[1]

    def where(self, kept: Mask) -> "Examples":
        return Examples(
            np.array(self.compounds)[kept].tolist(),
            {name: rows[kept] for name, rows in self.signals.items()},
            {name: rows[kept] for name, rows in self.states.items()},
            self.ratings[kept],
        )

    def readable(self) -> "Examples":
        columns = np.column_stack([*self.signals.values(), *(rows.sum(1) for rows in self.states.values())])
        return self.where(~np.isnan(columns.sum(axis=1)))

    def averaged(self) -> "Examples":
        """From a row for each sentence to one for each compound."""
        names, firsts, owners = np.unique(self.compounds, return_index=True, return_inverse=True)
        signals, states = (
            {name: group_means(rows, owners, sentence_weights(self.signals)) for name, rows in part.items()}
            for part in (self.signals, self.states)
        )
        return Examples(names.tolist(), signals, states, self.ratings[firsts])


def train(rated: Examples, uses: Examples) -> tuple[dict[str, Probe], dict[str, dict[str, dict[str, Sum]]]]:
    """The `probes` and the `sums` of `Weights`."""
    signals = features_of({**rated.signals, **_held_out_probes(rated, uses)})
    usual = {kind: _column(signals, kind, "compound").mean() for kind in (*_FOR_COMPOUND, *_FOR_WORD)}
    # The head's sum mirrors the modifier's, since languages differ in which comes first.
    baseline, weights = _fit_weights(signals, rated.ratings, WORDS, _FOR_WORD)
    of_open = {word: _sum(word, baseline, weights, usual) for word in WORDS}
    # Quotes are evidence only as a share of many sentences: in one, they would outweigh all else.
    open_use = {word: _sum(word, baseline, weights | {"in_quotes": 0}, usual) for word in WORDS}
    of_whole = _fit_weights(signals, rated.ratings, ["compound"], _FOR_COMPOUND)
    of_open["compound"] = _sum("compound", *of_whole, usual)
    open_use["compound"] = _sum("compound", of_open["compound"].baseline, _FOR_USE, usual)
    usual, *by_target = (dict(zip(_CLOSED, row, strict=True)) for row in zip(*_CLOSED.values(), strict=True))
    of_closed: dict[str, Sum] = {
        target: _sum(target, _CLOSED_BASELINE, weights, usual)
        for target, weights in zip(TARGETS, by_target, strict=True)
    }
    spelled = {kind: by_target[0][kind] for kind in _WITHOUT_CONTEXT}
    of_sentences = {
        "open": open_use,
        "closed": of_closed | {"compound": _sum("compound", _CLOSED_BASELINE, _FOR_USE | spelled, usual)},
    }
    sums = {"compound": {"open": of_open, "closed": of_closed}, "sentence": of_sentences}
    return _fit_probes(rated, uses), sums


def _fit_probes(rated: Examples, uses: Examples) -> dict[str, Probe]:
    def fit(states: Floats, values: Floats, penalty: float, owners: Indices | None = None) -> Probe:
        [weights] = ridge(np.ones((len(values), 1)), states, values, [penalty], owners)
        return Probe(float(weights[0]), weights[1:])

    # One probe for both words has twice the examples, and does not learn which of them comes first.
    words = np.vstack([rated.states[word] for word in WORDS])
    of_words = np.concatenate([rated.ratings[:, TARGETS.index(word)] for word in WORDS])
    wholes = np.vstack([states_of(part.states, "compound") for part in (rated, uses)])
    of_wholes = np.concatenate([part.ratings[:, 0] for part in (rated, uses)])
    owners = np.concatenate([np.arange(len(rated.compounds)), len(rated.compounds) + uses.owners])
    return {"word": fit(words, of_words, _WORD_PENALTY), "use": fit(wholes, of_wholes, _USE_PENALTY, owners)}


def _held_out_probes(rated: Examples, uses: Examples) -> Signals:
    """A probe is far too good on its own examples, so the sums weigh it by what it gives for unseen ones."""
    folds = grouped_folds([*rated.compounds, *uses.compounds], _N_FOLDS)
    of_rated, of_uses = np.split(folds, [len(rated.compounds)])
    held_out: dict[str, Floats] = {}
    for fold in np.unique(of_rated):
        probes = _fit_probes(rated.where(of_rated != fold), uses.where(of_uses != fold))
        for name, values in probe_signals(probes, rated.where(of_rated == fold).states).items():
            held_out.setdefault(name, np.zeros(len(of_rated)))[of_rated == fold] = values
    return held_out


def _members(kind: str, target: str) -> list[str]:
    """The signals of one kind that bear on a target."""
    return [kind] if kind in SIGNALS else [f"{kind}_{word}" for word in WORDS if target in (word, "compound")]


def _column(signals: Signals, kind: str, target: str) -> Floats:
    return np.asarray(np.mean([signals[name] for name in _members(kind, target)], axis=0))


def _fit_weights(
    signals: Signals, ratings: Floats, targets: Sequence[str], kinds: Sequence[str]
) -> tuple[float, dict[str, float]]:
    """A baseline, and a weight for each kind of signal, that the targets share."""
    features = np.hstack([[_column(signals, kind, target) for kind in kinds] for target in targets]).T
    values = np.concatenate([ratings[:, TARGETS.index(target)] for target in targets])
    spreads = features.std(axis=0).clip(min=1e-6)
    standard = (features - features.mean(axis=0)) / spreads
    [fitted] = ridge(np.ones((len(values), 1)), standard, values, [_SUM_PENALTY * len(values)])
    # The penalty evens the weights out, but would also draw every score towards the middle.
    stretch, baseline = np.polyfit(standard @ fitted[1:], values, 1)
    return baseline, dict(zip(kinds, stretch * fitted[1:] / spreads, strict=True))


def _sum(target: str, baseline: float, weights: Mapping[str, float], usual: Mapping[str, float]) -> Sum:
    """From kinds of signal to the signals themselves."""
    kinds = {name: kind for kind, weight in weights.items() if weight for name in _members(kind, target)}
    return Sum(
        rounded(baseline),
        {name: rounded(weights[kind] / len(_members(kind, target))) for name, kind in kinds.items()},
        {name: rounded(usual[kind]) for name, kind in kinds.items()},
    )
