"""Ratings as experiments export them, and names in any spelling. The files' contents are model-written."""

import csv
import logging
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ncdb
from ncdb.errors import NcdbError
from ncdb.inputs.names import Names, comparison_key, spellings
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.tables.formulas import guard, unguard
from ncdb.inputs.tables.reader import read_table

CASES = Path(__file__).parents[1] / "cases" / "everyday"
MEANS = {("flea market", "compound"): 2, ("night owl", "compound"): 1}


@pytest.fixture
def write(tmp_path):
    def write(content, name="a.csv"):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return write


def values(*paths, **columns):
    rating_set = read_ratings([CASES / path for path in paths], Inputs(columns=columns))
    assert {compound.name for compound in rating_set.compounds} == {r.compound for r in rating_set.ratings}
    return {(rating.compound, rating.target): rating.rating for rating in rating_set.ratings}


def test_germanets_list_gives_its_first_modifiers():
    assert read_ratings([CASES / "germanet/list.txt"], Inputs(language="de")).compounds == (
        Compound("Apfelsaft", "Apfel", "Saft"),
        Compound("Badehose", "Bad", "Hose"),
        Compound("Eselsbrücke", "Esel", "Brücke"),
    )


@pytest.mark.parametrize("name", ["means.csv", "each.csv"])
def test_judgements_of_each_word(name):
    assert values(f"judgements/{name}") == {
        ("flea market", "modifier"): 0.5,
        ("flea market", "head"): 4.5,
        ("night owl", "modifier"): 4.5,
        ("night owl", "head"): 0.5,
    }


@pytest.mark.parametrize("code", ["-99", "99", "-999", "999.0", "-9"])
def test_a_code_for_no_answer_is_refused(write, code):
    content = (CASES / "raw-answers/missing-code.csv").read_text()
    with pytest.raises(NcdbError, match=f'line 4: "{code}" .* far outside'):
        values(write(content.replace("-99", code)))
    assert values(write(content.replace("-99", "")))["flea market", "compound"] == 1.5


@pytest.mark.parametrize(("other", "value"), [(40, 99), (-10, -9), (-80, -99)])
def test_the_same_number_is_a_rating_on_a_scale_that_has_it(write, other, value):
    rated = values(write(f"compound,rating\nflea market,{other}\nnight owl,{value}\n"))
    assert rated["night owl", "compound"] == value


@pytest.mark.parametrize(
    ("name", "columns", "note"),
    [
        ("rejected.csv", {"compound": "Input.compound", "compound_rating": "Answer.rating"}, "2 rejected"),
        ("rejected.csv", {}, "2 rejected"),
        ("trials.csv", {"compound": "stimulus"}, "1 unrated trial."),
        ("trials.csv", {"compound_rating": "response"}, "1 unrated trial."),
    ],
)
def test_an_export_gives_only_its_answers(caplog, name, columns, note):
    caplog.set_level(logging.INFO, "ncdb")
    assert values(f"raw-answers/{name}", **columns) == MEANS
    assert f"left out {note}" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "flea market\t2\nnight owl\t1\n",
        "```csv\ncompound,literalness\n**flea market**,2\n`night owl`,1\n```\n",
        "flea market 2\nnight owl  1.0\n",
        "flea market;2,0\nnight owl;1,0\n",
        "compound,rating\nflea market,2/5\nnight owl,Rating: 1\n",
        "compound,rating\nflea market,2 (a little literal)\nnight owl,1 - not at all\n",
        "compound,rating\n<b>flea&nbsp;market</b>,2\n\x1b[1;31mnight owl\x1b[m,1\nAverage,1.5\n",
        "compound,rating\nflea market,2\nnight owl,1\nMittelwert,1.5\n",
        "| compound | rating |\n|---|---:|\n| flea market | 2 |\n| night owl | 1 |\n",
        "rater,compound,response\na,flea market,1/5\nb,flea market,3/5\na,night owl,1/5\n",
    ],
)
def test_other_ways_to_write_the_same_ratings(write, content):
    assert values(write(content)) == MEANS


