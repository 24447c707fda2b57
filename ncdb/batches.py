"""Cuts a stream into batches, and keeps batches on disk, so that memory does not grow with the stream."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from tempfile import TemporaryFile
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


def batched(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class Spool(Generic[_Item]):
    """A list that is kept in a temporary file, which the system deletes even if the command is killed."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it lives as long as the object)
        self._length = 0

    def append(self, item: _Item) -> None:
        pickle.dump(item, self._file)
        self._length += 1

    def close(self) -> None:
        # On a full disk, closing fails to write what nobody will read.
        with suppress(OSError):
            self._file.close()

    __del__ = close

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[_Item]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))
