"""Scans and encodes on a Dask cluster. Only the client writes to the staging file."""

import logging
import pickle
import pkgutil
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from ncdb.encode.models import EncoderSpec, require_revision
from ncdb.encode.vectors import RoleVectors
from ncdb.errors import NcdbError
from ncdb.grid.load.encoding import EncodeChunks
from ncdb.inputs.records import Passage

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
PAUSE_SECONDS = 30
"""How long to wait for a worker that has paused for lack of memory to free some and go on."""
TASKS_PER_THREAD = 2
"""One task runs while one waits. More would pile up results on the worker until the client fetches them."""
VERSION = version("ncdb")
"""Read on import, so that a worker that kept running through an upgrade still gives its old version."""

_MORE_MEMORY = "Give each worker more (--memory-limit), and run this command again to resume."
_loading_model = threading.Lock()


@contextmanager
def connect_cluster(address: str, device: str) -> Iterator["ClusterWorkers"]:
    try:
        from distributed import Client
    except ImportError:
        raise NcdbError("--scheduler needs Dask. In ncdb's folder, run: pip install '.[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NcdbError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Start one with `dask scheduler`, or check --scheduler."
        ) from None
    try:
        workers = ClusterWorkers(client, device)
        workers.require_ncdb()
        yield workers
    finally:
        client.close()


@dataclass(frozen=True)
class ClusterWorkers:
    client: Any
    device: str

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any, None, None]:
        in_flight: deque[Any] = deque()
        for item in items:
            with self._explained_failures():
                # fifo_timeout runs tasks in order.
                in_flight.append(self.client.submit(_task(function, item), pure=False, fifo_timeout="0ms"))
            # The limit is read anew each time, since workers come and go.
            while len(in_flight) >= self.n_tasks():
                yield self._result(in_flight.popleft())
        while in_flight:
            yield self._result(in_flight.popleft())

    def start(self, spec: EncoderSpec, n_passages: int) -> EncodeChunks:
        return partial(self.map, partial(_encode_on_worker, spec, self.device))

    def n_tasks(self) -> int:
        with self._explained_failures():
            return TASKS_PER_THREAD * max(int(sum(self.client.nthreads().values())), 1)

    def require_ncdb(self) -> None:
        """Check that every worker has this version of ncdb, before any work is done."""
        with self._explained_failures():
            self.client.run(_task(str, ""))

    def _result(self, future: Any) -> Any:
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
            return future.result()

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
                    "The scheduler has gone. Start it again; the same command then resumes."
                ) from None
            if isinstance(error, ImportError) or "deserializ" in str(error):
                reason = str(error).strip().split("\n")[0]
                raise NcdbError(
                    f"The cluster can't run the tasks of ncdb {VERSION} ({reason}). Install this "
                    "version of ncdb for the scheduler and for every worker, and start them again."
                ) from None
            raise


def _task(function: Callable[[Any], Any], item: Any) -> Callable[[], Any]:
    """Return a task that applies the function to the item, but only on a worker with this version of ncdb.

    Every task checks for itself, because a worker may join at any time.
    """
    import cloudpickle

    work, wanted = cloudpickle.dumps(partial(function, item)), VERSION

    # Dask sends a nested function's code, not its name, so a worker with any ncdb or none can unpickle it.
    def run_ncdb() -> Any:
        try:
            found = pkgutil.resolve_name(f"{__name__}:VERSION")
        except (ImportError, AttributeError):
            found = None
        if found != wanted:
            has = f"ncdb {found}" if found else "another version or none"
            raise ImportError(f"a worker on {socket.gethostname()} has {has}")
        return pickle.loads(work)()

    return run_ncdb


def _state_of_workers(dask_scheduler: Any) -> str:
    workers = dask_scheduler.workers.values()
    is_idle = not any(worker.executing for worker in workers)
    if is_idle and any(worker.status.name == "paused" for worker in workers):
        return "paused"
    return "working" if workers else "absent"


def _encode_on_worker(spec: EncoderSpec, device: str, passages: Sequence[Passage]) -> RoleVectors:
    with _loading_model:
        encoder = _worker_encoder(spec, device)
    return encoder.encode(passages)


@lru_cache(maxsize=1)
def _worker_encoder(spec: EncoderSpec, device: str) -> "Encoder":
    from ncdb.encode.encoder import Encoder

    require_revision(spec)
    # Dask runs a task on each of the worker's threads, and they share this one model.
    return Encoder(spec, device, n_threads=1)
