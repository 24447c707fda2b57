"""Fits the shipped probes and linear models to rated compounds and labelled uses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ncdb.inputs.records import TARGETS, WORDS
from ncdb.methods.multilingual.evidence import SIGNALS, sentence_weights, states_of
from ncdb.methods.multilingual.method import probe_signals
from ncdb.methods.multilingual.weights import LinearModel, Probe, rounded
from ncdb.methods.signals import Signals
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.ridge import group_means, ridge

_N_FOLDS = 5
_PROBE_PENALTY = 3.0

# A kind of signal, such as "theme", has one signal for each word. A word's score uses that word's signal,
# and the compound's score uses the mean of the two.
_PHRASE = ("phrase_granite", "phrase_minilm")
_APART = ("apart_granite", "apart_minilm")
_OPEN = ("probe", "probe_use", "theme", "nearby", "cohesion", "phrase_granite")
_KINDS: dict[str, dict[str, Sequence[str]]] = {
    "open": dict.fromkeys(TARGETS, _OPEN),
    # A closed compound's embedding is distinct from those of its words, so comparing them tells much more.
    "closed": {
        "compound": ("probe", "probe_use", "theme", *_PHRASE, *_APART),
        "head": ("probe", "theme", *_PHRASE, *_APART),
        "modifier": ("probe", "theme", *_PHRASE),
    },
}
_USE_KINDS = ("probe_use", "nearby")
_SUM_PENALTIES = {"open": 0.3, "closed": 10.0}
"""The ridge penalty per example. The probes do better on teaching examples than on real text, and would
drown the other signals of closed compounds. A high penalty weighs each signal by its own correlation."""

Sums = dict[str, dict[str, dict[str, LinearModel]]]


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


def train(rated: Examples, uses: Examples | None, frequent: Collection[str]) -> tuple[dict[str, Probe], Sums]:
    """Fit and return the `probes` and the `sums` of `Weights`. Without `uses`, there are no sentences.

    Only `frequent` closed compounds set the sums. The encoders read a rare one as its two words, and so take
    it for literal. That is mostly right in real text, but the rare teaching examples were picked as idioms.
    """
    parts = [rated, *filter(None, [uses])]
    held_out, *held_out_uses = _with_held_out_probes(parts)
    is_closed = rated.signals["closed"] > 0.5
    rows = {"open": ~is_closed, "closed": is_closed & np.isin(rated.compounds, list(frequent))}
    by_spelling = {
        spelling: {
            target: _fit_sum(held_out.where(rows[spelling]), target, kinds, _SUM_PENALTIES[spelling])
            for target, kinds in by_target.items()
        }
        for spelling, by_target in _KINDS.items()
    }
    sums = {"compound": by_spelling}
    for own in held_out_uses:
        of_uses = _fit_sum(own, "compound", _USE_KINDS, _SUM_PENALTIES["open"])
        sums["sentence"] = by_spelling | {"open": by_spelling["open"] | {"compound": of_uses}}
    return _fit_probes(parts), sums


def _fit_probes(parts: Sequence[Examples]) -> dict[str, Probe]:
    """Fit the probes to the rated compounds, which are the first part, and to any labelled uses."""

    def fit(states: Floats, values: Floats, owners: Indices | None = None) -> Probe:
        [weights] = ridge(np.ones((len(values), 1)), states, values, [_PROBE_PENALTY], owners)
        return Probe(rounded(weights[0]), weights[1:])

    # One probe for both words has twice the examples, and does not learn which of them comes first.
    rated, both = parts[0], Examples.joined(parts)
    words = np.vstack([rated.states[word] for word in WORDS])
    word_ratings = np.concatenate([rated.ratings[:, TARGETS.index(word)] for word in WORDS])
    of_uses = fit(states_of(both.states, "compound"), both.ratings[:, 0], both.owners)
    return {"word": fit(words, word_ratings), "use": of_uses}


def _with_held_out_probes(parts: Sequence[Examples]) -> list[Examples]:
    """Add cross-validated probe outputs. In-sample outputs would earn the probes too much weight."""
    names = [name for part in parts for name in part.compounds]
    folds = np.split(
        grouped_folds(names, _N_FOLDS), np.cumsum([len(part.compounds) for part in parts[:-1]], dtype=int)
    )
    outputs: list[dict[str, Floats]] = [{} for _ in parts]
    for fold in range(_N_FOLDS):
        probes = _fit_probes([part.where(own != fold) for part, own in zip(parts, folds, strict=True)])
        for part, own, held_out in zip(parts, folds, outputs, strict=True):
            for name, values in probe_signals(probes, part.where(own == fold).states).items():
                held_out.setdefault(name, np.zeros(len(own)))[own == fold] = values
    return [replace(part, signals={**part.signals, **own}) for part, own in zip(parts, outputs, strict=True)]


def _signals_of_kind(kind: str, target: str) -> list[str]:
    """Return the names of the signals of one kind that a target's score uses."""
    return [kind] if kind in SIGNALS else [f"{kind}_{word}" for word in WORDS if target in (word, "compound")]


def _fit_sum(examples: Examples, target: str, kinds: Sequence[str], penalty: float) -> LinearModel:
    """Fit a weight for each kind of signal, and divide it equally among the signals of that kind."""

    def column(kind: str, own: str) -> Floats:
        return np.asarray(np.mean([examples.signals[name] for name in _signals_of_kind(kind, own)], axis=0))

    # Each word's model learns from both words, since languages differ in which comes first.
    targets = WORDS if target in WORDS else [target]
    kinds = [kind for kind in kinds if np.ptp(column(kind, target))]
    features = np.hstack([[column(kind, own) for kind in kinds] for own in targets]).T
    values = np.concatenate([examples.ratings[:, TARGETS.index(own)] for own in targets])
    means, deviations = features.mean(axis=0), features.std(axis=0)
    standardised = (features - means) / deviations
    [fitted] = ridge(np.ones((len(values), 1)), standardised, values, [penalty * len(values)])
    # The penalty also shrinks every score towards the mean, so refit the slope to undo that.
    slope, baseline = np.polyfit(standardised @ fitted[1:], values, 1)
    weights, usual = {}, {}
    for kind, weight, mean in zip(kinds, slope * fitted[1:] / deviations, means, strict=True):
        for name in (names := _signals_of_kind(kind, target)):
            weights[name], usual[name] = rounded(weight / len(names)), rounded(mean)
    return LinearModel(rounded(baseline), weights, usual)
