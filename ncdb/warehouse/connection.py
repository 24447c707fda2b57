"""Opens a warehouse's file, and waits for it if another program has it locked."""

import logging
import os
import re
import struct
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.migrations import check_format, create_schema
from ncdb.warehouse.sql import quote_text
from ncdb.warehouse.udfs import register_udfs

log = logging.getLogger(__name__)

DEFAULT_PATH = Path("warehouse/ncdb.duckdb")
SHORT_WAIT_SECONDS = 1.0
LONG_WAIT_SECONDS = 20.0

# The storage version lets DuckDB 1.4's shell open the file. A row group is held in memory until it is
# full, and at the default size that is 380 MB of vectors for each thread.
_WRITE_OPTIONS = "storage_version 'v1.4.0', row_group_size 8192"
# A fixed budget keeps memory flat however large the run; the threads are as many as it can feed.
_WRITER_MEMORY_LIMIT = "600MB"
_WRITER_THREADS = 4


def open_for_reading(path: Path, patience: float = SHORT_WAIT_SECONDS) -> duckdb.DuckDBPyConnection:
    """Open the file as it is stored, in whichever format. `Warehouse.open` shows it in today's."""
    return _open(path, write=False, patience=patience)


def open_for_writing(path: Path, patience: float = LONG_WAIT_SECONDS) -> duckdb.DuckDBPyConnection:
    create_if_missing(path)
    return _open(path, write=True, patience=patience)


def create_if_missing(path: Path, views: list[str] | None = None) -> None:
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Built aside, so that a crash leaves no half-made warehouse.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder) / "draft.duckdb"
        with duckdb.connect() as connection:
            attach(connection, draft, "draft", write=True)
            connection.execute("use draft")
            connection.begin()
            create_schema(connection, views)
            connection.commit()
        if not path.exists():
            draft.rename(path)


def attach(connection: duckdb.DuckDBPyConnection, path: Path, alias: str, *, write: bool) -> None:
    options = _WRITE_OPTIONS if write else "read_only"
    connection.execute(f"attach {quote_text(path.absolute())} as {alias} (type duckdb, {options})")


def _open(path: Path, *, write: bool, patience: float) -> duckdb.DuckDBPyConnection:
    if not path.exists():
        raise NcdbError(
            f"{path}: there is no warehouse here. Make one with `ncdb load`, or name one with --db."
        )
    connection = duckdb.connect()
    try:
        connection.execute("set enable_progress_bar = false")
        _attach_when_free(connection, path, write=write, patience=patience)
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
    """DuckDB's own lock is the process's, and so ends when any one of its connections to the file closes.

    Linux also has a lock that lasts as long as an open file. A function holds it until the connection closes.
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
    connection: duckdb.DuckDBPyConnection, path: Path, *, write: bool, patience: float
) -> None:
    deadline = time.monotonic() + patience
    announced = patience <= SHORT_WAIT_SECONDS
    while True:
        try:
            attach(connection, path, "warehouse", write=write)
            return
        except duckdb.Error as error:
            reason = str(error)
        if "already attached" in reason:
            raise NcdbError(f"{path} is locked by another connection of this program. Close that one first.")
        if write and re.search("Read-only file system|Permission denied", reason):
            raise NcdbError(f"{path} or its disk is read-only. Copy it to where you can write, and use --db.")
        if not re.search(r"set lock|used by another process|already open in", reason):
            raise NcdbError(f"{path} is not an ncdb warehouse that can be opened ({reason}). Check --db.")
        process = re.search(r"PID \d+", reason)
        holder = f"another program ({process[0]})" if process else "another program"
        if time.monotonic() > deadline:
            raise NcdbError(
                f"{path} is locked by {holder}. Close it or let it finish, then run this command again."
            )
        if not announced:
            log.info("Waiting up to %.0f s for %s to close %s.", patience, holder, path)
            announced = True
        time.sleep(0.2)
