"""Gives disk space back. DuckDB reuses the blocks of deleted rows but never shrinks the file."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.connection import attach, open_for_writing


def compact(path: Path) -> None:
    """Copy the warehouse, users' own tables included, and put the copy in its place."""
    path = path.resolve()
    folder = path.with_name(f"{path.name}.compacting")
    copy = folder / "copy.duckdb"
    with closing(open_for_writing(path)) as connection:
        # Under the lock, whatever is there was left by a crash.
        shutil.rmtree(folder, ignore_errors=True)
        # No log of the old file may be left to be replayed onto the new one.
        connection.execute("checkpoint")
        _require_room(connection, path)
        folder.mkdir()
        try:
            attach(connection, copy, "compacted", write=True)
            _copy_tables(connection, path)
            connection.execute("checkpoint compacted; detach compacted")
            shutil.copymode(path, copy)
            # Windows replaces no open file. Elsewhere the lock is kept, so that nobody writes in between.
            if os.name == "nt":
                connection.close()
            copy.replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _copy_tables(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        connection.execute("copy from database warehouse to compacted")
    except duckdb.ConstraintException:
        # DuckDB checks a table's rows against those that were there before the statement.
        tables = connection.execute(
            """
            select distinct table_name from duckdb_constraints()
            where database_name = 'warehouse' and referenced_table = table_name order by all
            """
        ).fetchall()
        if not tables:
            raise
        raise NcdbError(
            f"{path} was not shrunk: DuckDB can't copy a table with a foreign key to itself "
            f"({', '.join(name for (name,) in tables)}). Whatever you removed is gone, and later loads reuse "
            "its space. To shrink the file, make that table without the key and run `ncdb runs --compact`."
        ) from None


def _require_room(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    [(needed,)] = connection.execute(
        "select used_blocks * block_size from pragma_database_size() where database_name = 'warehouse'"
    ).fetchall()
    if needed > shutil.disk_usage(path.parent).free:
        raise NcdbError(
            f"{path} was changed, but shrinking it takes {needed / 1e6:,.0f} MB of free disk. "
            "Free that much and run `ncdb runs --compact`; until then later loads reuse the space."
        )
