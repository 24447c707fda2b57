"""`ncdb fit`, and the method files that it writes."""

import csv
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import ncdb
from ncdb.methods.multilingual.correcting import CorrectionFitter
from ncdb.methods.multilingual.evidence import SIGNALS
from ncdb.methods.multilingual.method import total
from ncdb.methods.multilingual.training import Examples
from ncdb.methods.multilingual.weights import SHIPPED, shipped_weights
from ncdb.stats.folds import grouped_folds
from ncdb.stats.ridge import ridge

SAMPLE = Path(ncdb.__file__).parent / "sample"
CORPUS = SAMPLE / "sentences.tsv"
RATED = list(csv.DictReader((SAMPLE / "ratings.tsv").open(), delimiter="\t"))[::2]


def made_up(seed, n_compounds, n_each=1):
    """Signals and states of which each compound's are alike, with the shipped method's scores as ratings."""
    generator, owners = np.random.default_rng(seed), np.arange(n_compounds).repeat(n_each)
    signals = {name: generator.normal(0, one.spread, n_compounds)[owners] for name, one in SIGNALS.items()}
    signals |= {name: np.zeros(len(owners)) for name in ("in_quotes", "as_name", "closed")}
    states = generator.normal(0, 0.03, (n_compounds, 1152))[owners]
    scores = total(shipped_weights(), signals, "compound")
    return Examples([f"c {owner}" for owner in owners], signals, {"head": states, "modifier": states}, scores)


def learner(examples):
    return CorrectionFitter(shipped_weights(), examples, "compound", "compound", list(examples.compounds))


@given(st.integers(0, 1000), st.integers(3, 12), st.integers(1, 12))
def test_ridge_is_penalised_least_squares(seed, n_rows, n_features):
    rows = np.random.default_rng(seed).normal(size=(n_rows, n_features + 2))
    columns, values = rows[:, :-1], rows[:, -1]
    expected = np.linalg.solve(columns.T @ columns + np.diag([0] + [2] * n_features), columns.T @ values)
    weights, unmoved = ridge(columns[:, :1], columns[:, 1:], values, [2, np.inf])
    assert weights == pytest.approx(expected, abs=1e-6)
    assert not unmoved[1:].any()


@given(st.lists(st.text("abcd", max_size=2), min_size=1))
def test_folds_split_no_group_and_ignore_the_order(groups):
    folds = grouped_folds(groups, 3).tolist()
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(3, len(set(groups)))
    assert grouped_folds(groups[::-1], 3).tolist() == folds[::-1]


def test_thirty_noisy_ratings_mostly_leave_the_order_alone():
    n_changed = 0
    for seed in range(20):
        examples = made_up(seed, 30)
        examples.ratings[:] += np.random.default_rng(seed + 100).normal(size=(30, 1))
        n_changed += learner(examples).correction().probe.weights.any()
    assert n_changed <= 4


def test_folds_that_change_nothing_keep_the_defaults_order():
    examples = made_up(0, 30)
    shipped = examples.ratings[:, 0].copy()
    examples.ratings[:, 0] += np.random.default_rng(100).normal(size=30)
    assert spearmanr(learner(examples).held_out_scores(), shipped).statistic == pytest.approx(1)


@pytest.mark.parametrize(("correlation", "direction"), [(-0.1, 1), (-0.6, -1)])
def test_only_clear_evidence_reverses_the_order(correlation, direction):
    examples = made_up(0, 30)
    shipped, noise = examples.ratings[:, 0], np.random.default_rng(1).normal(size=30)
    noise -= np.polyval(np.polyfit(shipped, noise, 1), shipped)
    shipped[:] = correlation * shipped / shipped.std() + np.sqrt(1 - correlation**2) * noise / noise.std()
    assert np.sign(learner(examples).rescaling().slope) == direction


def test_enough_ratings_teach_what_the_default_ignores():
    examples = made_up(0, 100)
    examples.ratings[:, 0] = 50 - 100 * examples.signals["nearby_head"]
    assert spearmanr(learner(examples).held_out_scores(), examples.ratings[:, 0]).statistic > 0.8


def test_a_compounds_other_sentences_do_not_give_its_rating_away():
    examples = made_up(0, 60, n_each=4)
    examples.ratings[:, 0] = np.random.default_rng(1).normal(size=60).repeat(4)
    assert spearmanr(learner(examples).held_out_scores(), examples.ratings[:, 0]).statistic < 0.3


