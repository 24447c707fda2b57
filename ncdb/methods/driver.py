"""Runs a method on a sample, and stores its scores. Every command that scores goes through here."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, replace

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import MIN_LENGTHS, Compound, RatingSet, Sample
from ncdb.methods.base import Method
from ncdb.methods.calibration import Calibration, fit_calibration
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.samples import merge_sample
from ncdb.warehouse.scores import MethodRecord, Scores, mark_outdated, store_method

log = logging.getLogger(__name__)


def draw_sample(corpus: Corpus, compounds: Iterable[Compound], inputs: Inputs) -> Sample:
    """Sample each compound's sentences and its groups', without the further long ones that the grid needs."""
    sample, size = sample_corpus(corpus, compounds, inputs), inputs.max_sequences
    grouped = {(group.compound, sequence) for group in sample.groups for sequence in group.sequences}
    kept = {
        name: tuple(item for place, item in enumerate(items) if place < size or (name, item.id) in grouped)
        for name, items in sample.sequences.items()
    }
    return replace(sample, sequences=kept, sizes=(size,))


def rated_sample(ratings: RatingSet) -> Sample:
    """Return the distinct rated sentences that are long enough to score."""
    sample = sample_rated(ratings)
    kept = {
        name: tuple({item.id: item for item in items if item.n_tokens >= MIN_LENGTHS[0]}.values())
        for name, items in sample.sequences.items()
    }
    return replace(sample, sequences=kept)


def log_notes(sample: Sample) -> None:
    for note in sample.notes:
        log.warning("%s", note)
    if sample.format_note:
        log.info("%s", sample.format_note)


def at_stored_sizes(sample: Sample, max_sequences: int) -> Sample:
    """Return the sample with all the sizes at which a run in a warehouse is scored."""
    with Warehouse.in_memory("sizes_up_to") as warehouse:
        return replace(sample, sizes=tuple(warehouse.value("select sizes_up_to(?)", max_sequences)))


class Driver:
    """One method at work, on one sample or on several in turn."""

    def __init__(self, method: Method, *, shows_caveat: bool = True) -> None:
        self.method = method
        self._calibration: Calibration | None = None
        self._latest: tuple[Sample, Scores] | None = None
        self._owes_caveat = shows_caveat

    @property
    def record(self) -> MethodRecord:
        record = self.method.record
        return (
            replace(record, scale=self._calibration.describe(record.scale)) if self._calibration else record
        )

    def score(self, sample: Sample) -> Scores:
        scores = self.uncalibrated_scores(sample)
        return self._calibration.apply(scores) if self._calibration else scores

    def uncalibrated_scores(self, sample: Sample) -> Scores:
        if not (self._latest and self._latest[0] is sample):
            if sample.occurrences and self._owes_caveat:
                self._owes_caveat = False
                if caveat := self.method.caveat():
                    log.warning("%s", caveat)
            self._latest = sample, self.method.score(sample)
        return self._latest[1]

    def calibrate(self, ratings: RatingSet, sample: Sample, source: object) -> None:
        """Put all later scores on the scale of these ratings. The sample must hold what they rate."""
        self._calibration = fit_calibration(self.uncalibrated_scores(sample), ratings, sample, source)

    def is_stored(self, warehouse: Warehouse, run: str, is_default: bool) -> bool:
        """Say whether the run has the very scores that the method would give it now."""
        query = "select fingerprint, scale, is_default from methods_per_run where run = ? and method = ?"
        record = self.record
        stored = warehouse.rows(query, run, record.method)
        return record.fingerprint is not None and stored == [(record.fingerprint, record.scale, is_default)]

    def store(self, warehouse: Warehouse, run: str, sample: Sample, is_default: bool) -> None:
        """Store the scores of a run's whole sample."""
        store_method(warehouse, self.record, self.score(sample), run, is_default=is_default)
        self.method.cache.store(warehouse, run)

    def store_as_run(
        self, warehouse: Warehouse, sample: Sample, corpus: object, inputs: Inputs, per_sentence: bool
    ) -> str:
        """Store a sample and its scores in a run without a grid, and return the run's name.

        `corpus` is the corpus's signature. Calls that differ only in their compounds share one run.
        """
        record = self.record
        calibration = {"calibration": asdict(self._calibration)} if self._calibration else {}
        signature = runs.run_signature(
            corpus,
            inputs,
            method=record.method,
            reader=record.fingerprint,
            max_sequences=inputs.max_sequences,
            per_sentence=per_sentence,
            **calibration,
        )
        stored = runs.stored_runs(warehouse)
        if run := next((item.name for item in stored if item.signature == signature), None):
            runs.make_latest(warehouse, run)
        else:
            runs.insert_run(
                warehouse,
                signature,
                run=(run := runs.unused_name("scores", (item.name for item in stored))),
                model=" + ".join(self.method.models) or record.method,
                revision=record.fingerprint or "",
                has_cls=False,
                has_vectors=False,
                max_sequences=inputs.max_sequences,
                language=inputs.language,
                group_by=inputs.group_by,
                remarks=sample.remarks,
            )
        if merge_sample(warehouse, run, sample):
            mark_outdated(warehouse, run)
        # No fingerprint, since the run may have other compounds that this call has not scored.
        record, names = replace(record, fingerprint=None), [compound.name for compound in sample.compounds]
        store_method(warehouse, record, self.score(sample), run, is_default=True, compounds=names)
        self.method.cache.store(warehouse, run)
        return run


def require_own_name(warehouse: Warehouse, name: str) -> None:
    """Refuse to store a method under the name of a score file, which is part of every run."""
    if warehouse.rows("from stored_methods where method_id = method_id(null, ?)", name):
        raise NcdbError(
            f'The name "{name}" is taken by a score file in this warehouse. '
            f"Rename the method's file, or run `ncdb methods --remove {name}`."
        )
