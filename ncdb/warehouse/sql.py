"""The packaged SQL files."""

from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package in a wheel, beside it in a checkout.
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


@cache
def read_sql(name: str) -> str:
    return (SQL_FOLDER / f"{name}.sql").read_text(encoding="utf-8")


def run_sql(
    connection: duckdb.DuckDBPyConnection, name: str, /, **parameters: object
) -> duckdb.DuckDBPyConnection:
    """Run a file's statements, each with the `$parameters` that it names. Fetch from the last one."""
    for statement in connection.extract_statements(read_sql(name)):
        connection.execute(statement, {key: parameters[key] for key in statement.named_parameters})
    return connection


def fetch_table(connection: duckdb.DuckDBPyConnection, name: str, /, **parameters: object) -> pa.Table:
    """The rows of a file that holds one query."""
    return connection.sql(read_sql(name), params=parameters).to_arrow_table()


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    """For the few statements, such as ATTACH, that take no bound parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def create_tables(connection: duckdb.DuckDBPyConnection, *, temporary: bool = False) -> None:
    """Those that are missing."""
    present = {name for (name,) in connection.execute("show tables").fetchall()}
    for path in sorted(SQL_FOLDER.glob("*/tables/*.sql")):
        if path.stem not in present:
            connection.execute(
                path.read_text(encoding="utf-8").replace("create ", "create " + "temp " * temporary, 1)
            )
