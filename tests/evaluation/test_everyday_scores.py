"""Score files as people and language models write them. The sentences and numbers are model-written."""

from pathlib import Path

import pandas as pd
import pytest

import ncdb

CASES = Path(__file__).parents[1] / "cases" / "everyday"
COMPOUNDS = ["red herring", "night owl", "flea market", "zebra crossing", "rush hour", "apple juice"]
SCORES = [0, 2, 1, 3, 4, 5]
RHO = 0.9429


@pytest.fixture(autouse=True)
def in_cases(monkeypatch):
    monkeypatch.chdir(CASES)


@pytest.fixture
def write(tmp_path):
    def write(name, header, row, last="", scores=SCORES):
        rows = [row.format(c=c, s=s, i=i) for i, (c, s) in enumerate(zip(COMPOUNDS, scores, strict=True))]
        (tmp_path / name).write_text("\n".join([header, *rows, last]), "utf-8")
        return tmp_path / name

    return write


def figures(board):
    return [
        (round(row["rho"], 4), row["n_compounds"], row["n_sentences"] or None) for row in board.to_pylist()
    ]


BY_COMPOUND, BY_SENTENCE = (RHO, 6, None), (0.6831, 4, 6)
EVERYDAY = [
    ("sharp-s/folded.csv", ["sharp-s/gold.csv"], {}, BY_COMPOUND),
    ("sharp-s/upper.csv", ["sharp-s/gold.csv"], {}, BY_COMPOUND),
    ("model-answers/out-of-five.csv", ["gold.csv"], {}, BY_COMPOUND),
    ("model-answers/labelled.csv", ["gold.csv"], {}, (0.9, 5, None)),
    ("no-header/two-columns.tsv", ["gold.csv"], {}, BY_COMPOUND),
    ("no-header/disco.tsv", ["gold.csv"], {}, BY_COMPOUND),
    ("by-id/scores.csv", ["by-id/gold.csv"], {}, BY_SENTENCE),
    (
        "by-id/submission.csv",
        ["by-id/dev.csv", "by-id/dev_gold.csv"],
        {"compound_rating": "Label"},
        (0.3333, 4, 6),
    ),
    ("sentence-scores.csv", ["target-column.csv"], {"compound_rating": "Label"}, BY_SENTENCE),
    ("sentence-scores.csv", ["word-labels.tsv"], {"compound_rating": "sentence_type"}, BY_SENTENCE),
    ("sentence-scores.csv", ["word-labels.tsv"], {}, BY_SENTENCE),
]


@pytest.mark.parametrize(("scores", "ratings", "columns", "expected"), EVERYDAY)
def test_everyday_files_give_their_figures(scores, ratings, columns, expected):
    board = ncdb.evaluate(scores, ratings=ratings, columns=columns)
    assert figures(board) == [expected]
    if expected == BY_SENTENCE:
        assert board["auc"].to_pylist() == pytest.approx([0.8889], abs=1e-4)


@pytest.mark.parametrize(("scores", "ratings", "columns", "expected"), EVERYDAY[1::3])
def test_a_warehouse_gives_the_same_figures(cli, tmp_path, scores, ratings, columns, expected):
    db, flags = tmp_path / "w.duckdb", [f"--column={role}={name}" for role, name in columns.items()]
    result = cli("ratings", *ratings, *flags, "--db", db)
    assert result.code == 0, result.err
    assert figures(ncdb.leaderboard(db=db, add={"mine": scores}, no_encode=True)) == [expected]


def test_an_answer_without_a_number_is_named(caplog):
    ncdb.evaluate("model-answers/labelled.csv", ratings="gold.csv")
    assert "labelled.csv: no value is read from line 7," in caplog.text


def test_answers_are_read_in_a_typed_table_too():
    answers = pd.DataFrame({"compound": COMPOUNDS, "answer": [f'{{"score": {2 * s}/10}}' for s in SCORES]})
    assert figures(ncdb.evaluate(answers, ratings="gold.csv")) == [BY_COMPOUND]


def test_each_column_of_numbers_is_a_method(cli, tmp_path):
    board = ncdb.evaluate("column-per-model.csv", ratings="gold.csv")
    assert board["method"].to_pylist() == ["model-a", "model-b"]
    assert figures(board) == [BY_COMPOUND, (0.7143, 6, None)]
    cli("ratings", "gold.csv", "--db", db := tmp_path / "w.duckdb")
    add = ("--add", "all=column-per-model.csv", "--db", db, "--format", "csv")
    assert [row["method"] for row in cli("methods", "--no-encode", *add).rows] == [
        "all/model-a",
        "all/model-b",
    ]
    one = cli(
        "methods", "--no-encode", "--add", "b=column-per-model.csv", "--column", "score=model-b", *add[2:]
    )
    assert [float(row["rho"]) for row in one.rows if row["method"] == "b"] == pytest.approx(
        [0.7143], abs=1e-4
    )


