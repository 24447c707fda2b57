"""Loads a model once for all the threads of a process. A cluster's client imports this without torch."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, TypeVar

from ncdb.encode.models import EncoderSpec, require_revision

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder

_Model = TypeVar("_Model")
_loading = threading.Lock()


def loaded_once(load: Callable[..., _Model]) -> Callable[..., _Model]:
    """Keep the latest model, and let other threads wait for it instead of loading their own."""
    cached = lru_cache(maxsize=1)(load)

    @wraps(load)
    def shared(*arguments: Hashable) -> _Model:
        with _loading:
            return cached(*arguments)

    return shared


@loaded_once
def worker_encoder(spec: EncoderSpec, device: str) -> "Encoder":
    """Return the encoder of a cluster's worker, which runs a task on each of its threads."""
    from ncdb.encode.encoder import Encoder

    require_revision(spec)
    return Encoder(spec, device, n_threads=1)
