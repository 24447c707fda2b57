"""A user's SQL query, as a method."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.sources import MemoryTable
from ncdb.methods.score_files import read_score_file
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.migrations import hold_in_memory
from ncdb.warehouse.queries import explained_errors, read_query, run_query
from ncdb.warehouse.scores import MethodRecord, Scores
from ncdb.warehouse.sql import read_sql

# DuckDB calls a PIVOT a MULTI.
_STATEMENTS = ("SELECT", "CREATE", "SET", "MULTI")
_RATING_TABLES = re.compile(
    r"stored_(ratings|\w*correlations|held_out_choices|intervals|\w+_tests|classifier_\w+)"
)
_METHOD_TABLES = {"stored_method_scores", "stored_signals"}
_READS_NO_FILES = (
    "a method reads only the warehouse, and no files. Add a file of scores as a method of its own."
)
_MAX_ROWS = 5_000_000


def as_query(source: object) -> Path | None:
    return source if isinstance(source, Path) and source.suffix.lower() == ".sql" else None


def reads_methods(path: Path) -> bool:
    """Say whether the query may build on other methods' scores or signals."""
    return bool(re.search(r"(?i)(from|join)\s+method_", read_query(str(path), io.StringIO())))


def read_sql_method(
    connect: Callable[[], Warehouse], name: str, path: Path
) -> list[tuple[MethodRecord, Scores]]:
    """Run the query, and read its result as a score file. `connect` opens the warehouse read-only."""
    result, scanned = _run(connect, path)
    sources = _rated_sources(connect, path, result) if scanned & _METHOD_TABLES else []
    have_read = [any(map(_RATING_TABLES.fullmatch, scanned)), *(one["reads_ratings"] for one in sources)]
    reads_ratings = any(have_read) or (None if None in have_read else False)
    fitted_on = {compound for source in sources for compound in source["fitted_on"]}
    with connect() as warehouse:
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
            reads_ratings=reads_ratings,
            fitted_on=sorted(fitted_on.union(record.fitted_on)),
        )
        sizes = pa.repeat(pa.scalar(size, pa.int32()), len(scores.table))
        place = scores.table.column_names.index("n_sequences")
        described.append((record, Scores(scores.table.set_column(place, "n_sequences", sizes))))
    return described


def _rated_sources(connect: Callable[[], Warehouse], path: Path, result: pa.Table) -> list[Record]:
    """Return the methods that have seen ratings, and without which the query gives another result.

    All methods share one table, so a query's plan can't tell which of them it reads.
    """

    def does_without(methods: list[Record]) -> bool:
        try:
            other, scanned = _run(connect, path, [method["method_id"] for method in methods])
        except NcdbError:
            return False
        # A query that names the table with its database reads past the copy that hides the methods.
        return not scanned & _METHOD_TABLES and _is_same(result, other)

    with connect() as warehouse:
        rated = warehouse.records(read_sql("methods/rated_methods"))
    if not rated or does_without(rated):
        return []
    unused: list[Record] = []
    for method in rated:
        if does_without([*unused, method]):
            unused.append(method)
    return [method for method in rated if method not in unused]


def _is_same(first: pa.Table, second: pa.Table) -> bool:
    """Compare two results, but not the order of their rows or the rounding, both of which vary by chance."""
    if first.schema != second.schema or len(first) != len(second):
        return False
    is_float = [pa.types.is_floating(kind) for kind in first.schema.types]
    order = ", ".join(f"#{place + 1}" for place in np.argsort(is_float, kind="stable"))
    with duckdb.connect() as connection:
        first, second = (
            connection.from_arrow(rows).order(order).to_arrow_table() for rows in (first, second)
        )
    return all(
        np.allclose(one, other, rtol=1e-6, atol=1e-12, equal_nan=True) if is_rounded else one == other
        for one, other, is_rounded in zip(first.columns, second.columns, is_float, strict=True)
    )


def _run(
    connect: Callable[[], Warehouse], path: Path, hidden: Sequence[str] = ()
) -> tuple[pa.Table, set[str]]:
    """Return the query's rows, and the tables that it read. It finds no scores of the `hidden` methods."""
    sql, scanned = read_query(str(path), io.StringIO()), set[str]()
    # A new connection each time, since a query may leave temporary tables and settings behind.
    with connect() as warehouse:
        # Otherwise the plan of a query on an older file would show the ratings that its migration reads.
        hold_in_memory(warehouse.connection)
        if hidden:
            warehouse.execute(read_sql("methods/hide_methods"), hidden=hidden)
            for table in _METHOD_TABLES:
                # A temporary view takes the place of a table of its name, also within the stored views.
                warehouse.execute(f"drop table if exists temp.{table}")
                warehouse.execute(f"create temp view {table} as from visible_{table}")
        warehouse.execute("set enable_external_access = false")
        try:
            with explained_errors():
                if (reader := run_query(warehouse, sql, {}, partial(_inspect, warehouse, scanned))) is None:
                    raise NcdbError("it returns no rows. End it with a select.")
                return _read_rows(reader), scanned
        except NcdbError as error:
            line = re.search(r"\nLINE (\d+):", str(error))
            message = _READS_NO_FILES if "disabled by configuration" in str(error) else error
            raise NcdbError(f"{path}{f', line {line[1]}' if line else ''}: {message}") from None


def _inspect(warehouse: Warehouse, scanned: set[str], statement: duckdb.Statement, values: Record) -> None:
    """Add the tables that a statement will read to `scanned`. Refuse one whose plan would not show them."""
    if (kind := statement.type.name) not in _STATEMENTS:
        raise NcdbError(f"a method may select, and create temporary tables and macros, but not {kind}.")
    # Only a variable can be set to the result of a query.
    if kind != "SET" or "variable" in statement.query.lower():
        plans = warehouse.connection.execute(f"explain (format json) {statement.query}", values).fetchall()
        # The quotation marks within a name go, as in "temp".main.stored_ratings.
        plan = "".join(text for _, text in plans).replace('\\"', "")
        # DuckDB still lets these functions open the warehouse's own file.
        if re.search(r'"Function": "(READ_|JSON_EXECUTE)', plan):
            raise NcdbError(_READS_NO_FILES)
        scanned.update(re.findall(r'"Table": "[^"]*?(\w+)"', plan))
        # The views of word vectors read the labelled compounds too, but only their names.
        for scan in re.findall(r'stored_labels"(.*?)"Estimated Cardinality"', plan, re.DOTALL):
            if re.search(r"\b(finding|origin|source|line|revision|stored_at)\b", scan):
                scanned.add("stored_ratings")


def _read_rows(reader: pa.RecordBatchReader) -> pa.Table:
    batches, n_rows = [], 0
    for batch in reader:
        if (n_rows := n_rows + len(batch)) > _MAX_ROWS:
            raise NcdbError(
                f"it returns over {_MAX_ROWS:,} rows. Select one row for each compound or sentence."
            )
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)
