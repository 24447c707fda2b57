"""Encodes passages in batches on several threads, and averages the subword vectors of each role."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ncdb.encode.devices import Streams, choose_device, has_fast_bfloat16, has_fast_int8
from ncdb.encode.forward import load_forward
from ncdb.encode.hub import is_out_of_memory
from ncdb.encode.models import EncoderSpec
from ncdb.encode.padded import to_device
from ncdb.encode.subwords import HEAD, MODIF, NO_ROLE, Subwords, SubwordSplitter
from ncdb.encode.tokenizer import Tokenizer, load_tokenizer
from ncdb.encode.unpadded import Focus, UnpaddedForward
from ncdb.encode.vectors import RoleVectors
from ncdb.errors import NcdbError
from ncdb.inputs.records import Passage
from ncdb.stats.spans import STORED_ROLES

log = logging.getLogger(__name__)

_CPU_BATCH_SUBWORDS = 1024
_NARROW_WIDTH = 384
"""A model up to this width gets batches twice as large, or a tenth of its time would go to calling torch."""
_GPU_BATCH_SUBWORDS = 16_384
_LARGE_BLOCK_BYTES = 31 * 2**20
_ALL_ROLES = range(len(STORED_ROLES))
_THREAD_POOLS = ThreadpoolController()


class Encoder:
    """A loaded model that turns passages into `RoleVectors`."""

    def __init__(
        self,
        spec: EncoderSpec,
        device: str = "auto",
        n_threads: int | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self.spec = spec
        self._n_threads = n_threads
        self.device = choose_device("cpu" if device == "auto" and spec.precision == "int8" else device)
        self._forward = load_forward(spec, self.device)
        tokenizer = tokenizer or load_tokenizer(spec.model, spec.revision)
        self.split = SubwordSplitter(tokenizer, self._forward.max_subwords).split
        self._roles: Sequence[int] = _ALL_ROLES
        self._exact: UnpaddedForward | None = None
        self._streams = Streams(self.device)
        on_cpu = _CPU_BATCH_SUBWORDS * (2 if spec.width <= _NARROW_WIDTH else 1)
        self.batch_subwords = on_cpu if self.device.type == "cpu" else _GPU_BATCH_SUBWORDS
        if self.device.type == "cuda":
            # Batches run on other streams, which would not wait for the weights to be copied to the GPU.
            torch.cuda.synchronize()

    def with_layers(self, first_layer: int, last_layer: int, roles: Sequence[int] = _ALL_ROLES) -> "Encoder":
        """Return an encoder that shares these weights but keeps fewer layers. Other roles get zeros."""
        other = copy(self)
        other.spec = replace(self.spec, first_layer=first_layer, last_layer=last_layer)
        other._roles = roles
        return other

    def with_exact_words(self, exact: "Encoder") -> "Encoder":
        """Return an encoder that multiplies the compound's own subwords as `exact` does, if it can."""
        other = copy(self)
        if exact._forward is not self._forward and isinstance(exact._forward, UnpaddedForward):
            other._exact = exact._forward
        return other

    def faster_precision(self) -> str | None:
        """Return a precision in which this machine would run the model faster, or None if there is none."""
        if self.spec.precision != "float32":
            return None
        if isinstance(self._forward, UnpaddedForward) and has_fast_int8():
            return "int8"
        return "bfloat16" if has_fast_bfloat16(self.device) else None

    def encode(self, passages: Sequence[Passage]) -> RoleVectors:
        [vectors] = self.encode_chunks([passages])
        return vectors

    def encode_chunks(self, chunks: Iterable[Sequence[Passage]]) -> Generator[RoleVectors, None, None]:
        """Yield the vectors of each chunk in order, and encode later chunks in the background."""
        pending: deque[tuple[RoleVectors, list[Future[None]]]] = deque()
        with self._workers() as (workers, n_workers):
            for chunk in chunks:
                pending.append(self._submit(workers, self.split(chunk)))
                while sum(max(len(batches), 1) for _, batches in islice(pending, 1, None)) >= 2 * n_workers:
                    yield _wait_for(*pending.popleft())
            while pending:
                yield _wait_for(*pending.popleft())

    def encode_together(self, jobs: Iterable[tuple["Encoder", list[Subwords]]]) -> list[RoleVectors]:
        """Run several encoders' jobs on this one's threads, so that no core waits between the jobs."""
        with self._workers() as (workers, _):
            pending = [encoder._submit(workers, subwords) for encoder, subwords in jobs]
            return [_wait_for(*job) for job in pending]

    @contextmanager
    def _workers(self) -> Iterator[tuple[ThreadPoolExecutor, int]]:
        # One batch per core is faster than all cores on one batch, where they wait after each operation.
        # On CUDA two threads take turns, so that one's transfers overlap the other's arithmetic.
        n_cores = torch.get_num_threads()
        # glibc gives freed memory back to the system until it has seen a block this large. Clearing those
        # pages again for each layer took a tenth of the time.
        np.empty(_LARGE_BLOCK_BYTES, np.uint8)
        n_workers = {"cpu": self._n_threads or n_cores, "cuda": 2}.get(self.device.type, 1)
        workers = ThreadPoolExecutor(n_workers, initializer=torch.set_num_threads, initargs=(1,))
        try:
            with _THREAD_POOLS.limit(limits=1, user_api="blas"):
                yield workers, n_workers
        finally:
            workers.shutdown(cancel_futures=True)
            torch.set_num_threads(n_cores)

    def _submit(
        self, workers: ThreadPoolExecutor, subwords: list[Subwords]
    ) -> tuple[RoleVectors, list[Future[None]]]:
        """Queue a chunk's batches. Return the vectors that they will fill in, and their futures."""
        n_roles = len(STORED_ROLES)
        counts = [np.bincount(item.roles[item.roles != NO_ROLE], minlength=n_roles) for item in subwords]
        vectors = RoleVectors(
            np.zeros((len(subwords), n_roles, self.spec.n_layers, self.spec.width), np.float32),
            np.array(counts, np.int32).reshape(-1, n_roles),
            np.array([item.windowed for item in subwords], bool),
        )
        batches = plan_batches(
            [len(item.ids) for item in subwords], self.batch_subwords, self._forward.max_padding
        )
        return vectors, [
            workers.submit(self._encode_batch, vectors.means, subwords, batch) for batch in batches
        ]

    def _encode_batch(self, means: NDArray[np.float32], subwords: list[Subwords], batch: list[int]) -> None:
        """Write one batch's vectors into `means`. If memory runs out, encode each half separately."""
        try:
            means[batch] = self._pool([subwords[index] for index in batch])
            return
        except (IndexError, RuntimeError, MemoryError) as error:
            # CUDA reports an index that is out of range as a failed assertion.
            if isinstance(error, IndexError) or "device-side assert" in str(error):
                raise NcdbError(
                    f"{self.spec.model} lacks subword tokens that its tokenizer has. Save the two together."
                ) from None
            if not is_out_of_memory(error):
                raise
        # Retry outside the `except` block, whose traceback keeps the failed batch in memory.
        if len(batch) == 1:
            advice = "Close other programs or use" if self.device.type == "cpu" else "Use --device cpu or"
            raise NcdbError(
                f"One sentence does not fit in the {self.device}'s memory. {advice} a smaller model."
            )
        # cuBLAS and cuDNN allocate for themselves, so they can't use the memory that torch holds in reserve.
        torch.cuda.empty_cache()
        self.batch_subwords = min(self.batch_subwords, len(batch) * len(subwords[batch[0]].ids) // 2)
        log.info("Memory ran out, so ncdb goes on with smaller batches of %d subwords.", self.batch_subwords)
        self._encode_batch(means, subwords, batch[: len(batch) // 2])
        self._encode_batch(means, subwords, batch[len(batch) // 2 :])

    def _pool(self, batch: list[Subwords]) -> NDArray[np.float32]:
        """Return each role's mean vector. Pooling on the device avoids copying every subword's vector."""
        starts = self._forward.starts(np.array([len(item.ids) for item in batch]))
        role_rows = [
            start + np.flatnonzero((item.roles == role) & (role in self._roles))
            for start, item in zip(starts, batch, strict=True)
            for role in _ALL_ROLES
        ]
        roles = np.concatenate([item.roles for item in batch])
        kept = range(self.spec.first_layer, self.spec.last_layer + 1)
        focus = Focus(kept, np.isin(roles, self._roles), self._exact, np.isin(roles, (MODIF, HEAD)))
        with torch.inference_mode(), self._streams.borrowed():
            rows = to_device(np.concatenate(role_rows), self.device)
            offsets = to_device(np.cumsum([0, *map(len, role_rows[:-1])]), self.device)
            layers = self._forward.layers([item.ids for item in batch], focus)
            means = [torch.nn.functional.embedding_bag(rows, layer, offsets, mode="mean") for layer in layers]
            return np.asarray(torch.stack(means, dim=1).unflatten(0, (len(batch), -1)).cpu())


def plan_batches(lengths: Sequence[int], batch_subwords: int, max_padding: float | None) -> list[list[int]]:
    """Group the sentences' indices, longest first, into batches of at most `batch_subwords` with padding.

    `max_padding` is the largest share of a padded sentence that may be padding. If it is None, each sentence
    gets a batch of its own. Empty sentences are left out.
    """
    batches: list[list[int]] = []
    for index in sorted(filter(lengths.__getitem__, range(len(lengths))), key=lambda index: -lengths[index]):
        longest = lengths[batches[-1][0]] if batches else 0
        fits = batches and (len(batches[-1]) + 1) * longest <= batch_subwords
        if fits and max_padding is not None and lengths[index] >= (1 - max_padding) * longest:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def _wait_for(vectors: RoleVectors, batches: list[Future[None]]) -> RoleVectors:
    for batch in batches:
        batch.result()
    return vectors
