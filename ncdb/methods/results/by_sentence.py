"""A row of scores for each use of a compound, a batch at a time, so that memory stays flat."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import chain

import numpy as np
import pyarrow as pa

from ncdb.batches import Spool, batched
from ncdb.inputs import records
from ncdb.inputs.corpus.uses import Use, beside
from ncdb.inputs.records import TARGETS, Compound, Sample
from ncdb.inputs.text import counted
from ncdb.methods.driver import Driver
from ncdb.methods.marks import looks_like_name
from ncdb.methods.results.by_compound import NO_SCORE, score_columns
from ncdb.progress import progress
from ncdb.stats.ranks import Floats

log = logging.getLogger(__name__)

_USES_PER_BATCH = 8192
_NO_CONTEXT = "the sentence has too little context"


class SpooledUses:
    """Uses in a temporary file, so that the result's columns and the input's faults are known early."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self.batches = Spool[list[Use]]()
        self.n_rows = 0
        self._n_numbers: Counter[str] = Counter()
        self.found: set[str] = set()
        self.lacks_compound = False
        for batch in batched(uses, _USES_PER_BATCH):
            self._note(batch)
            self.batches.append(batch)

    @property
    def columns(self) -> dict[str, pa.DataType]:
        return {name: pa.int64() if n == self.n_rows else pa.string() for name, n in self._n_numbers.items()}

    def _note(self, batch: list[Use]) -> None:
        self.n_rows += len(batch)
        for use in batch:
            self._n_numbers.update({header: isinstance(cell, int) for header, cell in use.cells.items()})
            self.lacks_compound |= bool(use.compound) and "compound" not in map(str.lower, use.cells)
            if use.sequence:
                self.found.add(use.sequence.compound)


def samples_of(uses: Iterable[Use]) -> list[Sample]:
    """Gather each compound's distinct sentences that can be scored, in the corpus's order.

    There is one sample, unless rows split one compound in different ways. Each way then has its own.
    """
    sequences: dict[Compound, dict[str, records.Sequence]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    for use in uses:
        if use.occurrence and use.compound and use.sequence:
            counts[use.compound.name] += 1
            sequences[use.compound].setdefault(use.sequence.text, use.sequence)
    n_ways: Counter[str] = Counter()
    by_way: dict[int, list[Compound]] = defaultdict(list)
    for compound in sequences:
        n_ways[compound.name] += 1
        by_way[n_ways[compound.name]].append(compound)
    return [
        Sample(
            tuple(compounds),
            {item.name: tuple(sequences[item].values()) for item in compounds},
            counts,
            per_sentence=True,
        )
        for compounds in by_way.values()
    ]


def sentence_batches(driver: Driver, uses: SpooledUses) -> pa.RecordBatchReader:
    """Return the result's rows, which are scored as they are asked for."""

    def batches() -> Iterator[pa.RecordBatch]:
        n_unscored = 0
        driver.method.foresee((driver.method, one) for batch in uses.batches for one in samples_of(batch))
        with progress("Scoring", "sentence", total=uses.n_rows) as bar:
            for batch in uses.batches if uses.n_rows else [[]]:
                scores = _score_uses(driver, batch)
                n_unscored += int(np.isnan(scores).all(axis=1).sum())
                yield _record_batch(driver, uses, batch, scores)
                bar.update(len(batch))
        if n_unscored:
            log.warning(
                "There is no score for %d of %s. The last column says why.",
                n_unscored,
                counted(uses.n_rows, "row"),
            )

    # The first is scored now, so that a model that won't load stops the command before any output.
    first = next(rest := batches())
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], rest))


def _score_uses(driver: Driver, uses: Sequence[Use]) -> Floats:
    """Return [use, target], with NaN where there is nothing to score."""
    values = np.full((len(uses), len(TARGETS)), np.nan)
    for sample in samples_of(uses):
        scores, members = driver.score(sample), set(sample.compounds)
        # A method that scores no sentences gives each of them its compound's score.
        has_sentences = scores.table["sequence"].null_count < len(scores.table)
        keys = {
            row: (use.sequence.compound, use.sequence.id if has_sentences else None, None)
            for row, use in enumerate(uses)
            if use.occurrence and use.sequence and use.compound in members
        }
        values[list(keys)] = scores.look_up(list(keys.values()))
    return values


def _why_unscored(use: Use) -> str:
    return NO_SCORE if use.occurrence else _NO_CONTEXT


def _record_batch(driver: Driver, whole: SpooledUses, uses: list[Use], scores: Floats) -> pa.RecordBatch:
    def column(header: str, kind: pa.DataType) -> pa.Array:
        cells = [use.cells.get(header) for use in uses]
        return pa.array(cells if kind == pa.int64() else [None if c is None else str(c) for c in cells], kind)

    given = {header: column(header, kind) for header, kind in whole.columns.items()}
    reasons = [
        use.reason or (_why_unscored(use) if is_unscored else None)
        for use, is_unscored in zip(uses, np.all(np.isnan(scores), axis=1).tolist(), strict=True)
    ]
    method, language = driver.record, driver.method.options.language
    names = [use.sequence and looks_like_name(use.sequence.passage, language) for use in uses]
    added = {
        "compound": pa.array([use.compound and use.compound.name for use in uses], pa.string()),
        **score_columns(scores),
        "looks_like_name": pa.array(names, pa.bool_()),
        "method": pa.array([method.method] * len(uses), pa.string()),
        "scale": pa.array([method.scale] * len(uses), pa.string()),
        "ncdb_version": pa.array([version("ncdb")] * len(uses), pa.string()),
        "reason": pa.array(reasons, pa.string()),
    }
    if "compound" in map(str.lower, given) and not whole.lacks_compound:
        del added["compound"]
    return pa.record_batch(beside(given, added))
