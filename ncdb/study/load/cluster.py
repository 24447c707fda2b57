"""Scanning and encoding on a Dask cluster. Only the client writes."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from ncdb.encode.models import Reading, require_revision
from ncdb.encode.vectors import RoleVectors
from ncdb.errors import NcdbError
from ncdb.inputs.records import Passage
from ncdb.study.load.encoding import EncodeChunks

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
TASKS_PER_THREAD = 2
"""One at work and one waiting. A finished task's result stays on its worker until the client wants it."""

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
        if not client.nthreads():
            log.info("Waiting for a worker to join %s.", address)
        yield ClusterWorkers(client, device)
    finally:
        client.close()


@dataclass(frozen=True)
class ClusterWorkers:
    client: Any
    device: str

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any, None, None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        in_flight: deque[Any] = deque()
        try:
            for item in items:
                # In a partial, which Dask does not search for futures; earlier items go first.
                in_flight.append(self.client.submit(partial(function, item), pure=False, fifo_timeout="0ms"))
                # Asked each time, since workers come and go.
                while len(in_flight) >= TASKS_PER_THREAD * max(sum(self.client.nthreads().values()), 1):
                    yield in_flight.popleft().result()
            while in_flight:
                yield in_flight.popleft().result()
        except KilledWorker:
            raise NcdbError(
                "One task killed several workers, probably for lack of memory. "
                "Give each worker more (--memory-limit), and run this command again to resume."
            ) from None
        except (CancelledError, ClosedClientError, CommClosedError):
            raise NcdbError(
                "The scheduler has gone. Start it again; the same command then resumes."
            ) from None

    def start(self, reading: Reading) -> EncodeChunks:
        return partial(self.map, partial(_encode_on_worker, reading, self.device))


def _encode_on_worker(reading: Reading, device: str, passages: Sequence[Passage]) -> RoleVectors:
    with _loading_model:
        encoder = _worker_encoder(reading, device)
    return encoder.encode(passages)


@lru_cache(maxsize=1)
def _worker_encoder(reading: Reading, device: str) -> "Encoder":
    from ncdb.encode.encoder import Encoder

    require_revision(reading)
    # Dask runs a task on each of the worker's threads, and they share this one model.
    return Encoder(reading, device, n_threads=1)
