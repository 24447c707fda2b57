"""Turns vectors into every setting's scores, by running sql/build on batches of bounded size."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.errors import NcdbError
from ncdb.load.staging import STAGED_RUN
from ncdb.warehouse.arrow import insert_rows, registered
from ncdb.warehouse.connection import connect_patiently, transaction
from ncdb.warehouse.sql import fetch_table, run_sql

BATCH_BYTES = 20_000_000


def unswept_compounds(staging: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """Each compound's number of sequences, in the order in which vectors are stored."""
    query = """
        select compound, count(*) from stored_sequences anti join stored_pieces using (compound)
        group by compound order by compound
    """
    return dict(staging.execute(query).fetchall())


def bundles(n_sequences: Mapping[str, int], limit: int) -> Iterator[list[str]]:
    """Consecutive compounds with at most `limit` sequences together, or one larger compound alone."""
    bundle: list[str] = []
    size = 0
    for compound, count in n_sequences.items():
        if bundle and size + count > limit:
            yield bundle
            bundle, size = [], 0
        bundle.append(compound)
        size += count
    if bundle:
        yield bundle


class Sweep:
    def __init__(self, staging: duckdb.DuckDBPyConnection, warehouse: Path, sequence_bytes: int) -> None:
        self._staging = staging
        self._warehouse = warehouse
        self._batch_size = max(1, BATCH_BYTES // sequence_bytes)
        run_sql(staging, "build/sweep_samples")

    def score(self, n_sequences: Mapping[str, int], advance: Callable[[int], object]) -> None:
        for compounds in bundles(n_sequences, self._batch_size):
            self._score_bundle(compounds, advance)

    def _score_bundle(self, compounds: Sequence[str], advance: Callable[[int], object]) -> None:
        staging = self._staging
        sequences = staging.sql(
            "select * from sweep_sequences where compound in ? order by compound, position",
            params=[compounds],
        ).to_arrow_table()
        cosines, sums, pieces = [], [], []
        # Outside the transaction, which would hold on to every batch of vectors until it ends.
        for start in range(0, len(sequences), self._batch_size):
            batch = sequences.slice(start, self._batch_size)
            with registered(staging, batch_vectors=self._vectors_of(batch), batch_sequences=batch):
                cosines.append(fetch_table(staging, "build/sequence_cosines", run=STAGED_RUN))
                sums.append(fetch_table(staging, "build/sample_sums"))
                pieces.append(fetch_table(staging, "build/pieces", run=STAGED_RUN))
            advance(len(batch))
        all_cosines, all_sums = pa.concat_tables(cosines), pa.concat_tables(sums)
        with (
            registered(staging, swept_sequences=sequences, swept_cosines=all_cosines, swept_sums=all_sums),
            transaction(staging),
        ):
            insert_rows(staging, "stored_cosines", all_cosines)
            run_sql(staging, "build/scores", run=STAGED_RUN)
            # These rows also mark the compounds as swept.
            insert_rows(staging, "stored_pieces", pa.concat_tables(pieces))

    def _vectors_of(self, batch: pa.Table) -> pa.Table:
        """From the staging file, and from the warehouse for what an earlier load encoded."""
        staged = _stored_vectors(self._staging, batch)
        if not len(missing := _without_vectors(batch, staged)):
            return staged
        with connect_patiently(self._warehouse) as warehouse:
            published = _stored_vectors(warehouse, missing)
        if len(_without_vectors(missing, published)):
            raise NcdbError("Vectors that this load shares with a run were just removed. Run it again.")
        return pa.concat_tables([staged, published])


def _stored_vectors(connection: duckdb.DuckDBPyConnection, sequences: pa.Table) -> pa.Table:
    first, last = (sequences["compound"][index].as_py() for index in (0, -1))
    with registered(connection, batch_sequences=sequences):
        return fetch_table(connection, "build/batch_vectors", first_compound=first, last_compound=last)


def _without_vectors(sequences: pa.Table, vectors: pa.Table) -> pa.Table:
    return sequences.filter(pc.invert(pc.is_in(sequences["vector_key"], vectors["vector_key"])))
