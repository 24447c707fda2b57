"""`ncdb.connect`, and how its connections make way for a function that writes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import duckdb

from ncdb.api.keywords import home_expanded
from ncdb.errors import NcdbError
from ncdb.inputs.sources import Place
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH, before_writing, let_go, open_for_reading, take_back
from ncdb.warehouse.sql import quote_name

log = logging.getLogger(__name__)

_TEMPORARY = """
    select 'view', view_name from duckdb_views() where temporary and not internal
    union all select 'table', table_name from duckdb_tables() where temporary
"""
_connections: WeakKeyDictionary[duckdb.DuckDBPyConnection, tuple[Path, set[tuple[str, str]]]] = (
    WeakKeyDictionary()
)
"""Each with its file, and the temporary relations through which ncdb shows it an older format."""


def connect(path: Place = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """Open a warehouse read-only, with the functions `pool`, `cosine` and `span_cosines` registered.

    While the connection is open, other programs can't write to the warehouse. ncdb's functions in this
    program still can, and the connection then shows what they stored.
    """
    connection = open_for_reading(home_expanded(path))
    _prepare(connection, home_expanded(path).resolve())
    return connection


@contextmanager
def connections_making_way() -> Iterator[None]:
    """Take a warehouse away from `connect`'s connections if the block writes to it, until the block ends."""
    waiting = []

    def make_way(path: Path) -> None:
        for connection, (file, _) in list(_connections.items()):
            if file == path.resolve() and _is_free(connection):
                let_go(connection)
                waiting.append((connection, *_connections.pop(connection)))

    token = before_writing.set(make_way)
    try:
        yield
    finally:
        before_writing.reset(token)
        for connection, file, laid_over in waiting:
            try:
                take_back(connection, file)
                for kind, name in laid_over & set(connection.execute(_TEMPORARY).fetchall()):
                    connection.execute(f"drop {kind} temp.{quote_name(name)}")
                _prepare(connection, file)
                # Rows that were left unread are lost. After a failed statement, fetching them fails too.
                with suppress(duckdb.Error):
                    connection.execute("select error('')")
            except (NcdbError, duckdb.Error) as error:
                connection.close()
                log.warning("A connection was closed, so call ncdb.connect again. %s", error)


def _is_free(connection: duckdb.DuckDBPyConnection) -> bool:
    """Say whether a connection is open, and not in a transaction, which only its user may end."""
    try:
        # Outside a transaction, each statement gets a new id.
        first, second = (connection.execute("select txid_current()").fetchall() for _ in range(2))
    except duckdb.Error:
        return False
    return first != second


def _prepare(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    # Imported here, since it would slow the start of `ncdb.query`.
    from ncdb.evaluation.leaderboards import complete_older_format

    users_own = set(connection.execute(_TEMPORARY).fetchall())
    complete_older_format(Warehouse.reading(connection))
    _connections[connection] = path, set(connection.execute(_TEMPORARY).fetchall()) - users_own
