"""Who does a load's heavy work: this process, or a cluster."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from ncdb.encode.models import Reading
from ncdb.study.load.encoding import EncodeChunks


class Workers(Protocol):
    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        """Results in the order of the items."""

    def start(self, reading: Reading) -> EncodeChunks:
        """Get ready to encode."""


@dataclass(frozen=True)
class LocalWorkers:
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu"):
            from ncdb.encode.devices import choose_device

            # Now, and not after an hour of scanning.
            choose_device(self.device)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        return map(function, items)

    def start(self, reading: Reading) -> EncodeChunks:
        from ncdb.encode.encoder import Encoder

        return Encoder(reading, self.device).encode_chunks
