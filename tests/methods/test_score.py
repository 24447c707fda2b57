"""`ncdb score` and `ncdb.score`, with the real models."""

import csv
from pathlib import Path

import numpy as np
import pytest

import ncdb
from ncdb.methods.base import MethodOptions
from ncdb.methods.registry import choose_method

SAMPLE = Path(ncdb.__file__).parent / "sample" / "sentences.tsv"
SCORES = ["compound_score", "head_score", "modifier_score"]
SIX = ["apple juice", "music teacher", "coffee table", "flea market", "red herring", "couch potato"]
# Model-written.
LITERAL = (
    "The lifeguard hoisted a red flag up the pole, and its bright cloth fluttered beside the green banner."
)
FIGURATIVE = "His refusal to discuss the company's debts was a red flag for investors."


@pytest.fixture(scope="module")
def six():
    return {row["compound"]: row for row in ncdb.score(SIX, SAMPLE).to_pylist()}


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


@pytest.mark.slow
def test_literal_compounds_score_above_idioms(six):
    assert list(six) == SIX
    for literal in ("apple juice", "music teacher"):
        for idiom in ("red herring", "couch potato"):
            assert six[literal]["compound_score"] > six[idiom]["compound_score"] + 1
    assert six["flea market"]["head_score"] > six["flea market"]["modifier_score"] + 0.5


@pytest.mark.slow
def test_intervals_hold_their_scores(six):
    for row in six.values():
        assert (row["n_sentences"], row["warning"], row["method"]) == (12, None, "multilingual")
        for target in ("compound", "head", "modifier"):
            assert 0 < row[f"{target}_low"] < row[f"{target}_score"] < row[f"{target}_high"] < 5


@pytest.mark.slow
def test_the_command_gives_one_compound_what_the_function_gives_it_in_a_list(cli, six, tmp_path):
    (tmp_path / "list.txt").write_text("Flea_Market\n")
    [row] = cli("score", "--compounds", tmp_path / "list.txt", "--corpus", SAMPLE, "--format", "csv").rows
    assert list(row)[:5] == ["compound", "n_sentences", *SCORES]
    for column in (*SCORES, "compound_low", "modifier_high"):
        assert float(row[column]) == pytest.approx(six["flea market"][column], abs=1e-4)


@pytest.mark.slow
def test_rare_and_missing_compounds_keep_their_rows(cli, tmp_path):
    (tmp_path / "news.txt").write_text(f"{FIGURATIVE}\n{FIGURATIVE}\nBlue moon\n")
    result = cli("score", "red flag", "blue moon", "gravy train", "--corpus", tmp_path, "--format", "csv")
    rare, bare, missing = result.rows
    assert (rare["n_sentences"], rare["compound_low"]) == ("1", "")
    assert rare["compound_score"]
    assert "too few" in rare["warning"]
    assert (bare["compound_score"], bare["warning"]) == ("", "found only without context")
    assert (missing["n_sentences"], missing["warning"]) == ("0", "not found in the corpus")
    assert "red flag" in result.err
    assert "gravy train" in result.err


def test_scoring_nothing_is_an_error_but_a_table_keeps_its_rows(cli):
    with pytest.raises(ncdb.NcdbError, match=r"nothing to score.*gravy train"):
        ncdb.score("gravy train", SAMPLE)
    assert cli("score", "gravy train", "--corpus", SAMPLE, "--per-sentence").code == 1
    assert ncdb.score("gravy train", SAMPLE, per_sentence=True)["compound_score"].null_count == 480
    assert len(ncdb.score("gravy train", sentences=[], per_sentence=True)) == 0


@pytest.mark.slow
def test_a_literal_use_scores_above_a_figurative_one():
    table = ncdb.score("red flag", sentences=[LITERAL, "", FIGURATIVE], per_sentence=True)
    literal, empty, figurative = table["compound_score"].to_pylist()
    assert literal > figurative + 1
    assert empty is None


@pytest.mark.slow
def test_a_table_gets_one_row_for_each_row(cli, tmp_path):
    rows = [
        ("007", "red flag", LITERAL, "mine"),
        ("008", "red flag", LITERAL, ""),
        ("009", "red flag", "They joined the Red Flag exercise.\nIt ended in May.", ""),
        ("010", "red flag", "There were red flags everywhere.", ""),
        ("011", "red flag", "", ""),
        ("012", "", FIGURATIVE, ""),
        ("013", "flag", FIGURATIVE, ""),
        ("014", "red flag", "Red flag", ""),
    ]
    table = write_csv(tmp_path / "t.csv", [("id", "compound", "sentence", "reason"), *rows])
    scored = cli("score", "--corpus", table, "--per-sentence", "--format", "csv").rows
    assert [tuple(row.values())[:4] for row in scored] == rows
    assert [bool(row["compound_score"]) for row in scored] == [True] * 4 + [False] * 4
    assert all(bool(row["compound_score"]) != bool(row["ncdb_reason"]) for row in scored)
    assert scored[0]["compound_score"] == scored[1]["compound_score"]
    assert [row["looks_like_name"] for row in scored[1:3]] == ["False", "True"]
    assert float(scored[2]["compound_score"]) > 4


