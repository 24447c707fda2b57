"""Labels as ratings with two values, and classifiers as methods. The default scores a name by its length."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pages import read_csv
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.stats import mannwhitneyu
from synthetic import letters

import ncdb
from ncdb.errors import NcdbError
from ncdb.methods.multilingual.method import Multilingual
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.scores import Scores

WORDS = [(f"m{letters(number)}", f"h{letters(number % 23)}") for number in range(100)]
NAMES = [" ".join(pair) for pair in WORDS]
LABELS = [("c", "c", "nc", "c", "candidate")[number % 5] for number in range(len(NAMES))]
CHECKED = {name: label == "c" for name, label in zip(NAMES, LABELS, strict=True) if label != "candidate"}
KERNEL = "kernel([c,m,h])"


def auc(scores, is_literal):
    high, low = ([scores[name] for name in is_literal if is_literal[name] == kind] for kind in (True, False))
    return mannwhitneyu(high, low).statistic / (len(high) * len(low))


def table(column, values):
    return pa.table({"compound": list(values), column: list(values.values())})


def by_method(board):
    return {row["method"]: row for row in board.to_pylist()}


def build(folder):
    """Store labels, and vectors in which the non-compositional compounds lie apart. Save a classifier."""
    folder.mkdir()
    random = np.random.default_rng(0)
    shifts = {name.replace(" ", "_"): 2 * (label == "nc") for name, label in zip(NAMES, LABELS, strict=True)}
    shifts |= {word: 0 for pair in WORDS for word in pair} | {"ma_hb": 0}
    lines = (" ".join([word, *map(str, random.normal(shift, size=4))]) for word, shift in shifts.items())
    (folder / "v.txt").write_text("\n".join(lines))
    rows = "".join(f"{name}\t{label}\n" for name, label in zip(NAMES, LABELS, strict=True))
    (folder / "gold.tsv").write_text("compound\tlabel\n" + rows)
    ncdb.vectors(folder / "v.txt", db=folder / DEFAULT_PATH)
    ncdb.label(labels=folder / "gold.tsv", db=folder / DEFAULT_PATH)
    ncdb.classify(save=folder / "model.safetensors", db=folder / DEFAULT_PATH)


@pytest.fixture(autouse=True)
def labelled(built_once, monkeypatch, tmp_path):
    def score_words(self, compounds):
        names = [item.name for item in compounds]
        return Scores.of([len(name) for name in names], compound=names)

    monkeypatch.setattr(Multilingual, "score_words", score_words)
    monkeypatch.chdir(shutil.copytree(built_once("labelled", build), tmp_path / "labelled"))


def test_the_board_of_a_label_set_follows_its_verdicts_and_its_removal():
    lengths = {name: len(name) for name in NAMES}
    board = by_method(ncdb.leaderboard(rating_set="gold", language="en"))
    assert set(board) == {"multilingual", "static:v", "static-words:v"}
    assert board["multilingual"]["auc"] == pytest.approx(auc(lengths, CHECKED))

    ncdb.label(verdicts=table("verdict", {NAMES[0]: "not-a-compound", NAMES[1]: "nc", NAMES[4]: "nc"}))
    now = {name: kind for name, kind in CHECKED.items() if name != NAMES[0]} | {NAMES[1]: 0, NAMES[4]: 0}
    row = by_method(ncdb.query("sql/leaderboard.sql", rating_set="gold"))["multilingual"]
    assert (row["auc"], row["n_compounds"], row["coverage"]) == (pytest.approx(auc(lengths, now)), 80, 1)
    assert row["auc_low"] < row["auc"] < row["auc_high"] != board["multilingual"]["auc_high"]

    with pytest.raises(NcdbError, match="ncdb label --remove"):
        ncdb.ratings(remove="gold")
    ncdb.label(remove="gold")
    assert not len(ncdb.query("select rating_set from leaderboard union select rating_set from ratings"))


def test_ratings_keep_their_name_and_stay_the_default():
    Path("gold.csv").write_text("compound,rating\n" + "".join(f"{NAMES[n]},{n}\n" for n in range(12)))
    ncdb.ratings("gold.csv")
    query = "select distinct rating_set, measure, rating_set = selected_rating_set() from leaderboard"
    assert sorted(tuple(row.values()) for row in ncdb.query(query).to_pylist()) == [
        ("gold", "rho", True),
        ("labels/gold", "auc", False),
    ]


def test_a_run_that_shares_a_few_compounds_does_not_take_over_the_board():
    ncdb.score(NAMES[:12], language="en", db=DEFAULT_PATH)
    assert len(ncdb.query("sql/leaderboard.sql", rating_set="gold")) == 2
    assert by_method(ncdb.leaderboard(rating_set="gold", language="en"))["multilingual"]["coverage"] == 1


def test_a_file_of_labels_is_judged_by_the_auc_even_where_rho_disagrees(cli):
    # Ties in the scores raise rho, and not the AUC.
    tied = {name: float(kind or number % 3 == 0) for number, (name, kind) in enumerate(CHECKED.items())}
    graded = {name: score + (number % 7) / 100 for number, (name, score) in enumerate(tied.items())}
    graded = {name: score - 0.03 * (not CHECKED[name]) for name, score in graded.items()}
    Path("gold.tsv").write_text(Path("gold.tsv").read_text() + "ma hb\tnot-a-compound\n")
    scores = {"tied": table("score", tied), "graded": table("score", graded)}
    best, other = ncdb.evaluate(scores, ratings="gold.tsv").to_pylist()
    assert (best["method"], best["measure"], best["coverage"]) == ("graded", "auc", 1)
    assert best["rho"] < other["rho"]
    assert other["difference"] == pytest.approx(auc(tied, CHECKED) - auc(graded, CHECKED))

    ncdb.leaderboard(add=scores, no_encode=True)
    [test] = ncdb.compare("tied", "graded").to_pylist()
    assert (test["difference"], test["p_value"]) == pytest.approx((other["difference"], other["p"]))
    assert (test["first_auc"], test["first_rho"]) == pytest.approx((other["auc"], other["rho"]))
    assert cli("methods", "--no-encode").out.split()[2:5] == ["auc", "auc_low", "auc_high"]


def test_what_a_new_list_or_a_sheet_leaves_unchanged_is_said(caplog):
    ncdb.label(
        verdicts=pa.table({"compound": NAMES[:2], "head": ["other", WORDS[1][1]], "verdict": ["nc"] * 2})
    )
    assert f"another head for {NAMES[0]}, but" in caplog.text.replace('"', "")
    ncdb.label(labels=table("label", dict.fromkeys(NAMES[90:], "c")), name="gold")
    assert "Removed 88, and kept 2" in caplog.text


def test_the_report_says_why_a_better_classifier_does_not_lead_and_when_it_is_stale():
    ncdb.classify(model=KERNEL, seeds=1)
    ncdb.label(verdicts=table("verdict", {NAMES[0]: "nc"}))
    page = ncdb.report().read_text(encoding="utf-8")
    assert re.search(r"The figure is higher for [^.]*kernel", page)
    assert "gains coverage with more --seeds" in page
    errors, board = (
        read_csv(Path(f"reports/tables/{name}.csv")) for name in ("method-errors", "leaderboard-compound")
    )
    assert {row["method"] for row in errors} == {row["method"] for row in board}
    assert "have been imported since these results" in page


def test_the_board_says_when_its_classifiers_learned_from_other_labels(cli):
    def notes():
        return re.findall("--unchecked|older than the latest", cli("methods", "--no-encode").err)

    ncdb.classify(model=KERNEL, seeds=1, unchecked=True)
    assert notes() == ["--unchecked"]
    ncdb.classify(model=KERNEL, seeds=1)
    assert notes() == []
    ncdb.label(verdicts=table("verdict", {NAMES[4]: "nc"}))
    assert notes() == ["older than the latest"]


@pytest.mark.parametrize(("n_scored", "leader"), [(15, "wide"), (25, "narrow")])
def test_to_lead_a_method_needs_half_the_widest_coverage_and_not_half_of_all(n_scored, leader, caplog):
    names = list(CHECKED)
    scores = {
        "wide": table("score", {name: CHECKED[name] + number % 3 for number, name in enumerate(names[:40])}),
        "narrow": table("score", {name: float(CHECKED[name]) for name in names[:n_scored]}),
    }
    board = ncdb.evaluate(scores, ratings="gold.tsv")
    assert board.select(["method", "against"]).to_pydict() == {
        "method": ["narrow", "wide"],
        "against": [leader] * 2,
    }
    assert ("The leader has a lower figure than narrow," in caplog.text) == (leader == "wide")


def test_a_verdict_overrules_the_label_beside_it():
    rows = ["compound,verdict,label", "tea cup,,c", "guinea pig,nc,candidate", "red tape,nc,c", "car pet,x,c"]
    Path("both.csv").write_text("\n".join(rows))
    ncdb.ratings("both.csv")
    stored = ncdb.query("select compound, rating from ratings where rating_set = 'both'").to_pydict()
    assert dict(zip(*stored.values(), strict=True)) == {"tea cup": 1, "guinea pig": 0, "red tape": 0}


def test_sql_has_seen_the_ratings_only_if_it_reads_the_labels():
    Path("fair.sql").write_text("select compound, score from static_scores where estimate = 'cos(c,h)'")
    Path("unfair.sql").write_text("select compound, 1 + (label < 'n')::int as score from labels")
    board = by_method(ncdb.leaderboard(add={"fair": "fair.sql", "unfair": "unfair.sql"}, no_encode=True))
    assert [board[name]["has_seen_ratings"] for name in ("fair", "unfair")] == [False, True]


def test_a_saved_classifier_scores_as_it_predicts_and_marks_what_it_learned():
    names = [NAMES[2], "ma hb", "ma unknown"]
    predicted = ncdb.classify(load="model.safetensors", compounds=names)
    rows = ncdb.score(names, method="model.safetensors", language="en").to_pylist()
    assert [row["compound_score"] for row in rows] == pytest.approx(
        [p and 1 - p for p in predicted["p_noncompositional"].to_pylist()], abs=1e-6
    )
    assert [row["warning"].split()[-1] for row in rows] == ["example", "alone", "score"]
    options = {"sentences": ["We saw the ma hb there."], "method": "model.safetensors", "language": "en"}
    for per_sentence in (False, True):
        [row] = ncdb.score("ma hb", per_sentence=per_sentence, **options).to_pylist()
        assert row["compound_score"] == rows[1]["compound_score"]

    written = ncdb.score(NAMES, method="model.safetensors", language="en")
    assert ncdb.evaluate({"file": written}, ratings="gold.tsv")["n_fitted_on"].to_pylist() == [80]


def test_a_saved_classifier_finds_its_vectors_under_any_name():
    options = {"method": "model.safetensors", "language": "en", "db": "other.duckdb"}
    with pytest.raises(NcdbError, match=r"needs the word vectors.*--vectors-db"):
        ncdb.score("ma hb", **options)
    expected = ncdb.score("ma hb", vectors_db=DEFAULT_PATH, **options)
    ncdb.vectors("v.txt", name="renamed", db="other.duckdb")
    assert ncdb.score("ma hb", **options) == expected
    predicted = ncdb.classify(load="model.safetensors", compounds="gold.tsv", db="other.duckdb")
    assert predicted["label"].null_count == 0


def test_only_the_held_out_predictions_of_a_classifier_may_lead():
    with safe_open("model.safetensors", "numpy") as file:
        [(key, text)] = file.metadata().items()
        older = {name: value for name, value in json.loads(text).items() if name != "fitted_on"}
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    save_file(tensors, "older.safetensors", {key: json.dumps(older)})
    summary = ncdb.classify(model=KERNEL, seeds=3).to_pylist()
    methods = ["model.safetensors", "older.safetensors"]
    board = by_method(ncdb.leaderboard(method=methods, no_encode=True, language="en"))
    assert [(board[name]["has_seen_ratings"], board[name]["against"]) for name in ("model", "older")] == [
        (True, None)
    ] * 2
    held_out = board[f"{KERNEL}:v"]
    assert held_out["against"] == held_out["method"]
    [expected] = [row["auc"] for row in summary if (row["model"], row["split"]) == (KERNEL, "random")]
    assert held_out["auc_low"] < held_out["auc"] == pytest.approx(expected)
    assert f"AUC&nbsp;=&nbsp;{expected:.3f}" in ncdb.report().read_text(encoding="utf-8")
