"""The default method: it computes each sentence's signals, and adds them up with a set of weights."""

import logging
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ncdb.batches import batched
from ncdb.errors import NcdbError
from ncdb.inputs.records import TARGETS, WORDS, Compound, Occurrence, Sample, Subsample
from ncdb.languages import get_language
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import RATING_SCALE, TOP_RATING, Method, MethodOptions
from ncdb.methods.calibration import Line
from ncdb.methods.multilingual import evidence
from ncdb.methods.multilingual.evidence import SIGNALS, states_of
from ncdb.methods.multilingual.weights import SPELLINGS, LinearModel, Probe, Weights, shipped_weights
from ncdb.methods.signals import Features, Signals, is_encoded, select
from ncdb.progress import progress
from ncdb.stats.ranks import Floats, Indices
from ncdb.warehouse.scores import Scores

if TYPE_CHECKING:
    from ncdb.encode.multilingual import MultilingualEncoder

log = logging.getLogger(__name__)

_COMPOUNDS_PER_STEP = 2048
BASELINE = "baseline"
_OWN = tuple(f"own_{target}" for target in TARGETS)
"""The signals of the probes that `ncdb fit` adds."""

# As MiniLM's makers list them. Granite shares its vocabulary, but was tuned on twelve.
COVERED = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb "
    "nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)
_WITHIN_SCALE = Line(1, 0, 0, TOP_RATING)


