"""Runs tasks in a process for each of this machine's cores.

The processes are new interpreters with a pipe each. Forking is unsafe once torch or DuckDB has started
threads, and `multiprocessing` would run a user's script again unless it had a `__main__` guard. loky has
neither fault, but it starts more slowly, and its workers outlive a command that is killed.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ncdb.workers.base import TASKS_PER_CORE, Item, OtherProcesses, Result
from ncdb.workers.tasks import Reply, import_only

log = logging.getLogger(__name__)

_MAX_PRELOADED = 4
"""More processes start only if there are tasks for them."""


def count_cores() -> int:
    """Count the cores that this process's affinity, its container and OMP_NUM_THREADS let it use."""
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if limit == "1":
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), int(limit) if limit.isdecimal() and int(limit) else sys.maxsize)


class _Process:
    """An interpreter that runs `serve`. It is sent a function only when that changes."""

    def __init__(self) -> None:
        paths = os.pathsep.join(str(path) or os.curdir for path in sys.path)
        self._function: bytes | None = None
        self.popen: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", "from ncdb.workers.tasks import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"},
            # Ctrl-C then reaches only this process, which ends the others.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def run(self, function: bytes, item: bytes) -> bytes:
        pickle.dump((None if function is self._function else function, item), self.popen.stdin)
        self.popen.stdin.flush()
        self._function = function
        return bytes(pickle.load(self.popen.stdout))

    def end(self) -> None:
        # Closing the pipe fails if part of a task is still unsent.
        with suppress(OSError), self.popen:
            self.popen.kill()


class Cores(OtherProcesses):
    """Starts processes as tasks come, and keeps them for later tasks until it is closed."""

    def __init__(self, tasks_per_core: int = TASKS_PER_CORE) -> None:
        self._tasks_per_core = tasks_per_core
        self._threads: ThreadPoolExecutor | None = None
        self._processes: dict[int, _Process] = {}
        """The process that each thread feeds."""
        self._starting = threading.Lock()
        self._has_warned = False

    @cached_property
    def _n_cores(self) -> int:
        return count_cores()

    def n_tasks(self) -> int:
        return 1 if self._n_cores == 1 else self._tasks_per_core * self._n_cores

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        rest, first = iter(items), list[Item]()
        try:
            first.extend(islice(rest, 2))
        except Exception:
            # The first item's result or error comes before an error in reading the second.
            yield from map(function, first)
            raise
        # A single task would take longer in a new process than here.
        is_shared = len(first) == 2 and self._n_cores > 1
        yield from (super().map if is_shared else map)(function, chain(first, rest))

    def preload(self, module: str) -> None:
        if self._n_cores > 1:
            for _ in range(min(self._n_cores, _MAX_PRELOADED)):
                self._submit(pickle.dumps(import_only), pickle.dumps(module))

    def close(self) -> None:
        with self._starting:
            threads, self._threads = self._threads, None
            for process in self._processes.values():
                process.popen.kill()
        if threads:
            threads.shutdown(cancel_futures=True)
        while self._processes:
            self._processes.popitem()[1].end()

    def _submit(self, function: bytes, item: bytes) -> tuple[Future[bytes], bytes, bytes]:
        self._threads = self._threads or ThreadPoolExecutor(self._n_cores)
        return self._threads.submit(self._run, function, item), function, item

    def _run(self, function: bytes, item: bytes) -> bytes:
        thread = threading.get_ident()
        with self._starting:
            if self._threads is None:
                raise EOFError("The workers were closed before this task began.")
            process = self._processes[thread] = self._processes.get(thread) or _Process()
        try:
            return process.run(function, item)
        except Exception:
            with self._starting:
                self._processes.pop(thread).end()
            raise

    def _wait(self, future: tuple[Future[bytes], bytes, bytes]) -> bytes:
        """Return a task's reply. If its process has died, do the task in this one."""
        running, function, item = future
        while True:
            try:
                # On Windows, Ctrl-C does not interrupt a wait.
                return running.result(timeout=0.5)
            except TimeoutError:
                continue
            except (EOFError, OSError, pickle.UnpicklingError):
                break
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "A worker process ended early, so its task is done again. "
                "If memory is short, set OMP_NUM_THREADS to use fewer cores."
            )
        return pickle.dumps(Reply(pickle.loads(function)(pickle.loads(item))))
