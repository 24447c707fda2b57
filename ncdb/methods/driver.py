"""Runs a method on a sample, and stores its scores. Every command that scores goes through here."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, replace

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import MIN_LENGTHS, Compound, RatingSet, Sample
from ncdb.methods.base import Method
from ncdb.methods.calibration import Calibration, fit_calibration
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.samples import merge_sample, stored_sample
from ncdb.warehouse.scores import MethodRecord, Scores, kinds_named, mark_outdated, store_method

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
    if not sample.has_corpus:
        return sample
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
            if (sample.occurrences or not sample.has_corpus) and self._owes_caveat:
                self._owes_caveat = False
                if caveat := self.method.caveat():
                    log.warning("%s", caveat)
            self._latest = sample, self.method.score(sample) if sample.has_corpus else self._of_words(sample)
        return self._latest[1]

    def _of_words(self, sample: Sample) -> Scores:
        """Score the words alone. Whatever the method, each row says that it had no sentences."""
        table = self.method.score_words(sample.compounds).table
        for name in ("n_sequences", "n_used"):
            zeros = pa.repeat(0, len(table)).cast(table[name].type)
            table = table.set_column(table.column_names.index(name), name, zeros)
        return Scores(table)

    def calibrate(self, ratings: RatingSet, sample: Sample, source: object) -> None:
        """Put all later scores on the scale of these ratings. The sample must hold what they rate."""
        self._calibration = fit_calibration(self.uncalibrated_scores(sample), ratings, sample, source)

    def is_due(self, warehouse: Warehouse, run: str, is_default: bool) -> bool:
        """Say whether the run lacks the scores that the method would give it now, and may take them."""
        record = self.record
        if is_users_name(warehouse, record.method, run):
            log.warning(
                'Your own method "%s" keeps ncdb\'s of that name out of run "%s". '
                "To get both, add yours under another name, and --remove this one.",
                *(record.method, run),
            )
            return False
        if "grid" in kinds_named(warehouse, record.method, run):
            log.warning('Run "%s" has "%s" from its load already, and keeps it.', run, record.method)
            return False
        signature = next(item.signature for item in runs.stored_runs(warehouse) if item.name == run)
        # A run of `ncdb score` stands for its method's options too, and later calls add to those scores.
        if signature.get("method") == record.method and (
            "calibration" in signature or not record.fingerprint or signature["reader"] != record.fingerprint
        ):
            log.info('In run "%s", only `ncdb score` changes the scores of %s.', run, record.method)
            return False
        query = "select fingerprint, scale, is_default from methods_per_run where run = ? and method = ?"
        stored = warehouse.rows(query, run, record.method)
        return record.fingerprint is None or stored != [(record.fingerprint, record.scale, is_default)]

    def store(self, warehouse: Warehouse, run: str, sample: Sample, is_default: bool) -> None:
        """Store the scores of a run's whole sample."""
        store_method(warehouse, self.record, self.score(sample), run, is_default=is_default)
        self.method.cache.store(warehouse, run)

    def store_as_run(
        self, warehouse: Warehouse, sample: Sample, corpus: object, inputs: Inputs, per_sentence: bool
    ) -> str:
        """Store a sample and its scores in a run without a grid, and return the run's name.

        `corpus` is the corpus's signature. Calls that differ only in their compounds share one run. A sample
        without a corpus goes into a run of its own kind, whose `max_sequences` is 0.
        """
        record = self.record
        if not sample.has_corpus:
            # No option for reading or sampling text has had any effect.
            corpus = {"words": inputs.language}
            inputs = Inputs(language=inputs.language, head_first=inputs.head_first, max_sequences=0)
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
        model = " + ".join(self.method.models) or record.method
        run = runs.open_run(
            warehouse, signature, inputs, model, revision=record.fingerprint or "", remarks=sample.remarks
        )
        require_own_name(warehouse, record.method, run)
        self._drop_other_scores(warehouse, run)
        if merge_sample(warehouse, run, sample):
            mark_outdated(warehouse, run)
        if record.fingerprint is None:
            # Nothing shows whether the method is still the one that scored the run's other compounds.
            self.store(warehouse, run, stored_sample(warehouse, run), is_default=True)
            return run
        # The signature holds the fingerprint. Here it would claim that all the run's compounds are scored.
        record, names = replace(record, fingerprint=None), [compound.name for compound in sample.compounds]
        store_method(warehouse, record, self.score(sample), run, is_default=True, compounds=names)
        self.method.cache.store(warehouse, run)
        return run

    def _drop_other_scores(self, warehouse: Warehouse, run: str) -> None:
        """Delete scores of other options, which `ncdb methods` of an earlier release may have put here."""
        query = """
            select method_id from stored_methods
            where method_id = method_id(?, ?) and (fingerprint != ? or scale != ?)
        """
        record = self.record
        scale = record.scale if self._calibration else None
        if method_id := warehouse.value(query, run, record.method, record.fingerprint, scale):
            warehouse.delete(method_id=method_id)


def is_users_name(warehouse: Warehouse, name: str, run: str | None) -> bool:
    """Say whether a score file, which is part of every run, or a query of this run has the name."""
    return bool(kinds_named(warehouse, name, run) & ({"file", "sql"} if run else {"file"}))


def require_own_name(warehouse: Warehouse, name: str, run: str | None = None) -> None:
    if is_users_name(warehouse, name, run):
        raise NcdbError(
            f'The name "{name}" is taken by a score file or a query in this warehouse. '
            f"Rename the method's file, or run `ncdb methods --remove {name}`."
        )
