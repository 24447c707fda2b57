"""`--explain` and `find --score`, with the default method on model-written sentences."""

import csv
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import ncdb
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Passage
from ncdb.methods.marks import example_uses
from ncdb.methods.results.explaining import has_two_kinds

pytestmark = pytest.mark.slow

SAMPLE = Path(ncdb.__file__).parent / "sample" / "sentences.tsv"


@pytest.fixture(scope="module")
def sentences():
    with SAMPLE.open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row["sentence"] for row in rows if row["compound"] in ("apple juice", "couch potato")]


def test_the_evidence_is_that_of_the_sentences_scores(sentences):
    [row] = ncdb.score("couch potato", sentences=sentences, explain=True).to_pylist()
    uses = ncdb.score("couch potato", sentences=sentences, per_sentence=True).to_pylist()
    scores = {use["sentence"]: use["compound_score"] for use in uses if use["compound_score"] is not None}
    assert row["count"] == len(scores) == 12
    assert row["most_literal"] == max(scores, key=scores.get)
    assert row["least_literal"] == min(scores, key=scores.get)
    assert row["figurative_share"] == round(np.mean([score < 2.5 for score in scores.values()]), 2)


def test_names_are_no_second_kind_of_use(sentences):
    names = [f"The shop Couch Potato opened branch number {n}." for n in range(6)]
    plain, mixed = (
        ncdb.score("couch potato", sentences=texts, explain=True).to_pylist()[0]
        for texts in (sentences, sentences + names)
    )
    for column in ("figurative_share", "two_kinds", "most_literal"):
        assert mixed[column] == plain[column]
    assert mixed["reasons"].startswith("Less literal because ")


def test_each_group_has_its_own_evidence(sentences):
    table = pa.table({"sentence": sentences, "side": [["a", "b", "b"][at % 3] for at in range(24)]})
    sides = dict(zip(*table.to_pydict().values(), strict=True))
    rows = ncdb.score("apple juice", table, group_by="side", explain=True).to_pylist()
    assert [(row["count"], sides[row["most_literal"]], sides[row["least_literal"]]) for row in rows] == [
        (4, "a", "a"),
        (8, "b", "b"),
    ]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([1] * 7 + [4] * 3, True),
        ([1] * 9 + [4], False),
        ([1, 1, 4, 4] + [2.4, 2.6] * 3, False),
        ([1, 4] * 4, None),
    ],
)
def test_two_kinds_need_uses_at_both_ends_and_few_between(scores, expected):
    assert has_two_kinds(np.array(scores, float)) is expected


def test_a_closed_compound_is_split_and_explained_in_words(cli, tmp_path):
    (tmp_path / "text.txt").write_text("Zum Frühstück gab es \x1b[2J Brot und Kaffee.\n", encoding="utf-8")
    (tmp_path / "list.csv").write_text("compound,modifier,head\nStaubecken,Stau,Becken\n", encoding="utf-8")
    inputs = ["--compounds", tmp_path / "list.csv", "--corpus", tmp_path / "text.txt", "--language", "de"]
    result = cli("score", "Frühstück", "Staubecken", *inputs, "--explain")
    assert "Frühstück (Früh + Stück): " in result.out
    assert "Example: Zum Frühstück gab es \\x1b[2J Brot" in result.out
    assert "Staubecken (Stau + Becken): not found" in result.out
    assert "--per-sentence" in cli("score", *inputs, "--explain", "--per-sentence").err


def test_find_lists_the_least_literal_first_from_paragraphs(cli, sentences, tmp_path):
    (tmp_path / "text.txt").write_text(" ".join(sentences), encoding="utf-8")
    out = tmp_path / "idioms.xlsx"
    result = cli("find", "--corpus", tmp_path / "text.txt", "--explain", "--out", out)
    assert "--top" in result.err
    assert [compound.name for compound in read_ratings([out]).compounds] == ["couch potato", "apple juice"]
    idiom, literal = ncdb.find(tmp_path / "text.txt", explain=True).to_pylist()
    assert idiom["compound_score"] < 2.5 < literal["compound_score"]
    assert idiom["least_literal"] in sentences
    nothing = ncdb.find(tmp_path / "text.txt", explain=True, min_count=100)
    assert (len(nothing), nothing.column_names) == (0, list(idiom))


def test_find_keeps_a_row_for_the_compound_that_it_names_as_score_does(sentences):
    corpus = pa.table({"compound": ["couch potato"] * len(sentences), "text": sentences})
    found = ncdb.find(corpus, score=True, max_sequences=4)
    scored = ncdb.score(found["compound"].to_pylist(), corpus, max_sequences=4)
    assert found["compound_score"] == scored["compound_score"]
    assert found["compound_score"].is_null().to_pylist() == [False, True]
    assert found["warning"][1].as_py() == "found only in rows for other compounds"


@pytest.mark.parametrize(
    ("language", "texts", "expected"),
    [
        ("en", ["A [flea] [market] opened", "[Flea] [market] days", "The [Flea] [Market] closed"], [0, 1]),
        ("en", ["The [high][way] closed", "[High][way] tolls rose", "On Hammond [High][way] today"], [0, 1]),
        ("en", ["I saw [FLEA] [MARKET] on film", "The [Flea] [Market] closed"], [0]),
        ("en", ["The [Flea] [Market] closed", "The [Flea] [Market] opened"], [0, 1]),
        ("de", ["[Floh][markt] ist heute", "Der [Floh][markt] schließt"], [0, 1]),
    ],
)
def test_names_and_titles_are_examples_only_if_nothing_else_is(language, texts, expected):
    def passage(text):
        marks = [mark.start() - number for number, mark in enumerate(re.finditer(r"[][]", text))]
        return Passage(re.sub(r"[][]", "", text), tuple(marks[:2]), tuple(marks[2:]))

    assert example_uses(list(map(passage, texts)), language) == expected
