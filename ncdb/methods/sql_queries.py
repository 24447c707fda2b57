"""A user's SQL query, as a method."""

import io
import re
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.sources import MemoryTable
from ncdb.methods.score_files import read_score_file
from ncdb.warehouse import Warehouse
from ncdb.warehouse.migrations import hold_in_memory
from ncdb.warehouse.queries import explained_errors, read_query, run_query
from ncdb.warehouse.scores import MethodRecord, Scores

_HARMLESS = (duckdb.StatementType.SELECT, duckdb.StatementType.CREATE, duckdb.StatementType.SET)
_RATING_TABLES = re.compile(r"stored_(ratings|\w*correlations|held_out_choices|leaderboard_tests)")
_MAX_ROWS = 5_000_000


def as_query(source: object) -> Path | None:
    return source if isinstance(source, Path) and source.suffix.lower() == ".sql" else None


def reads_methods(path: Path) -> bool:
    """Say whether the query may build on other methods' scores or signals."""
    return bool(re.search(r"(?i)(from|join)\s+method_", read_query(str(path), io.StringIO())))


def read_sql_method(warehouse: Warehouse, name: str, path: Path) -> list[tuple[MethodRecord, Scores]]:
    """Run the query on a read-only warehouse, and read its result as a score file."""
    # Otherwise the plan of a query on an older file would show the ratings that its migration reads.
    hold_in_memory(warehouse.connection)
    result, scanned = _run(warehouse, path)
    try:
        methods = read_score_file(warehouse, name, table := MemoryTable(path.name, result))
    except NcdbError as error:
        message = str(error).replace(f"{table}, row", f"{path}, result row")
        raise NcdbError(message.replace(str(table), f"The result of {path}")) from None
    size = warehouse.value("select max_sequences from runs where run = $run")
    described = []
    for record, scores in methods:
        record = replace(
            record,
            kind="sql",
            description="An SQL query.",
            scale=record.scale.replace("a table", path.name),
            source=str(path),
            reads_ratings=any(map(_RATING_TABLES.fullmatch, scanned)),
        )
        sizes = pa.repeat(pa.scalar(size, pa.int32()), len(scores.table))
        place = scores.table.column_names.index("n_sequences")
        described.append((record, Scores(scores.table.set_column(place, "n_sequences", sizes))))
    return described


def _run(warehouse: Warehouse, path: Path) -> tuple[pa.Table, set[str]]:
    """Return the query's rows, and the tables that it read."""
    sql, scanned = read_query(str(path), io.StringIO()), set[str]()
    try:
        with explained_errors():
            _refuse_writing(warehouse, sql)
            if (reader := run_query(warehouse, sql, {}, scanned)) is None:
                raise NcdbError("it returns no rows. End it with a select.")
            batches, n_rows = [], 0
            for batch in reader:
                if (n_rows := n_rows + len(batch)) > _MAX_ROWS:
                    raise NcdbError(
                        f"it returns over {_MAX_ROWS:,} rows. Select one row a compound or sentence."
                    )
                batches.append(batch)
    except NcdbError as error:
        line = re.search(r"\nLINE (\d+):", str(error))
        raise NcdbError(f"{path}{f', line {line[1]}' if line else ''}: {error}") from None
    return pa.Table.from_batches(batches, reader.schema), scanned


def _refuse_writing(warehouse: Warehouse, sql: str) -> None:
    """A read-only connection would still let COPY, ATTACH or a log's setting write to files."""
    for statement in warehouse.connection.extract_statements(sql):
        if statement.type not in _HARMLESS:
            raise NcdbError(
                f"a method may select, and create temporary tables and macros, but not {statement.type.name}."
            )
    warehouse.execute("set lock_configuration = true")
