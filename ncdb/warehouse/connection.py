"""Opens warehouses, for reading or for one transaction of writing."""

import logging
import os
import re
import struct
import sys
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse.migrations import check_format, create_schema, lay_over, upgrade
from ncdb.warehouse.sql import quote_text
from ncdb.warehouse.udfs import register_udfs

log = logging.getLogger(__name__)

DEFAULT_PATH = Path("warehouse/ncdb.duckdb")
READ_PATIENCE_SECONDS = 1.0
WRITE_PATIENCE_SECONDS = 20.0

# The storage version lets DuckDB 1.4's shell open the file. A row group is held in memory until it is
# full, and at the default size that is 380 MB of vectors for each thread.
_WRITE_OPTIONS = "storage_version 'v1.4.0', row_group_size 8192"
# A fixed budget keeps memory flat however large the run; the threads are as many as it can feed.
_WRITER_MEMORY_LIMIT = "600MB"
_WRITER_THREADS = 4


def connect(path: str | os.PathLike[str] = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """Open a warehouse read-only, with the functions `pool`, `cosine` and `span_cosines` registered."""
    return _open(Path(path), write=False, patience=READ_PATIENCE_SECONDS)


def connect_patiently(path: Path) -> duckdb.DuckDBPyConnection:
    """Like `connect`, for long jobs that should outwait another's publishing."""
    return _open(path, write=False, patience=WRITE_PATIENCE_SECONDS)


def open_for_writing(path: Path, patience: float = WRITE_PATIENCE_SECONDS) -> duckdb.DuckDBPyConnection:
    create_if_missing(path)
    return _open(path, write=True, patience=patience)


@contextmanager
def writing(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """One transaction, on a warehouse that is created if need be. It locks out every reader."""
    with closing(open_for_writing(path)) as connection, transaction(connection):
        upgrade(connection)
        yield connection


@contextmanager
def transaction(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
    except BaseException:
        # After a failed write DuckDB may have ended the transaction itself.
        with suppress(duckdb.Error):
            connection.rollback()
        raise
    connection.commit()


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
            with transaction(connection):
                create_schema(connection, views)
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
            lay_over(connection)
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
    announced = patience <= READ_PATIENCE_SECONDS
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
