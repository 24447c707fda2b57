"""A table in memory gives the same results as its Parquet file."""

import datetime
import gc
import weakref
from dataclasses import replace
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from elsewhere import Elsewhere

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.corpus.uses import find_uses
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import parse_compound, read_ratings, require_ratings
from ncdb.inputs.sources import MemoryTable, as_readable, as_readables
from ncdb.inputs.tables.reader import read_table
from ncdb.workers import Workers

COMPOUNDS = [parse_compound("flea market"), parse_compound("night owl")]
TEXTS = ["A lamp from the flea market.", "He is a night owl.", None, "The flea market opens. It rains."]


@pytest.fixture(params=["pyarrow", "pandas", "polars"])
def both(request, tmp_path):
    """Return a function that makes a table in memory and its Parquet file."""
    library = pytest.importorskip(request.param)

    def both(name, **columns):
        table = as_readable(getattr(library, "DataFrame", pa.table)(columns), name)
        pq.write_table(table.table, tmp_path / "table.parquet")
        return table, tmp_path / "table.parquet"

    return both


def renamed(sequences, table):
    return tuple(replace(sequence, file=str(table)) for sequence in sequences)


def test_cells_of_every_type(tmp_path):
    instants = pa.array([1, 10**18], pa.timestamp("ns"))
    table = pa.table(
        {
            "float": pa.array([2.0, 0.1], pa.float32()),
            "decimal": [Decimal("1.50"), None],
            "flag": [True, False],
            "date": pa.array([datetime.date(1990, 1, 2), None], pa.date64()),
            "seconds": pa.array([0, 1], pa.timestamp("s", "UTC")),
            "nanoseconds": instants,
            "categories": pa.array([" a ", None]).dictionary_encode(),
            "time categories": instants.dictionary_encode(),
            "nested": [[{"a": 1}], []],
            "bytes": [b"\xff", b""],
            "nothing": [None, None],
        }
    )
    table = pa.concat_tables([table, table.slice(1)])
    pq.write_table(table, tmp_path / "a.parquet")
    in_memory, on_disk = (
        [(row.line, row.cells) for row in read_table(source, {}).rows]
        for source in (MemoryTable("a", table), tmp_path / "a.parquet")
    )
    assert len(in_memory) == 3
    assert in_memory == on_disk


@pytest.mark.parametrize("more", [{}, {"sentence": TEXTS[:2], "id": [1, 2]}])
def test_ratings(both, more):
    table, file = both("ratings", compound=["flea market", "night owl"], rating=[1.5, 2.0], **more)
    expected = read_ratings([file])
    assert (expected.name, len(expected.ratings)) == ("table", 2)
    assert read_ratings([table]) == replace(expected, sentences=renamed(expected.sentences, table))


@pytest.mark.parametrize(
    "options", [{}, {"split_cells": True}, {"group_by": "year"}, {"group_by": "file"}, {"sample": "first"}]
)
def test_a_corpus(both, options):
    table, file = both("corpus", text=TEXTS, year=[1990, 1990, 2000, 2000])
    inputs = Inputs(**options)
    in_memory, on_disk = find_corpus([table], inputs), find_corpus([file], inputs)
    assert corpus_signature(in_memory) == corpus_signature(on_disk)

    expected = sample_corpus(on_disk, COMPOUNDS, inputs)
    assert expected.n_occurrences == {"flea market": 2, "night owl": 1}
    sequences = {name: renamed(found, table) for name, found in expected.sequences.items()}
    for workers in (Workers(), Elsewhere()):
        sample = sample_corpus(in_memory, COMPOUNDS, inputs, workers)
        assert sample == replace(expected, sequences=sequences, format_note="Corpus format: in memory.")

    uses, expected_uses = (list(find_uses(corpus, COMPOUNDS, inputs)) for corpus in (in_memory, on_disk))
    assert [(use.occurrence, use.reason) for use in uses] == [(u.occurrence, u.reason) for u in expected_uses]
    assert {use.sequence.file for use in uses if use.sequence} == {'the table "corpus"'}


def test_polars_categories():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"word": ["a", "b"]}, {"word": polars.Categorical})
    assert [row.cells["word"] for row in read_table(as_readable(frame, "a"), {}).rows] == ["a", "b"]


def test_tables_beside_a_file_are_groups_of_their_own(tmp_path):
    (tmp_path / "a.txt").write_text(TEXTS[0])
    sources = as_readables([pa.table({"text": TEXTS})] * 2 + [tmp_path / "a.txt"], "corpus")
    sample = sample_corpus(find_corpus(sources, Inputs(group_by="file")), COMPOUNDS[:1])
    assert sorted(group.n_occurrences for group in sample.groups) == [1, 2, 2]


def test_sampling_does_not_keep_the_table_alive():
    table = MemoryTable("corpus", pa.table({"text": TEXTS}))
    sample_corpus(find_corpus([table]), COMPOUNDS)
    reference = weakref.ref(table)
    del table
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "^ratings: the path is empty"),
        (3, "^ratings: give a path, or an Arrow, pandas or Polars table, not 3"),
        (pa.table({}), '^the table "ratings" is empty'),
        (pa.table({"compound": ["a b"]}), '^the table "ratings" has no ratings'),
        (pa.table({"compound": ["a b", "c d"], "rating": ["1", "x"]}), '^the table "ratings", row 2: "x"'),
        (pa.table({"compound": ["a b", "a b"], "rating": [1, 2]}), "row 2: .* is also on row 1,"),
    ],
)
def test_errors_name_the_table_and_the_row(source, message):
    def read():
        table = as_readable(source, "ratings")
        require_ratings(read_ratings([table]), table)

    with pytest.raises(NcdbError, match=message):
        read()


def test_a_table_has_no_other_corpus_format():
    with pytest.raises(NcdbError, match="--corpus-format prose does not apply"):
        find_corpus([MemoryTable("corpus", pa.table({"text": TEXTS}))], Inputs(corpus_format="prose"))
