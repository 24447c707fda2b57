"""A warehouse that is locked or full costs neither the scores nor the encoding."""

import errno
from pathlib import Path
from unittest.mock import Mock

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from synthetic import load_random, write_inputs

import ncdb
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.paper import Paper
from ncdb.methods.signals import Features
from ncdb.warehouse.connection import create_if_missing

DB = Path("w.duckdb")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("ncdb.warehouse.connection.open_for_writing.__defaults__", (0,))
    write_inputs(Path(), n_compounds=3, n_sentences=4)


@pytest.fixture
def n_encoded(monkeypatch):
    counts, encode = [], Paper.encode
    monkeypatch.setattr(Paper, "encode", lambda self, items: counts.append(len(items)) or encode(self, items))
    return counts


@pytest.fixture
def score(cli, tiny_model):
    options = ["--corpus", "corpus.tsv", "--model", tiny_model, "--language", "en", "--db", DB]
    return lambda *more: cli("score", *more, *options, "--out", "o.csv")


@pytest.mark.parametrize("options", [[], ["--per-sentence"]])
def test_the_scores_are_written_while_a_notebook_has_the_warehouse_open(score, n_encoded, options):
    create_if_missing(DB)
    with ncdb.connect(DB):
        result = score(*options)
    assert result.code == 1
    assert "could not be stored" in result.err
    assert "is locked" in result.err
    written = Path("o.csv").read_text()
    assert score(*options).code == 0
    assert (n_encoded, Path("o.csv").read_text()) == ([12], written)
    with ncdb.connect(DB) as connection:
        assert connection.execute("select count(distinct compound) from method_scores").fetchone() == (3,)
    assert not list(Path().rglob("*.unstored"))


def test_on_a_full_disk_the_work_goes_to_the_cache(score, n_encoded, monkeypatch):
    mkdir = Path.mkdir

    def mkdir_unless_full(path, *arguments, **keywords):
        if path.name == f"{DB}.unstored":
            raise OSError(errno.ENOSPC, "No space left on device")
        mkdir(path, *arguments, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "mkdir", mkdir_unless_full)
        patch.setattr(
            "ncdb.methods.driver.store_method", Mock(side_effect=duckdb.IOException("No space left"))
        )
        assert str(Path("cache/ncdb")) in score("moda heada", "modb headb").err
    assert "modb headb" in Path("o.csv").read_text()
    assert [score("moda heada").code, score("modb headb", "modc headc").code] == [0, 0]
    assert n_encoded == [8, 4]
    assert not list(Path().rglob("*.unstored"))


def test_kept_work_is_listed_and_can_be_discarded(score, cli):
    create_if_missing(DB)
    with ncdb.connect(DB):
        score()
    assert f"{DB}.unstored" in cli("runs", "--db", DB).err
    assert cli("runs", "--discard-unfinished", "--db", DB).err == ""


def test_methods_keeps_the_signals_and_vectors_of_a_locked_run(cli, monkeypatch):
    def features(items):
        lengths = np.array([len(passage.text) for _, passage in items], np.float32)
        return Features({"length": lengths}, {("space", "context"): lengths[:, None]})

    class Length(Method):
        name, description = "length", ""

        def score(self, sample):
            return aggregate(sample, self.cache.signals(sample, "length@1", ["length"], encode)["length"])

    encode = Mock(side_effect=features)
    monkeypatch.setattr("ncdb.api.leaderboard.METHODS", {"length": Length})
    load_random(DB, Path("ratings.tsv"), Path("corpus.tsv"), layers=(1, 1), max_sequences=4)
    with ncdb.connect(DB):
        result = cli("methods", "--db", DB)
    assert (result.code, "are kept in" in result.err) == (1, True)
    assert "length" in cli("methods", "--db", DB).out
    assert encode.call_count == 1
    with ncdb.connect(DB) as connection:
        assert connection.execute("select count(*) from stored_method_vectors").fetchone() == (12,)
    assert not list(Path().rglob("*.unstored"))


def test_a_score_file_cannot_take_the_name_of_a_stored_method(score, cli):
    score()
    with duckdb.connect(DB) as connection:
        connection.execute("update stored_methods set method = 'mine'")
    assert 'The name "mine" is taken' in cli("methods", "--add", "mine=o.csv", "--db", DB).err


@pytest.mark.parametrize("make", [pa.array, lambda texts: pa.chunked_array([texts])])
def test_sentences_may_be_an_arrow_array(tiny_model, make):
    texts = ["The moda heada is here.", "A moda heada was there too."]
    as_list, as_array = (
        ncdb.score("moda heada", sentences=given, model=tiny_model, language="en")
        for given in (texts, make(texts))
    )
    assert as_array == as_list
    assert as_array["n_sentences"].to_pylist() == [2]
