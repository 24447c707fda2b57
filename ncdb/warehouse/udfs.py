"""Pooling and cosine as Arrow functions. They live in the connection, so no stored view may call them."""

from collections.abc import Callable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb.func import FunctionNullHandling, PythonUDFType
from numpy.typing import NDArray

from ncdb.errors import NcdbError
from ncdb.stats import spans
from ncdb.stats.cosine import cosine as row_cosines
from ncdb.warehouse.arrow import to_list_column, to_matrix

_ROLE_VECTORS = "struct(role varchar, layer integer, n_pieces integer, vector float[])[]"
_SPAN_COSINES = "struct(first_layer smallint, last_layer smallint, pooling varchar, {})[]".format(
    ", ".join(f'"{name}" float' for name in spans.COSINES)
)
_SAMPLED_VECTORS = "struct(samples integer[], n_pieces integer, vector float[])[]"
_SAMPLE_SUMS = "struct(sample_id integer, pooling varchar, vector float[])[]"
# Keeps the Gram matrices and their block sums within the processor's cache.
_ITEMS_PER_STEP = 16


def cosine(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.Array:
    """The cosine of two vectors; NULL if either is NULL or zero."""
    widths, other_widths = (pc.list_value_length(side).fill_null(-1).to_numpy() for side in (first, second))
    defined = (widths >= 0) & (other_widths >= 0)
    for row in np.flatnonzero(defined & (widths != other_widths))[:1]:
        raise NcdbError(f"cosine() got vectors of widths {widths[row]} and {other_widths[row]}.")
    cosines = np.full(len(first), np.nan)
    for width in np.unique(widths[defined]):
        rows = defined & (widths == width)
        cosines[rows] = row_cosines(to_matrix(first.filter(rows)), to_matrix(second.filter(rows)))
    return pa.array(cosines, from_pandas=True)


def pool(vector_lists: pa.ChunkedArray, poolings: pa.ChunkedArray) -> pa.Array:
    """The mean ('avg') or the sum ('sum') of a list of vectors, leaving out NULLs."""
    pooled: list[Any] = []
    for vectors, pooling in zip(vector_lists, poolings.to_pylist(), strict=True):
        if pooling not in ("avg", "sum"):
            raise NcdbError(f"pool() takes 'avg' or 'sum', not {pooling!r}.")
        if not vectors.is_valid or not len(matrix := to_matrix(vectors.values.drop_null())):
            pooled.append(None)
            continue
        total = matrix.sum(axis=0, dtype=np.float64)
        pooled.append((total / len(matrix) if pooling == "avg" else total).astype(np.float32))
    return pa.array(pooled, pa.list_(pa.float32()))


def span_cosines(role_vector_lists: pa.ChunkedArray) -> pa.Array:
    """The ten cosines for every layer span and pooling, from one sequence's rows of `embeddings`."""
    return pa.concat_arrays([_span_cosines(step, None) for step in _steps(role_vector_lists)])


def cosines_of_spans(role_vector_lists: pa.ChunkedArray, span_lists: pa.ChunkedArray) -> pa.Array:
    """Like `span_cosines`, for the spans that the first row lists as [first layer, last layer].

    Several vectors for one role and layer are added up first, which is how the sweep joins partial sums.
    """
    listed = np.array(span_lists[0].as_py())
    return pa.concat_arrays([_span_cosines(step, listed) for step in _steps(role_vector_lists)])


def pool_samples(sampled_vector_lists: pa.ChunkedArray) -> pa.Array:
    """For many overlapping samples at once, the sums of the members' vectors under each pooling."""
    return pa.concat_arrays([_pool_samples(chunk) for chunk in sampled_vector_lists.chunks])


def _pool_samples(lists: pa.ListArray) -> pa.Array:
    samples, piece_counts, vector_column = lists.flatten().flatten()
    matrix, n_pieces = to_matrix(vector_column), piece_counts.to_numpy()
    sample_ids, sample_indices = np.unique(samples.flatten().to_numpy(), return_inverse=True)
    is_member = np.zeros((len(sample_ids), len(matrix)), bool)
    is_member[sample_indices, pc.list_parent_indices(samples).to_numpy()] = True
    bounds = lists.offsets.to_numpy() - lists.offsets[0].as_py()

    sums = np.empty((len(lists), 2, len(sample_ids), matrix.shape[1]), np.float32)
    for item, rows in enumerate(map(slice, bounds, bounds[1:])):
        weights = np.concatenate([is_member[:, rows], is_member[:, rows] * n_pieces[rows]], dtype=np.float64)
        # In double precision, so that the sums don't depend on the order in which the rows arrive.
        sums[item] = (weights @ matrix[rows].astype(np.float64)).reshape(sums.shape[1:])
    _, pooling, sample = np.indices(sums.shape[:3]).reshape(3, -1)
    fields = {
        "sample_id": pa.array(sample_ids[sample]),
        "pooling": pa.array(["avg", "sum"]).take(pooling),
        "vector": to_list_column(sums.reshape(-1, matrix.shape[1])),
    }
    offsets = np.arange(len(lists) + 1, dtype=np.int32) * 2 * len(sample_ids)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields)))