@pytest.mark.parametrize(
    ("header", "row", "last", "columns"),
    [
        ("compound,score", "\x1b[32m{c}\x1b[0m,{s}", "", {}),
        ("compound,score", "{c},{s}", "Total,15", {}),
        ("compound,score", "{c},{s}", "Grand Total,15", {}),
        ("id,compound,score", "{i},{c},{s}", "Mean,,2.5", {}),
        ("compound,score", "{c},'-{s}e-0", "", {}),
        (",compound,cosine", "{i},{c},{s}", "", {}),
        ("compound,rating", "{c},{s}", "", {}),
        ("compound,label,prediction", "{c},{i},{s}", "", {}),
        ("", "{c};{s},5", "", {}),
        ("", "{i},{c},{s}", "", {}),
        ("", "{s},{c},{i}7", "", {"score": "1"}),
        ("", "{c},{c},{i}7,{s}", "", {"compound": "2", "score": "4"}),
        ("phrase,gpt,rating", "{c},{s},{i}", "", {"compound": "phrase", "score": "gpt"}),
        ("compound,compound_score,new", "{c},{i},{s}", "", {"score": "new"}),
    ],
)
def test_other_layouts_give_the_same_scores(cli, write, tmp_path, header, row, last, columns):
    cli("ratings", "gold.csv", "--db", db := tmp_path / "w.duckdb")
    added = {"mine": write("a.csv", header, row, last)}
    board = ncdb.leaderboard(db=db, add=added, columns=columns, no_encode=True)
    assert [(abs(rho), n) for rho, n, _ in figures(board)] == [(RHO, 6)]
    with ncdb.connect(db) as connection:
        assert {
            name for (name,) in connection.sql("select compound from stored_method_scores").fetchall()
        } == {*COMPOUNDS}


def test_a_choice_of_column_goes_to_the_files_that_need_it(write):
    bare, named = write("a.csv", "", "{c},x{i},{i}7,{s}"), write("b.csv", "compound,score", "{c},{s}")
    board = ncdb.evaluate(bare, named, ratings="gold.csv", columns={"compound": "1", "score": "4"})
    assert figures(board) == [BY_COMPOUND] * 2
    with pytest.raises(ncdb.NcdbError, match=r'b\.csv: no column for "typo"'):
        ncdb.evaluate(named, ratings="gold.csv", columns={"score": "typo"})


@pytest.mark.parametrize(
    ("header", "row", "last", "message"),
    [
        ("compound,rating,gpt", "{c},{i},{s}", "", "no column for a score.* --column score=NAME"),
        ("", "{c},{i}7,{s}", "", "has no header.* --column compound=1 --column score=2"),
        ("compound,score", "{c},{s}/5", "gold mine,7/10", "line 8: .* out of 10, but line 2 is out of 5"),
        ("compound,score", "{c},{s}", "gold mine,literal", 'line 8: "literal" .* is not a number'),
        ("compound,score", "{c},{s}", "gold mine,3-4", 'line 8: "3-4" .* is not a number'),
        ("compound,score", "{c},{s}", "gold mine,-999", 'line 8: "-999" .* far outside'),
        (
            "compound,score",
            "{c},I would say {s} here",
            "",
            "line 2: .* does not pick one out of a sentence",
        ),
        ("id,score", "{i},{s}", "", "no column for the compound.* the same column of ids"),
    ],
)
def test_ambiguous_files_get_a_message(write, header, row, last, message):
    with pytest.raises(ncdb.NcdbError, match=message):
        ncdb.evaluate(write("a.csv", header, row, last), ratings="gold.csv")


def test_ids_serve_only_if_they_are_those_of_the_ratings():
    uses = pd.read_csv("by-id/scores.csv").merge(pd.read_csv("by-id/gold.csv")[["ID", "compound"]])
    assert figures(ncdb.evaluate(uses, ratings="by-id/gold.csv")) == [BY_SENTENCE]
    means = uses.groupby("compound", as_index=False).score.mean()
    numbered = means.assign(ID=range(101, 105))
    assert ncdb.evaluate(numbered, ratings="by-id/gold.csv") == ncdb.evaluate(means, ratings="by-id/gold.csv")


@pytest.mark.parametrize("rated", [["Maße", "Masse"], ["Maße"], ["Masse"]])
@pytest.mark.parametrize("order", [1, -1])
def test_an_exact_spelling_wins(rated, order):
    values = {"Maße": 1, "Ohrwurm": 2, "Fußball": 3, "Apfelsaft": 4, "Masse": 5}
    scores = pd.DataFrame(list(values.items())[::order], columns=["compound", "score"])
    ratings = scores[scores.compound.isin([*rated, "Ohrwurm", "Fußball", "Apfelsaft"])]
    board = ncdb.evaluate(scores, ratings=ratings.rename(columns={"score": "rating"}))
    assert figures(board) == [(1, 3 + len(rated), None)]
