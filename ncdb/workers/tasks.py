"""Runs tasks on a worker, and brings their notes and errors back to the process that sent them."""

import gc
import logging
import os
import pickle
import threading
import traceback
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from queue import SimpleQueue
from typing import Any

from ncdb.errors import NcdbError

_unpickled_once = lru_cache(maxsize=2)(pickle.loads)
_unpickling = threading.Lock()


@dataclass
class Reply:
    """What a worker sends back for one task."""

    result: Any = None
    error: Exception | None = None
    notes: list[tuple[str, int, str]] = field(default_factory=list)
    """The logger, level and text of each message."""


class _Notes(logging.Handler):
    """Keeps what this thread logs. On a Dask worker, other threads run other tasks."""

    def __init__(self, reply: Reply) -> None:
        super().__init__()
        self._reply, self._thread = reply, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._reply.notes.append((record.name, record.levelno, record.getMessage()))


def run_task(function: bytes, item: bytes) -> bytes:
    """Apply a pickled function to a pickled item, and return the pickled `Reply`."""
    log, reply = logging.getLogger("ncdb"), Reply()
    log.setLevel(log.level or logging.INFO)
    log.addHandler(notes := _Notes(reply))
    try:
        with _unpickling:
            work = _unpickled_once(function)
        reply.result = work(pickle.loads(item))
    except Exception as error:
        if not isinstance(error, NcdbError):
            error.add_note(f"On a worker:\n{traceback.format_exc()}")
        reply.error = error
    finally:
        log.removeHandler(notes)
    return pickle.dumps(reply)


def unpacked(replies: Iterable[bytes]) -> Generator[Any, None, None]:
    """In the process that sent the tasks, log their notes, and raise their errors or yield their results."""
    said: set[str] = set()
    for reply in map(pickle.loads, replies):
        for logger, level, message in reply.notes:
            # Several workers may log the same note, which is shown once.
            if message not in said:
                said.add(message)
                logging.getLogger(logger).log(level, "%s", message)
        if reply.error:
            raise reply.error
        yield reply.result


def import_only(module: str) -> None:
    """Import a module without returning it, since it can't be pickled."""
    __import__(module)


def serve() -> None:
    """Run the tasks that come on standard input. When that closes, end at once, even within a task."""
    source, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # No library may read from the pipes or print to them.
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    # Tasks make many small objects, and collecting among them as often as usual takes a sixth of the time.
    gc.set_threshold(100_000)
    tasks: SimpleQueue[tuple[bytes | None, bytes]] = SimpleQueue()

    def receive() -> None:
        try:
            while True:
                tasks.put(pickle.load(source))
        finally:
            os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    function = b""
    while True:
        new_function, item = tasks.get()
        function = new_function or function
        pickle.dump(run_task(function, item), results)
        results.flush()
