"""Workers apply a function to items, and give the results, notes and errors in the items' order."""

import pickle
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from ncdb.workers.tasks import unpacked

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_CORE = 2
"""One task runs while one waits. More would only pile up results."""


class Workers:
    """Does all work in this process. The subclasses share it out."""

    is_remote = False
    """Whether tasks may run on other machines."""
    is_on_worker = False
    """Whether this is a copy that came to a worker with a task, which should then use only one core."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """Yield the function's result for each item, in order, and read at most `n_tasks` items ahead.

        The function, the items and the results must pickle. A worker unpickles the function once, so it may
        cache what is costly to build, but several threads may call it at a time. A task may run twice.
        """
        yield from map(function, items)

    def map_threaded(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """Map a function whose own threads use all of a machine's cores, such as a model's encoder.

        Without a cluster it runs in this process, after the local workers have ended to free their memory.
        """
        self.close()
        yield from (self.map if self.is_remote else map)(function, items)

    def preload(self, module: str) -> None:
        """Have local workers import a module for their tasks, while this process does other work."""

    def on_each(self, function: Callable[[Item], Result], item: Item) -> list[Result]:
        """Apply the function on this machine, or on each worker that a cluster has now."""
        return [function(item)]

    def n_tasks(self) -> int:
        """Return the number of tasks that keeps all current workers busy."""
        return 1

    def close(self) -> None:
        """Free the memory that this machine's workers hold. A later `map` starts them again."""

    def __reduce__(self) -> tuple[Any, ...]:
        # A method is pickled with its workers. The copy shares out nothing, since a task must start no tasks.
        return Workers, (), {"is_on_worker": True}


class OtherProcesses(Workers, ABC):
    """Workers to which tasks are sent. What they log or raise is logged or raised here."""

    @abstractmethod
    def _submit(self, function: bytes, item: bytes) -> Any:
        """Start `run_task` with these arguments, and return its future."""

    @abstractmethod
    def _wait(self, future: Any) -> bytes:
        """Return what `run_task` has returned."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        return unpacked(map(self._wait, self._futures(pickle.dumps(function), iter(items))))

    def _futures(self, function: bytes, items: Iterator[Any]) -> Iterator[Any]:
        in_flight: deque[Any] = deque()
        while True:
            try:
                item = next(items)
            except Exception as error:
                # An earlier item's error comes first, as it would without workers.
                yield from in_flight
                if isinstance(error, StopIteration):
                    return
                raise
            in_flight.append(self._submit(function, pickle.dumps(item)))
            # The limit is read anew each time, since a cluster's workers come and go.
            while len(in_flight) >= self.n_tasks():
                yield in_flight.popleft()
