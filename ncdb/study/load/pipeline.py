"""The order of a load's steps, and what each can skip."""

import logging
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
from tqdm import tqdm

from ncdb.encode.models import DEFAULT_MODEL, Reading, plan_reading
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.sampling import Sampling, sample_corpus, sample_rated
from ncdb.inputs.matching.forms import Matching
from ncdb.inputs.records import Compound, RatingSet
from ncdb.study.load import encoding, evaluation, identity, publishing, staging
from ncdb.study.load.disk import announce_disk
from ncdb.study.load.sweep import Sweep, bundles, unswept_compounds
from ncdb.study.load.workers import LocalWorkers, Workers
from ncdb.warehouse import runs
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.connection import connect_patiently, create_if_missing, open_for_writing, writing

log = logging.getLogger(__name__)

SEQUENCES_BETWEEN_DROPS = 2048


@dataclass(frozen=True)
class LoadRequest:
    warehouse: Path
    ratings: RatingSet
    rating_files: tuple[Path, ...]
    corpus: Corpus | None
    """None if the ratings are per sentence, and so their own corpus."""
    matching: Matching = field(default_factory=Matching)
    sampling: Sampling = field(default_factory=Sampling)
    model: str = DEFAULT_MODEL
    layers: tuple[int, int] | None = None
    precision: str = "float32"
    run: str | None = None
    rating_set: str | None = None
    keep_vectors: bool | None = None
    """None leaves a stored run as it is, and keeps a new run's."""
    note: str | None = None


@dataclass
class Outcome:
    run: str = ""
    n_encoded: int = 0
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By step: sampling, starting (the model), encoding, storing (the vectors) and sweeping."""

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step] += time.perf_counter() - start


def load(request: LoadRequest, workers: Workers | None = None) -> Outcome:
    if request.warehouse.exists():
        # A foreign or newer file should be refused before any download.
        connect_patiently(request.warehouse).close()
    job = _Load(request, workers or LocalWorkers())
    try:
        job.finish()
    except BaseException:
        if job.staging_file.exists():
            log.warning("The load is unfinished, and its work is kept. The same command resumes it.")
        raise
    return job.outcome


class _Load:
    def __init__(self, request: LoadRequest, workers: Workers) -> None:
        self.request, self.workers, self.outcome = request, workers, Outcome()
        self.reading: Reading = plan_reading(request.model, request.layers, request.precision)
        self.compounds: tuple[Compound, ...] = request.ratings.compounds
        self.sampling = request.sampling
        self.signature: Mapping[str, Any] = identity.signature_of(
            self.reading, self.compounds, self._corpus_signature(), request.matching, self.sampling
        )
        self.stored: identity.StoredRun | None = None
        if request.warehouse.exists():
            with connect_patiently(request.warehouse) as warehouse:
                self.stored = identity.find_run(warehouse, request.run, self.signature, self.compounds)
                if self.stored and self.stored.signature != self.signature:
                    self.signature = self.stored.signature
                    self.compounds = identity.stored_compounds(warehouse, self.stored.name)
        if self.stored and self.stored.max_sequences > self.sampling.max_sequences:
            log.info(
                'Run "%s" keeps its %d sequences a compound.', self.stored.name, self.stored.max_sequences
            )
            self.sampling = replace(self.sampling, max_sequences=self.stored.max_sequences)
        as_stored = self.stored is None or self.stored.has_vectors
        self.keep_vectors = as_stored if request.keep_vectors is None else request.keep_vectors
        self.staging_file = staging.staging_path(request.warehouse, self.signature)

    def finish(self) -> None:
        stored = self.stored
        wants_vectors_back = stored and self.keep_vectors and not stored.has_vectors
        if stored and stored.max_sequences == self.sampling.max_sequences and not wants_vectors_back:
            log.info('Run "%s" is loaded already.', stored.name)
            self.outcome.run = stored.name
            if not self._is_evaluated(stored.name) or stored.has_vectors != self.keep_vectors:
                with writing(self.request.warehouse) as warehouse:
                    runs.require_run(warehouse, stored.name)
                    self._conclude(warehouse)
            staging.discard_if_published(self.staging_file, stored.max_sequences)
        else:
            if not staging.holds_sample(self.staging_file, self.sampling.max_sequences, self.keep_vectors):
                with self.outcome.timing("sampling"):
                    self._sample()
            create_if_missing(self.request.warehouse)
            with closing(open_for_writing(self.staging_file, patience=0)) as staged:
                self._encode_and_sweep(staged)
            self._publish()
            staging.discard(self.staging_file)
        if stored and stored.has_vectors and not self.keep_vectors:
            compact(self.request.warehouse)

    def _corpus_signature(self) -> object:
        if self.request.corpus:
            return self.request.corpus.signature(ordered=self.sampling.order == "first")
        # Not the file's hash, which a corrected rating would change.
        sentences = [
            (item.compound, item.text, item.modifier, item.head) for item in self.request.ratings.sentences
        ]
        return {identity.RATED_SENTENCES: identity.digest(sentences)}

    def _is_evaluated(self, run: str) -> bool:
        request = self.request
        with connect_patiently(request.warehouse) as warehouse:
            name = evaluation.rating_set_name(
                warehouse, request.ratings, request.rating_files, request.rating_set
            )
            selected = warehouse.execute("select selected_run(), selected_rating_set()").fetchall()
            return selected == [(run, name)] and evaluation.is_stored(warehouse, name, request.ratings)

    def _sample(self) -> None:
        request = self.request
        if request.corpus:
            sample = sample_corpus(
                request.corpus, self.compounds, request.matching, self.sampling, map_files=self.workers.map
            )
        else:
            sample = sample_rated(request.ratings)
        if not any(sample.sequences.values()):
            problem = "The corpus has no usable sentence for any of the compounds. Check --corpus."
            raise NcdbError("\n".join([problem, *sample.notes]))
        with closing(open_for_writing(self.staging_file, patience=0)) as staged:
            staging.save_sample(
                staged,
                self.reading,
                self.compounds,
                sample,
                self.signature,
                max_sequences=self.sampling.max_sequences,
                has_vectors=self.keep_vectors,
                group_by=request.corpus and request.corpus.group_by,
                note=request.note,
            )

    def _encode_and_sweep(self, staged: duckdb.DuckDBPyConnection) -> None:
        with connect_patiently(self.request.warehouse) as warehouse:
            published_keys = encoding.stored_keys(warehouse)
        n_missing = self.outcome.n_encoded = encoding.list_missing(staged, published_keys)
        unswept = unswept_compounds(staged)
        # Vectors that will be dropped are swept and deleted as they come, so they never fill the disk.
        portion_size = sum(unswept.values()) if self.keep_vectors else SEQUENCES_BETWEEN_DROPS
        portions = list(bundles(unswept, portion_size))
        n_held = max((sum(map(unswept.__getitem__, portion)) for portion in portions), default=0)
        announce_disk(staged, self.request.warehouse, self.reading, n_missing, n_held)
        with self.outcome.timing("sweeping"):
            sweep = Sweep(staged, self.request.warehouse, encoding.sequence_bytes(self.reading))
        with self.outcome.timing("starting"):
            encode = self.workers.start(self.reading) if n_missing else None
        with ExitStack() as bars:
            encoded = bars.enter_context(_progress("Encoding", n_missing))
            swept = None
            for portion in portions:
                if encode:
                    with self.outcome.timing("encoding"):
                        encoding.encode_missing(staged, encode, portion, encoded.update)
                if portion is portions[-1]:
                    # The sweep can use the model's memory.
                    encode = None
                    encoded.close()
                if swept is None:
                    swept = bars.enter_context(_progress("Sweeping", sum(unswept.values())))
                with self.outcome.timing("sweeping"):
                    sweep.score({compound: unswept[compound] for compound in portion}, swept.update)
                if not self.keep_vectors:
                    staged.execute("delete from stored_vectors where compound <= ?", [portion[-1]])
                    staged.execute("checkpoint")

    def _publish(self) -> None:
        log.info("Publishing, and correlating with the ratings.")
        with self.outcome.timing("storing"), writing(self.request.warehouse) as warehouse:
            # Asked again, since another load may have taken the name meanwhile.
            stored = identity.find_run(warehouse, self.request.run, self.signature, self.compounds)
            default_name = identity.name_after_model(self.reading.model, runs.run_names(warehouse))
            run = self.outcome.run = stored.name if stored else self.request.run or default_name
            query = "select rating_set from stored_evaluations where run = ?"
            earlier_sets = [name for (name,) in warehouse.execute(query, [run]).fetchall()]
            publishing.copy_run(warehouse, self.staging_file, run)
            if self.keep_vectors:
                publishing.copy_vectors(warehouse, run)
            swept_before = self.outcome.seconds["sweeping"]
            self._conclude(warehouse, earlier_sets)
            self.outcome.seconds["storing"] -= self.outcome.seconds["sweeping"] - swept_before

    def _conclude(self, warehouse: duckdb.DuckDBPyConnection, earlier_sets: Sequence[str] = ()) -> None:
        """Make the run the latest, with these ratings as its default."""
        request, run = self.request, self.outcome.run
        warehouse.execute("update stored_runs set loaded_at = ? where run = ?", [staging.now(), run])
        if not self.keep_vectors:
            runs.drop_vectors(warehouse, run)
        with self.outcome.timing("sweeping"):
            name = evaluation.rating_set_name(
                warehouse, request.ratings, request.rating_files, request.rating_set
            )
            evaluation.store_ratings(warehouse, name, request.ratings, request.rating_files)
            evaluation.evaluate(warehouse, run, name, as_default=True)
            for earlier in earlier_sets:
                evaluation.evaluate(warehouse, run, earlier, as_default=False)


def _progress(step: str, total: int) -> "tqdm[Any]":
    # A log file gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 15
    return tqdm(
        desc=step,
        total=total,
        unit=" sequences",
        smoothing=0.05,
        mininterval=interval,
        maxinterval=interval * 10,
        disable=not total,
    )
