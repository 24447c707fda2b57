"""Runs tasks on a Dask cluster, which does a lost worker's tasks again."""

import logging
import pickle
import pkgutil
import socket
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from ncdb.errors import NcdbError
from ncdb.workers.base import TASKS_PER_CORE, Item, OtherProcesses, Result
from ncdb.workers.tasks import run_task, unpacked

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
PAUSE_SECONDS = 30
"""How long to wait for a worker that has paused for lack of memory to free some and go on."""
VERSION = version("ncdb")
"""Read on import, so that a worker that kept running through an upgrade still gives its old version."""

_MORE_MEMORY = "Give each worker more (--memory-limit), and run this command again."


@contextmanager
def connect_cluster(address: str) -> Iterator["Cluster"]:
    try:
        from distributed import Client
    except ImportError:
        raise NcdbError("--scheduler needs Dask. In ncdb's folder, run: pip install '.[cluster]'") from None

    class ImpatientClient(Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            # Dask's own timeout does not cover a port that accepts the call and then says nothing.
            super().start(**options, callback_timeout=2 * CONNECT_SECONDS)

    try:
        client = ImpatientClient(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        reason = (
            "the port is open but silent, as the dashboard's is" if type(error) is TimeoutError else error
        )
        raise NcdbError(
            f"No Dask scheduler answers at {address} ({reason}). "
            "Start one with `dask scheduler`, or check --scheduler."
        ) from None
    workers = Cluster(client)
    try:
        workers.require_ncdb()
        yield workers
    finally:
        workers.disconnect()


class Cluster(OtherProcesses):
    is_remote = True

    def __init__(self, client: Any) -> None:
        self.client = client
        self._keys: dict[bytes, str] = {}
        """The name under which the scheduler holds each function."""

    def disconnect(self) -> None:
        # A scheduler that has gone has forgotten the functions too.
        with suppress(Exception):
            for key in self._keys.values():
                self.client.set_metadata(key, None)
        self.client.close()

    def _submit(self, function: bytes, item: bytes) -> Any:
        with self._explained_failures(), warnings.catch_warnings():
            # A function may be far larger than an item, so each worker fetches it only once.
            if function not in self._keys:
                self._keys[function] = f"ncdb-{uuid4().hex}"
                self.client.set_metadata(self._keys[function], function)
            # Dask advises storing a large item on a worker, but it would be lost with that worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            task = _task(f"{__name__}:_run", self._keys[function], item)
            # With no timeout, Dask starts tasks in the order in which their results are read.
            return self.client.submit(task, pure=False, fifo_timeout="0ms")

    def on_each(self, function: Callable[[Item], Result], item: Item) -> list[Result]:
        task = _task("ncdb.workers.tasks:run_task", pickle.dumps(function), pickle.dumps(item))
        with self._explained_failures():
            # A worker that has just died is left out.
            replies = self.client.run(task, on_error="ignore").values()
        # With no worker yet, the first to join answers.
        return list(unpacked(replies) if replies else self.map(function, [item]))

    def n_tasks(self) -> int:
        with self._explained_failures():
            return TASKS_PER_CORE * max(int(sum(self.client.nthreads().values())), 1)

    def require_ncdb(self) -> None:
        """Check that every worker has this version of ncdb, before any work is done."""
        with self._explained_failures():
            self.client.run(_task("builtins:str"))

    def _wait(self, future: Any) -> bytes:
        from distributed import wait

        last_alive, had_workers = time.monotonic(), True
        with self._explained_failures():
            while not future.done():
                with suppress(TimeoutError), self.client.as_current():
                    wait(future, timeout=1)
                state = "working" if future.done() else self.client.run_on_scheduler(_state_of_workers)
                if state == "absent" and had_workers:
                    log.info("Waiting for a worker to join %s.", self.client.scheduler.address)
                had_workers = state != "absent"
                if state != "paused":
                    last_alive = time.monotonic()
                elif time.monotonic() - last_alive > PAUSE_SECONDS:
                    raise NcdbError(f"A worker has paused for lack of memory. {_MORE_MEMORY}")
            return bytes(future.result())

    @contextmanager
    def _explained_failures(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except NcdbError:
            raise
        except KilledWorker:
            raise NcdbError(
                f"One task killed several workers, probably for lack of memory. {_MORE_MEMORY}"
            ) from None
        except Exception as error:
            # A client that has lost its scheduler fails in many ways.
            if self.client.status != "running" or isinstance(error, CancelledError | CommClosedError):
                raise NcdbError(
                    "The scheduler has stopped answering. Start it again, and then repeat this command."
                ) from None
            if isinstance(error, ImportError) or "deserializ" in str(error):
                reason = str(error).strip().split("\n")[0]
                raise NcdbError(
                    f"The cluster can't run the tasks of ncdb {VERSION} ({reason}). Install this "
                    "version of ncdb for the scheduler and for every worker, and start them again."
                ) from None
            raise


def _task(name: str, *arguments: object) -> Callable[[], Any]:
    """Return a task that calls the function of this name, but only on a worker with this version of ncdb.

    Every task checks for itself, because a worker may join at any time.
    """
    wanted = VERSION

    # Dask sends a nested function's code, not its name, so a worker with any ncdb or none can unpickle it.
    def run_ncdb() -> Any:
        try:
            found = pkgutil.resolve_name(f"{__name__}:VERSION")
        except (ImportError, AttributeError):
            found = None
        if found != wanted:
            has = f"ncdb {found}" if found else "another version or none"
            raise ImportError(f"a worker on {socket.gethostname()} has {has}")
        return pkgutil.resolve_name(name)(*arguments)

    return run_ncdb


def _run(key: str, item: bytes) -> bytes:
    return run_task(_fetch_function(key), item)


@lru_cache(maxsize=2)
def _fetch_function(key: str) -> bytes:
    from distributed import get_client

    return bytes(get_client().get_metadata(key))


def _state_of_workers(dask_scheduler: Any) -> str:
    workers = dask_scheduler.workers.values()
    is_idle = not any(worker.executing for worker in workers)
    if is_idle and any(worker.status.name == "paused" for worker in workers):
        return "paused"
    return "working" if workers else "absent"
