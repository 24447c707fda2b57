"""Pooling and cosine as Arrow functions. They live in the connection, so no stored view may call them."""

from collections.abc import Callable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb.func import FunctionNullHandling, PythonUDFType

from ncdb.errors import NcdbError
from ncdb.warehouse import spans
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
    defined = pc.and_(first.is_valid(), second.is_valid())
    left, right = (to_matrix(side.filter(defined)).astype(np.float64) for side in (first, second))
    if left.shape != right.shape:
        raise NcdbError(f"cosine() got vectors of widths {left.shape[1]} and {right.shape[1]}.")
    cosines = np.full(len(first), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
        cosines[defined.to_numpy()] = np.clip(np.vecdot(left, right) / norms, -1, 1)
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
    """The ten cosines for every layer span and pooling, from one sequence's rows of `embeddings`.

    Several vectors for one role and layer are added up first, which is how the sweep joins partial sums.
    """
    return pa.concat_arrays([_span_cosines(step) for step in _steps(role_vector_lists)])


def pool_samples(sampled_vector_lists: pa.ChunkedArray) -> pa.Array:
    """For many overlapping samples at once, the sums of the members' vectors under each pooling."""
    sums = []
    for row in sampled_vector_lists:
        samples, n_pieces, vectors = row.values.flatten()
        sample_ids, sample_rows = np.unique(samples.flatten().to_numpy(), return_inverse=True)
        # In double precision, so that the sums don't depend on the order in which the rows arrive.
        membership = np.zeros((len(sample_ids), len(vectors)), np.float64)
        membership[sample_rows, pc.list_parent_indices(samples).to_numpy()] = 1
        weights = np.concatenate([membership, membership * n_pieces.to_numpy()])
        fields = {
            "sample_id": pa.array(np.tile(sample_ids, 2)),
            "pooling": pa.array(["avg", "sum"]).take(np.repeat([0, 1], len(sample_ids))),
            "vector": to_list_column((weights @ to_matrix(vectors)).astype(np.float32)),
        }
        sums.append(pa.StructArray.from_arrays(list(fields.values()), list(fields)))
    offsets = np.cumsum([0, *map(len, sums)], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, pa.concat_arrays(sums))


def _steps(column: pa.ChunkedArray) -> Iterator[pa.Array]:
    for chunk in column.chunks:
        for start in range(0, len(chunk), _ITEMS_PER_STEP):
            yield chunk.slice(start, _ITEMS_PER_STEP)


def _span_cosines(lists: pa.ListArray) -> pa.Array:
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

    vectors = np.zeros((np.prod(shape), matrix.shape[1]), np.float32)
    if len(np.unique(slots)) == len(slots):
        vectors[slots] = matrix
    else:
        totals = vectors.astype(np.float64)
        for slot, vector in zip(slots, matrix, strict=True):
            totals[slot] += vector
        vectors[:] = totals
    n_pieces = np.zeros(shape[:2])
    n_pieces[items, roles] = piece_counts.to_numpy()
    cosines = spans.span_cosines(vectors.reshape(*shape, -1), n_pieces).astype(np.float32)

    # An item gets only the spans whose layers it has, whatever the other rows of the batch hold.
    first, last = np.triu_indices(shape[2])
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


def register_udfs(connection: duckdb.DuckDBPyConnection) -> None:
    signatures: list[tuple[Callable[..., Any], list[str], str]] = [
        (cosine, ["float[]", "float[]"], "double"),
        (pool, ["float[][]", "varchar"], "float[]"),
        (span_cosines, [_ROLE_VECTORS], _SPAN_COSINES),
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