def test_two_headers_are_not_taken_for_one(write):
    path = write("compound,mean\nflea market,2\nnight owl,1\n", "a.txt")
    assert [compound.name for compound in read_ratings([path]).compounds] == ["flea market", "night owl"]


def test_a_compound_that_could_name_a_total_stays(write):
    assert len(values(write("compound,rating\nflea market,2\nnight owl,1\ngrand total,4\n"))) == 3


def test_ratings_by_id_take_their_sentences_from_another_file(write):
    paths, inputs = (
        [CASES / "by-id/dev_gold.csv", CASES / "by-id/dev.csv"],
        Inputs(columns={"compound_rating": "Label"}),
    )
    joined, whole = read_ratings(paths, inputs), read_ratings([CASES / "by-id/gold.csv"])
    assert [item.text for item in joined.sentences] == [item.text for item in whole.sentences]
    assert [(r.sequence, r.rating) for r in joined.ratings] == [(r.sequence, r.rating) for r in whole.ratings]
    with pytest.raises(NcdbError, match=r'line 2: .*dev.csv has no row with the ID "7"'):
        read_ratings([paths[1], write("ID,Label\n7,1\n")], inputs)


def test_a_conflict_names_the_column_that_has_the_sentences(write):
    with pytest.raises(NcdbError, match="--column text=use"):
        values(write("compound,use,rating\nred flag,Wave a red flag.,1\nred flag,Lies are red flags.,0\n"))


def test_files_combine_in_any_spelling(write):
    first = write("compound,head,rating\nSchutzmaßnahme,Maßnahme,4\nflea market,,1\n")
    second = write("compound,head_rating\nSCHUTZMASSNAHME,5\nflea-market,3\n", "b.csv")
    assert values(first, second).keys() == {
        (name, target) for name in ("Schutzmaßnahme", "flea market") for target in ("compound", "head")
    }


def test_later_ratings_meet_a_run_that_spells_its_compounds_otherwise(cli, write, tiny_model, tmp_path):
    names, db = ["flea market", "night owl", "rush hour", "Fuß+Ball"], tmp_path / "w.duckdb"
    text = "".join(f"We saw the {name.replace('+B', 'b')} there.\n" for name in names)
    ncdb.load(write("\n".join(names), "list.txt"), write(text, "text.txt"), db=db, model=tiny_model, layers=0)
    later = write("compound,rating\nFlea-Market,1\nnightowl,2\nrush_hour,3\nFUSSBALL,4\n")
    assert "No run has" not in cli("ratings", later, "--db", db).out
    query = "select count(*) as n from stored_ratings inner join stored_compounds using (compound)"
    assert cli("query", query, "--db", db, "--format", "csv").rows == [{"n": "4"}]


@given(
    st.lists(st.text("abßœæäéıİσ", min_size=1, max_size=5), min_size=2, max_size=2), st.sampled_from(" -_")
)
def test_the_key_ignores_case_and_joints(words, joint):
    name = joint.join(words)
    written = [name.upper(), name.title(), name.replace("œ", "oe").replace("ß", "ss"), "".join(words)]
    assert set(map(comparison_key, written)) == {comparison_key(name)}


def test_the_closest_spelling_wins():
    names = Names((name, name) for name in ["Maße", "Masse", "coup d'œil"])
    asked = ["MASSE", "maße", "COUP D’OEIL", "Mäße"]
    assert list(map(names.get, asked)) == ["Masse", "Maße", "coup d'œil", None]
    assert spellings(["Masse"], ["Maße"]) == {"Masse": "Maße"}
    assert spellings(["Masse", "maße"], ["Maße"]) == {"Masse": "Masse", "maße": "Maße"}


@given(st.text("'=+-@ a", max_size=5))
def test_the_guard_can_be_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_table_is_read_without_its_guards(tmp_path, name, delimiter):
    rows = [["@who", "text"], ["@me", "=1+1, they said'"], ["'-", "'tis so"], ["-", "+ 'one'"]]
    with (tmp_path / name).open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([map(guard, row) for row in rows])
    table = read_table(tmp_path / name, {"text": []})
    assert [list(table.headers), *(list(row.cells.values()) for row in table.rows)] == rows
