"""Choosing and removing runs."""

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.sql import quote_name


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


def require_vectors(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    if connection.execute("select 1 from stored_runs where run = ? and not has_vectors", [run]).fetchall():
        raise NcdbError(
            f'Run "{run}" has dropped its vectors, and this needs them. '
            "Repeat its `ncdb load` with --keep-vectors to encode them again."
        )


def tables_with(connection: duckdb.DuckDBPyConnection, *columns: str) -> list[str]:
    """ncdb's own tables that have all of these columns."""
    rows = connection.execute(
        """
        select table_name from duckdb_tables() inner join duckdb_columns() using (database_name, table_name)
        where database_name = current_database() and starts_with(table_name, 'stored_')
        group by table_name having list_has_all(list(column_name), ?) order by table_name
        """,
        [list(columns)],
    ).fetchall()
    return [name for (name,) in rows]


def remove_run(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    for table in tables_with(connection, "run"):
        connection.execute(f"delete from {quote_name(table)} where run = ?", [run])
    _delete_unused_vectors(connection)


def drop_vectors(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    connection.execute("update stored_runs set has_vectors = false where run = ?", [run])
    _delete_unused_vectors(connection)


def _delete_unused_vectors(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(
        """
        delete from stored_vectors where vector_key not in (
            select vector_key from stored_sequences inner join stored_runs using (run) where has_vectors
        )
        """
    )
