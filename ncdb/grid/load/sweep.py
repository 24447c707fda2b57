"""Turns vectors into every setting's scores, by running sql/grid/load on batches of bounded size."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from ncdb.errors import NcdbError
from ncdb.grid.load.staging import STAGED_RUN, VECTORS_REMOVED
from ncdb.stats.spans import STORED_ROLES
from ncdb.warehouse import Warehouse
from ncdb.warehouse.arrow import to_blobs, to_list_column, to_matrix
from ncdb.warehouse.connection import LONG_WAIT_SECONDS, open_for_reading
from ncdb.warehouse.sql import read_sql

Rows = dict[str, pa.Table]
"""New rows, by the name of their table."""

BATCH_BYTES = 20_000_000
_MAX_BATCH_SEQUENCES = 1024
"""With a narrow model, a batch's samples and scores take more memory than its vectors."""
_COMMIT_BYTES = 30_000_000
"""Small commits would be written twice, to the log and then to the file."""


def unswept_compounds(staging: Warehouse) -> dict[str, int]:
    """Count the sequences of each compound that has no scores yet, in the order of the stored vectors."""
    query = """
        select compound, count(*) from stored_sequences anti join stored_pieces using (compound)
        group by compound order by compound
    """
    return dict(staging.rows(query))


def split_compounds(n_sequences: Mapping[str, int], limit: int) -> Iterator[list[str]]:
    """Yield lists of consecutive compounds with at most `limit` sequences. A larger compound comes alone."""
    compounds: list[str] = []
    size = 0
    for compound, count in n_sequences.items():
        if compounds and size + count > limit:
            yield compounds
            compounds, size = [], 0
        compounds.append(compound)
        size += count
    if compounds:
        yield compounds


class Sweep:
    def __init__(self, staging: Warehouse, db: Path, sequence_bytes: int) -> None:
        self._staging = staging
        self._db = db
        self._batch_size = min(max(1, BATCH_BYTES // sequence_bytes), _MAX_BATCH_SEQUENCES)
        staging.execute(read_sql("grid/load/sweep_samples"))
        [(*self._layers, self._width)] = staging.rows(
            "select first_layer, last_layer, width from stored_runs"
        )
        spans = staging.rows("select first_layer, last_layer from layer_spans order by all")
        self._parameters = {"run": STAGED_RUN, "layers": self._layers, "spans": spans}

    def score(self, n_sequences: Mapping[str, int], advance: Callable[[int], object]) -> None:
        """Score these compounds under every setting, and save the results in the staging file."""
        unsaved: list[Rows] = []
        with closing(self._score_in_threads(n_sequences)) as scored:
            for results in scored:
                unsaved.append(results)
                advance(len(results["stored_pieces"]))
                if sum(rows.nbytes for results in unsaved for rows in results.values()) > _COMMIT_BYTES:
                    self._save(unsaved)
                    unsaved = []
        if unsaved:
            self._save(unsaved)

    def _save(self, unsaved: list[Rows]) -> None:
        # One transaction, since a compound's rows in stored_pieces mark all its results as saved.
        with self._staging.transaction():
            for table in unsaved[0]:
                self._staging.insert(table, pa.concat_tables(results[table] for results in unsaved))

    def _score_in_threads(self, n_sequences: Mapping[str, int]) -> Generator[Rows, None, None]:
        """Score several batches at once, since one query's UDF calls would leave the other cores idle."""
        n_threads = self._staging.value("select current_setting('threads')")
        pending: deque[Future[Rows]] = deque()
        with threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(n_threads) as threads:
            for compounds in split_compounds(n_sequences, self._batch_size):
                sequences = self._staging.table("from sweep_sequences where compound in ?", compounds)
                samples = self._staging.table("from sweep_samples where compound in ?", compounds)
                cursor = Warehouse(self._staging.connection.cursor())
                pending.append(threads.submit(self._score_compounds, cursor, sequences, samples))
                if len(pending) > n_threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _score_compounds(self, cursor: Warehouse, sequences: pa.Table, samples: pa.Table) -> Rows:
        cosines, sums, subwords = [], [], []
        with cursor:
            for start in range(0, len(sequences), self._batch_size):
                batch = sequences.slice(start, self._batch_size)
                with cursor.registered(batch=self._pack_vectors(batch, self._read_vectors(cursor, batch))):
                    cosines.append(cursor.table(read_sql("grid/load/sequence_cosines"), **self._parameters))
                    sums.append(cursor.table(read_sql("grid/load/sample_sums")))
                    subwords.append(cursor.table(read_sql("grid/load/subword_counts"), run=STAGED_RUN))
            all_cosines = pa.concat_tables(cosines)
            with cursor.registered(
                swept_sequences=sequences,
                swept_samples=samples,
                swept_cosines=all_cosines,
                swept_sums=pa.concat_tables(sums),
            ):
                scores = cursor.table(read_sql("grid/load/scores"), **self._parameters)
        return {
            "stored_cosines": all_cosines.filter(pc.field("pooling") != "concat"),
            "stored_scores": scores,
            "stored_pieces": pa.concat_tables(subwords),
        }

    def _pack_vectors(self, batch: pa.Table, vectors: pa.Table) -> pa.Table:
        """Give each sequence its vectors as one blob, since DuckDB is slow to gather lists of floats."""
        keys = pc.unique(batch["vector_key"])
        first_layer, last_layer = self._layers
        means = np.zeros(
            (len(keys), len(STORED_ROLES), last_layer - first_layer + 1, self._width), np.float32
        )
        n_pieces, windowed = np.zeros(means.shape[:2], np.int32), np.zeros(len(keys), bool)
        for rows in filter(len, vectors.to_batches()):
            passage = pc.index_in(rows["vector_key"], keys).to_numpy()
            role = pc.index_in(rows["role"], pa.array(STORED_ROLES)).to_numpy()
            means[passage, role, rows["layer"].to_numpy() - first_layer] = to_matrix(rows["vector"])
            n_pieces[passage, role], windowed[passage] = rows["n_pieces"], rows["windowed"]
        packed = pa.table(
            {
                "n_pieces": to_list_column(n_pieces),
                "windowed": windowed,
                "vectors": to_blobs(means.reshape(len(keys), -1)),
            }
        )
        if len(keys) < len(batch):
            packed = packed.take(pc.index_in(batch["vector_key"], keys))
        return pa.table(batch.columns + packed.columns, batch.column_names + packed.column_names)

    def _read_vectors(self, staging: Warehouse, batch: pa.Table) -> pa.Table:
        """Read a batch's vectors from the staging file, or from the warehouse if another run has them."""
        staged = _stored_vectors(staging, batch)
        if not len(missing := _without_vectors(batch, staged)):
            return staged
        with Warehouse(open_for_reading(self._db, LONG_WAIT_SECONDS)) as warehouse:
            published = _stored_vectors(warehouse, missing)
        if len(_without_vectors(missing, published)):
            raise NcdbError(VECTORS_REMOVED)
        return pa.concat_tables([staged, published])


def _stored_vectors(warehouse: Warehouse, sequences: pa.Table) -> pa.Table:
    first, last = pc.min_max(sequences["compound"]).as_py().values()
    with warehouse.registered(batch_sequences=sequences):
        return warehouse.table(read_sql("grid/load/batch_vectors"), first_compound=first, last_compound=last)


def _without_vectors(sequences: pa.Table, vectors: pa.Table) -> pa.Table:
    return sequences.filter(pc.invert(pc.is_in(sequences["vector_key"], vectors["vector_key"])))
