"""Quotes, names and calibration, and the methods of `ncdb score` in a warehouse."""

import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import load_random

import ncdb
from ncdb.cli.main import main
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.records import Compound
from ncdb.methods.calibration import fit_line
from ncdb.methods.marks import is_quoted, looks_like_name

SAMPLE = Path(ncdb.__file__).parent / "sample"
RED_FLAG = Compound("red flag", "red", "flag")


def passage(text):
    return find_sequence(text, RED_FLAG).passage


@pytest.fixture(scope="module")
def stored(demo_db, tmp_path_factory):
    db = shutil.copy(demo_db, tmp_path_factory.mktemp("methods"))
    assert main(["methods", "--db", db]) == 0
    return db


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('It is a "red flag" now.', True),
        ("It is a ‘red flag,’ he said.", True),
        ("It is a `` red flag '' now .", True),
        ('"Red flag laws are coming."', False),
        ('"It is a red flag," he said.', False),
        ("The pirates' red flag's pole broke.", False),
    ],
)
def test_quotes_count_only_around_the_compound_alone(text, expected):
    assert is_quoted(passage(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They joined the Red Flag exercise.", True),
        ("Red flag warnings went out.", False),
        ("Investors See a Red Flag with the Merger", False),
        ("That is a RED FLAG, people.", False),
    ],
)
def test_headlines_and_shouts_are_no_names(text, expected):
    assert looks_like_name(passage(text)) == expected


@given(st.integers(0, 1000), st.floats(-50, 50).filter(lambda slope: abs(slope) > 0.1))
def test_calibration_keeps_the_order_and_the_range(seed, slope):
    scores = np.random.default_rng(seed).uniform(size=8)
    ratings = slope * scores
    mapped = fit_line(scores, ratings, "compound")(np.linspace(-5, 5))
    assert (np.sign(np.diff(mapped, axis=0)) == np.sign(slope)).all()
    assert ((ratings.min(axis=0) < mapped) & (mapped < ratings.max(axis=0))).all()


@pytest.mark.parametrize("method", ["multilingual", "paper"])
def test_sql_gives_the_scores_of_the_command(stored, method):
    compounds = ["flea market", "red herring"]
    by_compound = ncdb.score(compounds, SAMPLE / "sentences.tsv", method=method)
    by_sentence = ncdb.score(
        compounds, SAMPLE / "sentences.tsv", method=method, per_sentence=True
    ).to_pylist()
    # A plain connection: the views need none of ncdb's functions.
    with duckdb.connect(stored, read_only=True) as connection:
        for target in ("compound", "head", "modifier"):
            condition = "where method = ? and target = ? and list_contains(?, compound)"
            values = [method, target, compounds]
            query = f"select score from method_scores {condition} and n_sequences = 12 order by compound"
            scores = [score for (score,) in connection.execute(query, values).fetchall()]
            assert scores == pytest.approx(by_compound[f"{target}_score"].to_pylist(), abs=1e-4)
            query = f"select text, score from method_sequence_scores natural join sequences {condition}"
            expected = {row["sentence"]: row[f"{target}_score"] for row in by_sentence if not row["reason"]}
            assert dict(connection.execute(query, values).fetchall()) == pytest.approx(expected, abs=1e-4)


def test_the_comparison_agrees_with_the_view(cli, stored):
    result = cli("methods", "--db", stored, "--format", "csv")
    with ncdb.connect(stored) as connection:
        query = "select (method, target), rho from method_correlations where n_sequences = 12"
        expected = dict(connection.execute(query).fetchall())
    rhos = {
        (row["method"], row["target"]): float(row["rho"]) for row in result.rows if row["method"] != "grid"
    }
    assert len(rhos) == 6
    assert rhos == pytest.approx(expected, abs=1e-5)
    assert min(rhos.values()) > 0.7
    assert {row["has_seen_ratings"] for row in result.rows} == {"False"}


def test_the_report_sets_the_methods_beside_the_papers(cli, stored, tmp_path):
    assert cli("report", "--db", stored, "--out", tmp_path).code == 0
    [page] = tmp_path.rglob("*.html")
    text = re.sub("<.*?>", "", page.read_text(encoding="utf-8"))
    assert re.search(r"Of 3 methods,\s+multilingual\s+agrees best", text)


@pytest.mark.slow
def test_sql_treats_names_and_quotes_as_the_command_does(cli, tmp_path):
    db, ratings, corpus = tmp_path / "w.duckdb", tmp_path / "list.txt", tmp_path / "news.txt"
    ratings.write_text("red flag\n")
    corpus.write_text('They joined the Red Flag exercise.\nThe bank called it a "red flag" today.\n')
    load_random(db, ratings, corpus)
    assert "no rated compounds" in cli("methods", "--db", db).err
    with ncdb.connect(db) as connection:
        for view, per_sentence in (("method_scores", False), ("method_sequence_scores", True)):
            query = (
                f"select distinct round(score, 5) from {view} "
                "where method = selected_method() and target = 'compound'"
            )
            expected = ncdb.score(ratings, corpus, per_sentence=per_sentence, precision="float32")[
                "compound_score"
            ].to_pylist()
            scores = [score for (score,) in connection.execute(query).fetchall()]
            assert sorted(scores) == pytest.approx(sorted(expected), abs=1e-4)
