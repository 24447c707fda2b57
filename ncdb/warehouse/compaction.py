"""Gives disk space back: shrinks a warehouse's file, and deletes what killed commands left beside it."""

import os
import re
import shutil
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import attach, open_for_writing

_WORKING_FILE = re.compile(r"(draft|copy)\.duckdb|duckdb_temp")


def describe_size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{max(n_bytes / 1e6, 1):.0f} MB"


def compact(path: Path) -> None:
    """Replace the warehouse with a copy, users' own tables included. DuckDB itself never shrinks a file."""
    path = path.resolve()
    folder = path.with_name(f"{path.name}.compacting")
    copy = folder / "copy.duckdb"
    with Warehouse(open_for_writing(path)) as warehouse:
        # This process holds the lock, so an existing folder was left by a crash.
        shutil.rmtree(folder, ignore_errors=True)
        # Empty the old file's write-ahead log, which would otherwise be replayed onto the copy.
        warehouse.execute("checkpoint")
        _require_room(warehouse, path)
        folder.mkdir()
        try:
            attach(warehouse.connection, copy, "compacted", write=True)
            _copy_tables(warehouse, path)
            warehouse.execute("checkpoint compacted; detach compacted")
            shutil.copymode(path, copy)
            # Windows can't replace an open file. Elsewhere the lock is kept, to keep writers out.
            if os.name == "nt":
                warehouse.connection.close()
            copy.replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def leftovers(db: Path) -> list[Path]:
    """List the folders of killed commands: drafts, half-made copies and spill. None can be resumed."""
    found = set()
    for path in (db.absolute(), db.resolve()):
        name = re.escape(path.name)
        pattern = re.compile(rf"\.{name}\.[a-z0-9_]{{8}}|{name}\.(compacting|tmp)")
        found |= {folder for folder in path.parent.iterdir() if pattern.fullmatch(folder.name)}
    return sorted({folder.resolve() for folder in found if _is_working_folder(folder)})


def discard_leftovers(db: Path) -> None:
    if leftovers(db):
        # While this process holds the lock, no other command can be at work in them.
        with open_for_writing(db):
            for folder in leftovers(db):
                shutil.rmtree(folder)


def _is_working_folder(folder: Path) -> bool:
    """Check the contents, since a user's own folder may happen to have such a name."""
    is_folder = folder.is_dir() and not folder.is_symlink()
    return is_folder and all(_WORKING_FILE.match(file.name) for file in folder.iterdir())


def _copy_tables(warehouse: Warehouse, path: Path) -> None:
    try:
        warehouse.connection.execute("copy from database warehouse to compacted")
    except duckdb.ConstraintException:
        # DuckDB checks a foreign key only against the rows that were there before the statement.
        query = """
            select distinct table_name from duckdb_constraints()
            where database_name = 'warehouse' and referenced_table = table_name order by all
        """
        if not (tables := warehouse.column(query)):
            raise
        raise NcdbError(
            f"{path} was not shrunk: DuckDB can't copy a table with a foreign key to itself "
            f"({', '.join(tables)}). Whatever you removed is gone, and later loads reuse "
            "its space. To shrink the file, make that table without the key and run `ncdb runs --compact`."
        ) from None


def _require_room(warehouse: Warehouse, path: Path) -> None:
    query = "select used_blocks * block_size from pragma_database_size() where database_name = 'warehouse'"
    if (needed := warehouse.value(query)) > shutil.disk_usage(path.parent).free:
        raise NcdbError(
            f"{path} was changed, but shrinking it takes {needed / 1e6:,.0f} MB of free disk. "
            "Free that much and run `ncdb runs --compact`; until then later loads reuse the space."
        )
