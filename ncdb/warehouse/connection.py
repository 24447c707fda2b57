"""Opens a warehouse's file, and waits for it if another program has it locked."""

import logging
import os
import re
import struct
import sys
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

import duckdb

from ncdb.drafts import discard_abandoned_drafts, draft_folder
from ncdb.errors import LockedError, NcdbError
from ncdb.warehouse.migrations import check_format, create_schema
from ncdb.warehouse.sql import quote_text
from ncdb.warehouse.udfs import register_udfs

log = logging.getLogger(__name__)

DEFAULT_PATH = Path("warehouse/ncdb.duckdb")
SHORT_WAIT_SECONDS = 1.0
LONG_WAIT_SECONDS = 20.0

# Each thread holds a row group in memory until it is full, which at the default size is 380 MB of vectors.
_WRITE_OPTIONS = "row_group_size 8192"
# This lets DuckDB 1.4's shell open a new file. DuckDB refuses the option for a file of a later version.
_CREATE_OPTIONS = f"{_WRITE_OPTIONS}, storage_version 'v1.4.0'"
# A fixed limit keeps memory flat however large the run is. More threads would run out of it.
_WRITER_MEMORY_LIMIT = "600MB"
_WRITER_THREADS = 4


before_writing: ContextVar[Callable[[Path], None]] = ContextVar("before_writing", default=lambda _: None)
"""Called with a warehouse's path, so that this program's own readers can let go of it."""


def hide_progress(connection: duckdb.DuckDBPyConnection) -> None:
    """Turn off DuckDB's own bar. In a notebook without ipywidgets there is none, and DuckDB refuses."""
    with suppress(duckdb.InvalidInputException):
        connection.execute("set enable_progress_bar = false")


def open_for_reading(path: Path, wait_seconds: float = SHORT_WAIT_SECONDS) -> duckdb.DuckDBPyConnection:
    """Open the file in its stored format. `Warehouse.open` also shows an older format as the current one."""
    return _open(path, write=False, wait_seconds=wait_seconds)


def open_for_writing(path: Path, wait_seconds: float = LONG_WAIT_SECONDS) -> duckdb.DuckDBPyConnection:
    discard_abandoned_drafts(path.parent)
    create_if_missing(path)
    before_writing.get()(path)
    return _open(path, write=True, wait_seconds=wait_seconds)


def let_go(reader: duckdb.DuckDBPyConnection) -> None:
    """Take the file out of a connection. Its temporary tables, variables and functions stay."""
    reader.execute("attach ':memory:' as memory; use memory; detach warehouse")
    if sys.platform == "linux":
        reader.remove_function("holds_lock")


def take_back(reader: duckdb.DuckDBPyConnection, path: Path) -> None:
    _attach_when_free(reader, path, write=False, wait_seconds=LONG_WAIT_SECONDS)
    reader.execute("use warehouse; detach memory")
    _keep_locked(reader, path)


def create_if_missing(path: Path, views: list[str] | None = None) -> None:
    if path.exists():
        return
    with draft_folder(path.parent) as folder:
        draft = folder / "draft.duckdb"
        with duckdb.connect() as connection:
            attach(connection, draft, "draft", write=True)
            connection.execute("use draft")
            connection.begin()
            create_schema(connection, views)
            connection.commit()
        if not path.exists():
            draft.rename(path)


def attach(connection: duckdb.DuckDBPyConnection, path: Path, alias: str, *, write: bool) -> None:
    options = (_WRITE_OPTIONS if path.exists() else _CREATE_OPTIONS) if write else "read_only"
    connection.execute(f"attach {quote_text(path.absolute())} as {alias} (type duckdb, {options})")


def _open(path: Path, *, write: bool, wait_seconds: float) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        raise NcdbError(
            f"{path}: there is no warehouse here. Name one with --db, "
            "or make one with `ncdb load`, `ncdb label` or `ncdb score --db`."
        )
    connection = duckdb.connect()
    try:
        hide_progress(connection)
        _attach_when_free(connection, path, write=write, wait_seconds=wait_seconds)
        # With no other database left, cursors of this connection also start in the warehouse.
        connection.execute("use warehouse; detach memory")
        check_format(connection, path)
        if write:
            connection.execute(f"set threads = least(current_setting('threads'), {_WRITER_THREADS})")
            connection.execute(f"set memory_limit = '{_WRITER_MEMORY_LIMIT}'")
            connection.execute(f"set temp_directory = {quote_text(f'{path.absolute()}.tmp')}")
        else:
            spill = Path(tempfile.gettempdir()) / f"ncdb-{os.getpid()}-{id(connection)}"
            connection.execute(f"set temp_directory = {quote_text(spill)}")
            _keep_locked(connection, path)
        register_udfs(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _keep_locked(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Keep writers out until this connection closes, even if another connection closes first.

    DuckDB's lock belongs to the process, which loses it when it closes any connection to the file. Linux also
    has a lock that belongs to one open file. A UDF lives as long as its connection, so one holds that file.
    """
    if sys.platform == "linux":
        import fcntl

        file = path.open("rb")
        with suppress(OSError):
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, 0, 0, 0))

        def holds_lock() -> bool:
            return True

        weakref.finalize(holds_lock, file.close)
        connection.create_function("holds_lock", holds_lock)


def _attach_when_free(
    connection: duckdb.DuckDBPyConnection, path: Path, *, write: bool, wait_seconds: float
) -> None:
    deadline = time.monotonic() + wait_seconds
    announced = wait_seconds <= SHORT_WAIT_SECONDS
    while True:
        try:
            attach(connection, path, "warehouse", write=write)
            return
        except duckdb.Error as error:
            reason = str(error)
        if "already attached" in reason:
            raise LockedError(
                f"{path} is locked by another connection of this program. Close that one first."
            )
        if write and re.search("Read-only file system|Permission denied", reason):
            raise NcdbError(f"{path} or its disk is read-only. Copy it to where you can write, and use --db.")
        if not re.search(r"set lock|used by another process|already open in", reason):
            raise NcdbError(f"{path} is not an ncdb warehouse that can be opened ({reason}). Check --db.")
        process = re.search(r"PID \d+", reason)
        holder = f"another program ({process[0]})" if process else "another program"
        if time.monotonic() > deadline:
            raise LockedError(
                f"{path} is locked by {holder}. Close it or let it finish, then run this command again."
            )
        if not announced:
            log.info("Waiting up to %.0f s for %s to close %s.", wait_seconds, holder, path)
            announced = True
        time.sleep(0.2)
