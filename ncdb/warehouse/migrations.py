"""Brings an older warehouse up to date: for good in a write, or for one connection in a read.

The folder sql/warehouse/migrations/N leads to format N. Each file in its `tables` selects the rows of a new
or changed table, and names a table of the format before as old_NAME. Other new tables start empty, and
`cleanup.sql` drops what is left over.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.sql import SQL_FOLDER, read_sql
from ncdb.warehouse.views import (
    avoiding,
    create_derived_views,
    create_tables,
    create_views,
    names_in_conflict,
    show_other_columns,
    table_definitions,
    users_relations,
    views_digest,
)

FORMAT_VERSION = 3
_NEW_MACROS = {
    "exact_mean",
    "grid_method_scores",
    "is_of_benchmark",
    "is_of_labels",
    "item_estimates",
    "label_rating_sets",
    "mean_rho",
    "method_id",
    "roc_auc",
    "scores_by_group",
    "sizes_up_to",
}
"""Those that this format adds. In an older file, a macro of such a name is a user's own."""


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


def create_schema(
    connection: duckdb.DuckDBPyConnection, views: list[str] | None = None, taken: Sequence[str] = ()
) -> None:
    """Create the tables that are missing, and all the views or only the named ones."""
    create_tables(connection)
    create_views(connection, views, taken)
    connection.execute(f"delete from stored_format; insert into stored_format values ({FORMAT_VERSION})")
    connection.execute("delete from stored_views")
    connection.execute("insert into stored_views values (?)", [_stamp(taken)])


def lay_over(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Show an older file as this release would have written it, through temporary tables and views.

    Like `upgrade`, it returns the names of ncdb's views and macros that a user has taken.
    """
    taken = _taken_names(connection)
    if _versions_ahead(connection):
        _show_migrated(connection, taken)
    elif _stored_stamp(connection) != _stamp(taken):
        create_views(connection, taken=taken, temporary=True)
    return taken


def upgrade(connection: duckdb.DuckDBPyConnection, views: list[str] | None = None) -> list[str]:
    """Migrate the file within the caller's transaction, so that a failed write leaves the old format."""
    taken = _taken_names(connection)
    if versions := _versions_ahead(connection):
        changed = _show_migrated(connection, taken)
        _copy_aside(connection, changed)
        _drop_temporary_relations(connection, sparing="migrated_")
        for table in changed:
            connection.execute(f"drop table if exists {table}")
        for version in versions:
            _clean_up(connection, version)
        create_tables(connection)
        for table in changed:
            connection.execute(f"insert into {table} from migrated_{table}; drop table migrated_{table}")
    if versions or _stored_stamp(connection) != _stamp(taken):
        create_schema(connection, views, taken)
    return taken


def hold_in_memory(connection: duckdb.DuckDBPyConnection) -> bool:
    """Copy the tables that `lay_over` migrated, so that they can change. Say whether the file is older.

    The correlations stay a view, since they are large and nothing adds to them.
    """
    query = """
        select view_name from duckdb_views()
        where temporary and starts_with(view_name, 'stored_') and view_name != 'stored_correlations'
    """
    tables = [name for (name,) in connection.execute(query).fetchall()]
    _copy_aside(connection, tables)
    for table in tables:
        connection.execute(f"drop view temp.{table}; alter table migrated_{table} rename to {table}")
    return bool(_versions_ahead(connection))


def _version(connection: duckdb.DuckDBPyConnection) -> int:
    version: int = connection.execute("select max(version) from stored_format").fetchall()[0][0]
    return version


def _versions_ahead(connection: duckdb.DuckDBPyConnection) -> range:
    return range(_version(connection) + 1, FORMAT_VERSION + 1)


def _stamp(taken: Sequence[str] = ()) -> str:
    """Return the text that says which views a file has, and which of them go by another name."""
    return " ".join([views_digest(), *taken])


def _stored_stamp(connection: duckdb.DuckDBPyConnection) -> str:
    return "".join(stamp for (stamp,) in connection.execute("from stored_views").fetchall())


def _taken_names(connection: duckdb.DuckDBPyConnection) -> list[str]:
    is_older = bool(_versions_ahead(connection))
    # The usual case is settled first, since listing the macros is slow.
    if not is_older and _stored_stamp(connection) == _stamp():
        return []
    query = "select lower(function_name) from duckdb_functions() where database_name = current_database()"
    macros = {name for (name,) in connection.execute(query).fetchall()}
    macros &= _NEW_MACROS if is_older else set(_stored_stamp(connection).split())
    return names_in_conflict(users_relations(connection), macros)


def _show_migrated(connection: duckdb.DuckDBPyConnection, taken: Sequence[str]) -> list[str]:
    """Hide each changed table behind a temporary view of its migrated rows, and return their names."""
    queries: dict[str, str] = {}
    latest: dict[str, str] = {}
    for version in _versions_ahead(connection):
        earlier = dict(latest)
        for path in sorted(SQL_FOLDER.glob(f"warehouse/migrations/{version}/tables/*.sql")):
            latest[path.stem] = f"format_{version}_{path.stem}"
            queries[latest[path.stem]] = re.sub(
                r"\bold_(stored_\w+)",
                lambda old: earlier.get(old[1], f"warehouse.{old[1]}"),  # noqa: B023 (called at once)
                avoiding(taken, path.read_text(encoding="utf-8")),
            )
    changed = [table for table in latest if table in table_definitions()]
    # A migration may read today's views, and those need today's tables. So the tables start out empty.
    create_tables(connection, temporary=True, hiding=changed)
    create_views(connection, taken=taken, temporary=True)
    create_derived_views(connection, taken)
    for name, query in queries.items():
        connection.execute(f"create temp view {name} as {query}")
    for table in changed:
        empty, given = connection.table(table), connection.table(latest[table]).columns
        columns = ", ".join(
            f'{f"migrated.{name}" if name in given else "null"}::{kind} as "{name}"'
            for name, kind in zip(empty.columns, empty.types, strict=True)
        )
        connection.execute(f"drop table temp.{table}")
        connection.execute(f"create temp view {table} as select {columns} from {latest[table]} as migrated")
    show_other_columns(connection, temporary=True)
    return changed


def _copy_aside(connection: duckdb.DuckDBPyConnection, tables: list[str]) -> None:
    for table in tables:
        connection.execute(f"create temp table migrated_{table} as from {table}")


def _drop_temporary_relations(connection: duckdb.DuckDBPyConnection, sparing: str) -> None:
    for kind in ("view", "table"):
        query = f"select {kind}_name from duckdb_{kind}s() where temporary and not internal"
        for (name,) in connection.execute(query).fetchall():
            if not name.startswith(sparing):
                connection.execute(f"drop {kind} temp.{name}")


def _clean_up(connection: duckdb.DuckDBPyConnection, version: int) -> None:
    """Run a format's cleanup.sql, but spare a user's own relation that has the name of a retired view."""
    spared = {f"drop view if exists {name}" for name in users_relations(connection)}
    for statement in connection.extract_statements(read_sql(f"warehouse/migrations/{version}/cleanup")):
        if statement.query.strip().rstrip(";") not in spared:
            connection.execute(statement)
