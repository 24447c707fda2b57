"""Reads sentences with a set of weights, and adds their signals up to scores."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.records import TARGETS, Compound
from ncdb.methods.base import RATING_SCALE, Occurrence, Readout, Signals
from ncdb.methods.blend import TOP, as_name
from ncdb.methods.calibration import Line
from ncdb.methods.english import looks_english
from ncdb.methods.multilingual import evidence
from ncdb.methods.multilingual.evidence import SIGNALS, states_of
from ncdb.methods.multilingual.weights import SPELLINGS, Probe, Sum, Weights
from ncdb.methods.signals import CAPITALISES_NOUNS, WORDS
from ncdb.stats.ranks import Floats

BASELINE = "baseline"
_OWN = tuple(f"own_{target}" for target in TARGETS)
"""The signals of the probes that `ncdb fit` adds."""

# As MiniLM's makers list them. Granite shares its vocabulary, but was tuned on twelve.
_COVERED = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb "
    "nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)
_WITHIN_SCALE = Line(1, 0, 0, TOP)


@dataclass(frozen=True)
class MultilingualReader:
    weights: Weights
    language: str
    device: str
    prefix: str = ""
    """Before each signal's name. A file carries its own weights, and so has signals of its own."""

    @property
    def key(self) -> str:
        capitals = "+capitals" if self.language in CAPITALISES_NOUNS else ""
        return f"{self.prefix}multilingual@{self.weights.digest}{capitals}"

    @property
    def signal_names(self) -> Sequence[str]:
        return [self.prefix + name for name in (*SIGNALS, *(_OWN if self.weights.corrections else ()))]

    @property
    def models(self) -> Sequence[str]:
        return list(self.weights.models)

    def read(self, occurrences: Sequence[Occurrence]) -> Readout:
        encoded = self.encode(occurrences)
        centres = self.weights.centres
        vectors = {
            (self.prefix + "theme", role): (rows["granite"] - centre["granite"]).astype(np.float32)
            for role, rows, centre in (
                *((word, encoded.forms[word], centres.word) for word in WORDS),
                ("context", encoded.context, centres.context),
            )
        }
        return Readout({self.prefix + name: rows for name, rows in self.signals(encoded).items()}, vectors)

    def encode(self, occurrences: Sequence[Occurrence]) -> evidence.Encoded:
        encoder = evidence.load_encoder(self.device)
        for model in sorted(self.weights.models.keys() | encoder.fingerprints.keys()):
            if encoder.fingerprints.get(model) != self.weights.models.get(model):
                advice = "Fit it again." if self.prefix else "Upgrade ncdb, or use --method paper."
                raise NcdbError(f"The method's weights were made for another model than {model}. {advice}")
        return evidence.encode(encoder, occurrences, self.language)

    def signals(self, encoded: evidence.Encoded) -> Signals:
        own = {
            f"own_{target}": correction.probe(states_of(encoded.states, target))
            for target, correction in self.weights.corrections.items()
        }
        plain = evidence.plain_signals(encoded, self.weights.centres)
        return {**plain, **probe_signals(self.weights.probes, encoded.states), **own}


def probe_signals(probes: Mapping[str, Probe], states: Mapping[str, Floats]) -> dict[str, Floats]:
    of_words = {f"probe_{word}": probes["word"](states[word]) for word in WORDS}
    return of_words | {"probe_use": probes["use"](states_of(states, "compound"))}


