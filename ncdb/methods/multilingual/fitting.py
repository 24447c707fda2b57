"""Learns a method's weights from a user's ratings, and scores what is rated by cross-validation."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import TARGETS, Compound, RatingSet, Sample, sequence_id
from ncdb.inputs.text import counted, list_some
from ncdb.methods.base import Method
from ncdb.methods.multilingual.correcting import CorrectionFitter
from ncdb.methods.multilingual.method import Multilingual, signals_from
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import Correction, Weights
from ncdb.methods.signals import SENTENCES_PER_STEP, is_encoded
from ncdb.progress import progress
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.ranks import Floats
from ncdb.warehouse.scores import Scores

log = logging.getLogger(__name__)

HOLD_OUTS = ("compound", "head")
_MIN_HEADS = 5


class Fitting(Method):
    """The method that `ncdb fit` learns. It scores each item with weights that were learned without it."""

    description = "Takes the default method's scores, and corrects them by the ratings that it was fitted to."

    def __init__(
        self, start: Multilingual, name: str, ratings: RatingSet, source: object, hold_out: str | None
    ) -> None:
        """Refuse ratings that no corpus could make enough. `source` is what messages call them.

        By default no fold splits a head's compounds, or the fit would be rewarded for memorising heads.
        """
        super().__init__(start.options)
        self.name, self._start, self._ratings = name, start, ratings
        self._source, self._hold_out = source, hold_out
        self.kept_whole = hold_out or "head"
        """What no fold splits."""
        self.level = "sentence" if ratings.sentences else "compound"
        self._learners: dict[str, CorrectionFitter] = {}
        self._has_sentences = True
        self._learned_from: set[str] = set()
        items = list(
            {(item.compound, item.sequence) for item in ratings.ratings if self.is_of_level(item.sequence)}
        )
        self._obstacles([compound for compound, _ in items], ratings.matrix(items))

    @property
    def scale(self) -> str:
        return "that of its ratings"

    def is_of_level(self, sequence: str | None) -> bool:
        return bool(sequence) == (self.level == "sentence")

    @property
    def targets(self) -> list[str]:
        """Those that `score` could fit."""
        return list(self._learners)

    @property
    def fitted_on(self) -> Sequence[str]:
        return self._start.fitted_on

    def score(self, sample: Sample) -> Scores:
        if missing := [item.name for item in sample.compounds if not sample.sequences[item.name]]:
            log.warning("No sentence was found for %s, whose ratings are left out.", list_some(missing))
        return self._held_out(*self._examples(sample))

    def score_words(self, compounds: Sequence[Compound]) -> Scores:
        self._has_sentences, parts = False, []
        for batch, signals, states in self._start.encode_words(compounds):
            names = [compound.name for compound in batch]
            parts.append(
                Examples(names, signals, states, self._ratings.matrix((name, None) for name in names))
            )
        examples = Examples.joined(parts).without_nan()
        return self._held_out(examples, [None] * len(examples.compounds))

    def _held_out(self, examples: Examples, sequences: Sequence[str | None]) -> Scores:
        held_out = np.full(examples.ratings.shape, np.nan)
        for target, obstacle in self._obstacles(examples.compounds, examples.ratings).items():
            if obstacle:
                log.warning("%s: %s", self._source, obstacle)
                continue
            own = examples.where(rows := ~np.isnan(examples.ratings[:, TARGETS.index(target)]))
            learner = self._learner(own, target)
            self._learners[target], held_out[rows, TARGETS.index(target)] = learner, learner.held_out_scores()
        self._learned_from = set(examples.compounds)
        return Scores.of(held_out, compound=examples.compounds, sequence=sequences)

    def weights(self) -> Weights:
        """After `score`, return the weights that are learned from all the ratings."""
        corrections = {target: learner.correction() for target, learner in self._learners.items()}
        for target, correction in corrections.items():
            if correction.probe.weights.any():
                continue
            if correction.slope < 0:
                log.warning("The %s ratings fall as literalness rises, and so will the scores.", target)
            log.info(
                "The %s ratings set the scale, but give no clear reason to change the default method's "
                "ranking.",
                target,
            )
        first = self.targets[0]
        lines: dict[str, Correction] = {
            target: self._learners.get(target, self._learners[first]).rescaling() for target in TARGETS
        }
        for target in (target for target in TARGETS if target not in corrections):
            log.info("%s_score is that of the default method, on the scale of the %s ratings.", target, first)
        # What was learned with sentences does not hold without them, nor the reverse. The scale does.
        with_sentences, without = (
            (lines | corrections, lines) if self._has_sentences else (lines, lines | corrections)
        )
        start = self._start.weights
        return replace(
            start,
            corrections=with_sentences,
            words_alone=start.words_alone and replace(start.words_alone, corrections=without),
            fitted_on=sorted({*self.fitted_on, *map(sequence_id, self._learned_from)}),
            languages=[self.options.language],
        )

    def _learner(self, examples: Examples, target: str) -> CorrectionFitter:
        heads, compounds = self._heads(examples.compounds), list(examples.compounds)
        groups, strata = heads, None
        if self._hold_out == "compound":
            groups = compounds
        elif (n := len(set(heads))) < _MIN_HEADS:
            log.info(
                "The %s ratings have only %s, too few to hold any out. The fit learns only how "
                "compounds with the same head differ, and its figure holds only for these heads.",
                *(target, counted(n, "head")),
            )
            groups, strata, self.kept_whole = compounds, heads, "compound"
        start = self._start.weights if self._has_sentences else self._start.weights.without_sentences
        return CorrectionFitter(start, examples, self.level, target, groups, strata)

    def _examples(self, sample: Sample) -> tuple[Examples, list[str | None]]:
        """Encode the sample, and return an example for each compound or sentence, with the sentence's id."""
        parts, signals = [], []
        ids: list[str | None] = []
        with progress("Scoring", "sentence", total=len(sample.occurrences)) as bar:
            for rows in _batches_of_whole_compounds(sample):
                encoded = self._start.encode(sample.occurrences[rows])
                signals.append(signals_from(self._start.weights, encoded))
                by_sentence = self.level == "sentence"
                items = [
                    (item.compound, item.id if by_sentence else None) for item in sample.all_sequences[rows]
                ]
                batch = Examples(
                    [name for name, _ in items], signals[-1], encoded.states, self._ratings.matrix(items)
                )
                if (is_readable := is_encoded(signals[-1])).any():
                    # Only a compound's mean states need to stay in memory.
                    parts.append(
                        batch.where(is_readable)
                        if by_sentence
                        else batch.where(is_readable).mean_by_compound()
                    )
                    ids += [item[1] for item, kept in zip(items, is_readable, strict=True) if kept]
                bar.update(len(items))
        if not parts:
            raise NcdbError(f"{self._source}: no rated compound has a sentence. Check the text.")
        # So that the default is scored for comparison without encoding the sample again.
        whole = {name: np.concatenate([part[name] for part in signals]) for name in signals[0]}
        self._start.cache.remember(sample, self._start.fingerprint, whole)
        examples = Examples.joined(parts)
        return examples, ids[: len(examples.compounds)]

    def _obstacles(self, compounds: Sequence[str], ratings: Floats) -> dict[str, str | None]:
        """Say for each rated target why it can't be fitted, or None. Raise if none of them can."""
        obstacles: dict[str, str | None] = {}
        for target, column in zip(TARGETS, ratings.T, strict=True):
            if (known := ~np.isnan(column)).any():
                obstacles[target] = self._obstacle(np.array(compounds)[known].tolist(), column[known], target)
        if all(obstacles.values()):
            nothing = "none of the rated compounds has a sentence. Add text that holds them."
            raise NcdbError(f"{self._source}: {next(iter(obstacles.values()), nothing)}")
        return obstacles

    def _obstacle(self, compounds: list[str], values: Floats, target: str) -> str | None:
        if (n := len(set(compounds))) < MIN_COMPOUNDS:
            return (
                f"too few ratings. Fitting needs {target} ratings of at least {MIN_COMPOUNDS} different "
                f"compounds, and has {n}. Rate more or, with --corpus, add text that holds them."
            )
        if not np.ptp(values):
            return (
                f"the {target} ratings are all equal ({values[0]:g}), so there is nothing to learn. "
                "Rate both literal and idiomatic examples."
            )
        if self._hold_out == "head" and (n := len(set(self._heads(compounds)))) < _MIN_HEADS:
            return f"--hold-out head needs {_MIN_HEADS} different heads, and has {n}. Leave the option out."
        return None

    def _heads(self, compounds: Sequence[str]) -> list[str]:
        heads = {compound.name: fold(compound.head) for compound in self._ratings.compounds}
        return [heads[name] for name in compounds]


def _batches_of_whole_compounds(sample: Sample) -> Iterator[slice]:
    start = end = 0
    for compound in sample.compounds:
        end += len(sample.sequences[compound.name])
        if end - start >= SENTENCES_PER_STEP or start < end == len(sample.occurrences):
            yield slice(start, end)
            start = end
