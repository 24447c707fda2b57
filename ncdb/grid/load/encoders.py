"""Starts a load's encoder: on threads of this process, or on each worker of a cluster."""

import logging
from collections.abc import Sequence
from functools import partial

from ncdb.encode.loading import worker_encoder
from ncdb.encode.models import EncoderSpec
from ncdb.encode.vectors import RoleVectors
from ncdb.grid.load.encoding import EncodeChunks
from ncdb.inputs.records import Passage
from ncdb.workers import Workers

log = logging.getLogger(__name__)

LONG_LOAD = 2000 * 12 * 768**2
"""The work (passages times layers times squared width) that takes about a minute on one core."""


def start_encoder(spec: EncoderSpec, device: str, workers: Workers, n_passages: int) -> EncodeChunks:
    """Prepare to encode this many passages, and return the function that encodes them."""
    if workers.is_remote:
        return partial(workers.map, partial(_encode_on_worker, spec, device))
    from ncdb.encode.encoder import Encoder

    # Threads share one copy of the model, and torch lets them run at the same time.
    workers.close()
    encoder = Encoder(spec, device)
    is_long = n_passages * spec.last_layer * spec.width**2 >= LONG_LOAD
    if is_long and (faster := encoder.faster_precision()):
        log.info("This processor supports --precision %s, which is faster and a little less exact.", faster)
    return encoder.encode_chunks


def _encode_on_worker(spec: EncoderSpec, device: str, passages: Sequence[Passage]) -> RoleVectors:
    return worker_encoder(spec, device).encode(passages)
