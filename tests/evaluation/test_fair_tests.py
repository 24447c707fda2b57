"""Who may lead a leaderboard, what its differences mean, and how tables of many tests are corrected."""

import logging
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import letters, load_random, write_inputs

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.inputs.records import sequence_id
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.registry import METHODS
from ncdb.stats.corrections import holm


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    """A run, two honest methods, and a better one that has seen the ratings."""
    folder = tmp_path_factory.mktemp("fair")
    ratings, corpus = write_inputs(folder, n_compounds=30, n_sentences=3)
    load_random(folder / "w.duckdb", ratings, corpus, layers=(1, 1), max_sequences=3)
    gold, noise = pd.read_csv(ratings, sep="\t"), np.random.default_rng(0).normal(size=(3, 30))
    add = {
        name: gold[["compound"]].assign(score=gold.compound_rating + spread * row)
        for (name, spread), row in zip({"tuned": 0.1, "good": 0.8, "fair": 2}.items(), noise, strict=True)
    }
    ncdb.leaderboard(db=folder / "w.duckdb", add=add, seen="tuned", no_encode=True)
    return folder / "w.duckdb"


def board_of(db):
    board = ncdb.leaderboard(db=db, no_encode=True).to_pylist()
    return {row["method"]: row for row in board if row["target"] == "compound"}


def answer_of(db, folder):
    page = ncdb.report(db=db, out=folder).read_text(encoding="utf-8")
    return " ".join(re.sub("<[^>]*>", "", page).split())


def test_a_method_that_has_seen_the_ratings_is_last_and_untested_unless_asked(cli, db, tmp_path):
    board = board_of(db)
    assert (next(iter(board)), list(board)[-1]) == ("good", "tuned")
    tuned = board.pop("tuned")
    assert tuned["low"] > board["good"]["rho"]
    assert (tuned["against"], tuned["difference"], tuned["p"]) == (None, None, None)
    assert {row["against"] for row in board.values()} == {"good"}
    ready = cli("query", "sql/leaderboard.sql", "--db", db, "--format", "csv").rows
    assert [row["method"] for row in ready[:5]] == [*board, "tuned"]
    assert ncdb.compare("tuned", "good", db=db)["p_value"][0].as_py() < 0.05
    assert "Of 4 methods that have not seen the ratings, good agrees best" in answer_of(db, tmp_path)


def test_no_method_leads_where_all_have_seen_the_ratings(cli, tmp_path):
    db, (ratings, _) = tmp_path / "w.duckdb", write_inputs(tmp_path, n_compounds=12, n_sentences=1)
    assert cli("ratings", ratings, "--db", db).code == 0
    scores = pd.read_csv(ratings, sep="\t")[["compound"]].assign(score=range(12))
    board = ncdb.leaderboard(
        db=db, add={"one": scores, "two": scores}, seen=["one", "two"], no_encode=True
    ).to_pylist()
    assert [(row["against"], row["p"], row["low"] < row["rho"]) for row in board] == [(None, None, True)] * 2
    assert "No method leads" in answer_of(db, tmp_path / "report")


def test_p_is_corrected_for_all_pairs_of_the_ranked_methods(db):
    board, others = board_of(db), ["fair", "grid", "paper"]
    plain = np.array([ncdb.compare(name, "good", db=db)["p_value"][0].as_py() for name in others])
    assert [board[name]["p"] for name in others] == pytest.approx(holm(np.append(plain, [1, 1, 1]))[:3])


def test_a_difference_is_that_of_the_two_figures_shown(db):
    board = ncdb.leaderboard(db=db, no_encode=True).to_pylist()
    rho = {(row["method"], row["target"]): row["rho"] for row in board}
    ranked = [row for row in board if row["against"]]
    assert [row["difference"] for row in ranked] == pytest.approx(
        [row["rho"] - rho[row["against"], row["target"]] for row in ranked], abs=1e-9
    )


def test_paper_stays_ranked_on_its_own_compounds_and_the_board_says_so(cli, db, tmp_path):
    mine, ratings = tmp_path / "w.duckdb", SAMPLE_FOLDER / "ratings.tsv"
    load_random(mine, ratings, SAMPLE_FOLDER / "sentences.tsv", layers=(1, 1), max_sequences=2)
    with ncdb.connect(mine) as connection:
        hashes = {value for (value,) in connection.execute("from paper_compounds").fetchall()}
    paper, names = board_of(mine)["paper"], pd.read_csv(ratings, sep="\t").compound
    assert paper["n_chosen_on"] == len(hashes.intersection(map(sequence_id, names))) > 0
    assert paper["against"]
    note = f"The setting of paper was chosen on the ratings of at least {paper['n_chosen_on']} of these"
    assert note in cli("methods", "--no-encode", "--db", mine).err
    assert note in answer_of(mine, tmp_path / "report")
    assert board_of(db)["paper"]["n_chosen_on"] == 0


class Wordy(Method):
    name = "wordy"
    description = "The longer the sentence, the more literal the compound."

    def score(self, sample):
        return aggregate(sample, [len(passage.text) for _, passage in sample.occurrences])


def test_the_tests_between_groups_are_corrected_and_the_output_says_how(monkeypatch, tmp_path, caplog):
    monkeypatch.setitem(METHODS, Wordy.name, Wordy)
    db, generator = tmp_path / "w.duckdb", np.random.default_rng(0)
    names = [f"mod{letters(number)} head" for number in range(6)]
    corpus = pd.DataFrame(
        (name, str(decade), f"In {decade} the {name} was s{'o' * length} good.")
        for name in names
        for decade in range(1900, 1950, 10)
        for length in generator.choice(20, 8, replace=False) + decade - 1899
    ).set_axis(["compound", "decade", "sentence"], axis=1)
    with caplog.at_level(logging.INFO, "ncdb"):
        table = (
            ncdb.score(names, corpus, method="wordy", group_by="decade", db=db).to_pandas().dropna(subset="p")
        )
        _, *compared = ncdb.compare("1910", "1900", groups=True, db=db)["p_value"].to_pylist()
    lengths = corpus.sentence.str.len().groupby([corpus.compound, corpus.decade]).get_group
    plain = np.array(
        [
            stats.ttest_ind(
                lengths((row.compound, row.group_name)), lengths((row.compound, "1900")), equal_var=False
            ).pvalue
            for row in table.itertuples()
        ]
    )
    assert table.p.tolist() == pytest.approx(holm(plain), rel=1e-3)
    assert compared == pytest.approx(holm(plain[::4]), rel=1e-3)
    for family in ("the 24 tests", "the 4 mean changes", "the number of compounds"):
        assert f"Holm's correction for {family}" in caplog.text
    assert "correction for the number of groups" in answer_of(db, tmp_path / "report")
