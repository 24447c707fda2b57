"""Fits the shipped probes and sums to rated compounds and to labelled uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ncdb.inputs.records import TARGETS
from ncdb.methods.base import Signals
from ncdb.methods.multilingual.evidence import SIGNALS, sentence_weights, states_of
from ncdb.methods.multilingual.method import features_of, probe_signals
from ncdb.methods.multilingual.weights import Probe, Sum
from ncdb.methods.signals import WORDS
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.stats.ridge import group_means, ridge

_N_FOLDS = 10
_WORD_PENALTY, _USE_PENALTY, _SUM_PENALTY = 1.0, 2.0, 10.0

_OPEN_COMPOUND = ("probe", "theme", "phrase_granite", "kinship", "in_quotes")
_OPEN_USE = ("probe_use", "nearby")

# No public ratings of closed compounds can be downloaded, so these weights are set, not fitted: they are
# round numbers that did well on half of a sample of LADEC and on model-labelled German compounds. A closed
# compound has a vector of its own, apart from its words', so the phrase signals say much more than elsewhere.
_CLOSED_BASELINE = 3.4
_CLOSED = {
    # signal: (its usual value, its weight for the compound, for the head, for the modifier)
    "probe": (3.2, 0.42, 0.25, 0.35),
    "theme": (0.07, 2.5, 3.5, 3.5),
    "phrase_granite": (0.52, 0.7, 0.5, 1.0),
    "phrase_minilm": (0.43, 0.5, 1.0, 0.6),
    "apart_granite": (0.77, 0.6, 0.8, 0.2),
    "apart_minilm": (0.67, 0.5, 0.2, 0.1),
}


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
    rated, uses = _with_held_out_probes(rated, uses)
    of_open = {"compound": _fit_sum(rated, "compound", _OPEN_COMPOUND), **_fit_word_sums(rated)}
    of_closed: dict[str, Sum] = {target: _closed_sum(target) for target in TARGETS}
    use = _fit_sum(uses, "compound", _OPEN_USE)
    spelled = {
        name: weight
        for name, weight in of_closed["compound"].weights.items()
        if name.startswith(("phrase", "apart"))
    }
    closed_use = Sum(use.baseline, {**use.weights, **spelled}, {**of_closed["compound"].usual, **use.usual})
    of_sentences = {
        "open": {target: _without_quotes(one) for target, one in of_open.items()} | {"compound": use},
        "closed": of_closed | {"compound": closed_use},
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


def _with_held_out_probes(rated: Examples, uses: Examples) -> list[Examples]:
    """A probe is far too good on its own examples, so the sums weigh it by what it gives for unseen ones."""
    folds = np.split(grouped_folds([*rated.compounds, *uses.compounds], _N_FOLDS), [len(rated.compounds)])
    held_out: list[dict[str, Floats]] = [{}, {}]
    for fold in range(_N_FOLDS):
        probes = _fit_probes(rated.where(folds[0] != fold), uses.where(folds[1] != fold))
        for part, own, signals in zip((rated, uses), folds, held_out, strict=True):
            for name, values in probe_signals(probes, part.where(own == fold).states).items():
                signals.setdefault(name, np.zeros(len(own)))[own == fold] = values
    return [
        replace(part, signals=features_of({**part.signals, **signals}))
        for part, signals in zip((rated, uses), held_out, strict=True)
    ]


def _members(kind: str, target: str) -> list[str]:
    """The signals of one kind that bear on a target."""
    return [kind] if kind in SIGNALS else [f"{kind}_{word}" for word in WORDS if target in (word, "compound")]


def _fit_sum(examples: Examples, target: str, kinds: Sequence[str]) -> Sum:
    """The two words' signals of one kind share a weight."""
    groups = [_members(kind, target) for kind in kinds]
    return _shared_fit([examples], [groups], [target])[target]


def _fit_word_sums(rated: Examples) -> dict[str, Sum]:
    """The head's sum mirrors the modifier's, since languages differ in which comes first."""
    groups = [[[f"probe_{word}"], [f"theme_{word}"], ["in_quotes"]] for word in WORDS]
    return _shared_fit([rated, rated], groups, WORDS)


def _shared_fit(
    parts: Sequence[Examples], groups: Sequence[Sequence[Sequence[str]]], targets: Sequence[str]
) -> dict[str, Sum]:
    """One weight for each group of signals, by its place, in all the targets."""
    features = np.vstack(
        [
            np.column_stack([np.mean([part.signals[name] for name in group], axis=0) for group in own])
            for part, own in zip(parts, groups, strict=True)
        ]
    )
    values = np.concatenate([p.ratings[:, TARGETS.index(t)] for p, t in zip(parts, targets, strict=True)])
    usual, spreads = features.mean(axis=0), features.std(axis=0).clip(min=1e-6)
    owners = parts[0].owners if len(parts) == 1 else None
    [fitted] = ridge(np.ones((len(values), 1)), (features - usual) / spreads, values, [_SUM_PENALTY], owners)
    return {
        target: Sum(
            _rounded(fitted[0]),
            {
                name: _rounded(w / len(g))
                for g, w in zip(own, fitted[1:] / spreads, strict=True)
                for name in g
            },
            {name: _rounded(value) for g, value in zip(own, usual, strict=True) for name in g},
        )
        for target, own in zip(targets, groups, strict=True)
    }


def _closed_sum(target: str) -> Sum:
    weights, usual = {}, {}
    for kind, (value, *by_target) in _CLOSED.items():
        for name in (members := _members(kind, target)):
            weights[name], usual[name] = by_target[TARGETS.index(target)] / len(members), value
    return Sum(_CLOSED_BASELINE, weights, usual)


def _without_quotes(one: Sum) -> Sum:
    """Quotes are evidence only as a share of many sentences: in one, they would outweigh all else."""
    return replace(one, weights={name: w for name, w in one.weights.items() if name != "in_quotes"})


def _rounded(value: float) -> float:
    return float(f"{value:.5g}")
