"""Passages in, role vectors out: batching, threads and pooling."""

import logging
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ncdb.encode.models import Reading, load_tokenizer, loading
from ncdb.encode.padded import PaddedForward, to_device
from ncdb.encode.pieces import MAX_PIECES, NO_ROLE, PieceCutter, Pieces
from ncdb.encode.unpadded import UnpaddedForward, has_unpadded_path
from ncdb.encode.vectors import RoleVectors
from ncdb.errors import NcdbError
from ncdb.inputs.records import Passage
from ncdb.stats.spans import STORED_ROLES

log = logging.getLogger(__name__)

_CPU_BATCH_PIECES = 1024
_GPU_BATCH_PIECES = 16_384


class Encoder:
    def __init__(self, reading: Reading, device: str = "auto", n_threads: int | None = None) -> None:
        self.reading = reading
        self._n_threads = n_threads
        self.device = choose_device("cpu" if device == "auto" and reading.precision == "int8" else device)
        model = _load_model(reading)
        self._cutter = PieceCutter(load_tokenizer(reading.model, reading.revision), _max_positions(model))
        self._forward: UnpaddedForward | PaddedForward
        if self.device.type == "cpu" and has_unpadded_path(model.config):
            self._forward = UnpaddedForward(model, reading.last_layer, reading.precision)
        elif reading.precision == "int8":
            raise NcdbError(
                "--precision int8 is for BERT, DistilBERT, RoBERTa and XLM-R models on a CPU. Use float32."
            )
        else:
            model = model.to(getattr(torch, reading.precision))
            self._forward = PaddedForward(model, reading.last_layer, self.device)
        self.batch_pieces = _CPU_BATCH_PIECES if self.device.type == "cpu" else _GPU_BATCH_PIECES
        if self.device.type == "cuda":
            # The batches' streams would not wait for the weights to arrive.
            torch.cuda.synchronize()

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
        with threadpool_limits(1, user_api="blas"):
            try:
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
            np.zeros((len(pieces), n_roles, self.reading.n_layers, self.reading.width), np.float32),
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
        except RuntimeError as error:
            if not any(words in str(error) for words in ("out of memory", "allocate memory")):
                raise
        # Outside the handler, whose traceback holds on to the failed batch's memory.
        if len(batch) == 1:
            raise NcdbError(f"One sentence does not fit in the memory of {self.device}. Try --device cpu.")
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
        on_cuda = self.device.type == "cuda"
        with torch.inference_mode(), torch.cuda.stream(torch.cuda.Stream()) if on_cuda else nullcontext():
            rows = to_device(np.concatenate(bags), self.device)
            offsets = to_device(np.cumsum([0, *map(len, bags[:-1])]), self.device)
            layers = islice(
                self._forward.layers([item.ids for item in batch]), self.reading.first_layer, None
            )
            means = [torch.nn.functional.embedding_bag(rows, layer, offsets, mode="mean") for layer in layers]
            return np.asarray(torch.stack(means, dim=1).unflatten(0, (len(batch), -1)).cpu())


def plan_batches(lengths: Sequence[int], batch_pieces: int, max_padding: float) -> list[list[int]]:
    """Indices from the longest sentence to the shortest, in batches that fit even when padded.

    `max_padding` is the largest share of a sentence's row that may be padding.
    """
    batches: list[list[int]] = []
    for index in sorted(filter(lengths.__getitem__, range(len(lengths))), key=lambda index: -lengths[index]):
        longest = lengths[batches[-1][0]] if batches else 0
        fits = batches and (len(batches[-1]) + 1) * longest <= batch_pieces
        if fits and lengths[index] >= (1 - max_padding) * longest:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches


def choose_device(name: str) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(device for device, present in available.items() if present)
    if not available.get(name):
        raise NcdbError(f"This torch finds no {name} device. Use --device cpu or auto.")
    return torch.device(name)


def _finished(vectors: RoleVectors, batches: list[Future[None]]) -> RoleVectors:
    for batch in batches:
        batch.result()
    return vectors


def _load_model(reading: Reading) -> Any:
    with loading(reading.model) as transformers:
        model, report = transformers.AutoModel.from_pretrained(
            reading.model,
            revision=reading.revision,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
    # transformers fills gaps with random numbers. The pooler, which ncdb never reads, is often absent.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise NcdbError(f"{reading.model} lacks weights that its architecture needs, such as {missing[0]}.")
    model.eval().requires_grad_(False)
    return model.get_encoder() if model.config.is_encoder_decoder else model


def _max_positions(model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", 0) or 0
    # RoBERTa's kin number their positions from after the padding token's id.
    reserved = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    return MAX_PIECES if positions <= 0 else positions if reserved is None else positions - reserved - 1
