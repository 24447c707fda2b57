"""Runs a method on a sample, and stores its scores. Every command that scores goes through here."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import MIN_LENGTHS, Compound, RatingSet, Sample
from ncdb.methods.base import Method
from ncdb.methods.calibration import Calibration, fit_calibration
from ncdb.methods.precision import AUTO, EXACT, FAST, has_fast_precision, marked
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.samples import merge_sample, stored_compounds, stored_sample
from ncdb.warehouse.scores import MethodRecord, Scores, kinds_named, mark_outdated, store_method
from ncdb.workers import Workers

log = logging.getLogger(__name__)


def draw_sample(
    corpus: Corpus, compounds: Iterable[Compound], inputs: Inputs, workers: Workers = Workers()
) -> Sample:
    """Sample each compound's sentences and its groups', without the further long ones that the grid needs."""
    sample, size = sample_corpus(corpus, compounds, inputs, workers), inputs.max_sequences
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

    def __init__(self, method: Method, *, shows_caveat: bool = True, precision: str | None = None) -> None:
        """`precision` is the user's choice, or `auto`. Without one, the method runs as it is set up."""
        if precision not in (None, AUTO) and not method.takes_precision:
            raise UsageError(f"The method {method.name} has no precision to choose. Leave out --precision.")
        self.method = method
        self._must_choose = precision == AUTO and method.tolerates_bfloat16
        if precision == FAST and method.tolerates_bfloat16 and method.options.device not in ("auto", "cpu"):
            raise UsageError(
                f"{method.name} runs in {FAST} only on a CPU. Leave out --device or --precision."
            )
        if precision and precision != AUTO:
            self._use(precision)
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
            # Only a compound's context may be rounded, so without sentences there is nothing to choose.
            if sample.occurrences and self._must_choose:
                options = self.method.options
                self._choose(FAST if has_fast_precision(options.device, options.workers) else EXACT)
            if (sample.occurrences or not sample.has_corpus) and self._owes_caveat:
                self._owes_caveat = False
                if caveat := self.method.caveat():
                    log.warning("%s", caveat)
            if sample.has_corpus:
                self._latest = sample, self.method.score(sample)
            else:
                self._latest = sample, self.method.score_words(sample.compounds).without_sentences()
        return self._latest[1]

    def calibrate(self, ratings: RatingSet, sample: Sample, source: object) -> None:
        """Put all later scores on the scale of these ratings. The sample must hold what they rate."""
        # The new scale may magnify the rounding any number of times.
        self._choose(EXACT)
        self._calibration = fit_calibration(self.uncalibrated_scores(sample), ratings, sample, source)

    def follow_stored_run(
        self, warehouse: Warehouse, sample: Sample, corpus: object, inputs: Inputs, per_sentence: bool
    ) -> None:
        """Let `auto` keep to the precision of an earlier call's run, so that this call adds to that run."""
        if not self._must_choose:
            return
        stored = runs.stored_runs(warehouse)

        def run_in(precision: str) -> str | None:
            signature = self._signature(corpus, inputs, per_sentence, precision)
            return next((run.name for run in stored if run.signature == signature), None)

        if not (fast := run_in(FAST)):
            if run_in(EXACT):
                self._choose(EXACT)
        elif set(sample.compounds) <= set(stored_compounds(warehouse, fast)):
            # With nothing to encode, the processor does not matter, and asking torch takes a second.
            self._choose(FAST)

    def is_due(self, warehouse: Warehouse, run: str, is_default: bool) -> bool:
        """Say whether the run lacks the scores that the method would give it now, and may take them."""
        record = self.record
        if is_users_name(warehouse, record.method, run):
            log.warning(
                'Your own method "%s" has the name of one of ncdb\'s, so ncdb\'s is left out of run "%s". '
                "To get both, add yours under another name, and --remove this one.",
                *(record.method, run),
            )
            return False
        if "grid" in kinds_named(warehouse, record.method, run):
            log.warning(
                'Run "%s" already has the method "%s" from `ncdb load`, and keeps it.', run, record.method
            )
            return False
        signature = next(item.signature for item in runs.stored_runs(warehouse) if item.name == run)
        # A run of `ncdb score` stands for its method's options too, and later calls add to those scores.
        if signature.get("method") == record.method and (
            "calibration" in signature or not record.fingerprint or signature["reader"] != record.fingerprint
        ):
            rounded = f" They were computed in {signature['precision']}." if "precision" in signature else ""
            log.info(
                'In run "%s", only `ncdb score` changes the scores of %s.%s', run, record.method, rounded
            )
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
        record, precision = self.record, self.method.options.precision
        if not sample.has_corpus:
            # No option for reading or sampling text has had any effect.
            corpus = {"words": inputs.language}
            inputs = Inputs(language=inputs.language, head_first=inputs.head_first, max_sequences=0)
        signature = self._signature(corpus, inputs, per_sentence, precision)
        model = " + ".join(self.method.models) or record.method
        run = runs.open_run(
            warehouse,
            signature,
            inputs,
            model,
            revision=record.fingerprint or "",
            remarks=sample.remarks,
            precision=precision if self.method.takes_precision else None,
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

    def _choose(self, precision: str) -> None:
        """Settle `auto` for the whole job, unless that is done."""
        if self._must_choose and precision == FAST:
            log.info(
                "Precision: %s, which moved no score by more than 0.01 in tests. --precision changes it.",
                FAST,
            )
            self._use(FAST)
        self._must_choose = False

    def _use(self, precision: str) -> None:
        options = replace(self.method.options, precision=precision)
        if precision == FAST and self.method.tolerates_bfloat16:
            # A GPU rounds more than `auto` allows, and whatever is stored now may later serve `auto`.
            options = replace(options, device="cpu")
        self.method.set_up(options)

    def _signature(
        self, corpus: object, inputs: Inputs, per_sentence: bool, precision: str
    ) -> dict[str, Any]:
        more: dict[str, object] = {"calibration": asdict(self._calibration)} if self._calibration else {}
        if precision != EXACT:
            more["precision"] = precision
        fingerprint = self.method.fingerprint
        return runs.run_signature(
            corpus,
            inputs,
            method=self.method.name,
            reader=fingerprint and marked(fingerprint, precision),
            max_sequences=inputs.max_sequences,
            per_sentence=per_sentence,
            **more,
        )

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