@pytest.mark.slow
def test_a_row_with_two_compounds_is_scored_for_the_first_but_a_line_for_both(tmp_path):
    text = "The flea market sold an old red flag."
    write_csv(tmp_path / "t.csv", [("text",), (text,), ("Nothing to see here.",)])
    (tmp_path / "t.txt").write_text(f"Nothing to see here.\n{text}\n")
    table, lines = (
        ncdb.score(["red flag", "flea market"], tmp_path / name, per_sentence=True)
        for name in ("t.csv", "t.txt")
    )
    assert table["compound"].to_pylist() == ["flea market", None]
    assert lines["compound"].to_pylist() == ["flea market", "red flag"]
    assert lines["line"].to_pylist() == [2, 2]
    assert lines["head_score"][0].as_py() == pytest.approx(table["head_score"][0].as_py(), abs=1e-4)


@pytest.mark.slow
def test_spellings_and_distant_text_leave_the_score_alone():
    near = "word " * 130 + "and it was a {} for all of us" + " word" * 130
    texts = [near.format(spelling) for spelling in ("red flag", "red-flag", "redflag", "red_flag")]
    scores = ncdb.score("red flag", sentences=texts, per_sentence=True, spellings=True)[
        "head_score"
    ].to_pylist()
    assert scores == pytest.approx([scores[0]] * 4, abs=0.02)
    far = [start * 600 + texts[0] for start in ("cloth ", "debt ")]
    first, second = ncdb.score("red flag", sentences=far, per_sentence=True)["head_score"].to_pylist()
    assert first == pytest.approx(second, abs=1e-4)


@pytest.mark.slow
def test_calibration_gives_scores_on_the_users_scale(tmp_path):
    # Calibration is always exact.
    six = {row["compound"]: row for row in ncdb.score(SIX, SAMPLE, precision="float32").to_pylist()}
    rows = [(name, 100 + 20 * row["compound_score"]) for name, row in six.items()]
    ratings = write_csv(tmp_path / "mine.csv", [("compound", "mean"), *rows])
    options = {"calibrate": ratings, "columns": {"compound_rating": "mean"}}
    [row] = ncdb.score("flea market", SAMPLE, **options).to_pylist()
    for column in ("compound_score", "compound_low", "compound_high"):
        assert row[column] == pytest.approx(100 + 20 * six["flea market"][column], abs=0.01)
    assert row["head_score"] == pytest.approx(six["flea market"]["head_score"], abs=1e-4)


@pytest.mark.slow
def test_calibration_on_rated_sentences(tmp_path):
    texts = [row["sentence"] for row in csv.DictReader(SAMPLE.open(), delimiter="\t")][:8]
    plain = ncdb.score("health insurance", sentences=texts, per_sentence=True)["compound_score"].to_numpy()
    rows = [("health insurance", text, -score) for text, score in zip(texts, plain, strict=True)]
    ratings = write_csv(tmp_path / "mine.csv", [("compound", "sentence", "rating"), *rows])
    mapped = ncdb.score("health insurance", sentences=texts, per_sentence=True, calibrate=ratings)
    assert mapped["compound_score"].to_numpy() == pytest.approx(-plain, abs=0.03 * np.ptp(plain))


def test_a_model_alone_means_paper_and_a_named_method_is_never_replaced(tiny_model):
    assert ncdb.score("red flag", sentences=[LITERAL], model=tiny_model)["method"].to_pylist() == ["paper"]
    with pytest.raises(ncdb.NcdbError, match="Leave out --model"):
        ncdb.score("red flag", sentences=[LITERAL], model=tiny_model, method="multilingual")
    assert "multilingual" in choose_method("paper", MethodOptions("de")).models[0]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["flea", "market", "--corpus", "news.txt"], "quotes"),
        (["--corpus", "news.txt"], "--compounds"),
        (["news.txt", "--corpus", "news.txt"], "--compounds news.txt"),
        (["red flag", "--corpus", "news.txt", "--out", "news.txt"], "replace"),
        pytest.param(
            ["red flag", "--corpus", "news.txt", "--calibrate", "few.csv"],
            "at least 5",
            marks=pytest.mark.slow,
        ),
        (["red flag", "--corpus", "news.txt", "--calibrate", "list.txt"], "no ratings"),
    ],
)
def test_mistakes_get_advice(cli, tmp_path, monkeypatch, arguments, advice):
    monkeypatch.chdir(tmp_path)
    Path("news.txt").write_text(LITERAL)
    Path("list.txt").write_text("red flag\n")
    Path("few.csv").write_text("compound,rating\nred flag,1\n")
    result = cli("score", *arguments)
    assert (result.code, result.out) == (1, "")
    assert advice in result.err
    assert Path("news.txt").read_text() == LITERAL


@pytest.mark.parametrize(
    "options",
    [{"corpus": "nowhere/"}, {"corpus": SAMPLE, "method": "best"}, {"corpus": SAMPLE, "seed": -1}],
)
def test_the_function_raises_ncdb_errors(options):
    with pytest.raises(ncdb.NcdbError):
        ncdb.score("red flag", **options)
