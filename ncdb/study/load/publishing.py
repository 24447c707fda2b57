"""Moves a finished run from its staging file into the warehouse."""

from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.connection import attach
from ncdb.warehouse.runs import delete_rows_of
from ncdb.warehouse.views import show_other_columns

_STAGED_TABLES = ("runs", "compounds", "sequences", "groups", "pieces", "cosines", "scores")


def copy_run(warehouse: duckdb.DuckDBPyConnection, staging_file: Path, run: str) -> None:
    """Within the caller's transaction, put the staged run in place of whatever has that name."""
    attach(warehouse, staging_file, "staging", write=False)
    delete_rows_of(warehouse, run=run)
    for table in _STAGED_TABLES:
        warehouse.execute(
            f"insert into stored_{table} by name select * replace (? as run) from staging.stored_{table}",
            [run],
        )
    show_other_columns(warehouse)


def copy_vectors(warehouse: duckdb.DuckDBPyConnection, run: str) -> None:
    lacking = warehouse.sql(
        "select distinct vector_key from stored_sequences anti join stored_vectors using (vector_key) "
        "where run = ?",
        params=[run],
    ).to_arrow_table()
    warehouse.register("lacking", lacking)
    unstaged = "select 1 from lacking anti join staging.stored_vectors using (vector_key) limit 1"
    if warehouse.execute(unstaged).fetchall():
        raise NcdbError("Vectors that this load shares with a run were just removed. Run it again.")
    warehouse.execute(
        "insert into stored_vectors select * from staging.stored_vectors semi join lacking using (vector_key)"
    )
