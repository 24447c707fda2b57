"""Encodes the staged sample's missing vectors into the staging file."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ncdb.encode.models import EncoderSpec
from ncdb.encode.vectors import RoleVectors
from ncdb.inputs.records import Passage
from ncdb.stats.spans import STORED_ROLES
from ncdb.warehouse import Warehouse
from ncdb.warehouse.arrow import to_list_column
from ncdb.warehouse.connection import LONG_WAIT_SECONDS, open_for_reading
from ncdb.warehouse.sql import read_sql

EncodeChunks = Callable[[Iterable[Sequence[Passage]]], Generator[RoleVectors, None, None]]

CHUNK_PASSAGES = 256
"""Passages per commit. They take 40 MB with BERT-base, and a crash loses at most this many."""


def sequence_bytes(spec: EncoderSpec) -> int:
    n_roles = len(STORED_ROLES) - (not spec.has_cls)
    return n_roles * spec.n_layers * spec.width * 4


def rounded(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Round each vector to the decimal place at which its root mean square has three significant digits.

    DuckDB has no 16-bit float, but it packs short decimals as small integers, and reads them as FLOAT.
    """
    sizes = np.sqrt(np.vecdot(vectors, vectors) / vectors.shape[-1])[..., None]
    steps = (10.0 ** (np.floor(np.log10(np.where(sizes > 0, sizes, 1), dtype=float)) - 2)).astype(np.float32)
    # Adding 0 turns -0 into 0, because DuckDB does not pack -0.
    return np.asarray(np.rint(vectors / steps) * steps + np.float32(0))


def list_missing(staging: Warehouse, db: Path) -> int:
    """Fill the temporary table `to_encode` with the passages that have no vectors yet, and count them."""
    with Warehouse(open_for_reading(db, LONG_WAIT_SECONDS)) as warehouse:
        published_keys = warehouse.table("select distinct vector_key from stored_vectors")
    with staging.registered(published_keys=published_keys):
        staging.execute(read_sql("grid/load/to_encode"))
    return int(staging.value("select count(*) from to_encode"))


def encode_missing(
    staging: Warehouse,
    spec: EncoderSpec,
    encode_chunks: EncodeChunks,
    compounds: Sequence[str],
    advance: Callable[[int], object],
) -> None:
    """Encode what `to_encode` lists for these consecutive compounds, and commit each chunk."""
    query = "select min(place), max(place) from to_encode where compound between ? and ?"
    [(first, last)] = staging.rows(query, compounds[0], compounds[-1])
    if first is None:
        return
    in_flight: deque[pa.Table] = deque()

    def chunks() -> Iterator[list[Passage]]:
        for start in range(first, last + 1, CHUNK_PASSAGES):
            end = min(start + CHUNK_PASSAGES - 1, last)
            rows = staging.table("from to_encode where place between ? and ? order by place", start, end)
            in_flight.append(rows)
            yield [Passage.from_stored(stored) for stored in rows["passage"].to_pylist()]

    with closing(encode_chunks(chunks())) as results:
        for vectors in results:
            rows = in_flight.popleft()
            staging.insert("stored_vectors", _vector_rows(rows, vectors, spec))
            advance(len(rows))


def _vector_rows(passages: pa.Table, vectors: RoleVectors, spec: EncoderSpec) -> pa.Table:
    present = np.broadcast_to(vectors.n_pieces[:, :, None] > 0, vectors.means.shape[:3])
    passage, role, layer = np.nonzero(present)
    matrix = vectors.means.reshape(present.size, -1) if present.all() else vectors.means[present]
    return pa.table(
        {
            "compound": passages["compound"].take(passage),
            "vector_key": passages["vector_key"].take(passage),
            "role": pa.array(STORED_ROLES).take(role),
            "layer": layer + spec.first_layer,
            "n_pieces": vectors.n_pieces[passage, role],
            "windowed": vectors.windowed[passage],
            "vector": to_list_column(rounded(matrix) if spec.is_rounded else matrix),
        }
    )
