"""Choosing and removing runs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.sql import quote_name
from ncdb.warehouse.views import show_other_columns


def require_name(name: str | None) -> str | None:
    if name is not None and not (name.strip() and name.isprintable()):
        raise NcdbError(f"{name!r} is not a name: it is blank or has control characters")
    return name


def run_names(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Oldest first."""
    return [run for (run,) in connection.execute("select run from stored_runs order by loaded_at").fetchall()]


def require_run(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    if run not in (names := run_names(connection)):
        raise NcdbError(f'There is no run "{run}". This warehouse has: {", ".join(names) or "none"}.')


def require_set(connection: duckdb.DuckDBPyConnection, kind: str, name: str) -> None:
    """`kind` is rating_set, vector_set or label_set."""
    names = [known for (known,) in connection.execute(f"select {kind} from stored_{kind}s").fetchall()]
    if name not in names:
        known = ", ".join(sorted(names)) or "none"
        raise NcdbError(f'There is no {kind.replace("_", " ")} "{name}". This warehouse has: {known}.')


def select_run(connection: duckdb.DuckDBPyConnection, run: str | None, rating_set: str | None = None) -> None:
    """Set what `selected_run()` and `selected_rating_set()` return; None keeps the default."""
    if run is not None:
        require_run(connection, run)
        connection.execute("set variable run = ?", [run])
    if rating_set is not None:
        require_set(connection, "rating_set", rating_set)
        connection.execute("set variable rating_set = ?", [rating_set])


@contextmanager
def selecting(
    connection: duckdb.DuckDBPyConnection, run: str | None, rating_set: str | None
) -> Iterator[tuple[duckdb.DuckDBPyConnection, str | None]]:
    """Gives the connection after `select_run`, with the selected run, and closes it."""
    with connection:
        select_run(connection, run, rating_set)
        yield connection, connection.execute("select selected_run()").fetchall()[0][0]


def require_selected_run(connection: duckdb.DuckDBPyConnection, path: Path) -> str:
    run: str | None = connection.execute("select selected_run()").fetchall()[0][0]
    if run is None:
        raise NcdbError(f"{path} has no run. Make one with `ncdb load`.")
    return run


def delete_rows_of(connection: duckdb.DuckDBPyConnection, sparing: Collection[str] = (), **key: str) -> None:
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
        if table not in sparing:
            connection.execute(f"delete from {quote_name(table)} where {condition}", key)


def forget_leaderboards(connection: duckdb.DuckDBPyConnection, run: str | None = None) -> None:
    """Mark the tests of one run, or of all, as out of date."""
    connection.execute(
        "delete from stored_leaderboards where coalesce(run = $run, $run is null)", {"run": run}
    )


def forget_model_scores(connection: duckdb.DuckDBPyConnection, run: str) -> None:
    """For a run whose sequences have changed. The signals stay, so scoring again reads only what is new."""
    query = "select method from stored_methods where run = ? and kind = 'model'"
    for (method,) in connection.execute(query, [run]).fetchall():
        delete_rows_of(connection, run=run, method=method)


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
