"""Pooling and cosine as Arrow functions. They live in the connection, so no stored view may call them."""

from collections.abc import Callable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType
from numpy.typing import ArrayLike, NDArray

from ncdb.errors import NcdbError
from ncdb.stats import spans
from ncdb.stats.cosine import cosine as row_cosines
from ncdb.stats.folds import held_out_halves
from ncdb.stats.student import critical_t
from ncdb.warehouse.arrow import from_blobs, list_lengths, to_blobs, to_list_column, to_matrix

_ROLE_VECTORS = "struct(role varchar, layer integer, n_pieces integer, vector float[])[]"
_SPAN_COSINES = "struct(first_layer smallint, last_layer smallint, pooling varchar, {})[]".format(
    ", ".join(f'"{name}" float' for name in spans.COSINES)
)
_MEMBERS = "struct(samples integer[], n_pieces integer[], vectors blob)[]"
_SAMPLE_SUMS = "struct(sample_id integer, pooling varchar, vectors blob)[]"
# Small slices keep the Gram matrices and their block sums within the processor's cache.
_ITEMS_PER_SLICE = 16
_NUMBERS_PER_SLICE = 32_768


def cosine(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.Array:
    """Return the cosine of two vectors, or NULL if either is NULL or zero."""
    widths, other_widths = map(list_lengths, (first, second))
    defined = (widths >= 0) & (other_widths >= 0)
    for row in np.flatnonzero(defined & (widths != other_widths))[:1]:
        raise NcdbError(f"cosine() got vectors of widths {widths[row]} and {other_widths[row]}.")
    cosines = np.full(len(first), np.nan)
    for width in np.unique(widths[defined]):
        rows = defined & (widths == width)
        cosines[rows] = row_cosines(to_matrix(first.filter(rows)), to_matrix(second.filter(rows)))
    return pa.array(cosines, from_pandas=True)


def pool(vector_lists: pa.ChunkedArray, poolings: pa.ChunkedArray) -> pa.Array:
    """Return the mean ('avg') or the sum ('sum') of a list of vectors, leaving out NULLs."""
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
    """Compute the ten cosines for every layer span and pooling, from one sequence's rows of `embeddings`."""
    return pa.concat_arrays([_span_cosines(step) for step in _slices(role_vector_lists)])


def cosines_of_spans(
    blob_lists: pa.ChunkedArray,
    subword_counts: pa.ChunkedArray,
    layer_lists: pa.ChunkedArray,
    span_lists: pa.ChunkedArray,
) -> pa.Array:
    """Compute `span_cosines` for the sweep, from blobs of [role, layer, width], which DuckDB passes faster.

    Each row's blobs are added up first. The range of layers and the spans, each as [first, last], are read
    from the first row and apply to all.
    """
    (lowest, highest), listed = layer_lists[0].as_py(), np.array(span_lists[0].as_py())
    wanted = tuple(map(tuple, (listed - lowest).tolist()))
    n_pieces = to_matrix(subword_counts).astype(np.float64)
    cosines = []
    for step in _slices(blob_lists):
        parts = from_blobs(step.flatten())
        if len(parts) > len(step):
            starts = step.offsets.to_numpy()[:-1] - step.offsets[0].as_py()
            sums = [rows.sum(axis=0, dtype=np.float64) for rows in np.split(parts, starts[1:])]
            parts = np.array(sums, np.float32)
        vectors = parts.reshape(len(step), len(spans.STORED_ROLES), highest - lowest + 1, -1)
        cosines.append(spans.span_cosines(vectors, n_pieces[: len(step)], wanted).astype(np.float32))
        n_pieces = n_pieces[len(step) :]
    has_span = np.ones((len(blob_lists), len(listed)), bool)
    return _cosine_lists(np.concatenate(cosines), listed[:, 0], listed[:, 1], has_span)


def pool_samples(member_lists: pa.ChunkedArray) -> pa.Array:
    """Sum the vectors within each sample, for both poolings. A row lists sequences with their samples."""
    sample_ids, sums = zip(*(_pool_samples(members.values) for members in member_lists), strict=True)
    fields = {
        "sample_id": pa.array(np.concatenate([np.tile(ids, 2) for ids in sample_ids])),
        "pooling": pa.array(np.concatenate([np.repeat(["avg", "sum"], len(ids)) for ids in sample_ids])),
        "vectors": to_blobs(np.concatenate(sums) if len(sums) > 1 else sums[0]),
    }
    return _lists_of(fields, [2 * len(ids) for ids in sample_ids])


def _pool_samples(members: pa.StructArray) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    samples, subword_counts, blobs = members.flatten()
    vectors = from_blobs(blobs).reshape(len(members), len(spans.STORED_ROLES), -1)
    sample_ids, sample_indices = np.unique(samples.flatten().to_numpy(), return_inverse=True)
    is_member = np.zeros((len(sample_ids), len(members)))
    is_member[sample_indices, samples.value_parent_indices().to_numpy()] = 1
    sums = np.empty((2 * len(sample_ids), *vectors.shape[1:]), np.float32)
    step = max(_NUMBERS_PER_SLICE // len(members), 64)
    for role, n_pieces in enumerate(to_matrix(subword_counts).T):
        # The weights are doubles, so that the sums don't depend on the order in which the rows arrive.
        weights = np.concatenate([is_member, is_member * n_pieces])
        for start in range(0, sums.shape[2], step):
            columns = slice(start, start + step)
            sums[:, role, columns] = weights @ vectors[:, role, columns].astype(float)
    return sample_ids, sums.reshape(len(sums), vectors[0].size)


def critical_ts(freedom: pa.ChunkedArray) -> pa.Array:
    """Return how many standard errors a 95% interval reaches to each side, by degrees of freedom."""
    return pa.array(critical_t(freedom.to_numpy()), from_pandas=True)


def held_out_folds(compound_lists: pa.ChunkedArray) -> pa.Array:
    """Return, for each list of rated compounds, the folds in which each compound is held out."""
    rows = []
    for compounds in compound_lists.to_pylist():
        halves = held_out_halves(compounds, np.zeros(len(compounds)))
        rows.append(to_list_column(np.nonzero(halves.T)[1].astype(np.int16).reshape(len(compounds), -1)))
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, rows)]), pa.concat_arrays(rows))


