"""Creates the tables, views and macros, in a warehouse or for one connection."""

import json
import logging
import re
from collections.abc import Collection, Iterable
from functools import cache
from graphlib import TopologicalSorter
from hashlib import blake2b
from typing import Any

import duckdb

from ncdb.warehouse.sql import SQL_FOLDER, quote_name, quote_text

log = logging.getLogger(__name__)

_CREATE = "create or replace "
_PREFIX = "ncdb_"


def table_definitions() -> dict[str, str]:
    return _definitions("tables")


def create_tables(
    connection: duckdb.DuckDBPyConnection, *, temporary: bool = False, hiding: Collection[str] = ()
) -> None:
    """Create the tables that are missing, and temporary ones for `hiding` stored tables of the same name."""
    present = {name for (name,) in connection.execute("show tables").fetchall()} - set(hiding)
    for name, definition in table_definitions().items():
        if name not in present:
            connection.execute(definition.replace("create table", f"create {'temp ' * temporary}table", 1))


def create_views(
    connection: duckdb.DuckDBPyConnection,
    only: Iterable[str] | None = None,
    taken: Collection[str] = (),
    *,
    temporary: bool = False,
) -> None:
    """Create every view and macro, or `only` some and those that they read. A user has the `taken` names."""
    views = _definitions("views")
    for name in _in_order(views if only is None else only, views):
        if name in taken:
            log.warning('Your own "%s" keeps its name, so ncdb\'s is called "%s".', name, _PREFIX + name)
        connection.execute(avoiding(taken, _view_definition(name, temporary)))
    if only is None:
        show_other_columns(connection, temporary=temporary)


def avoiding(taken: Collection[str], sql: str) -> str:
    """Rewrite ncdb's own SQL, so that each view or macro whose name a user has taken goes by another."""
    for name in taken:
        as_view = rf"\b(?:from|join|view)\s+(?={name}\b)|\b(?={name}(?:\.| as \())"
        sql = re.sub(rf"\b(?={name}\()" if _is_macro(name) else as_view, rf"\g<0>{_PREFIX}", sql)
    return sql


def names_in_conflict(relations: Collection[str], macros: Collection[str]) -> list[str]:
    """Return those of ncdb's views and macros that have the name of one of these."""
    names = sorted(_definitions("views") | _definitions("derived"))
    return [name for name in names if name in (macros if _is_macro(name) else relations)]


def create_with_tables(connection: duckdb.DuckDBPyConnection, names: Iterable[str]) -> None:
    """In an empty database, create these tables, views and macros, and all that they read."""
    definitions = table_definitions() | _definitions("views")
    for name in _in_order(names, definitions):
        connection.execute(definitions[name])


def create_derived_views(connection: duckdb.DuckDBPyConnection, taken: Collection[str]) -> None:
    """Create the temporary views that compute what is then stored. Unlike the others, they may call UDFs."""
    derived = _definitions("derived")
    for name in _in_order(derived, derived):
        connection.execute(avoiding(taken, derived[name]))


def show_other_columns(connection: duckdb.DuckDBPyConnection, *, temporary: bool = False) -> None:
    """Give `sequences` and `ratings` a column for each further column of the files loaded so far."""
    for view in ("sequences", "ratings"):
        definition = _view_definition(view, temporary)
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


@cache
def views_digest() -> str:
    """Hash the views' definitions. The hash in a warehouse tells whether its views are current."""
    return blake2b(json.dumps(_definitions("views")).encode(), digest_size=8).hexdigest()


def users_relations(connection: duckdb.DuckDBPyConnection) -> set[str]:
    """Return the names that ncdb must not take for a view. Its own views have a comment on what a row is."""
    query = """
        select lower(table_name) from duckdb_tables() where not temporary
        union select lower(view_name) from duckdb_views()
        where not internal and not temporary and not starts_with(coalesce(comment, ''), 'One row')
    """
    return {name for (name,) in connection.execute(query).fetchall()}


@cache
def _definitions(folder: str) -> dict[str, str]:
    """Read the files in each package's folder of this name. Each defines the relation of its name."""
    paths = sorted(SQL_FOLDER.glob(f"*/{folder}/**/*.sql"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def _is_macro(name: str) -> bool:
    return f"macro {name}(" in (_definitions("views") | _definitions("derived"))[name]


def _view_definition(name: str, temporary: bool) -> str:
    return _definitions("views")[name].replace(_CREATE, _CREATE + "temp " * temporary, 1)


def _in_order(names: Iterable[str], definitions: dict[str, str]) -> Iterable[str]:
    """Return these names and the definitions that they need, each after those that it reads."""
    needs: dict[str, list[str]] = {}
    wanted = sorted(names)
    while wanted:
        if (name := wanted.pop()) not in needs:
            needs[name] = sorted(_names_read(definitions[name]) & definitions.keys() - {name})
            wanted += needs[name]
    return TopologicalSorter(needs).static_order()


@cache
def _names_read(definition: str) -> frozenset[str]:
    """Return the relations and functions that a view or macro names, as DuckDB's parser finds them."""
    if _CREATE not in definition:
        return frozenset()
    # The parser's JSON output takes only a select.
    header, _, body = definition.partition(_CREATE)[2].partition(" as")
    if "macro " in header:
        body = body.removeprefix(" table") if body.startswith(" table") else f"select {body}"
    query = body.partition("comment on view")[0]
    [(tree,)] = _parser().cursor().execute(f"select json_serialize_sql({quote_text(query)})").fetchall()
    nodes: list[dict[str, Any]] = []
    parsed = json.loads(tree, object_hook=lambda node: nodes.append(node) or node)  # type: ignore[func-returns-value]
    assert not parsed["error"], f"{header}: {parsed}"
    common_tables = {entry["key"] for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"]}
    named = {node[key] for node in nodes for key in ("table_name", "function_name") if key in node}
    return frozenset(named - common_tables)


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})
