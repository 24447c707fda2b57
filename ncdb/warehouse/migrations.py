"""Brings an older warehouse up to date: for good in a write, or for one connection in a read.

A folder sql/migrations/N leads to format N. Each file in its `tables` selects a new or changed table's rows
from the format before, and `cleanup.sql` drops what is left over. Other new tables start empty.
"""

from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.sql import SQL_FOLDER, create_tables, read_sql, run_sql
from ncdb.warehouse.views import create_views, views_digest

FORMAT_VERSION = 2


def check_format(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        version = _version(connection)
    except (duckdb.CatalogException, duckdb.BinderException):
        version = None
    if version is None:
        raise NcdbError(f"{path} is a DuckDB file but not an ncdb warehouse. Name another file with --db.")
    if version > FORMAT_VERSION:
        raise NcdbError(
            f"{path} has format {version}, from a newer ncdb; this one reads up to format {FORMAT_VERSION}. "
            "Upgrade ncdb."
        )


def _version(connection: duckdb.DuckDBPyConnection) -> int:
    version: int = connection.execute("select max(version) from stored_format").fetchall()[0][0]
    return version


def create_schema(connection: duckdb.DuckDBPyConnection, views: list[str] | None = None) -> None:
    """Today's tables where they are missing, and all the views or the named ones."""
    create_tables(connection)
    create_views(connection, views)
    connection.execute(f"delete from stored_format; insert into stored_format values ({FORMAT_VERSION})")
    connection.execute("delete from stored_views")
    connection.execute("insert into stored_views values (?)", [views_digest()])


def upgrade(connection: duckdb.DuckDBPyConnection, views: list[str] | None = None) -> None:
    """Within the caller's transaction, so that a failed write leaves the old format."""
    if _is_current(connection):
        return
    migrated = _shadow_tables(connection, "table")
    for version in _versions_ahead(connection):
        run_sql(connection, f"warehouse/migrations/{version}/cleanup")
    for table in migrated:
        connection.execute(f"alter table temp.{table} rename to migrated_{table}")
        connection.execute(f"drop table if exists warehouse.{table}")
    create_tables(connection)
    for table in migrated:
        connection.execute(f"insert into {table} by name from migrated_{table}; drop table migrated_{table}")
    create_schema(connection, views)


def lay_over(connection: duckdb.DuckDBPyConnection) -> None:
    """Show a read-only file as today's ncdb would have written it, by temporary tables and views."""
    if not _is_current(connection):
        _shadow_tables(connection, "view")
        create_tables(connection, temporary=True)
        create_views(connection, temporary=True)


def _is_current(connection: duckdb.DuckDBPyConnection) -> bool:
    if _version(connection) < FORMAT_VERSION:
        return False
    return connection.execute("from stored_views").fetchall() == [(views_digest(),)]


def _versions_ahead(connection: duckdb.DuckDBPyConnection) -> range:
    return range(_version(connection) + 1, FORMAT_VERSION + 1)


def _shadow_tables(connection: duckdb.DuckDBPyConnection, kind: str) -> set[str]:
    """A temporary table or view hides a stored table of its name."""
    names = set()
    for version in _versions_ahead(connection):
        for path in sorted(SQL_FOLDER.glob(f"warehouse/migrations/{version}/tables/*.sql")):
            rows = read_sql(f"warehouse/migrations/{version}/tables/{path.stem}")
            connection.execute(f"create or replace temp {kind} {path.stem} as {rows}")
            names.add(path.stem)
    return names