class Multilingual(Method):
    name = "multilingual"
    description = (
        "Weighs signs of literal and idiomatic use that two small multilingual models find. "
        "It learned the weights from model-labelled examples, and from no human rating."
    )
    takes_precision = True

    def __init__(
        self, options: MethodOptions, weights: Weights | None = None, name: str | None = None
    ) -> None:
        """Use the shipped weights, or under another name those of a file that `ncdb fit` wrote."""
        super().__init__(options)
        self.weights, self.name = weights or shipped_weights(), name or self.name
        # A file has weights of its own, so its signals are stored under names of their own.
        self._prefix = f"{name}:" if name else ""
        self._names = [*SIGNALS, *(_OWN if self.weights.corrections else ())]
        if not self.weights.words_alone:
            # Warehouses hold the signals of an older file without this one, and would encode them again.
            self._names = [name for name in self._names if not name.startswith("cohesion")]
        self._has_warned = False
        self._of_words: dict[Compound, Floats] = {}

    def score(self, sample: Sample) -> Scores:
        self._warn_if_fitted_otherwise(has_sentences=True)
        signals = self._signals(sample)
        readable = is_encoded(signals)
        by_sentence = np.full((len(readable), len(TARGETS)), np.nan)
        if readable.any():
            by_sentence[readable] = self.sentence_scores(select(signals, readable))
        return aggregate(
            sample,
            by_sentence,
            lambda rows, shares: self._sums(select(signals, rows), shares),
            self._levelled,
        )

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        sums = total(self.weights.without_sentences, self._signals_of_words(compounds), "compound")
        self._warn_if_fitted_otherwise(has_sentences=False)
        return Scores.of(self._levelled(sums), compound=[compound.name for compound in compounds])

    def sentence_scores(self, signals: Signals) -> Floats:
        return self._levelled(total(self.weights, signals, "sentence"))

    def compound_scores(self, signals: Signals, shares: Floats) -> Floats:
        """Score one compound from its sentences' signals, under each weighting of the sentences."""
        return self._levelled(self._sums(signals, shares))

    def encode(self, occurrences: Sequence[Occurrence]) -> evidence.Encoded:
        return evidence.encode(self._encoder(), occurrences, self.options.language)

    def encode_words(
        self, compounds: Sequence[Compound], with_states: bool = True
    ) -> Iterator[tuple[Sequence[Compound], Signals, Mapping[str, Floats]]]:
        """Yield batches of compounds without sentences, with their signals and states. Signals are kept."""
        steps = list(batched(compounds, _COMPOUNDS_PER_STEP))
        results = self.options.workers.map_threaded(partial(self._encode_step, with_states), steps)
        with progress("Scoring", "compound", total=len(compounds)) as bar:
            for step, (signals, states) in zip(steps, results, strict=True):
                rows = np.column_stack([signals[name] for name in self._names])
                self._of_words.update(zip(step, rows, strict=True))
                bar.update(len(step))
                yield step, signals, states

    @property
    def fingerprint(self) -> str:
        capitals = "+capitals" if get_language(self.options.language).capitalises_nouns else ""
        return f"{self._prefix}multilingual@{self.weights.digest}{capitals}"

    @property
    def tolerates_bfloat16(self) -> bool:
        # A file's scale and weights may magnify the rounding any number of times.
        return not self._prefix

    @property
    def models(self) -> Sequence[str]:
        return list(self.weights.models)

    @property
    def fitted_on(self) -> Sequence[str]:
        return self.weights.fitted_on

    @property
    def scale(self) -> str:
        weights, language = self.weights, self.options.language
        ranges = {target: f"{one.lowest:g} to {one.highest:g}" for target, one in weights.corrections.items()}
        if len(set(ranges.values())) > 1:
            scale = ", ".join(f"{span} ({target})" for target, span in ranges.items()) + ", as in its ratings"
        else:
            scale = f"{ranges['compound']}, as in its ratings" if ranges else RATING_SCALE
        return scale if language in weights.languages else f"{scale}; never measured in language {language}"

    def caveat(self) -> str | None:
        language, measured = get_language(self.options.language), self.weights.languages
        if language.code in measured:
            return None
        uncovered = "" if language.code in COVERED.split() else " Its models were not trained on it either."
        return (
            f"The method {self.name} was never measured against people's ratings in {language.name}, "
            f"only in {', '.join(get_language(code).name for code in measured)}.{uncovered} "
            "With ratings of your own, `ncdb fit` measures it."
        )

    def reasons(self, sample: Sample, subsample: Subsample) -> Mapping[str, float]:
        compound = subsample.compound
        if sample.has_corpus:
            signals, weights = self._signals(sample), self.weights
            rows: Indices = np.array(subsample.rows)[is_encoded(signals)[subsample.rows]]
            means = _means(select(signals, rows), np.full((1, len(rows)), 1 / len(rows)))
        else:
            weights, means = self.weights.without_sentences, self._signals_of_words([compound])
        sums = [weights.sums["compound"]["closed" if means["closed"][0] > 0.5 else "open"]["compound"]]
        sums += [weights.corrections["compound"].added] if weights.corrections else []
        usual = ChainMap(*({**one.usual} for one in sums))
        # Signals with the same meaning add up. If they disagree, the wording is that of the strongest.
        alike: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for name, term in contributions(weights, means, "compound").items():
            if name in usual:
                signal, is_high = SIGNALS[name], features_of(means)[name][0] > usual[name]
                meaning = signal.when_high if is_high else signal.when_low
                words = {"modifier": compound.modifier, "head": compound.head}
                alike[signal.when_high].append((term[0, 0], meaning.format(**words)))
            elif name == "own_compound":
                alike[name].append((term[0, 0], "the probe that was fitted to your ratings"))
        points: dict[str, float] = defaultdict(float)
        for terms in alike.values():
            points[max(terms, key=lambda term: abs(term[0]))[1]] += sum(value for value, _ in terms)
        return {meaning: value for meaning, value in points.items() if meaning}

    def _warn_if_fitted_otherwise(self, has_sentences: bool) -> None:
        """Warn once if the method was fitted with sentences and now has none, or the other way round."""
        other = self.weights.words_alone if has_sentences else self.weights
        if (
            other
            and not self._has_warned
            and any(one.probe.weights.any() for one in other.corrections.values())
        ):
            self._has_warned = True
            fitted, used = ("without", "with") if has_sentences else ("with", "without")
            log.warning(
                "%s was fitted %s sentences. "
                "Used %s them, it ranks compounds as the default method does, but on its own scale.",
                *(self.name, fitted, used),
            )

    def _encoder(self) -> "MultilingualEncoder":
        options = self.options
        n_threads = 1 if options.workers.is_on_worker else None
        encoder = evidence.load_encoder(options.device, options.precision, n_threads)
        for model in sorted(self.weights.models.keys() | encoder.fingerprints.keys()):
            if encoder.fingerprints.get(model) != self.weights.models.get(model):
                advice = "Fit it again." if self._prefix else "Upgrade ncdb, or use --method paper."
                raise NcdbError(f"The method's weights were made for another model than {model}. {advice}")
        return encoder

    def _signals(self, sample: Sample) -> Signals:
        names = [self._prefix + name for name in self._names]
        stored = self.cache.signals(sample, self.fingerprint, names, self._features)
        return {name: stored[self._prefix + name] for name in self._names}

    def _signals_of_words(self, compounds: Sequence[Compound]) -> Signals:
        if missing := [compound for compound in compounds if compound not in self._of_words]:
            for _ in self.encode_words(missing, with_states=False):
                pass
        rows = np.reshape([self._of_words[compound] for compound in compounds], (-1, len(self._names)))
        return dict(zip(self._names, rows.T, strict=True))

    def _encode_step(
        self, with_states: bool, compounds: Sequence[Compound]
    ) -> tuple[Signals, Mapping[str, Floats]]:
        encoded = evidence.encode_words(self._encoder(), compounds, self.options.language)
        return signals_from(self.weights.without_sentences, encoded), encoded.states if with_states else {}

    def _features(self, occurrences: Sequence[Occurrence]) -> Features:
        encoded, centres = self.encode(occurrences), self.weights.centres
        vectors = {
            (self._prefix + "theme", role): (rows["granite"] - centre["granite"]).astype(np.float32)
            for role, rows, centre in (
                *((word, encoded.forms[word], centres.word) for word in WORDS),
                ("context", encoded.context, centres.context),
            )
        }
        return Features(
            {self._prefix + name: rows for name, rows in signals_from(self.weights, encoded).items()}, vectors
        )

    def _sums(self, signals: Signals, shares: Floats) -> Floats:
        return total(self.weights, _means(signals, shares), "compound")

    def _levelled(self, sums: Floats) -> Floats:
        """Bring sums within the scale, without changing their order."""
        lines = {
            target: Line(1, 0, one.lowest, one.highest) for target, one in self.weights.corrections.items()
        }
        pairs = zip(TARGETS, sums.T, strict=True)
        return np.column_stack([lines.get(target, _WITHIN_SCALE)(column) for target, column in pairs])