@pytest.mark.slow
def test_a_method_is_fitted_on_any_scale_and_then_applied(cli, tmp_path):
    ratings, out, db = tmp_path / "odd.csv", tmp_path / "mine.json", tmp_path / "w.duckdb"
    rows = [f"{row['compound']},{100 - 18 * float(row['compound_rating'])}" for row in RATED]
    ratings.write_text("\n".join(["compound,rating", *rows, "gravy train,90"]))
    shared = ("--corpus", CORPUS, "--max-sequences", 3, "--format", "csv")
    result = cli("fit", "--ratings", ratings, "--out", out, "--hold-out", "head", *shared)
    rho = {row["method"]: float(row["rho"]) for row in result.rows}
    assert rho["mine"] > 0.6 > -0.6 > rho["multilingual"]
    assert "gravy train" in result.err
    assert "fall as literalness rises" in result.err
    literal, idiom = cli("score", "apple juice", "red herring", "--method", out, "--db", db, *shared).rows
    assert 10 < float(literal["compound_score"]) < 45 < float(idiom["compound_score"]) < 100
    assert float(literal["head_score"]) < float(idiom["head_score"])
    assert float(idiom["compound_low"]) < float(idiom["compound_score"]) < float(idiom["compound_high"])
    stored = cli("query", "select distinct method from method_scores", "--db", db, "--format", "csv").rows
    assert stored == [{"method": idiom["method"]}] == [{"method": "mine"}]


@pytest.mark.slow
def test_rated_sentences_need_no_corpus_and_teach_the_users_own_notion(tmp_path, caplog):
    """Here a name is idiomatic and anything else literal, against the default's rule."""
    names = [row["compound"] for row in RATED]
    texts = [f"They talked about the {name} again." for name in (*names, *map(str.title, names))]
    labels = [1] * len(names) + [0] * len(names)
    rated = pa.table({"compound": names * 2, "sentence": texts, "rating": labels})
    board = ncdb.fit(rated, out=tmp_path / "uses.json").to_pylist()
    assert {row["method"]: round(row["auc_within"]) for row in board} == {"uses": 1, "multilingual": 0}
    unseen = ["We walked past the gravy train today.", "We walked past the Gravy Train today."]
    scores = ncdb.score("gravy train", sentences=unseen, per_sentence=True, method=tmp_path / "uses.json")
    plain, name = scores["compound_score"].to_pylist()
    assert 1 > plain > 0.5 > name > 0
    assert "ranks compounds as the default" not in caplog.text
    assert 1 > ncdb.score("gravy train", method=tmp_path / "uses.json")["compound_score"][0].as_py() > 0
    assert "fitted with sentences. Used without them, it ranks compounds as the default" in caplog.text


@pytest.mark.parametrize(
    ("ratings", "arguments", "advice"),
    [
        ([1, 2, 3], ["--corpus", CORPUS], "at least 10"),
        ([2] * 12, ["--corpus", CORPUS], "all equal"),
        (range(3), [], "at least 10"),
        (range(12), ["--corpus", CORPUS], "has a sentence"),
        (range(12), ["--corpus", CORPUS, "--hold-out", "head"], "different heads"),
        (range(12), ["--corpus", CORPUS, "--out", "m.csv"], ".json"),
    ],
)
def test_ratings_that_cannot_be_fitted_get_advice(cli, tmp_path, monkeypatch, ratings, arguments, advice):
    monkeypatch.chdir(tmp_path)
    rows = [f"{letter}x tree,{rating}" for letter, rating in zip("abcdefghijkl", ratings, strict=False)]
    Path("r.csv").write_text("\n".join(["compound,rating", *rows]))
    result = cli("fit", "--ratings", "r.csv", "--out", "m.json", *arguments)
    assert (result.code, result.out) == (1, "")
    assert advice in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["r.csv"]


def changed(change):
    fields = json.loads(SHIPPED.read_text())
    change(fields)
    return json.dumps(fields)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("\x80\x04K\x01.", "not a method file"),
        ("[1]", "not a method file"),
        (SHIPPED.read_text()[:5000], "cut short"),
        (changed(lambda fields: fields.update(format="ncdb method 99")), "format"),
        (changed(lambda fields: fields.pop("centres")), "centres"),
        (changed(lambda fields: fields["probes"]["word"]["weights"].pop()), "2303"),
        (changed(lambda fields: fields["probes"]["use"].update(intercept=float("nan"))), "malformed"),
        pytest.param(
            changed(lambda fields: fields.update(models={"gpt2": "0"})),
            "another model",
            marks=pytest.mark.slow,
        ),
    ],
    ids=lambda value: value[:17],
)
def test_a_file_that_is_no_method_for_these_models_is_refused(tmp_path, content, advice):
    (tmp_path / "m.json").write_text(content, encoding="latin-1")
    with pytest.raises(ncdb.NcdbError, match=advice):
        ncdb.score("flea market", CORPUS, method=tmp_path / "m.json")


def test_a_method_file_goes_with_no_other_model():
    with pytest.raises(ncdb.NcdbError, match="Leave out --model"):
        ncdb.score("flea market", CORPUS, method=SHIPPED, model="gpt2")
