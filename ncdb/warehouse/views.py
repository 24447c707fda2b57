"""Installs the views and macros, in a warehouse or for one connection."""

import json
import logging
from collections.abc import Iterable, Iterator
from functools import cache
from graphlib import TopologicalSorter
from hashlib import blake2b
from typing import Any

import duckdb
import pyarrow as pa

from ncdb.warehouse.sql import SQL_FOLDER, quote_name, quote_text

log = logging.getLogger(__name__)

_CREATE = "create or replace "


def create_views(
    connection: duckdb.DuckDBPyConnection, only: Iterable[str] | None = None, *, temporary: bool = False
) -> None:
    """Create every view and macro, or `only` some and what they read."""
    needs: dict[str, set[str]] = {}
    wanted = sorted(_definitions() if only is None else only)
    while wanted:
        if (name := wanted.pop()) not in needs:
            needs[name] = _names_read(connection, name)
            wanted += sorted(needs[name])
    users_own = _users_relations(connection) if only is None else set()
    for name in TopologicalSorter({name: sorted(read) for name, read in needs.items()}).static_order():
        if name in users_own:
            log.warning('Your own "%s" hides the view of that name. Rename it to get both.', name)
        else:
            connection.execute(_definition(name, temporary))
    if only is None:
        show_other_columns(connection, temporary=temporary)


def show_other_columns(connection: duckdb.DuckDBPyConnection, *, temporary: bool = False) -> None:
    """Give `sequences` and `ratings` a column for each further column of the files loaded so far."""
    for view in ("sequences", "ratings"):
        definition = _definition(view, temporary)
        connection.execute(definition)
        taken = {name.lower() for name in connection.table(view).columns}
        keys = f"select distinct unnest(map_keys(other_columns)) as key from stored_{view} order by key"
        columns = ""
        for (key,) in connection.execute(keys).fetchall():
            name = key or "unnamed"
            while name.lower() in taken:
                name += "_"
            taken.add(name.lower())
            columns += f", other_columns[{quote_text(key)}] as {quote_name(name)}"
        connection.execute(definition.replace(f" from stored_{view};", f"{columns} from stored_{view};"))


def query_alone(name: str, rows: pa.Table | None = None) -> pa.Table:
    """A view that reads no table, or a table macro over some rows, without a warehouse."""
    with duckdb.connect() as connection:
        create_views(connection, [name])
        if rows is not None:
            connection.register("given", rows)
        return connection.sql(f"from {name}" + ("" if rows is None else "('given')")).to_arrow_table()


@cache
def views_digest() -> str:
    """A warehouse records it, and so tells whether its views are today's."""
    return blake2b(json.dumps(_definitions()).encode(), digest_size=8).hexdigest()


@cache
def _definitions() -> dict[str, str]:
    paths = sorted(SQL_FOLDER.glob("*/views/**/*.sql"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def _users_relations(connection: duckdb.DuckDBPyConnection) -> set[str]:
    """A later release may bring a view whose name the user has taken. Each of ncdb's says what a row is."""
    query = """
        select lower(table_name) from duckdb_tables()
        union select lower(view_name) from duckdb_views()
        where not internal and not starts_with(coalesce(comment, ''), 'One row')
    """
    return {name for (name,) in connection.execute(query).fetchall()}


def _definition(name: str, temporary: bool) -> str:
    return _definitions()[name].replace(_CREATE, _CREATE + "temp " * temporary, 1)


def _names_read(connection: duckdb.DuckDBPyConnection, name: str) -> set[str]:
    """The other views and macros that one needs, as DuckDB's parser finds them. It takes only a select."""
    signature, _, body = _definitions()[name].partition(_CREATE)[2].partition(" as")
    if signature.startswith("macro"):
        body = body.removeprefix(" table") if body.startswith(" table") else f"select {body}"
    query = body.partition("comment on view")[0]
    [(tree,)] = connection.execute(f"select json_serialize_sql({quote_text(query)})").fetchall()
    nodes: list[dict[str, Any]] = []
    parsed = json.loads(tree, object_hook=lambda node: nodes.append(node) or node)  # type: ignore[func-returns-value]
    assert not parsed["error"], f"{name}: {parsed}"
    common_tables = {entry["key"] for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"]}
    return (set(_references(nodes)) - common_tables - {name}) & _definitions().keys()


def _references(nodes: list[dict[str, Any]]) -> Iterator[str]:
    return (node[key] for node in nodes for key in ("table_name", "function_name") if key in node)
