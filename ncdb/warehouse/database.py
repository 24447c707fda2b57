"""An open warehouse, through which all of ncdb's SQL runs."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.warehouse import migrations
from ncdb.warehouse.connection import (
    LONG_WAIT_SECONDS,
    SHORT_WAIT_SECONDS,
    hide_progress,
    open_for_reading,
    open_for_writing,
)
from ncdb.warehouse.sql import quote_name, read_sql
from ncdb.warehouse.views import avoiding, create_derived_views, create_with_tables, show_other_columns

Record = dict[str, Any]


class Warehouse:
    """A connection, with the run and the rating set that are selected in it.

    SQL takes its values by position for `?`, or by name for `$name`. Where `$run` or `$rating_set` is not
    given, it is the selected one. Of several statements, the last gives the result.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, is_read_only: bool = False) -> None:
        self.connection = connection
        self.is_read_only = is_read_only
        self._taken: list[str] = []
        """The names of ncdb's views and macros that a user has taken for their own."""

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        run: str | None = None,
        rating_set: str | None = None,
        *,
        patiently: bool = False,
    ) -> Self:
        """Open a file read-only. A long job opens it `patiently`, and so waits for another's publishing."""
        connection = open_for_reading(Path(path), LONG_WAIT_SECONDS if patiently else SHORT_WAIT_SECONDS)
        return cls.reading(connection, run, rating_set)

    @classmethod
    def reading(
        cls, connection: duckdb.DuckDBPyConnection, run: str | None = None, rating_set: str | None = None
    ) -> Self:
        """Take over a read-only connection, and show an older format in it as the current one."""
        warehouse = cls(connection, is_read_only=True)
        try:
            warehouse._taken = migrations.lay_over(connection)
            warehouse.select(run, rating_set)
        except BaseException:
            connection.close()
            raise
        return warehouse

    @classmethod
    @contextmanager
    def writing(cls, path: str | os.PathLike[str]) -> Iterator[Self]:
        """Open one transaction, on a file that is created or migrated if need be. It locks out readers."""
        with cls(open_for_writing(Path(path))) as warehouse, warehouse.transaction():
            warehouse._taken = migrations.upgrade(warehouse.connection)
            yield warehouse

    @classmethod
    def in_memory(cls, *relations: str) -> Self:
        """Make an empty warehouse that has only these tables, views and macros, and what they read."""
        connection = duckdb.connect()
        hide_progress(connection)
        create_with_tables(connection, relations)
        return cls(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.begin()
        try:
            yield
        except BaseException:
            # After a failed write DuckDB may have ended the transaction itself.
            with suppress(duckdb.Error):
                self.connection.rollback()
            raise
        self.connection.commit()

    @property
    def run(self) -> str | None:
        run: str | None = self.value("select selected_run()")
        return run

    @property
    def rating_set(self) -> str | None:
        rating_set: str | None = self.value("select selected_rating_set()")
        return rating_set

    def select(self, run: str | None, rating_set: str | None = None) -> None:
        """Choose what `selected_run()` and `selected_rating_set()` return. None keeps the default."""
        for kind, name in {"run": run, "rating_set": rating_set}.items():
            if name is not None:
                self.require(kind, name)
                self.execute(f"set variable {kind} = ?", name)

    def names(self, kind: str) -> list[str]:
        """List what is stored of one kind: run, rating_set, vector_set or label_set."""
        order = "loaded_at" if kind == "run" else kind
        return self.column(f"select {kind} from stored_{kind}s order by {order}")

    def require(self, kind: str, name: str) -> None:
        if name not in (names := self.names(kind)):
            if kind == "rating_set" and name in self.names("label_set"):
                raise NcdbError(
                    f'The label set "{name}" has no leaderboard yet, since that needs checked labels of both '
                    "classes. `ncdb label --export candidates.xlsx` writes the candidates to check."
                )
            known = ", ".join(names) or "none"
            raise NcdbError(f'There is no {kind.replace("_", " ")} "{name}". This warehouse has: {known}.')

    def execute(self, sql: str, /, *values: object, **named: object) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(*self._last_statement(sql, values, named))

    def query(self, sql: str, /, *values: object, **named: object) -> duckdb.DuckDBPyRelation:
        """Return a select as a relation, from which Arrow can take the rows without a copy."""
        statement, parameters = self._last_statement(sql, values, named)
        return self.connection.sql(statement, params=parameters)

    def rows(self, sql: str, /, *values: object, **named: object) -> list[tuple[Any, ...]]:
        return self.execute(sql, *values, **named).fetchall()

    def column(self, sql: str, /, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values, **named)]

    def value(self, sql: str, /, *values: object, **named: object) -> Any:
        """Return the first cell of the result, or None if it has no rows."""
        return next(iter(self.column(sql, *values, **named)), None)

    def table(self, sql: str, /, *values: object, **named: object) -> pa.Table:
        return self.query(sql, *values, **named).to_arrow_table()

    def records(self, sql: str, /, *values: object, **named: object) -> list[Record]:
        return list(self.table(sql, *values, **named).to_pylist())

    @contextmanager
    def registered(self, **tables: Any) -> Iterator[None]:
        """Let SQL read Arrow tables under the given names."""
        for name, table in tables.items():
            self.connection.register(name, table)
        yield
        # Not after a failure: the aborted transaction would raise again and hide the cause.
        for name in tables:
            self.connection.unregister(name)

    def insert(self, table: str, rows: Any, /, **constants: object) -> None:
        """Append Arrow rows or a list of dicts, matching columns by name. Every row gets the `constants`."""
        if isinstance(rows, list):
            schema = self.table(f"from {table} limit 0").schema
            rows = pa.Table.from_pylist(rows, schema).drop_columns(list(constants))
        added = "".join(f", ${name} as {quote_name(name)}" for name in constants)
        with self.registered(new_rows=rows):
            self.execute(f"insert into {table} by name select *{added} from new_rows", **constants)

    def delete(self, sparing: Collection[str] = (), **key: str) -> None:
        """Delete the rows with these values from each of ncdb's tables that has all of these columns."""
        query = """
            select table_name from duckdb_columns()
            where database_name = current_database() and starts_with(table_name, 'stored_')
            group by table_name having list_has_all(list(column_name), ?)
        """
        condition = " and ".join(f"{column} = ${column}" for column in key)
        for table in self.column(query, list(key)):
            if table not in sparing:
                self.execute(f"delete from {quote_name(table)} where {condition}", **key)

    def refresh(self) -> None:
        """Bring up to date what follows from the stored tables, such as the grid's rows among the scores."""
        create_derived_views(self.connection, self._taken)
        for kind, run in self.rows(read_sql("warehouse/refresh_methods")):
            rows = f"{kind}_method_scores" if run is None else "grid_method_scores($of_run)"
            outdated = f"from {rows} semi join outdated_methods using (method_id)"
            self.execute(f"insert into stored_method_scores by name {outdated}", of_run=run)
        if not self.is_read_only:
            show_other_columns(self.connection)

    def _last_statement(self, sql: str, values: tuple[object, ...], named: Record) -> tuple[Any, Any]:
        """Run all statements but the last, and return that one with its parameters."""
        sql = avoiding(self._taken, sql)
        if values:
            return sql, values

        def parameters(statement: duckdb.Statement) -> Record:
            return {
                name: named[name] if name in named else getattr(self, name)
                for name in statement.named_parameters
            }

        *earlier, last = self.connection.extract_statements(sql)
        for statement in earlier:
            self.connection.execute(statement, parameters(statement))
        return last, parameters(last)
