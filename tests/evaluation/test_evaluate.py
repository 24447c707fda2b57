"""`ncdb evaluate`: score files against ratings, with no model and no warehouse."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from synthetic import letters

import ncdb
from ncdb.stats.agreement import agreement
from ncdb.stats.bootstrap import estimates

NAMES = [f"mod{letters(number)} head" for number in range(60)]


@pytest.fixture
def frames(tmp_path, monkeypatch):
    """Ratings with ties; a good method with both targets; and a poor one that lacks ten compounds."""
    monkeypatch.chdir(tmp_path)
    generator = np.random.default_rng(0)
    ratings = generator.integers(0, 11, (2, 60)) / 2
    good = ratings + generator.normal(size=(2, 60))
    frames = {
        "gold": pd.DataFrame({"compound": NAMES, "compound_rating": ratings[0], "head_rating": ratings[1]}),
        "mine": pd.DataFrame({"compound": NAMES, "compound_score": good[0], "head_score": good[1]}),
        "gpt": pd.DataFrame({"compound": NAMES, "score": ratings[0] + generator.normal(0, 5, 60)})[10:],
    }
    for name, frame in frames.items():
        frame.to_csv(f"{name}.csv", index=False)
    return frames


def test_each_method_is_correlated_and_tested_against_the_best(cli, frames):
    result = cli("evaluate", "gpt.csv", "mine.csv", "--ratings", "gold.csv", "--format", "csv")
    mine, gpt, head = result.rows
    ratings, scores = frames["gold"].compound_rating, frames["mine"].compound_score
    assert [(row["method"], row["target"]) for row in result.rows] == [
        ("mine", "compound"),
        ("gpt", "compound"),
        ("mine", "head"),
    ]
    assert float(mine["rho"]) == pytest.approx(stats.spearmanr(scores, ratings).statistic, abs=1e-12)
    assert float(mine["low"]) < float(mine["rho"]) < float(mine["high"])
    own, best = (stats.spearmanr(side, ratings[10:]).statistic for side in (frames["gpt"].score, scores[10:]))
    assert (float(gpt["rho"]), float(gpt["difference"])) == pytest.approx((own, own - best), abs=1e-12)
    assert (gpt["n_compounds"], gpt["against"], head["p"]) == ("50", "mine", "")
    assert float(gpt["p"]) < 0.01
    assert "have no score from gpt." in result.err


def test_a_lucky_handful_is_no_yardstick(frames):
    few = frames["gold"][:4].rename(columns={"compound_rating": "score"})
    board = ncdb.evaluate({"few": few, "mine": "mine.csv"}, ratings="gold.csv").to_pylist()
    assert [(row["method"], row["against"], row["p"]) for row in board[:2]] == [
        ("few", "mine", None),
        ("mine", "mine", None),
    ]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_table_serves_for_a_file(frames, convert):
    tables = {name: convert(frame) for name, frame in frames.items()}
    expected = ncdb.evaluate("mine.csv", ratings="gold.csv")
    assert ncdb.evaluate({"mine": tables["mine"]}, ratings=tables["gold"]) == expected
    with pytest.raises(ncdb.NcdbError, match=r'^the table "mine", row 61: "moda head" is scored on'):
        ncdb.evaluate({"mine": convert(pd.concat([frames["mine"]] * 2))}, ratings="gold.csv")


def test_spellings_and_long_tables_give_the_same_result(frames):
    long = frames["mine"].melt("compound", var_name="target", value_name="score")
    long["target"] = long.target.str.removesuffix("_score")
    long["compound"] = long.compound.str.upper().str.replace(" ", "-")
    long.to_csv("long.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    assert ncdb.evaluate({"mine": "long.csv"}, ratings="gold.csv") == ncdb.evaluate(
        "mine.csv", ratings="gold.csv"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "compound,score\nmoda head,1\nModa_Head,1\n",
            'bad.csv, line 3: "moda head" is scored on line 2 too',
        ),
        ("compound,score\nmoda head,high\n", 'bad.csv, line 2: "high" in column "score" is not a number'),
        ("compound,score\n,1\n", "bad.csv, line 2: the compound is missing"),
        ("compound,mark\nmoda head,good\n", "no column for a score"),
        ("compound,score\nmoda head,\n", "bad.csv has no scores"),
        ("compound,score\nflea market,1\n", "none of the rated compounds. It has flea market"),
        ("compound,modifier_score\nmoda head,1\n", "the ratings are of the compound and head"),
    ],
)
@pytest.mark.usefixtures("frames")
def test_bad_scores_get_a_message(cli, text, message):
    Path("bad.csv").write_text(text)
    result = cli("evaluate", "mine.csv", "bad.csv", "--ratings", "gold.csv")
    assert (result.code, result.out) == (1, "")
    assert message in result.err


@pytest.mark.usefixtures("frames")
def test_it_imports_no_model_library():
    code = (
        "import sys; from ncdb.cli.main import main; main(['evaluate', 'mine.csv', '--ratings', 'gold.csv'])"
    )
    code += "; print({'torch', 'transformers', 'scipy', 'matplotlib'} & set(sys.modules))"
    code = f"import sys; sys.path.insert(0, {str(Path(ncdb.__file__).parents[1])!r}); {code}"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_sentences_are_judged_overall_and_within_their_compounds():
    generator = np.random.default_rng(1)
    uses = pd.DataFrame({"compound": NAMES[:20] * 9, "sentence": [f"Use {letters(n)}." for n in range(180)]})
    uses["literal"] = generator.integers(0, 2, 180)
    uses["score"] = uses.literal + generator.integers(0, 3, 180)
    of_types = uses.groupby("compound").score.mean().reset_index()
    board = ncdb.evaluate({"uses": uses, "types": of_types}, ratings=uses).to_pylist()

    def auc(rows):
        literal, figurative = (rows.score[rows.literal == label] for label in (1, 0))
        return stats.mannwhitneyu(literal, figurative).statistic / len(literal) / len(figurative)

    mixed = [rows for _, rows in uses.groupby("compound") if rows.literal.nunique() == 2]
    within = np.mean([stats.spearmanr(rows.score, rows.literal).statistic for rows in mixed])
    expected = (
        stats.spearmanr(uses.score, uses.literal).statistic,
        within,
        auc(uses),
        np.mean([*map(auc, mixed)]),
    )
    assert [board[0][name] for name in ("rho", "rho_within", "auc", "auc_within")] == pytest.approx(expected)
    assert (board[0]["n_compounds"], board[0]["n_sentences"]) == (20, 180)
    assert (board[1]["method"], board[1]["rho_within"], board[1]["auc_within"]) == ("types", None, 0.5)


def test_intervals_resample_compounds_so_that_repeated_sentences_do_not_narrow_them():
    ratings, noise = np.random.default_rng(2).normal(size=(2, 30))
    once = estimates(ratings + noise, ratings)["rho"]
    often = estimates((ratings + noise).repeat(20), ratings.repeat(20), np.arange(30).repeat(20))["rho"]
    assert often == pytest.approx(once, abs=1e-4)


@given(arrays(int, (3, 9), elements=st.integers(0, 3)))
def test_a_compounds_weight_acts_as_that_many_copies_of_its_sentences(rows):
    scores, labels, owners, drawn = rows[0] * 1.0, rows[1] % 2 * 1.0, np.arange(9) % 3, rows[2, :3]
    copies = [(index, 3 * copy + owners[index]) for index in range(9) for copy in range(drawn[owners[index]])]
    items, new_owners = np.array(copies, int).reshape(-1, 2).T
    weighted = agreement(scores[None], labels, owners, [drawn[:, None] * 1.0])
    repeated = agreement(scores[None, items], labels[items], new_owners, [np.ones((9, 1))])
    np.testing.assert_allclose(weighted, repeated, atol=1e-12)


@pytest.mark.parametrize("name", ["astitch-en.tsv.gz", "nctti-pt.tsv"])
def test_published_ratings_of_sentences_need_no_option(data, name):
    path = data / "sentence-ratings" / name
    uses = pd.read_csv(path, sep="\t", quoting=3).rename(
        columns={"literal": "score", "compound_rating": "score"}
    )
    [row] = ncdb.evaluate(uses[["compound", "sentence", "score"]], ratings=path).to_pylist()
    assert (row["level"], row["coverage"], row["rho"], row["rho_within"]) == (
        "sentence",
        1,
        1,
        pytest.approx(1),
    )
