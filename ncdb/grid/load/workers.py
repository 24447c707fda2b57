"""The interface for a load's scanning and encoding, and the workers that do both in this process."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from ncdb.encode.models import EncoderSpec
from ncdb.grid.load.encoding import EncodeChunks

log = logging.getLogger(__name__)

LONG_LOAD = 2000 * 12 * 768**2
"""The work (passages times layers times squared width) that takes about a minute on one core."""


class Workers(Protocol):
    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        """Apply the function to each item, and yield the results in the order of the items."""

    def start(self, spec: EncoderSpec, n_passages: int) -> EncodeChunks:
        """Prepare to encode this many passages, and return the function that encodes them."""

    def n_tasks(self) -> int:
        """Return the number of tasks that keeps all current workers busy."""


@dataclass(frozen=True)
class LocalWorkers:
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu"):
            from ncdb.encode.devices import choose_device

            # An unusable device should fail now, not after an hour of scanning.
            choose_device(self.device)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        return map(function, items)

    def start(self, spec: EncoderSpec, n_passages: int) -> EncodeChunks:
        from ncdb.encode.encoder import Encoder

        encoder = Encoder(spec, self.device)
        is_long = n_passages * spec.last_layer * spec.width**2 >= LONG_LOAD
        if is_long and (faster := encoder.faster_precision()):
            log.info(
                "This processor has instructions for --precision %s: faster, and a little less exact.", faster
            )
        return encoder.encode_chunks

    def n_tasks(self) -> int:
        return 1