def _slices(column: pa.ChunkedArray) -> Iterator[pa.Array]:
    for chunk in column.chunks:
        for start in range(0, len(chunk), _ITEMS_PER_SLICE):
            yield chunk.slice(start, _ITEMS_PER_SLICE)


def _span_cosines(lists: pa.ListArray) -> pa.Array:
    import pyarrow.compute as pc

    role_names, layer_numbers, subword_counts, vector_column = lists.flatten().flatten()
    role_indices = pc.index_in(role_names, pa.array(spans.STORED_ROLES))
    lengths = list_lengths(lists).clip(min=0)
    if role_indices.null_count or layer_numbers.null_count or subword_counts.null_count or not lengths.all():
        raise NcdbError("span_cosines() takes a list of {role, layer, n_pieces, vector} from `embeddings`.")
    items = np.repeat(np.arange(len(lists)), lengths)
    roles, layers, matrix = role_indices.to_numpy(), layer_numbers.to_numpy(), to_matrix(vector_column)
    lowest = int(layers.min())
    shape = (len(lists), len(spans.STORED_ROLES), int(layers.max()) - lowest + 1)
    slots = np.ravel_multi_index((items, roles, layers - lowest), shape)

    vectors = _sum_by_slot(matrix, slots, int(np.prod(shape)))
    n_pieces = np.zeros(shape[:2])
    n_pieces[items, roles] = subword_counts.to_numpy()
    first, last = np.triu_indices(shape[2])
    wanted = tuple(zip(first.tolist(), last.tolist(), strict=True))
    cosines = spans.span_cosines(vectors.reshape(*shape, -1), n_pieces, wanted).astype(np.float32)

    # An item gets only the spans whose layers it has, whatever the other rows of the batch hold.
    lacks_layer = np.ones((shape[0], shape[2]), bool)
    lacks_layer[items, layers - lowest] = False
    n_lacking = np.pad(lacks_layer.cumsum(axis=1), ((0, 0), (1, 0)))
    return _cosine_lists(
        cosines, first + lowest, last + lowest, n_lacking[:, last + 1] == n_lacking[:, first]
    )


def _cosine_lists(
    cosines: NDArray[np.float32],
    first: NDArray[np.int64],
    last: NDArray[np.int64],
    has_span: NDArray[np.bool_],
) -> pa.Array:
    """Turn cosines [item, pooling, span, cosine] into lists of structs, keeping those in `has_span`."""
    whole = np.broadcast_to(has_span[:, None], cosines.shape[:3])
    _, pooling, span = np.nonzero(whole)
    columns = np.ascontiguousarray(cosines[whole].T)
    fields = {
        "first_layer": pa.array(first.astype(np.int16)[span]),
        "last_layer": pa.array(last.astype(np.int16)[span]),
        "pooling": pa.array(spans.POOLINGS).take(pooling),
        **{name: pa.array(row, from_pandas=True) for name, row in zip(spans.COSINES, columns, strict=True)},
    }
    return _lists_of(fields, whole.sum(axis=(1, 2)))


def _lists_of(fields: dict[str, pa.Array], lengths: ArrayLike) -> pa.Array:
    offsets = np.pad(np.cumsum(lengths), (1, 0)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(list(fields.values()), list(fields)))


def _sum_by_slot(matrix: NDArray[np.float32], slots: NDArray[np.intp], n_slots: int) -> NDArray[np.float32]:
    """Sum the rows of the matrix by their slot. A slot without rows gets zeros."""
    if np.array_equal(slots, np.arange(n_slots)):
        return matrix
    totals = np.zeros((n_slots, matrix.shape[1]), np.float64)
    for slot, vector in zip(slots, matrix, strict=True):
        totals[slot] += vector
    return totals.astype(np.float32)


def register_udfs(connection: duckdb.DuckDBPyConnection) -> None:
    signatures: list[tuple[Callable[..., Any], list[str], str]] = [
        (cosine, ["float[]", "float[]"], "double"),
        (pool, ["float[][]", "varchar"], "float[]"),
        (span_cosines, [_ROLE_VECTORS], _SPAN_COSINES),
        (cosines_of_spans, ["blob[]", "integer[]", "integer[]", "integer[][]"], _SPAN_COSINES),
        (pool_samples, [_MEMBERS], _SAMPLE_SUMS),
        (critical_ts, ["double"], "double"),
        (held_out_folds, ["varchar[]"], "smallint[][]"),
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
