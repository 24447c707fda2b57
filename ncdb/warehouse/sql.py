"""The packaged SQL files."""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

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


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    """For the few statements, such as ATTACH, that take no bound parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def create_tables(connection: duckdb.DuckDBPyConnection) -> None:
    for path in sorted(SQL_FOLDER.glob("schema/*.sql")):
        run_sql(connection, f"schema/{path.stem}")


def create_views(connection: duckdb.DuckDBPyConnection) -> None:
    """Create every view and macro, each after those that it reads."""
    names = {path.stem for path in SQL_FOLDER.glob("views/*.sql")}
    needs = {name: sorted(_names_read(read_sql(f"views/{name}")) & names - {name}) for name in sorted(names)}
    for name in TopologicalSorter(needs).static_order():
        run_sql(connection, f"views/{name}")


def _names_read(sql: str) -> set[str]:
    code = re.sub(r"--.*|'[^']*'", "", sql)
    common_tables = re.findall(r"(\w+) as (?:materialized )?\(", code)
    return {*re.findall(r"\b(?:from|join)\s+(\w+)", code), *re.findall(r"(\w+)\(", code)} - {*common_tables}
