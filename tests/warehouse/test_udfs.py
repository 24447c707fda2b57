import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine as cosine_distance
from synthetic import load_random, write_inputs

import ncdb
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

vectors = st.lists(st.integers(-5, 5).map(float), min_size=3, max_size=3)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("udfs")
    load_random(folder / "w.duckdb", *write_inputs(folder, n_compounds=3))
    return folder / "w.duckdb"


@pytest.fixture(scope="module")
def connection(db):
    with ncdb.connect(db) as connection:
        yield connection


@given(st.lists(st.tuples(st.none() | vectors, st.none() | vectors), min_size=1, max_size=6))
def test_cosine_is_null_where_undefined(connection, pairs):
    query = "select cosine(a, b) from (select unnest(?::float[][]) as a, unnest(?::float[][]) as b)"
    result = [
        value for (value,) in connection.execute(query, list(map(list, zip(*pairs, strict=True)))).fetchall()
    ]
    expected = [1 - cosine_distance(a, b) if a and b and any(a) and any(b) else None for a, b in pairs]
    assert result == pytest.approx(expected)


def test_each_row_of_cosine_has_its_own_width(connection):
    query = "select cosine(a, b) from (values ([1, 2], [2, 4]), ([1, 0, 0], [0, 1, 0])) as pairs (a, b)"
    assert connection.execute(query).fetchall() == [(pytest.approx(1),), (0,)]
    with pytest.raises(duckdb.Error, match="widths 2 and 3"):
        connection.execute("select cosine([1, 2], [1, 2, 3])").fetchall()


def test_a_compound_gets_the_sums_of_its_own_samples_alone(connection):
    ones = np.ones(4, np.float32)
    batch = pa.table(
        {
            "compound": ["a", "a", "b", "in no sample"],
            "sample_ids": pa.array([[1, 2], [2], [3], []], pa.list_(pa.int32())),
            "n_pieces": pa.array([[1, 2, 3, 0]] * 4, pa.list_(pa.int32())),
            "vectors": [(ones * size).tobytes() for size in (1, 10, 100, 1000)],
        }
    )
    with (warehouse := Warehouse(connection)).registered(batch=batch):
        sums = warehouse.records(read_sql("grid/load/sample_sums"))
    found = {(row["sample_id"], row["pooling"]): [*np.frombuffer(row["vectors"], np.float32)] for row in sums}
    assert found == {
        (sample, pooling): [size * weight for weight in weights]
        for sample, size in {1: 1, 2: 11, 3: 100}.items()
        for pooling, weights in {"avg": ones, "sum": [1, 2, 3, 0]}.items()
    }


@given(st.lists(st.none() | vectors, max_size=5))
def test_pool_leaves_out_nulls(connection, rows):
    [(mean, total)] = connection.execute(
        "select pool($1::float[][], 'avg'), pool($1::float[][], 'sum')", [rows]
    ).fetchall()
    if present := [row for row in rows if row]:
        assert mean == pytest.approx(np.mean(present, axis=0))
        assert total == pytest.approx(np.sum(present, axis=0))
    else:
        assert mean is total is None


def test_pool_and_cosine_over_embeddings_give_the_stored_scores(connection):
    rows = connection.execute(
        """
        with pooled as (
            select compound, role, pool(list(vector), 'avg') as vector from embeddings
            where layer between 1 and 2 group by all
        )
        select cosine(a.vector, b.vector), score
        from pooled a join pooled b using (compound) join scores using (compound)
        where a.role = 'head' and b.role = 'cont'
            and (first_layer, last_layer, min_length, n_sequences) = (1, 2, 3, 12)
            and (pooling, estimate, aggregation) = ('avg', 'head-cont', 'type')
        """
    ).fetchall()
    assert len(rows) == 3
    assert [mine for mine, _ in rows] == pytest.approx([stored for _, stored in rows], abs=1e-5)


def test_span_cosines_gives_only_the_spans_whose_layers_it_has(connection):
    spans = connection.execute(
        """
        select distinct compound, first_layer, last_layer from (
            select compound, unnest(span_cosines(
                list({role: role, layer: layer, n_pieces: n_pieces, vector: vector})
            ), max_depth := 2)
            from embeddings
            where compound = 'moda heada' and layer != 1 or compound = 'modb headb' and layer = 1
            group by compound, sequence
        ) order by all
        """
    ).fetchall()
    assert spans == [("moda heada", 0, 0), ("moda heada", 2, 2), ("modb headb", 1, 1)]


def test_connections_are_independent(db, connection):
    ncdb.connect(str(db)).close()
    assert connection.execute("select cosine([1], [2])").fetchall() == [(1.0,)]
    assert connection.cursor().execute("select count(*) from runs").fetchall() == [(1,)]
