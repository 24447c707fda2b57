"""The long steps of a load. Each works in the staging file, and resumes from whatever that holds."""

import logging
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.grid.load import encoding, staging
from ncdb.grid.load.encoders import start_encoder
from ncdb.grid.load.outcome import Outcome
from ncdb.grid.load.plan import Plan
from ncdb.grid.load.sweep import Sweep, split_compounds, unswept_compounds
from ncdb.inputs.corpus.sampling import sample_corpus, sample_rated
from ncdb.inputs.text import counted
from ncdb.progress import progress
from ncdb.warehouse import Warehouse
from ncdb.warehouse.compaction import describe_size
from ncdb.warehouse.connection import create_if_missing
from ncdb.workers import Workers

log = logging.getLogger(__name__)

SEQUENCES_BETWEEN_DROPS = 2048

# For each layer span and both poolings, a sequence stores 10 floats, and a sample 19 for each aggregation.
_SEQUENCE_BYTES_PER_SPAN = 2 * 10 * 4
_SAMPLE_BYTES_PER_SPAN = 2 * 2 * 19 * 4
_SPARE_BYTES = 50_000_000


def stage_sample(plan: Plan, workers: Workers, outcome: Outcome) -> None:
    if staging.holds_sample(plan):
        return
    request = plan.request
    with outcome.timing("sampling"):
        if request.corpus:
            inputs = replace(request.inputs, max_sequences=plan.max_sequences)
            sample = sample_corpus(request.corpus, plan.compounds, inputs, workers)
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
    # Arrow would hold on to the memory that the sweep has freed, which DuckDB and NumPy need next.
    pa.default_memory_pool().release_unused()


def _encode_and_sweep(staged: Warehouse, plan: Plan, workers: Workers, outcome: Outcome) -> None:
    db = plan.request.db
    n_missing = outcome.n_encoded = encoding.list_missing(staged, db)
    unswept = unswept_compounds(staged)

    # Vectors that will be dropped are encoded, swept and deleted in rounds, so that they never fill the disk.
    def round_size() -> int:
        if plan.keep_vectors:
            return sum(unswept.values())
        return max(SEQUENCES_BETWEEN_DROPS, workers.n_tasks() * encoding.CHUNK_PASSAGES)

    _require_disk(staged, plan, n_missing, max(round_size(), *unswept.values(), 0))
    with outcome.timing("searching"):
        sweep = Sweep(staged, db, encoding.sequence_bytes(plan.spec))
    with outcome.timing("starting"):
        encode = start_encoder(plan.spec, plan.request.device, workers, n_missing) if n_missing else None
    progress_bar = partial(progress, unit=" sentences", is_lasting=True)
    with ExitStack() as bars:
        encoded = bars.enter_context(progress_bar("Encoding", total=n_missing))
        swept = None
        while unswept:
            # Each round is sized anew, since a cluster's workers come and go.
            compounds = next(split_compounds(unswept, round_size()))
            if encode:
                with outcome.timing("encoding"):
                    encoding.encode_missing(staged, plan.spec, encode, compounds, encoded.update)
            if len(compounds) == len(unswept):
                # Dropping the model frees its memory for the sweep.
                encode = None
                encoded.close()
            if swept is None:
                swept = bars.enter_context(progress_bar("Searching", total=sum(unswept.values())))
            with outcome.timing("searching"):
                sweep.score({compound: unswept.pop(compound) for compound in compounds}, swept.update)
            if not plan.keep_vectors:
                staged.execute("delete from stored_vectors where compound <= ?", compounds[-1])
                staged.execute("checkpoint")


def _require_disk(staged: Warehouse, plan: Plan, n_missing: int, n_per_round: int) -> None:
    """Report how much disk the load needs, and refuse to start hours of work if there is too little."""
    [(n_compounds, n_sequences, n_staged, n_samples)] = staged.rows("""
        select n_compounds, n_sequences, (select count(distinct vector_key) from stored_vectors),
            n_compounds * (select count(*) from sample_grid) + (select count(*) from resamples) // 10
        from runs
        """)
    spec, folder = plan.spec, plan.request.db.parent
    vector_bytes = encoding.sequence_bytes(spec) // (2 if spec.is_rounded else 1)
    n_spans = spec.n_layers * (spec.n_layers + 1) // 2
    scores = n_spans * (n_sequences * _SEQUENCE_BYTES_PER_SPAN + n_samples * _SAMPLE_BYTES_PER_SPAN)
    published = scores + plan.keep_vectors * (n_missing + n_staged) * vector_bytes
    needed = published + scores + min(n_missing, n_per_round) * vector_bytes + _SPARE_BYTES
    log.info(
        f"The sample has {counted(n_sequences, 'sentence')} of {counted(n_compounds, 'compound')}, "
        f"{n_missing:,} of them to encode. The run will take about {describe_size(published)} of disk, and "
        f"{describe_size(needed)} while it loads."
    )
    if needed > (free := shutil.disk_usage(folder).free):
        raise NcdbError(
            f"The load needs {describe_size(needed)} of disk, and {folder} has {describe_size(free)} free. "
            "Free some, or use --round-vectors, --drop-vectors, fewer --layers, "
            "a lower --max-sequences or another --db."
        )
