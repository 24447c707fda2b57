"""Keeps whatever grows with the corpus in a temporary folder, so that memory does not grow with it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import duckdb
import pyarrow as pa

from ncdb.batches import Spool
from ncdb.drafts import NO_ROOM, draft_folder
from ncdb.errors import NcdbError
from ncdb.finding.words import Columns
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import hide_progress
from ncdb.warehouse.sql import read_sql
from ncdb.workers import Workers
from ncdb.workers.cores import count_cores

_MEGABYTES_PER_THREAD = 250
_MIN_MEGABYTES = 500
_MAX_THREADS = 4


class Scratch(Warehouse):
    """A database that spills to disk, a file for the tokenised blocks, and the workers that fill both."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, blocks: Spool[Any], workers: Workers) -> None:
        super().__init__(connection)
        self.blocks, self.workers = blocks, workers

    def arrays(self, sql: str, *values: object) -> Columns:
        return dict(self.execute(sql, *values).fetchnumpy())

    def batches(self, sql: str, n_rows: int, **named: object) -> Iterator[Columns]:
        """Yield a query's result in parts. Other statements may run meanwhile.

        If the last statement has parameters, DuckDB holds its whole result in memory.
        """
        with closing(self.connection.cursor()) as cursor:
            for batch in Warehouse(cursor).query(sql, **named).to_arrow_reader(n_rows):
                yield {name: _unpacked(batch[name]) for name in batch.schema.names}

    def append(self, table: str, columns: Columns) -> None:
        """Add rows to a table. The columns must be in the table's order."""
        self.connection.from_arrow(pa.table(columns)).insert_into(table)

    def fill(self, table: str, function: Callable[[Any], Columns], items: Iterable[Any]) -> None:
        """Have the workers apply a function to each item, and add its results to a table."""
        for columns in self.workers.map(function, items):
            self.append(table, columns)


def _unpacked(column: pa.Array) -> Any:
    values = column.to_numpy(zero_copy_only=False)
    return values.tolist() if values.dtype == object else values


@contextmanager
def open_scratch(workers: Workers) -> Iterator[Scratch]:
    threads = min(count_cores(), _MAX_THREADS)
    megabytes = max(threads * _MEGABYTES_PER_THREAD, _MIN_MEGABYTES)
    try:
        with draft_folder(Path(gettempdir())) as folder, closing(Spool[Any]()) as blocks:
            settings = {"memory_limit": f"{megabytes}MB", "temp_directory": folder, "threads": threads}
            connection = duckdb.connect(config={name: str(value) for name, value in settings.items()})
            with Scratch(connection, blocks, workers) as scratch:
                hide_progress(connection)
                scratch.execute(read_sql("finding/tables"))
                yield scratch
    except (OSError, duckdb.Error) as error:
        if any(sign in str(error) for sign in (*map(os.strerror, NO_ROOM), "max_temp_directory_size")):
            raise NcdbError(
                f"{gettempdir()} has no room for the counts, which need several times the size of the text. "
                "Set TMPDIR to a folder on a larger disk."
            ) from error
        raise
