"""Finds and runs a user's SQL."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.sources import Frame, MemoryTable, as_readable, is_table
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.read_only import lock_settings, without_writing
from ncdb.warehouse.sql import SQL_FOLDER, quote_name

log = logging.getLogger(__name__)

_ROWS_PER_BATCH = 8192
_ONE_WORD_STATEMENTS = {
    "abort",
    "analyze",
    "begin",
    "checkpoint",
    "commit",
    "end",
    "rollback",
    "show",
    "vacuum",
}
"""Any other single word is the name of a .sql file, such as a ready query."""


def read_query(query: str | Path, standard_input: TextIO) -> str:
    """Return the SQL that an argument stands for: that of a file, of standard input for "-", or itself."""
    try:
        if query == "-":
            return standard_input.read().removeprefix("\ufeff")
        if isinstance(query, str) and query.isidentifier() and query.lower() not in _ONE_WORD_STATEMENTS:
            query += ".sql"
        if isinstance(query, Path) or re.fullmatch(r"[^\n]*\.sql|/dev/\S+", query, re.IGNORECASE):
            return _find_file(Path(query)).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise NcdbError(f"{query}: the SQL is not UTF-8. Save it as UTF-8.") from None
    return query


def _find_file(path: Path) -> Path:
    if path.exists():
        return path
    if str(path.parent) in ("sql", ".") and (SQL_FOLDER / path.name).is_file():
        return SQL_FOLDER / path.name
    ready = ", ".join(sorted(ready.name for ready in SQL_FOLDER.glob("*.sql")))
    raise NcdbError(f"{path}: no such file. The ready queries in sql/ are: {ready}.")


def run_query(
    warehouse: Warehouse,
    sql: str,
    parameters: Mapping[str, object],
    inspect: Callable[[duckdb.Statement, Record], None] | None = None,
) -> pa.RecordBatchReader | None:
    """Run every statement and stream the last one's rows, if any. No statement may write a file.

    `inspect` is called with each statement and its values, just before it runs.
    """
    statements = warehouse.connection.extract_statements(sql)
    if not statements:
        raise NcdbError("The query is empty. Give a .sql file or SQL, such as: ncdb query sql/ablation.sql")
    parameters = {name.lower(): _as_value(warehouse, name, value) for name, value in parameters.items()}
    for name, value in parameters.items():
        warehouse.execute(f"set variable {quote_name(name)} = ?", value)
    _note_missing_data(warehouse, sql)
    lock_settings(warehouse)
    for statement, harmless in [(statement, without_writing(statement)) for statement in statements]:
        values = {name: _parameter_value(warehouse, name, parameters) for name in statement.named_parameters}
        if inspect:
            inspect(statement, values)
        result = warehouse.connection.sql(harmless, params=values)
    return None if result is None else result.to_arrow_reader(_ROWS_PER_BATCH)


def _as_value(warehouse: Warehouse, name: str, value: object) -> object:
    """Make a data frame a table of this name. The name is then its value, as a path is a file's."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_table(value) and isinstance(frame := as_readable(cast(Frame, value), name), MemoryTable):
        warehouse.connection.register(name, frame.table)
        return name
    # DuckDB takes lists, but not the arrays and columns of NumPy, Arrow, pandas or Polars.
    as_list = (
        getattr(value, "tolist", None) or getattr(value, "to_list", None) or getattr(value, "to_pylist", None)
    )
    return as_list() if as_list else value


def _parameter_value(warehouse: Warehouse, name: str, given: Mapping[str, object]) -> object:
    if name.lower() in given:
        return given[name.lower()]
    if name in ("run", "rating_set"):
        return warehouse.run if name == "run" else warehouse.rating_set
    raise NcdbError(f"The query needs a value for ${name}. Give it with --param {name}=VALUE.")


def _note_missing_data(warehouse: Warehouse, sql: str) -> None:
    """Log why a result will be empty, and any note on the run that it comes from."""
    if re.search(r"\bembeddings\b", sql, re.IGNORECASE):
        query = "select distinct run from layer_spans natural join stored_runs where not has_vectors"
        for run in warehouse.column(query):
            log.warning('Run "%s" has dropped its vectors, so `embeddings` has no rows for it.', run)
    if "selected_run()" in sql:
        if warehouse.run is None and not ("leaderboard" in sql and warehouse.rating_set):
            log.warning("This warehouse has no finished run. Make one with `ncdb load`.")
        elif note := warehouse.value("select note from stored_runs where run = $run"):
            log.info('Run "%s": %s', warehouse.run, note)


@contextmanager
def explained_errors() -> Iterator[None]:
    """Turn a mistake in SQL into one message. Rows are streamed, so this must cover reading them too."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        message = str(error).strip()
        if from_function := re.search(r"NcdbError: (.*)", message):
            message = from_function[1]
        elif "read-only mode" in message and "does not exist" not in message:
            message = (
                "A query can't change a warehouse or any other database, since they are opened read-only. "
                "Use `create temp table`, or save the rows with --out."
            )
        elif setting := re.search(r'option ("\w+") - the configuration has been locked', message):
            message = f"The setting {setting[1]} is locked, since a query writes no file but its --out."
        raise NcdbError(message) from None
