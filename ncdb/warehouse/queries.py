"""Finds and runs a user's SQL."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import SQL_FOLDER, quote_name

log = logging.getLogger(__name__)

_ROWS_PER_BATCH = 8192


def read_query(query: str, standard_input: TextIO) -> str:
    """Return the SQL that an argument stands for: that of a file, of standard input for "-", or itself."""
    try:
        if query == "-":
            return standard_input.read().removeprefix("\ufeff")
        if re.fullmatch(r"[^\n]*\.sql|/dev/\S+", query, re.IGNORECASE):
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
    warehouse: Warehouse, sql: str, parameters: Mapping[str, str], scanned: set[str] | None = None
) -> pa.RecordBatchReader | None:
    """Run every statement and stream the last one's rows, if any. `scanned` collects the tables read."""
    statements = warehouse.connection.extract_statements(sql)
    if not statements:
        raise NcdbError("The query is empty. Give a .sql file or SQL, such as: ncdb query sql/ablation.sql")
    for name, value in parameters.items():
        warehouse.execute(f"set variable {quote_name(name)} = ?", value)
    _note_missing_data(warehouse, sql)
    for statement in statements:
        values = {name: _parameter_value(warehouse, name, parameters) for name in statement.named_parameters}
        if scanned is not None and statement.type != duckdb.StatementType.SET:
            plan = warehouse.rows(f"explain (format json) {statement.query}", **values)
            scanned.update(re.findall(r'"Table": "[^"]*?(\w+)"', str(plan)))
        result = warehouse.connection.sql(statement, params=values)
    return None if result is None else result.to_arrow_reader(_ROWS_PER_BATCH)


def _parameter_value(warehouse: Warehouse, name: str, given: Mapping[str, str]) -> str | None:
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
        if warehouse.run is None:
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
        elif "read-only mode" in message:
            message = "Queries open the warehouse read-only. Use `create temp table`, or save with --out."
        raise NcdbError(message) from None
