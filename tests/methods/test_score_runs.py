"""Groups, `ncdb score --db` and the shipped methods in a run, with a tiny model where one will do."""

import logging
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ncdb
from ncdb.evaluation.groups import ALL_SHARED
from ncdb.methods.paper import Paper

THREE = ["night owl", "olive oil", "red herring"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    with tarfile.open(Path(__file__).parents[1] / "releases/1/warehouse.tar.xz") as archive:
        archive.extractall(folder, [member for member in archive if member.name != "w.duckdb"], filter="data")
    return folder


@pytest.fixture
def score(inputs):
    options = {"corpus": inputs / "corpus.csv", "method": "paper", "model": str(inputs / "model")}
    return lambda compounds, **more: ncdb.score(compounds, **options | more)


@pytest.fixture
def n_read(monkeypatch):
    counts, read = [], Paper.encode
    monkeypatch.setattr(Paper, "encode", lambda self, items: counts.append(len(items)) or read(self, items))
    return counts


def test_a_warehouse_keeps_what_was_read_and_shows_the_scores(score, n_read, tmp_path, cli, inputs):
    db, expected = tmp_path / "w.duckdb", score(THREE, max_sequences=8)
    score(THREE[:2], db=db, max_sequences=5)
    score(THREE[1:], db=db, max_sequences=5)
    kept = score(THREE, db=db, max_sequences=8)
    assert score(THREE, db=db, max_sequences=8) == kept
    uses = score(THREE, db=db, per_sentence=True).to_pandas().dropna(subset="compound_score")
    assert n_read == [24, 10, 5, 9, 12]
    pd.testing.assert_frame_equal(kept.to_pandas(), expected.to_pandas(), atol=1e-5)
    with ncdb.connect(db) as connection:
        query = "select score, low from method_scores where run = ? and target = 'head' order by compound"
        assert len(connection.execute(query, ["scores"]).fetchall()) == 3
        stored = np.array(connection.execute(query, ["scores-2"]).fetchall())
        query = "select text, score from method_sequence_scores natural join sequences"
        of_uses = connection.execute(f"{query} where run = selected_run() and target = 'compound'").fetchall()
    np.testing.assert_allclose(stored, kept.to_pandas()[["head_score", "head_low"]], atol=1e-5)
    assert dict(of_uses) == pytest.approx(
        dict(zip(uses.sentence, uses.compound_score, strict=True)), abs=1e-5
    )
    assert cli("ratings", inputs / "ratings.csv", "--db", db).code == 0
    assert ncdb.leaderboard(db=db, no_encode=True)["n_compounds"].to_pylist() == [3] * 3
    assert "The one method here, <b>paper</b>" in ncdb.report(db=db, out=tmp_path).read_text(encoding="utf-8")


def test_scoring_into_a_study_leaves_its_run_selected_and_agrees_with_its_grid(score, inputs, tmp_path):
    db, corpus = tmp_path / "w.duckdb", pd.read_csv(inputs / "corpus.csv")
    [run] = ncdb.load(
        pd.DataFrame({"compound": THREE}), corpus, db=db, model=inputs / "model", layers=1
    ).to_pylist()
    scores = score(THREE, db=db)
    with ncdb.connect(db) as connection:
        assert connection.execute("select selected_run()").fetchall() == [(run["run"],)]
        query = "from method_scores where run = selected_run() and n_sequences = 100 and target = 'compound'"
        grid = connection.sql(f"{query} order by compound").to_arrow_table()
    assert scores["compound_score"].to_pylist() == pytest.approx(grid["score"].to_pylist(), abs=1e-5)


def test_groups_are_tested_and_set_beside_their_shared_mean(score, inputs, tmp_path, caplog):
    corpus = pd.read_csv(inputs / "corpus.csv").query("compound != 'red herring' or decade == 1990")
    with caplog.at_level(logging.INFO, "ncdb"):
        table = score(
            [*THREE, "lost cause"], corpus=corpus, group_by="decade", db=tmp_path / "w.duckdb"
        ).to_pandas()
    assert table.group_name.fillna("").tolist() == ["1990", "2000", "1990", "2000", "1990", ""]
    assert table.group_mean[:2].tolist() == pytest.approx(
        table[:4].groupby("group_name").compound_score.mean().tolist(), abs=1e-5
    )
    uses = score(THREE, corpus=corpus, per_sentence=True).to_pandas().query("compound == 'night owl'")
    early, late = (uses.compound_score[uses.decade == decade] for decade in ("1990", "2000"))
    assert table.difference[1] == pytest.approx(late.mean() - early.mean(), abs=1e-5)
    # It is the smaller of two p-values, which Holm's correction doubles.
    assert table.p[1] == pytest.approx(2 * stats.ttest_ind(late, early, equal_var=False).pvalue, abs=1e-3)
    assert "from 1990 to 2000, for the 2 compounds" in caplog.text
    mean, owl, _ = ncdb.compare("2000", "1990", groups=True, db=tmp_path / "w.duckdb").to_pylist()
    assert mean["compound"] == ALL_SHARED
    assert mean["p_value"] == pytest.approx(stats.ttest_1samp(table.difference.dropna(), 0).pvalue, abs=1e-3)
    assert (owl["p_value"], owl["beyond_mean"]) == pytest.approx(
        (table.p[1], table.difference[1] - table.difference[3]), abs=1e-3
    )
    with pytest.raises(ncdb.NcdbError, match="It has 1990, 2000"):
        ncdb.compare("2010", "1990", groups=True, db=tmp_path / "w.duckdb")


@pytest.mark.parametrize("options", [{}, {"per_sentence": True}, {"group_by": "decade"}])
def test_what_score_writes_is_a_score_file_that_names_its_scale(score, inputs, options):
    scores = score(None, **options)
    assert set(scores["scale"].to_pylist()) == {"cosines: only the order means anything"}
    board = ncdb.evaluate({"mine": scores}, ratings=inputs / "ratings.csv")
    assert set(board["method"].to_pylist()) == (
        {"mine/1990", "mine/2000"} if "group_by" in options else {"mine"}
    )
    assert set(board["n_compounds"].to_pylist()) == {14}


def test_batches_of_sentences_share_their_columns(score, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdb.methods.results.by_sentence._USES_PER_BATCH", 2)
    lines = [f'{{"text": "A night owl sat on branch {n}."}}' for n in range(4)]
    (tmp_path / "c.jsonl").write_text("\n".join([*lines, '{"text": "No bird.", "late": "x"}']))
    table = score("night owl", corpus=tmp_path / "c.jsonl", per_sentence=True)
    assert (table["late"].to_pylist()[-1], table["compound_score"].null_count, len(table)) == ("x", 1, 5)


@pytest.mark.slow
def test_the_shipped_methods_read_all_of_a_grouped_run_and_later_only_what_is_new(cli, inputs, tmp_path):
    db, corpus = tmp_path / "w.duckdb", inputs / "corpus.csv"
    options = {"db": db, "model": inputs / "model", "group_by": "decade", "layers": 1}
    compounds = pd.DataFrame({"compound": THREE})
    [small] = ncdb.load(compounds, corpus, max_sequences=2, **options)["n_sequences"].to_pylist()
    assert f"Encoding {small} sentence" in cli("methods", "--db", db).err
    ncdb.load(compounds, corpus, max_sequences=6, **options)
    assert f"Encoding {36 - small} sentence" in cli("methods", "--db", db).err
    before = db.read_bytes()
    assert "Encoding" not in cli("methods", "--db", db).err
    assert db.read_bytes() == before
    stored = pd.DataFrame(cli("query", "sql/groups.sql", "--db", db, "--format", "csv").rows)
    scored = ncdb.score(THREE, corpus, group_by="decade", max_sequences=6, precision="float32").to_pandas()
    assert stored.method.tolist() == scored.method.tolist()
    for column in ("compound_score", "group_mean"):
        assert stored[column].astype(float).tolist() == pytest.approx(scored[column].tolist(), abs=1e-4)
    with ncdb.connect(db) as connection:
        query = "select role, count(*) from method_vectors where space = 'theme' group by all order by all"
        assert connection.execute(query).fetchall() == [("context", 36), ("head", 3), ("modifier", 3)]


@pytest.mark.slow
def test_a_run_that_is_scored_in_another_language_and_back_has_its_first_scores(inputs, tmp_path):
    db = tmp_path / "w.duckdb"
    ncdb.load(
        pd.DataFrame({"compound": THREE}), inputs / "corpus.csv", db=db, model=inputs / "model", layers=1
    )
    queries = [
        "select score from method_scores where method = 'multilingual' order by all",
        "select count(*) from method_signals",
        "select count(*) from method_vectors",
    ]
    states = []
    for language in ("fr", "de", "fr"):
        ncdb.leaderboard(db=db, language=language)
        with ncdb.connect(db) as connection:
            states.append([connection.execute(query).fetchall() for query in queries])
    assert states[0] == states[2]
    assert (states[0][0] != states[1][0], states[0][1:]) == (True, states[1][1:])


def test_calibrated_scores_are_stored_as_they_are_printed(score, inputs, tmp_path):
    db = tmp_path / "w.duckdb"
    plain, mapped = (score(THREE, db=db, calibrate=ratings) for ratings in (None, inputs / "ratings.csv"))
    query = "select score from method_scores where (run, target, n_sequences) = (?, 'compound', 100)"
    with ncdb.connect(db) as connection:
        for run, printed in {"scores": plain, "scores-2": mapped}.items():
            stored = connection.execute(
                f"{query} and compound in ? order by compound", [run, THREE]
            ).fetchnumpy()["score"]
            assert stored.tolist() == pytest.approx(printed["compound_score"].to_pylist(), abs=1e-5)
    assert plain["compound_score"] != mapped["compound_score"]


def test_a_fitted_method_cannot_take_the_name_of_a_score_file(score, inputs, tmp_path):
    db = tmp_path / "w.duckdb"
    ncdb.leaderboard(db=db, add={"method": score(THREE, db=db)}, no_encode=True)
    with pytest.raises(ncdb.NcdbError, match='"method" is taken'):
        ncdb.score(
            THREE, inputs / "corpus.csv", method=Path(__file__).parents[1] / "releases/2/method.json", db=db
        )