def _steps(column: pa.ChunkedArray) -> Iterator[pa.Array]:
    for chunk in column.chunks:
        for start in range(0, len(chunk), _ITEMS_PER_STEP):
            yield chunk.slice(start, _ITEMS_PER_STEP)


def _span_cosines(lists: pa.ListArray, listed: NDArray[np.int64] | None) -> pa.Array:
    role_names, layer_numbers, piece_counts, vector_column = lists.flatten().flatten()
    role_indices = pc.index_in(role_names, pa.array(spans.STORED_ROLES))
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    if role_indices.null_count or layer_numbers.null_count or piece_counts.null_count or not lengths.all():
        raise NcdbError("span_cosines() takes a list of {role, layer, n_pieces, vector} from `embeddings`.")
    items = np.repeat(np.arange(len(lists)), lengths)
    roles, layers, matrix = role_indices.to_numpy(), layer_numbers.to_numpy(), to_matrix(vector_column)
    lowest = int(layers.min())
    shape = (len(lists), len(spans.STORED_ROLES), int(layers.max()) - lowest + 1)
    slots = np.ravel_multi_index((items, roles, layers - lowest), shape)

    vectors = _scatter(matrix, slots, int(np.prod(shape)))
    n_pieces = np.zeros(shape[:2])
    n_pieces[items, roles] = piece_counts.to_numpy()
    first, last = np.triu_indices(shape[2]) if listed is None else listed.T - lowest
    wanted = tuple(zip(first.tolist(), last.tolist(), strict=True))
    cosines = spans.span_cosines(vectors.reshape(*shape, -1), n_pieces, wanted).astype(np.float32)

    # An item gets only the spans whose layers it has, whatever the other rows of the batch hold.
    lacks_layer = np.ones((shape[0], shape[2]), bool)
    lacks_layer[items, layers - lowest] = False
    n_lacking = np.pad(lacks_layer.cumsum(axis=1), ((0, 0), (1, 0)))
    whole = np.broadcast_to((n_lacking[:, last + 1] == n_lacking[:, first])[:, None], cosines.shape[:3])
    _, pooling, span = np.nonzero(whole)
    kept = cosines[whole]
    fields = {
        "first_layer": pa.array((first[span] + lowest).astype(np.int16)),
        "last_layer": pa.array((last[span] + lowest).astype(np.int16)),
        "pooling": pa.array(spans.POOLINGS).take(pooling),
        **{name: pa.array(kept[:, index], from_pandas=True) for index, name in enumerate(spans.COSINES)},
    }
    offsets = np.pad(whole.sum(axis=(1, 2)).cumsum(), (1, 0)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields)))


def _scatter(matrix: NDArray[np.float32], slots: NDArray[np.intp], n_slots: int) -> NDArray[np.float32]:
    """For each slot, the sum of its rows."""
    if np.array_equal(slots, np.arange(n_slots)):
        return matrix
    if len(np.unique(slots)) == len(slots):
        vectors = np.zeros((n_slots, matrix.shape[1]), np.float32)
        vectors[slots] = matrix
        return vectors
    totals = np.zeros((n_slots, matrix.shape[1]), np.float64)
    for slot, vector in zip(slots, matrix, strict=True):
        totals[slot] += vector
    return totals.astype(np.float32)


def register_udfs(connection: duckdb.DuckDBPyConnection) -> None:
    signatures: list[tuple[Callable[..., Any], list[str], str]] = [
        (cosine, ["float[]", "float[]"], "double"),
        (pool, ["float[][]", "varchar"], "float[]"),
        (span_cosines, [_ROLE_VECTORS], _SPAN_COSINES),
        (cosines_of_spans, [_ROLE_VECTORS, "integer[][]"], _SPAN_COSINES),
        (pool_samples, [_SAMPLED_VECTORS], _SAMPLE_SUMS),
    ]
    for function, parameters, result in signatures:
        connection.create_function(
            function.__name__,
            function,
            [connection.sqltype(parameter) for parameter in parameters],
            connection.sqltype(result),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )
