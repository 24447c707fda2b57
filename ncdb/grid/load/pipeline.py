"""The order of a load's steps, and what each can skip."""

import logging
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.stored import complete_leaderboards
from ncdb.grid.load import encoding, evaluation, publishing, staging
from ncdb.grid.load.disk import announce_disk
from ncdb.grid.load.plan import LoadRequest, Plan, plan_load
from ncdb.grid.load.progress import Outcome, progress_bar
from ncdb.grid.load.sweep import Sweep, bundles, unswept_compounds
from ncdb.grid.load.workers import LocalWorkers, Workers
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.inputs.records import Sample
from ncdb.warehouse import runs
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.connection import connect_patiently, create_if_missing, writing
from ncdb.warehouse.samples import now

__all__ = ["LoadRequest", "Outcome", "load"]

log = logging.getLogger(__name__)

SEQUENCES_BETWEEN_DROPS = 2048


def load(request: LoadRequest, workers: Workers | None = None) -> Outcome:
    plan, outcome = plan_load(request), Outcome()
    staging_file = staging.staging_path(request.warehouse, plan.signature)
    ratings = evaluation.GivenRatings(request.ratings, request.rating_files, request.rating_set)
    if plan.stored and plan.is_loaded:
        log.info('Run "%s" is loaded already.', plan.stored.name)
        outcome.run = plan.stored.name
        _revisit(request.warehouse, outcome.run, ratings, plan.keep_vectors, plan.stored.has_vectors)
        staging.discard_if_published(staging_file, plan.stored.max_sequences)
    else:
        try:
            _stage(request, plan, staging_file, workers or LocalWorkers(), outcome)
            log.info("Publishing, and correlating with the ratings.")
            with outcome.timing("storing"), writing(request.warehouse) as warehouse:
                outcome.run, earlier_sets = publishing.publish(warehouse, staging_file, plan, request.run)
                with outcome.timing("sweeping"):
                    _conclude(warehouse, outcome.run, ratings, plan.keep_vectors, earlier_sets)
        except BaseException:
            if staging_file.exists():
                log.warning("The load is unfinished, and its work is kept. The same command resumes it.")
            raise
        staging.discard(staging_file)
    if plan.stored and plan.stored.has_vectors and not plan.keep_vectors:
        compact(request.warehouse)
    return outcome


def _stage(request: LoadRequest, plan: Plan, staging_file: Path, workers: Workers, outcome: Outcome) -> None:
    """Sample, encode and sweep, carrying on from whatever the staging file holds."""
    if not staging.holds_sample(staging_file, plan.sampling.max_sequences, plan.keep_vectors):
        with outcome.timing("sampling"):
            sample = _sample(request, plan, workers)
            with staging.opened(staging_file) as staged:
                staging.save_sample(
                    staged, plan, sample, request.corpus.group_by if request.corpus else None, request.note
                )
    create_if_missing(request.warehouse)
    with staging.opened(staging_file) as staged:
        _encode_and_sweep(staged, request.warehouse, plan, workers, outcome)
    # Arrow would keep the sweep's memory, which DuckDB and NumPy need next.
    pa.default_memory_pool().release_unused()


def _sample(request: LoadRequest, plan: Plan, workers: Workers) -> Sample:
    if request.corpus:
        sample = sample_corpus(request.corpus, plan.compounds, plan.sampling, map_files=workers.map)
    else:
        sample = sample_rated(request.ratings)
    if not any(sample.sequences.values()):
        problem = "The corpus has no usable sentence for any of the compounds. Check --corpus."
        raise NcdbError("\n".join([problem, *sample.notes]))
    return sample


def _encode_and_sweep(
    staged: duckdb.DuckDBPyConnection, db: Path, plan: Plan, workers: Workers, outcome: Outcome
) -> None:
    with connect_patiently(db) as warehouse:
        published_keys = encoding.stored_keys(warehouse)
    n_missing = outcome.n_encoded = encoding.list_missing(staged, published_keys)
    unswept = unswept_compounds(staged)

    # Vectors that will be dropped are swept and deleted as they come, so they never fill the disk.
    def portion_size() -> int:
        if plan.keep_vectors:
            return sum(unswept.values())
        return max(SEQUENCES_BETWEEN_DROPS, workers.n_tasks() * encoding.CHUNK_PASSAGES)

    n_held = max(portion_size(), *unswept.values(), 0)
    announce_disk(staged, db, plan.spec, n_missing, n_held)
    with outcome.timing("sweeping"):
        sweep = Sweep(staged, db, encoding.sequence_bytes(plan.spec))
    with outcome.timing("starting"):
        encode = workers.start(plan.spec, n_missing) if n_missing else None
    with ExitStack() as bars:
        encoded = bars.enter_context(progress_bar("Encoding", n_missing))
        swept = None
        while unswept:
            # Sized anew each time, since a cluster's workers come and go.
            portion = next(bundles(unswept, portion_size()))
            if encode:
                with outcome.timing("encoding"):
                    encoding.encode_missing(staged, plan.spec, encode, portion, encoded.update)
            if len(portion) == len(unswept):
                # The sweep can use the model's memory.
                encode = None
                encoded.close()
            if swept is None:
                swept = bars.enter_context(progress_bar("Sweeping", sum(unswept.values())))
            with outcome.timing("sweeping"):
                sweep.score({compound: unswept.pop(compound) for compound in portion}, swept.update)
            if not plan.keep_vectors:
                staged.execute("delete from stored_vectors where compound <= ?", [portion[-1]])
                staged.execute("checkpoint")


def _revisit(
    db: Path, run: str, ratings: evaluation.GivenRatings, keep_vectors: bool, has_vectors: bool
) -> None:
    """Write only if the ratings, the latest run or the wish for vectors has changed."""
    with connect_patiently(db) as warehouse:
        name = evaluation.rating_set_name(warehouse, ratings)
        is_selected = warehouse.execute("select selected_run(), selected_rating_set()").fetchall() == [
            (run, name)
        ]
        if (
            is_selected
            and evaluation.is_stored(warehouse, name, ratings.ratings)
            and keep_vectors == has_vectors
        ):
            return
    with writing(db) as warehouse:
        runs.require_run(warehouse, run)
        _conclude(warehouse, run, ratings, keep_vectors, [])


def _conclude(
    warehouse: duckdb.DuckDBPyConnection,
    run: str,
    ratings: evaluation.GivenRatings,
    keep_vectors: bool,
    earlier_sets: list[str],
) -> None:
    """Make the run the latest, with these ratings as its default."""
    warehouse.execute("update stored_runs set loaded_at = ? where run = ?", [now(), run])
    if not keep_vectors:
        runs.drop_vectors(warehouse, run)
    evaluation.evaluate(warehouse, run, evaluation.store_ratings(warehouse, ratings), as_default=True)
    for earlier in earlier_sets:
        evaluation.evaluate(warehouse, run, earlier, as_default=False)
    complete_leaderboards(warehouse)
