"""The long steps of a load. Each works in the staging file, and carries on from whatever that holds."""

from contextlib import ExitStack
from dataclasses import replace

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.grid.load import encoding, staging
from ncdb.grid.load.disk import announce_disk
from ncdb.grid.load.plan import Plan
from ncdb.grid.load.progress import Outcome, progress_bar
from ncdb.grid.load.sweep import Sweep, bundles, unswept_compounds
from ncdb.grid.load.workers import Workers
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import create_if_missing

SEQUENCES_BETWEEN_DROPS = 2048


def stage_sample(plan: Plan, workers: Workers, outcome: Outcome) -> None:
    if staging.holds_sample(plan):
        return
    request = plan.request
    with outcome.timing("sampling"):
        if request.corpus:
            inputs = replace(request.inputs, max_sequences=plan.max_sequences)
            sample = sample_corpus(request.corpus, plan.compounds, inputs, map_files=workers.map)
        else:
            sample = sample_rated(request.ratings.ratings)
        if not any(sample.sequences.values()):
            problem = "The corpus has no usable sentence for any of the compounds. Check --corpus."
            raise NcdbError("\n".join([problem, *sample.remarks]))
        staging.save_sample(plan, sample)


def encode_and_sweep(plan: Plan, workers: Workers, outcome: Outcome) -> None:
    """Encode the sentences that no run has encoded, and score every setting."""
    create_if_missing(plan.request.db)
    with staging.opened(plan) as staged:
        _encode_and_sweep(staged, plan, workers, outcome)
    # Arrow would keep the sweep's memory, which DuckDB and NumPy need next.
    pa.default_memory_pool().release_unused()


def _encode_and_sweep(staged: Warehouse, plan: Plan, workers: Workers, outcome: Outcome) -> None:
    db = plan.request.db
    n_missing = outcome.n_encoded = encoding.list_missing(staged, db)
    unswept = unswept_compounds(staged)

    # Vectors that will be dropped are swept and deleted as they come, so they never fill the disk.
    def portion_size() -> int:
        if plan.keep_vectors:
            return sum(unswept.values())
        return max(SEQUENCES_BETWEEN_DROPS, workers.n_tasks() * encoding.CHUNK_PASSAGES)

    announce_disk(staged, db, plan.spec, n_missing, max(portion_size(), *unswept.values(), 0))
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
                # Dropping the model frees its memory for the sweep.
                encode = None
                encoded.close()
            if swept is None:
                swept = bars.enter_context(progress_bar("Sweeping", sum(unswept.values())))
            with outcome.timing("sweeping"):
                sweep.score({compound: unswept.pop(compound) for compound in portion}, swept.update)
            if not plan.keep_vectors:
                staged.execute("delete from stored_vectors where compound <= ?", portion[-1])
                staged.execute("checkpoint")
