"""Passages in, role vectors out: batching, threads and pooling."""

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

from ncdb.encode.devices import Streams, choose_device, has_fast_bfloat16
from ncdb.encode.forward import load_forward
from ncdb.encode.hub import is_out_of_memory
from ncdb.encode.models import EncoderSpec
from ncdb.encode.padded import to_device
from ncdb.encode.pieces import NO_ROLE, PieceCutter, Pieces
from ncdb.encode.products import has_fast_int8
from ncdb.encode.tokenizer import Tokenizer, load_tokenizer
from ncdb.encode.unpadded import UnpaddedForward
from ncdb.encode.vectors import RoleVectors
from ncdb.errors import NcdbError
from ncdb.inputs.records import Passage
from ncdb.stats.spans import STORED_ROLES

log = logging.getLogger(__name__)

_CPU_BATCH_PIECES = 1024
_GPU_BATCH_PIECES = 16_384
_THREAD_POOLS = ThreadpoolController()


class Encoder:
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
        self.max_pieces = self._forward.max_pieces
        self._cutter = PieceCutter(tokenizer or load_tokenizer(spec.model, spec.revision), self.max_pieces)
        self._streams = Streams(self.device)
        self.batch_pieces = _CPU_BATCH_PIECES if self.device.type == "cpu" else _GPU_BATCH_PIECES
        if self.device.type == "cuda":
            # The batches' streams would not wait for the weights to arrive.
            torch.cuda.synchronize()

    def narrowed(self, first_layer: int, last_layer: int, cutter: PieceCutter | None = None) -> "Encoder":
        """For some of this one's layers, and perhaps other pieces, without loading the weights again."""
        other = copy(self)
        other.spec = replace(self.spec, first_layer=first_layer, last_layer=last_layer)
        other._cutter = cutter or self._cutter
        return other

    def faster_precision(self) -> str | None:
        if self.spec.precision != "float32":
            return None
        if isinstance(self._forward, UnpaddedForward) and has_fast_int8():
            return "int8"
        return "bfloat16" if has_fast_bfloat16(self.device) else None

    def encode(self, passages: Sequence[Passage]) -> RoleVectors:
        [vectors] = self.encode_chunks([passages])
        return vectors

    def encode_chunks(self, chunks: Iterable[Sequence[Passage]]) -> Generator[RoleVectors, None, None]:
        """One result a chunk, in order. Later chunks are encoded while the caller handles earlier ones."""
        pending: deque[tuple[RoleVectors, list[Future[None]]]] = deque()
        with self._workers() as (workers, n_workers):
            for chunk in chunks:
                pending.append(self._submit(workers, self._cutter.cut(chunk)))
                while sum(max(len(batches), 1) for _, batches in islice(pending, 1, None)) >= 2 * n_workers:
                    yield _finished(*pending.popleft())
            while pending:
                yield _finished(*pending.popleft())

    @contextmanager
    def _workers(self) -> Iterator[tuple[ThreadPoolExecutor, int]]:
        # A whole batch for each core beats sharing one: no core waits at the end of each operation.
        # On CUDA two threads take turns, so that one's transfers overlap the other's arithmetic.
        n_cores = torch.get_num_threads()
        n_workers = {"cpu": self._n_threads or n_cores, "cuda": 2}.get(self.device.type, 1)
        workers = ThreadPoolExecutor(n_workers, initializer=torch.set_num_threads, initargs=(1,))
        try:
            with _THREAD_POOLS.limit(limits=1, user_api="blas"):
                yield workers, n_workers
        finally:
            workers.shutdown(cancel_futures=True)
            torch.set_num_threads(n_cores)

    def _submit(
        self, workers: ThreadPoolExecutor, pieces: list[Pieces]
    ) -> tuple[RoleVectors, list[Future[None]]]:
        n_roles = len(STORED_ROLES)
        counts = [np.bincount(item.roles[item.roles != NO_ROLE], minlength=n_roles) for item in pieces]
        vectors = RoleVectors(
            np.zeros((len(pieces), n_roles, self.spec.n_layers, self.spec.width), np.float32),
            np.array(counts, np.int32).reshape(-1, n_roles),
            np.array([item.windowed for item in pieces], bool),
        )
        batches = plan_batches(
            [len(item.ids) for item in pieces], self.batch_pieces, self._forward.max_padding
        )
        return vectors, [workers.submit(self._fill, vectors.means, pieces, batch) for batch in batches]

    def _fill(self, means: NDArray[np.float32], pieces: list[Pieces], batch: list[int]) -> None:
        try:
            means[batch] = self._pool([pieces[index] for index in batch])
            return
        except IndexError:
            raise NcdbError(
                f"{self.spec.model} lacks pieces that its tokenizer has. Save the two together."
            ) from None
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback holds on to the failed batch's memory.
        if len(batch) == 1:
            advice = "Close other programs or use" if self.device.type == "cpu" else "Use --device cpu or"
            raise NcdbError(
                f"One sentence does not fit in the {self.device}'s memory. {advice} a smaller model."
            )
        self.batch_pieces = min(self.batch_pieces, len(batch) * len(pieces[batch[0]].ids) // 2)
        log.info("Out of memory; going on with batches of %d pieces.", self.batch_pieces)
        self._fill(means, pieces, batch[: len(batch) // 2])
        self._fill(means, pieces, batch[len(batch) // 2 :])

    def _pool(self, batch: list[Pieces]) -> NDArray[np.float32]:
        """The role means of one batch, pooled on the device so that only they travel back."""
        starts = self._forward.starts(np.array([len(item.ids) for item in batch]))
        bags = [
            start + np.flatnonzero(item.roles == role)
            for start, item in zip(starts, batch, strict=True)
            for role in range(len(STORED_ROLES))
        ]
        with torch.inference_mode(), self._streams.borrowed():
            rows = to_device(np.concatenate(bags), self.device)
            offsets = to_device(np.cumsum([0, *map(len, bags[:-1])]), self.device)
            layers = self._forward.layers([item.ids for item in batch])
            layers = islice(layers, self.spec.first_layer, self.spec.last_layer + 1)
            means = [torch.nn.functional.embedding_bag(rows, layer, offsets, mode="mean") for layer in layers]
            return np.asarray(torch.stack(means, dim=1).unflatten(0, (len(batch), -1)).cpu())


def plan_batches(lengths: Sequence[int], batch_pieces: int, max_padding: float | None) -> list[list[int]]:
    """Indices from the longest sentence to the shortest, in batches that fit even when padded.

    `max_padding` is the largest share of a sentence's row that may be padding. With None, each goes alone.
    """
    batches: list[list[int]] = []
    for index in sorted(filter(lengths.__getitem__, range(len(lengths))), key=lambda index: -lengths[index]):
        longest = lengths[batches[-1][0]] if batches else 0
        fits = batches and (len(batches[-1]) + 1) * longest <= batch_pieces
        if fits and max_padding is not None and lengths[index] >= (1 - max_padding) * longest:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def _finished(vectors: RoleVectors, batches: list[Future[None]]) -> RoleVectors:
    for batch in batches:
        batch.result()
    return vectors
