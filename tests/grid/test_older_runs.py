"""A run that was read under earlier rules stays valid, and a load continues it only if it reads the same."""

import json

import duckdb
import pytest

import ncdb

SENTENCES = [f"They went to the flea market on day {day} of the month." for day in range(8)]


@pytest.fixture
def load(cli, tmp_path, tiny_model):
    (tmp_path / "ratings.csv").write_text("compound,rating\nflea market,1\n")

    def run(text, *more):
        (tmp_path / "text.txt").write_text(text)
        inputs = ["--ratings", tmp_path / "ratings.csv", "--corpus", tmp_path / "text.txt"]
        result = cli("load", *inputs, "--model", tiny_model, "--db", tmp_path / "w.duckdb", *more)
        assert result.code == 0, result.err
        return result.err

    return run


def make_older(db):
    """Sign the runs as a release did that read every .txt as lines."""
    with duckdb.connect(db) as connection:
        [(signature,)] = connection.execute("select signature from stored_runs").fetchall()
        older = {part: value for part, value in json.loads(signature).items() if part != "reading"}
        connection.execute("update stored_runs set signature = ?, language = null", [json.dumps(older)])


def sizes(db):
    with ncdb.connect(db) as connection:
        return dict(connection.execute("select run, n_sequences from runs").fetchall())


@pytest.mark.parametrize("name", [[], ["--run", "old"]])
def test_an_older_run_with_the_same_sentences_grows(load, tmp_path, name):
    load("\n".join(SENTENCES), "--run", "old", "--max-sequences", 3)
    make_older(tmp_path / "w.duckdb")
    assert "2 of them to encode" in load("\n".join(SENTENCES), *name, "--max-sequences", 5)
    assert sizes(tmp_path / "w.duckdb") == {"old": 5}


@pytest.mark.parametrize(("name", "new"), [([], "tiny-bert"), (["--run", "old"], "old-2")])
def test_an_older_run_with_other_sentences_stays_beside_a_new_one(load, tmp_path, name, new):
    paragraphs = "\n".join(" ".join(SENTENCES[start : start + 4]) for start in (0, 4))
    load(paragraphs, "--run", "old", "--corpus-format", "lines")
    make_older(tmp_path / "w.duckdb")
    assert "1 of its compounds get other sentences" in load(paragraphs, *name)
    assert "loaded already" in load(paragraphs, *name)
    assert sizes(tmp_path / "w.duckdb") == {"old": 2, new: 8}