@dataclass(frozen=True)
class MultilingualMethod:
    name: str
    reader: MultilingualReader

    @property
    def scale(self) -> str:
        weights, language = self.reader.weights, self.reader.language
        ranges = {target: f"{one.lowest:g} to {one.highest:g}" for target, one in weights.corrections.items()}
        if len(set(ranges.values())) > 1:
            scale = ", ".join(f"{span} ({target})" for target, span in ranges.items()) + ", as in its ratings"
        else:
            scale = f"{ranges['compound']}, as in its ratings" if ranges else RATING_SCALE
        return scale if language in weights.languages else f"{scale}; never measured in language {language}"

    @property
    def fitted_on(self) -> Collection[str]:
        return self.reader.weights.fitted_on

    def objection(self, texts: Sequence[str]) -> str | None:
        return None

    def caveat(self, texts: Sequence[str]) -> str | None:
        language, measured = self.reader.language, self.reader.weights.languages
        if language == "en" and not looks_english(texts):
            return "This text does not look English. Name its language with --language."
        if language in measured:
            return None
        uncovered = "" if language in _COVERED.split() else " Its models were not trained on it either."
        return (
            f"The method {self.name} was never measured against people's ratings in language {language}, "
            f"only in {', '.join(measured)}.{uncovered} With ratings of your own, `ncdb fit` measures it."
        )

    def of_sentences(self, signals: Signals) -> Floats:
        return self._levelled(total(self.reader.weights, self._values(signals), "sentence"))

    def of_compound(self, signals: Signals, shares: Floats) -> Floats:
        return self._levelled(total(self.reader.weights, self._values(signals, shares), "compound"))

    def reasons(self, signals: Signals, compound: Compound) -> Mapping[str, float]:
        n_sentences, weights = len(next(iter(signals.values()))), self.reader.weights
        means = self._values(signals, np.full((1, n_sentences), 1 / n_sentences))
        sums = [weights.sums["compound"]["closed" if means["closed"][0] > 0.5 else "open"]["compound"]]
        sums += [weights.corrections["compound"].added] if weights.corrections else []
        usual = ChainMap(*({**one.usual} for one in sums))
        points: dict[str, float] = defaultdict(float)
        for name, term in contributions(weights, means, "compound").items():
            if name in usual:
                is_high = features_of(means)[name][0] > usual[name]
                meaning = SIGNALS[name].when_high if is_high else SIGNALS[name].when_low
                points[meaning.format(modifier=compound.modifier, head=compound.head)] += term[0, 0]
            elif name == "own_compound":
                points["the probe that was fitted to your ratings"] = term[0, 0]
        return {meaning: value for meaning, value in points.items() if meaning}

    def _values(self, signals: Signals, shares: Floats | None = None) -> Signals:
        """Without the reader's prefix; and with `shares`, their means."""
        values = {name.removeprefix(self.reader.prefix): rows for name, rows in signals.items()}
        if shares is None:
            return values
        weights = shares * evidence.sentence_weights(values)
        return {name: weights @ rows / weights.sum(axis=1) for name, rows in values.items()}

    def _levelled(self, sums: Floats) -> Floats:
        """Kept within the scale, in the same order."""
        lines = {t: Line(1, 0, one.lowest, one.highest) for t, one in self.reader.weights.corrections.items()}
        pairs = zip(TARGETS, sums.T, strict=True)
        return np.column_stack([lines.get(target, _WITHIN_SCALE)(column) for target, column in pairs])


def total(weights: Weights, values: Signals, level: str) -> Floats:
    """[row, target], from the signals of sentences, or from each compound's means of them."""
    return sum(contributions(weights, values, level).values(), np.zeros(1))


def contributions(weights: Weights, values: Signals, level: str) -> dict[str, Floats]:
    """The points that each signal adds to `total`."""
    when_open, when_closed = (_terms(weights.sums[level][kind], features_of(values)) for kind in SPELLINGS)
    is_closed = values["closed"][:, None] > 0.5
    terms = {
        name: np.where(is_closed, when_closed.get(name, 0), when_open.get(name, 0))
        for name in when_open | when_closed
    }
    if level == "sentence":
        whole = sum(term[:, 0] for term in terms.values())
        terms["as_name"] = np.zeros_like(terms[BASELINE])
        terms["as_name"][:, 0] = values["as_name"] * (as_name(_WITHIN_SCALE(np.asarray(whole))) - whole)
    if not (corrections := weights.corrections):
        return terms
    slopes = np.array([corrections[target].slope for target in TARGETS])
    added = _terms({target: correction.added for target, correction in corrections.items()}, values)
    own = {name: np.outer(values[name], row) for name, row in zip(_OWN, np.eye(len(TARGETS)), strict=True)}
    return {name: slopes * terms.get(name, 0) + added.get(name, 0) for name in terms | added} | own


def features_of(values: Signals) -> Signals:
    # The root keeps a compound that is nearly always quoted from being an outlier.
    return {**values, "in_quotes": np.sqrt(values["in_quotes"])}


def _terms(sums: Mapping[str, Sum], values: Signals) -> dict[str, Floats]:
    n_rows = len(values["closed"])
    terms = {BASELINE: np.tile([sums[target].baseline for target in TARGETS], (n_rows, 1))}
    for column, target in enumerate(TARGETS):
        for name, weight in sums[target].weights.items():
            term = terms.setdefault(name, np.zeros((n_rows, len(TARGETS))))
            term[:, column] = weight * (values[name] - sums[target].usual[name])
    return {**terms}
