"""The packaged SQL files."""

import re
from functools import cache
from graphlib import TopologicalSorter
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


def create_tables(connection: duckdb.DuckDBPyConnection) -> None:
    for path in sorted(SQL_FOLDER.glob("schema/*.sql")):
        run_sql(connection, f"schema/{path.stem}")


def create_views(connection: duckdb.DuckDBPyConnection) -> None:
    """Create every view and macro, each after those that it reads."""
    names = {path.stem for path in SQL_FOLDER.glob("views/*.sql")}
    needs = {name: sorted(_names_read(read_sql(f"views/{name}")) & names - {name}) for name in sorted(names)}
    for name in TopologicalSorter(needs).static_order():
        run_sql(connection, f"views/{name}")
    show_other_columns(connection)


def show_other_columns(connection: duckdb.DuckDBPyConnection) -> None:
    """Give `sequences` and `ratings` a column for each further column of the files loaded so far."""
    for view in ("sequences", "ratings"):
        definition = read_sql(f"views/{view}")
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


def _names_read(sql: str) -> set[str]:
    code = re.sub(r"--.*|'[^']*'", "", sql)
    common_tables = re.findall(r"(\w+) as (?:materialized )?\(", code)
    return {*re.findall(r"\b(?:from|join)\s+(\w+)", code), *re.findall(r"(\w+)\(", code)} - {*common_tables}
