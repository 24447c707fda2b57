"""The functions that manage and query a warehouse, and what every function can save."""

import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from synthetic import load_random, write_inputs

import ncdb
from ncdb import NcdbError

DB = "warehouse/ncdb.duckdb"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    load_random(folder / DB, *write_inputs(folder, 6, 3), layers=(1, 1), max_sequences=3)
    return folder


@pytest.fixture(autouse=True)
def folder(loaded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(loaded, tmp_path / "copy"))


@pytest.fixture
def opposite():
    rated = pd.read_csv("ratings.tsv", sep="\t")
    return pd.DataFrame({"compound": rated.compound, "compound_rating": 5 - rated.compound_rating})


def test_ratings_are_stored_from_a_data_frame_and_removed(opposite):
    [best] = ncdb.ratings(opposite, rating_set="opposite").to_pylist()
    assert (best["rating_set"], best["n_rated"], best["run"]) == ("opposite", 6, "random")
    lowest = "select min(rho) as rho from correlations where rating_set != 'opposite' and target = 'compound'"
    assert best["rho"] == pytest.approx(-ncdb.query(lowest)["rho"][0].as_py())
    with pytest.raises(NcdbError, match="either"):
        ncdb.ratings(opposite, remove="opposite")
    assert len(ncdb.ratings(remove="opposite")) == 0
    assert len(ncdb.query("from ratings where rating_set = 'opposite'")) == 0


def test_ratings_without_a_run_give_one_row(opposite):
    [row] = ncdb.ratings(opposite, db="new.duckdb").to_pylist()
    assert (row["rating_set"], row["n_rated"], row["run"]) == ("table", 6, None)


def test_properties_come_from_a_data_frame(opposite):
    heads = [name.split()[1] for name in opposite.compound]
    bands = ncdb.properties(table=pl.DataFrame({"head": heads, "ambiguity": range(6)}))
    assert bands.equals(ncdb.query("splits"))
    stored = ncdb.query("select head, value from head_properties order by value")
    assert stored.to_pydict() == {"head": heads, "value": [*range(6)]}


def test_runs_takes_one_action():
    with pytest.raises(NcdbError, match="only one"):
        ncdb.runs(remove="random", compact=True)
    assert ncdb.runs()["run"].to_pylist() == ["random"]


@pytest.mark.parametrize("kind", [np.array, pd.Series, pl.Series, lambda values: pa.chunked_array([values])])
def test_a_column_is_a_list_in_a_query(kind):
    assert ncdb.query("select $words as words", {"words": kind(["a", "b"])})["words"].to_pylist() == [
        ["a", "b"]
    ]


def test_a_query_is_text_a_file_or_a_name():
    Path("mine.txt").write_text("select count(*) as n from runs")
    assert ncdb.query(Path("mine.txt")).to_pylist() == [{"n": 1}]
    assert ncdb.query("runs") == ncdb.query("sql/runs.sql") == ncdb.runs()
    assert len(ncdb.query("set variable a = 1")) == 0
    for query, message in [("run", "ready queries"), ("copy runs to 'x.csv'", "COPY"), (None, "give SQL")]:
        with pytest.raises(NcdbError, match=message):
            ncdb.query(query)


def test_parameters_keep_their_types_and_may_be_tables(opposite):
    sql = "select $Word as word, $n + 1 as n, count(*) as rows from mine natural join compounds"
    result = ncdb.query(sql, {"Word": "'; --", "n": np.int64(1), "mine": opposite[:2]})
    assert result.to_pylist() == [{"word": "'; --", "n": 2, "rows": 2}]


def test_a_flags_parameter_is_kept_exactly(cli):
    given = ["--param", "a= x=1 ", "--param", "b=", "--format", "csv"]
    assert cli("query", "select $a as a, $b as b", *given).rows == [{"a": " x=1 ", "b": ""}]
    assert cli("query", "select 1", "--param", "no name=1").code == 2


def test_out_writes_what_the_flag_writes(cli):
    cli("runs", "--out", "flag.txt", "--format", "tsv")
    assert len(ncdb.runs(out="keyword.txt", format="tsv")) == 1
    assert Path("keyword.txt").read_bytes() == Path("flag.txt").read_bytes()


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<"), ("a.html", b"<!doctype html")])
def test_out_writes_a_figure_or_a_page(tiny_model, name, start):
    scores = ncdb.score("moda heada", "corpus.tsv", model=tiny_model, language="en", out=name)
    assert ("reasons" in scores.column_names) == (name == "a.html")
    assert Path(name).read_bytes().lower().startswith(start)
    assert b"moda" in Path(name).read_bytes()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ncdb.runs(remove="random", out=DB, format="csv"), "replace a warehouse"),
        (lambda: ncdb.runs(remove="random", out="runs.pdf"), "which format"),
        (lambda: ncdb.runs(remove="random", format="csv"), "Name a file with out"),
        (lambda: ncdb.ratings(Path().glob("r*.tsv"), out="ratings.tsv"), "command uses"),
        (lambda: ncdb.leaderboard(add={"mine": "ratings.tsv"}, out="ratings.tsv"), "command uses"),
        (lambda: ncdb.label("ratings.tsv", export="ratings.tsv"), "command uses"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(call, message):
    before = [Path(name).read_bytes() for name in (DB, "ratings.tsv")]
    with pytest.raises(NcdbError, match=message):
        call()
    assert [Path(name).read_bytes() for name in (DB, "ratings.tsv")] == before


def test_an_open_connection_makes_way_for_a_function_that_writes():
    ncdb.connect().close()
    with ncdb.connect() as connection:
        connection.execute("create temp table mine as select compound, random() as rating from compounds")
        ncdb.ratings(connection.sql("from mine"), rating_set="mine")
        query = "select count(*) from mine inner join ratings using (compound) where rating_set = 'mine'"
        assert connection.execute(query).fetchone() == (6,)
        connection.execute("from compounds").fetchone()
        # This replaces the file with a copy.
        ncdb.runs(remove="random")
        with pytest.raises(duckdb.Error):
            connection.fetchone()
        assert connection.execute("from runs").fetchall() == []
        write = [sys.executable, "-c", f"import duckdb; duckdb.connect('{DB}')"]
        assert subprocess.run(write, capture_output=True).returncode == 1


def test_a_connections_transaction_is_not_ended():
    with ncdb.connect() as connection:
        connection.execute("begin; create temp table mine as select 1")
        with pytest.raises(NcdbError, match="another connection"):
            ncdb.runs(remove="random")
        assert connection.commit().execute("select count(*) from mine, runs").fetchall() == [(1,)]