def signals_from(weights: Weights, encoded: evidence.Encoded) -> Signals:
    own = {
        f"own_{target}": correction.probe(states_of(encoded.states, target))
        for target, correction in weights.corrections.items()
    }
    plain = evidence.plain_signals(encoded, weights.centres)
    return {**plain, **probe_signals(weights.probes, encoded.states), **own}


def probe_signals(probes: Mapping[str, Probe], states: Mapping[str, Floats]) -> dict[str, Floats]:
    of_words = {f"probe_{word}": probes["word"](states[word]) for word in WORDS}
    return of_words | {"probe_use": probes["use"](states_of(states, "compound"))}


def _means(signals: Signals, shares: Floats) -> Signals:
    weights = shares * evidence.sentence_weights(signals)
    totals = weights.sum(axis=1)
    return {name: weights @ rows / totals for name, rows in signals.items()}


def _as_name(scores: Floats) -> Floats:
    """Put scores into the top fifth of the scale. A name ignores its context too, but is no idiom."""
    return TOP_RATING - 1 + scores / TOP_RATING


def total(weights: Weights, values: Signals, level: str) -> Floats:
    """[row, target], from the signals of sentences, or from each compound's means of them."""
    return sum(contributions(weights, values, level).values(), np.zeros(1))


def contributions(weights: Weights, values: Signals, level: str) -> dict[str, Floats]:
    """The points that each signal adds to `total`."""
    is_closed = values["closed"][:, None] > 0.5
    terms: dict[str, Floats] = {}
    for kind, is_own in zip(SPELLINGS, (~is_closed, is_closed), strict=True):
        # A compound's thousand resamples share one spelling, and skipping the other is six times as fast.
        if is_own.any() or not len(is_own):
            for name, term in _terms(weights.sums[level][kind], features_of(values)).items():
                terms[name] = term if is_own.all() else np.where(is_own, term, terms.get(name, 0))
    if level == "sentence":
        whole = sum(term[:, 0] for term in terms.values())
        terms["as_name"] = np.zeros_like(terms[BASELINE])
        terms["as_name"][:, 0] = values["as_name"] * (_as_name(_WITHIN_SCALE(np.asarray(whole))) - whole)
    if not (corrections := weights.corrections):
        return terms
    slopes = np.array([corrections[target].slope for target in TARGETS])
    added = _terms({target: correction.added for target, correction in corrections.items()}, values)
    own = {name: np.outer(values[name], row) for name, row in zip(_OWN, np.eye(len(TARGETS)), strict=True)}
    return {name: slopes * terms.get(name, 0) + added.get(name, 0) for name in terms | added} | own


def features_of(values: Signals) -> Signals:
    # The root keeps a compound that is nearly always quoted from being an outlier.
    return {**values, "in_quotes": np.sqrt(values["in_quotes"])}


def _terms(sums: Mapping[str, LinearModel], values: Signals) -> dict[str, Floats]:
    n_rows = len(values["closed"])
    terms = {BASELINE: np.tile([sums[target].baseline for target in TARGETS], (n_rows, 1))}
    for column, target in enumerate(TARGETS):
        for name, weight in sums[target].weights.items():
            term = terms.setdefault(name, np.zeros((n_rows, len(TARGETS))))
            term[:, column] = weight * (values[name] - sums[target].usual[name])
    return {**terms}
