"""Choosing and removing runs."""

from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.sql import quote_name
from ncdb.warehouse.views import show_other_columns


def run_names(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Oldest first."""
    return [run for (run,) in connection.execute("select run from stored_runs order by loaded_at").fetchall()]


def require_run(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    if run not in (names := run_names(connection)):
        raise NcdbError(f'There is no run "{run}". This warehouse has: {", ".join(names) or "none"}.')


def select_run(connection: duckdb.DuckDBPyConnection, run: str | None, rating_set: str | None = None) -> None:
    """Set what `selected_run()` and `selected_rating_set()` return; None keeps the default."""
    if run is not None:
        require_run(connection, run)
        connection.execute("set variable run = ?", [run])
    if rating_set is not None:
        names = [
            name for (name,) in connection.execute("select rating_set from stored_rating_sets").fetchall()
        ]
        if rating_set not in names:
            known = ", ".join(names) or "none"
            raise NcdbError(f'There is no rating set "{rating_set}". This warehouse has: {known}.')
        connection.execute("set variable rating_set = ?", [rating_set])


def require_selected_run(connection: duckdb.DuckDBPyConnection, path: Path) -> str:
    run: str | None = connection.execute("select selected_run()").fetchall()[0][0]
    if run is None:
        raise NcdbError(f"{path} has no run. Make one with `ncdb load`.")
    return run


def delete_rows_of(connection: duckdb.DuckDBPyConnection, **key: str) -> None:
    """Delete the rows with these values from each of ncdb's tables that has all of these columns."""
    tables = connection.execute(
        """
        select table_name from duckdb_columns()
        where database_name = current_database() and starts_with(table_name, 'stored_')
        group by table_name having list_has_all(list(column_name), ?)
        """,
        [list(key)],
    ).fetchall()
    condition = " and ".join(f"{column} = ${column}" for column in key)
    for (table,) in tables:
        connection.execute(f"delete from {quote_name(table)} where {condition}", key)


def remove_run(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    delete_rows_of(connection, run=run)
    _delete_unused_vectors(connection)
    show_other_columns(connection)


def drop_vectors(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    connection.execute("update stored_runs set has_vectors = false where run = ?", [run])
    connection.execute("delete from stored_method_vectors where run = ?", [run])
    _delete_unused_vectors(connection)


def _delete_unused_vectors(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(
        """
        delete from stored_vectors where vector_key not in (
            select vector_key from stored_sequences inner join stored_runs using (run) where has_vectors
        )
        """
    )
