"""One row of scores for each use, a batch at a time, so that memory does not grow with the corpus."""

import logging
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa

from ncdb.inputs import records
from ncdb.inputs.corpus.uses import Use, beside
from ncdb.inputs.records import TARGETS, Compound, Sample
from ncdb.methods.base import Method
from ncdb.methods.calibration import Calibration
from ncdb.methods.results.by_compound import score_columns
from ncdb.methods.results.reading import progress, read_signals
from ncdb.methods.results.summaries import sentence_scores
from ncdb.methods.signals import looks_like_name
from ncdb.stats.ranks import Floats

log = logging.getLogger(__name__)

_USES_PER_BATCH = 8192
_NO_CONTEXT = "the sentence has too little context"


class SpooledUses:
    """Uses in a temporary file, so that the result's columns and the input's faults are known early."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it lives as long as the object)
        self._n_batches = self.n_rows = self.n_scorable = 0
        self._n_numbers: Counter[str] = Counter()
        self.found: set[str] = set()
        self.some_texts: list[str] = []
        self.lacks_compound = False
        uses = iter(uses)
        while batch := list(islice(uses, _USES_PER_BATCH)):
            self._note(batch)
            pickle.dump(batch, self._file)

    def __del__(self) -> None:
        self._file.close()

    @property
    def columns(self) -> dict[str, pa.DataType]:
        return {name: pa.int64() if n == self.n_rows else pa.string() for name, n in self._n_numbers.items()}

    def batches(self) -> Iterator[list[Use]]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._n_batches))

    def _note(self, batch: list[Use]) -> None:
        self._n_batches += 1
        self.n_rows += len(batch)
        for use in batch:
            self._n_numbers.update({header: isinstance(cell, int) for header, cell in use.cells.items()})
            self.lacks_compound |= bool(use.compound) and "compound" not in map(str.lower, use.cells)
            self.n_scorable += use.occurrence is not None
            if use.sequence:
                self.found.add(use.sequence.compound)
                if len(self.some_texts) < 1000:
                    self.some_texts.append(use.sequence.passage.text)


def sample_of_uses(uses: SpooledUses) -> tuple[list[Compound], Sample]:
    """Each compound's distinct sentences that can be scored, in the corpus's order."""
    compounds: dict[str, Compound] = {}
    sequences: dict[str, dict[str, records.Sequence]] = {}
    counts: Counter[str] = Counter()
    for use in chain.from_iterable(uses.batches()):
        if use.occurrence and use.compound and use.sequence:
            counts[name := use.compound.name] += 1
            if compounds.setdefault(name, use.compound) == use.compound:
                sequences.setdefault(name, {}).setdefault(use.sequence.text, use.sequence)
    return list(compounds.values()), Sample(
        tuple(compounds.values()), {name: tuple(found.values()) for name, found in sequences.items()}, counts
    )


def score_uses(
    method: Method,
    uses: Sequence[Use],
    db: Path | None = None,
    advance: Callable[[int], object] | None = None,
) -> Floats:
    """[use, target]; NaN where there is nothing to score."""
    occurrences = {row: use.occurrence for row, use in enumerate(uses) if use.occurrence}
    scores = np.full((len(uses), len(TARGETS)), np.nan)
    signals = read_signals(method.reader, list(occurrences.values()), db, advance=advance)
    scores[list(occurrences)] = sentence_scores(method, signals)
    return scores


def sentence_batches(
    method: Method, uses: SpooledUses, calibration: Calibration, scale: str, db: Path | None, language: str
) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        n_unscored = 0
        with progress(uses.n_scorable) as bar:
            for batch in uses.batches() if uses.n_rows else [[]]:
                scores = calibration(score_uses(method, batch, db, bar.update))
                n_unscored += int(np.isnan(scores).any(axis=1).sum())
                yield _record_batch(uses, batch, scores, method.name, scale, language)
        if n_unscored:
            log.warning("%d of %d row(s) have no score; the last column says why.", n_unscored, uses.n_rows)

    # The first is scored now, so that a model that won't load stops the command before any output.
    first = next(rest := batches())
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], rest))


def _record_batch(
    whole: SpooledUses, uses: list[Use], scores: Floats, method: str, scale: str, language: str
) -> pa.RecordBatch:
    def column(header: str, kind: pa.DataType) -> pa.Array:
        cells = [use.cells.get(header) for use in uses]
        return pa.array(cells if kind == pa.int64() else [None if c is None else str(c) for c in cells], kind)

    given = {header: column(header, kind) for header, kind in whole.columns.items()}
    reasons = [
        use.reason or (_NO_CONTEXT if np.isnan(score) else None)
        for use, score in zip(uses, scores[:, 0], strict=True)
    ]
    names = [use.sequence and looks_like_name(use.sequence.passage, language) for use in uses]
    added = {
        "compound": pa.array([use.compound and use.compound.name for use in uses], pa.string()),
        **score_columns(scores),
        "looks_like_name": pa.array(names, pa.bool_()),
        "method": pa.array([method] * len(uses), pa.string()),
        "scale": pa.array([scale] * len(uses), pa.string()),
        "reason": pa.array(reasons, pa.string()),
    }
    if "compound" in map(str.lower, given) and not whole.lacks_compound:
        del added["compound"]
    return pa.record_batch(beside(given, added))
