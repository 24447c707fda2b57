"""Converts vectors between NumPy, Arrow and DuckDB, without a loop over rows."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ncdb.errors import NcdbError


def to_list_column(matrix: NDArray[Any]) -> pa.ListArray:
    n_rows, width = matrix.shape
    return pa.ListArray.from_arrays(np.arange(n_rows + 1, dtype=np.int32) * width, matrix.reshape(-1))


def list_lengths(column: pa.Array | pa.ChunkedArray) -> NDArray[np.int32]:
    """Return the length of each list, or -1 for NULL."""
    # Most queries never need this module, and importing it takes a tenth of their time.
    import pyarrow.compute as pc

    return np.asarray(pc.list_value_length(column).fill_null(-1))


def to_matrix(column: pa.Array | pa.ChunkedArray) -> NDArray[np.float32]:
    """Turn a column of lists, none of them NULL, into a matrix with one row for each list."""
    import pyarrow.compute as pc

    widths = np.unique(list_lengths(column)).tolist()
    if -1 in widths:
        raise NcdbError("A vector is NULL. Filter such rows out first.")
    if len(widths) > 1:
        raise NcdbError(
            f"Vectors of widths {widths[0]} and {widths[1]} do not mix. Keep to one run or model."
        )
    values = pc.list_flatten(column).to_numpy(zero_copy_only=False)
    return np.asarray(values, dtype=np.float32).reshape(len(column), widths[0] if widths else 0)


def to_blobs(matrix: NDArray[np.float32]) -> pa.Array:
    """Return each row's bytes as a blob, without copying them."""
    offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1] * matrix.itemsize
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.ascontiguousarray(matrix))]
    return pa.Array.from_buffers(pa.large_binary(), len(matrix), buffers)


def from_blobs(blobs: pa.Array) -> NDArray[np.float32]:
    blobs = blobs.cast(pa.large_binary())
    _, offsets, content = blobs.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[blobs.offset, blobs.offset + len(blobs)]]
    return np.frombuffer(content[start:end], np.float32).reshape(len(blobs), -1)
