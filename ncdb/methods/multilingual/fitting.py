"""From a user's ratings to a method's weights, and to a cross-validated comparison with the default."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.ranking import Entrant, Panel, as_table, rank
from ncdb.inputs import records
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import MIN_LENGTHS, TARGETS, RatingSet, sequence_id
from ncdb.inputs.text import list_some
from ncdb.methods.multilingual.correcting import Learner
from ncdb.methods.multilingual.method import MultilingualMethod, total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import Weights
from ncdb.methods.results.reading import STEP, progress
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.ranks import Floats

log = logging.getLogger(__name__)

HOLD_OUTS = ("compound", "head")
_MIN_HEADS = 5

Sentences = Mapping[str, Sequence[records.Sequence]]
"""By compound."""


@dataclass(frozen=True)
class FitJob:
    start: MultilingualMethod
    name: str
    ratings: RatingSet
    source: str
    """What messages call the ratings."""
    hold_out: str

    @property
    def level(self) -> str:
        return "sentence" if self.ratings.sentences else "compound"

    def check(self) -> None:
        """Refuse ratings that no corpus could make enough, before any is read."""
        rated = [item for item in self.ratings.ratings if bool(item.sequence) == (self.level == "sentence")]
        values = [[item.rating if item.target == target else np.nan for target in TARGETS] for item in rated]
        self._faults([item.compound for item in rated], np.reshape(values, (-1, len(TARGETS))))

    def rated_sentences(self) -> Sentences:
        sentences: dict[str, dict[str, records.Sequence]] = {}
        for item in self.ratings.sentences:
            if item.n_tokens >= MIN_LENGTHS[0]:
                sentences.setdefault(item.compound, {}).setdefault(item.id, item)
        return {name: list(found.values()) for name, found in sentences.items()}

    def run(self, sentences: Sentences) -> tuple[Weights, pa.Table]:
        if missing := [item.name for item in self.ratings.compounds if not sentences.get(item.name)]:
            log.warning("No sentence for %s, whose ratings are left out.", list_some(missing))
        if not (parts := list(self._read(sentences))):
            raise NcdbError(
                f"{self.source}: no rated compound has a sentence. Check the text, or try --plurals."
            )
        examples = Examples.joined(parts)
        faults = self._faults(examples.compounds, examples.ratings)
        for fault in filter(None, faults.values()):
            log.warning("%s: %s", self.source, fault)
        targets = [target for target, fault in faults.items() if not fault]
        start, rows, learners = self.start.reader.weights, [], {}
        for target in targets:
            own = examples.where(~np.isnan(examples.ratings[:, TARGETS.index(target)]))
            learners[target] = Learner(start, own, self.level, target, self._groups(own.compounds))
            rows += self._compare(own, target, learners[target].held_out_scores())
        corrections = {target: learner.correction() for target, learner in learners.items()}
        for target, correction in corrections.items():
            if correction.probe.weights.any():
                continue
            if correction.slope < 0:
                log.warning("The %s ratings fall as literalness rises, and so will the scores.", target)
            log.info("The %s ratings set the scale, but give no clear reason to rank otherwise.", target)
        for target in (target for target in TARGETS if target not in corrections):
            log.info("%s_score is the default's, on the scale of the %s ratings.", target, targets[0])
            corrections[target] = learners[targets[0]].rescaling()
        weights = replace(
            start,
            corrections=corrections,
            fitted_on=sorted({*start.fitted_on, *map(sequence_id, examples.compounds)}),
            languages=[self.start.reader.language],
        )
        return weights, as_table(rows)

    def _read(self, sentences: Sentences) -> Iterator[Examples]:
        """Some whole compounds at a time: only their means need to stay in memory."""
        rated = {(item.compound, item.sequence, item.target): item.rating for item in self.ratings.ratings}
        reader, by_sentence = self.start.reader, self.level == "sentence"
        batches: list[list[tuple[records.Compound, records.Sequence]]] = [[]]
        for compound in self.ratings.compounds:
            batches[-1] += [(compound, item) for item in sentences.get(compound.name, ())]
            if len(batches[-1]) >= STEP:
                batches.append([])
        with progress(sum(map(len, batches))) as bar:
            for batch in filter(None, batches):
                encoded = reader.encode([(compound, item.passage) for compound, item in batch])
                keys = [(compound.name, item.id if by_sentence else None) for compound, item in batch]
                values = np.array([[rated.get((*key, target), np.nan) for target in TARGETS] for key in keys])
                names = [name for name, _ in keys]
                read = Examples(names, reader.signals(encoded), encoded.states, values).readable()
                if read.compounds:
                    yield read if by_sentence else read.averaged()
                bar.update(len(batch))

    def _faults(self, compounds: Sequence[str], ratings: Floats) -> dict[str, str | None]:
        """For each rated target, why it can't be fitted. At least one can, or this raises."""
        faults: dict[str, str | None] = {}
        for target, column in zip(TARGETS, ratings.T, strict=True):
            if (known := ~np.isnan(column)).any():
                faults[target] = self._fault(np.array(compounds)[known].tolist(), column[known], target)
        if all(faults.values()):
            nothing = "none of the rated compounds has a sentence. Add text that holds them."
            raise NcdbError(f"{self.source}: {next(iter(faults.values()), nothing)}")
        return faults

    def _fault(self, compounds: list[str], values: Floats, target: str) -> str | None:
        if (n := len(set(compounds))) < MIN_COMPOUNDS:
            return (
                f"too few ratings. Fitting needs {target} ratings and sentences for at least "
                f"{MIN_COMPOUNDS} different compounds, and has {n}. Rate more, or add text that holds them."
            )
        if not np.ptp(values):
            return (
                f"the {target} ratings are all equal ({values[0]:g}), so there is nothing to learn. "
                "Rate both literal and idiomatic examples."
            )
        if (n := len(set(self._groups(compounds)))) < _MIN_HEADS:
            return f"--hold-out head needs {_MIN_HEADS} different heads, and has {n}. Leave the option out."
        return None

    def _groups(self, compounds: Sequence[str]) -> list[str]:
        heads = {compound.name: fold(compound.head) for compound in self.ratings.compounds}
        return [heads[name] if self.hold_out == "head" else name for name in compounds]

    def _compare(self, examples: Examples, target: str, held_out: Floats) -> list[dict[str, object]]:
        column, start = TARGETS.index(target), self.start
        shipped = total(start.reader.weights, examples.signals, self.level)[:, column]
        items = [
            (name, str(row) if self.level == "sentence" else "")
            for row, name in enumerate(examples.compounds)
        ]
        entrants = [
            Entrant(self.name, held_out, fitted_on=start.fitted_on),
            Entrant(start.name, shipped, fitted_on=start.fitted_on),
        ]
        return rank(Panel(target, items, examples.ratings[:, column]), entrants)
