"""Without --language, the language comes from the text. All sentences here are model-written."""

import csv
import random
from unittest import mock

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import ncdb
from ncdb.encode.models import resolve_model
from ncdb.errors import NcdbError
from ncdb.languages.identifying import identify_language

TEXTS = {
    "en": ["She bought a lamp at the flea market.", "The flea market opens early on Sundays."],
    "de": ["Die Kinder trinken jeden Morgen Apfelsaft.", "Der Apfelsaft steht noch im Kühlschrank."],
    "fr": ["Le directeur lui a donné carte blanche.", "Elle avait carte blanche pour choisir son équipe."],
    "it": ["Hanno passato la luna di miele in Sicilia.", "La luna di miele del governo è già finita."],
}


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("n", [1, 300])
def test_a_language_is_identified(code, n):
    assert identify_language(TEXTS[code] * n) == code


@pytest.mark.parametrize("text", ["olive oil", "Police probe flea market blaze", "lol omg red flag", "12 34"])
def test_short_text_that_looks_english_is_english(text):
    assert identify_language([text]) == "en"


def test_one_word_that_english_shares_does_not_make_text_english():
    assert identify_language(["Het appelsap is erg lekker"]) == "nl"


def test_an_english_preface_does_not_decide():
    preface = "This is the text of the book that you asked for, and it is free to the end of the year."
    assert identify_language([preface] * 2 + TEXTS["de"] * 4) == "de"


@pytest.mark.parametrize(
    "texts", [["Apfelsaft"], TEXTS["de"] * 50 + TEXTS["fr"] * 50], ids=["short", "mixed"]
)
def test_text_that_cannot_be_told_gets_a_request(texts):
    with pytest.raises(NcdbError, match=r"too short or too mixed.*--language"):
        identify_language(texts)


def write(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def test_the_language_is_named_once_and_the_flag_wins(cli, tmp_path):
    arguments = [
        "find",
        "--corpus",
        write(tmp_path / "a.txt", TEXTS["de"]),
        "--min-count",
        2,
        "--format",
        "csv",
    ]
    result = cli(*arguments)
    assert [(row["modifier"], row["head"]) for row in result.rows] == [("Apfel", "Saft")]
    assert result.err.count("Language: German") == 1
    assert "Language:" not in (forced := cli(*arguments, "--language", "en")).err
    assert not forced.rows


def test_the_language_chooses_the_head(tiny_model):
    table = ncdb.score("carte blanche", sentences=TEXTS["fr"], model=tiny_model, explain=True)
    assert table.select(["head", "n_sentences"]).to_pylist() == [{"head": "carte", "n_sentences": 2}]


def test_a_german_adjective_declines_with_its_noun(tiny_model):
    sentences = ["Er war das schwarze Schaf der Familie.", "Es gibt immer schwarze Schafe in der Branche."]
    table = ncdb.score(["schwarzes Schaf", None], sentences=sentences, model=tiny_model)
    assert table["n_sentences"].to_pylist() == [2]


@pytest.mark.parametrize(
    "command", [["find", "--score", "--min-count", 2], ["score", "Apfelsaft", "--group-by", "file"]]
)
def test_a_page_marks_the_inflected_forms_of_the_identified_language(cli, command, tiny_model, tmp_path):
    corpus = write(
        tmp_path / "a.txt",
        [f"Die {word} Apfelsäfte sind sehr gut." for word in ("roten", "süßen")] + TEXTS["de"][:1],
    )
    result = cli(*command, "--corpus", corpus, "--model", tiny_model, "--out", tmp_path / "a.html")
    assert result.code == 0, result.err
    assert ">säfte<" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("column", [pd.Series, pa.array])
def test_a_column_is_text_unless_it_holds_paths(column, tiny_model, tmp_path):
    for cells in (TEXTS["en"], [str(write(tmp_path / "my text.txt", TEXTS["en"]))]):
        assert ncdb.score("flea market", column(cells), model=tiny_model)["n_sentences"].to_pylist() == [2]


@pytest.mark.parametrize("is_per_sentence", [False, True])
def test_a_load_takes_a_model_for_the_language_and_methods_remembers_it(
    is_per_sentence, tiny_model, tmp_path
):
    db, rated = (
        tmp_path / "w.duckdb",
        {"compound": ["carte blanche"] * 2, "sentence": TEXTS["fr"], "rating": [1, 2]},
    )
    ratings = pa.table(rated) if is_per_sentence else pa.table({"compound": ["carte blanche"], "rating": [1]})
    with mock.patch("ncdb.grid.load.plan.resolve_model", return_value=resolve_model(tiny_model)) as resolve:
        run = ncdb.load(ratings, None if is_per_sentence else pa.table({"text": TEXTS["fr"]}), db=db)
    assert resolve.call_args.args[0] == "google-bert/bert-base-multilingual-cased"
    assert run["language"].to_pylist() == ["fr"]

    def language_of_methods(**options):
        with mock.patch("ncdb.api.leaderboard._add_methods") as add:
            ncdb.leaderboard(db=db, **options)
        return add.call_args.args[-1][0].options.language

    assert language_of_methods(language="de") == "de"
    for stored, expected in (("pt", "pt"), (None, "fr")):
        with duckdb.connect(db) as connection:
            connection.execute("update stored_runs set language = ?", [stored])
        assert language_of_methods() == expected


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("de", "corpora/de_gsd-ud-dev.conllu.gz"),
        ("fr", "fr180/sentences.tsv.gz"),
        ("pt", "pt180/sentences.tsv.gz"),
    ],
)
def test_find_and_score_need_no_language_on_the_research_data(data, code, file):
    found = ncdb.find(data / file, top=3, min_count=2)
    assert len(found) == 3
    assert found == ncdb.find(data / file, top=3, min_count=2, language=code)
    names = found["compound"].to_pylist()
    scores = ncdb.score(names, data / file, max_sequences=3)
    assert scores == ncdb.score(names, data / file, max_sequences=3, language=code)


def test_two_sentences_are_never_taken_for_another_language(data):
    with (data / "teaching/examples.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    generator = random.Random(0)
    for code in ("en", "de", "fr", "it", "nl", "pt"):
        texts = [row["sentence"] for row in rows if row["language"] == code]
        assert {identify_language(generator.sample(texts, 2)) for _ in range(50)} == {code}


def test_a_load_reads_a_corpus_that_is_given_as_an_iterator(tiny_model, tmp_path):
    write(tmp_path / "a.txt", TEXTS["en"])
    ratings = pa.table({"compound": ["flea market"], "rating": [1]})
    run = ncdb.load(ratings, tmp_path.glob("*.txt"), db=tmp_path / "w.duckdb", model=tiny_model)
    assert run["n_sequences"].to_pylist() == [2]
