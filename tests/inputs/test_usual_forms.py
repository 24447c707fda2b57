"""Tests which forms of a compound match by default, and how listed compounds are parsed.

The sentences are model-written.
"""

import logging
import random
from pathlib import Path

import pytest

import ncdb
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.listed import named_by_corpus
from ncdb.inputs.matching.forms import compound_forms, find_sequence
from ncdb.inputs.matching.search import Search
from ncdb.inputs.options import USUAL_FORMS, Inputs
from ncdb.inputs.ratings import parse_compound, parse_compounds, read_ratings
from ncdb.inputs.records import Tokens

CASES = Path(__file__).parents[1] / "cases" / "everyday"
HERRINGS = [
    "The clue was a red herring.",
    "The report is full of red herrings.",
    "It is a red-herring, then.",
]


def usual(language="en", **options):
    return Inputs(language=language, **{**USUAL_FORMS, **options})


def matches(name, text, language="en", tokens=None, **options):
    inputs = usual(language, **options)
    return bool(find_sequence(text, parse_compound(name, inputs), inputs, tokens=tokens))


def parts(compounds):
    return [(compound.modifier, compound.head) for compound in compounds]


@pytest.fixture
def herrings(tmp_path):
    (path := tmp_path / "text.txt").write_text("\n".join(HERRINGS), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("flags", "n_sentences"),
    [
        ("", 3),
        ("--plurals --spellings", 3),
        ("--no-plurals", 2),
        ("--no-spellings", 2),
        ("--no-plurals --no-spellings", 1),
        ("--language fi", 2),
    ],
)
def test_score_matches_plurals_and_hyphens_unless_told_not_to(cli, herrings, tiny_model, flags, n_sentences):
    flags = ["--language", "en", *flags.split(), "--model", tiny_model, "--format", "csv"]
    result = cli("score", "red herring", "--corpus", herrings, *flags)
    assert [int(row["n_sentences"]) for row in result.rows] == [n_sentences]
    assert "--lemmas" not in result.err


def test_only_load_keeps_to_the_listed_form():
    for function, default in [
        (ncdb.score, "auto"),
        (ncdb.fit, "auto"),
        (ncdb.find, "auto"),
        (ncdb.load, False),
    ]:
        assert {function.__signature__.parameters[name].default for name in USUAL_FORMS} == {default}


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("Schlag+zeile", "in den Schlagzeilen", "de"),
        ("Apfel+saft", "ein Glas Apfel-Saft", "de"),
        ("Apfel-Saft", "des Apfelsaftes", "de"),
        ("Klein+kind", "mit Kleinkindern", "de"),
        ("Asyl+suchender", "viele Asylsuchende", "de"),
        ("Fuß+ball", "DER FUSSBALL", "de"),
        ("Fuss+ball", "zwei Fußbälle", "de"),
        ("Floh+markt", "auf Flohmaerkten", "de"),
        ("Kuehl+schrank", "zwei Kühlschränke", "de"),
        ("Stamm+kundin", "die Stammkund*innen", "de"),
        ("take+over", "two take-overs", "en"),
        ("night-owl", "a night owl", "en"),
        ("night owl", "a night_owl", "en"),
        ("lua-de-mel", "as luas de mel", "pt"),
        ("Işık yılı", "dört ışık yılı", "tr"),
        ("ışık yılı", "DÖRT IŞIK YILI", "tr"),
        ("跳蚤 市场", "我去跳蚤市场买灯", "zh"),
        ("flea market", "我去flea market买灯", "zh"),
        ("flea market", "I ❤️flea markets", "en"),
    ],
)
def test_a_form_of_the_compound_matches(name, text, language):
    assert matches(name, text, language)


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("take+over", "they take over the firm", "en"),
        ("take-over", "they take over the firm", "en"),
        ("black+bird", "a black bird", "en"),
        ("green house", "in the greenhouse", "en"),
        ("wall safe", "the wall saves heat", "en"),
        ("Fuß+ball", "ein Fußballer", "de"),
        ("Wahl+kampf", "die Wahlkämpfer", "de"),
        ("Umwelt+schutz", "ein Umweltschützer", "de"),
        ("Körper+masse", "die Körpermaße", "de"),
        ("Körper+maß", "die Körpermasse", "de"),
        ("चाय पान", "चाय पानी", "hi"),
        ("राम घर", "आराम घर और विराम घर", "hi"),
    ],
)
def test_another_word_does_not_match(name, text, language):
    assert not matches(name, text, language)


def test_asking_for_spellings_adds_and_removes_spaces_too():
    assert matches("health care", "free healthcare", spellings=True)
    assert matches("web+site", "a web site", spellings=True)


@pytest.mark.parametrize(
    ("name", "annotated", "options", "is_found"),
    [
        ("draft ox", "draft/draft/NN oxen/ox/NNS", {}, True),
        ("draft ox", "draft/draft/NN oxen/ox/NNS", {"plurals": False}, False),
        ("high school", "higher/high/ADJ schools/school/NOUN", {}, False),
        ("broad+cast", "was/be/AUX broadcasting/broadcast/VERB", {}, False),
    ],
)
def test_lemmas_add_only_inflections_of_the_noun(name, annotated, options, is_found):
    words, lemmas, tags = map(list, zip(*(token.split("/") for token in annotated.split()), strict=True))
    assert matches(name, " ".join(words), tokens=Tokens(words, lemmas, tags, words), **options) is is_found


@pytest.mark.parametrize(
    ("file", "name", "language", "n_sentences"),
    [
        ("oe-ligature.txt", "coup d'œil", "fr", 4),
        ("oe-ligature.txt", "coup d'oeil", "fr", 4),
        ("other-scripts/turkish.txt", "ışık yılı", "tr", 2),
        ("other-scripts/hindi.txt", "चाय पान", "hi", 1),
        ("other-scripts/chinese.txt", "跳蚤+市场", "zh", 2),
    ],
)
def test_other_letters_and_scripts_are_scored(tiny_model, file, name, language, n_sentences):
    scores = ncdb.score(name, CASES / file, language=language, model=tiny_model)
    assert scores["n_sentences"].to_pylist() == [n_sentences]


def test_the_block_search_misses_nothing_in_scripts_without_spaces():
    rng, inputs = random.Random(0), usual("zh")
    compounds = list(parse_compounds(["跳蚤+市场", "市 场", "ตลาด+นัด", "ab cd", "ab+市"], inputs).values())
    pieces = ["跳蚤", "市", "场", "市场", "ตลาด", "นัด", "ab", "cd", "ab cd", " ", "。", "-", "が"]
    lines = ["".join(rng.choices(pieces, k=8)) for _ in range(500)]
    search = Search([compound_forms(compound, inputs) for compound in compounds])
    candidates = {(line, index) for line, _, found in search.candidates("\n".join(lines)) for index in found}
    matched = {
        (line, index)
        for line, text in enumerate(lines)
        for index, compound in enumerate(compounds)
        if find_sequence(text, compound, inputs)
    }
    assert {index for _, index in matched} == set(range(len(compounds)))
    assert matched <= candidates


def test_a_letter_at_the_joint_goes_to_the_right_word():
    compounds = read_ratings([CASES / "joints/ratings.csv"], Inputs(language="de")).compounds
    assert [compound.head for compound in compounds] == ["Amt", "Amt", "Nadel", "Emission", "Samt", "Adel"]


@pytest.mark.parametrize(
    "line",
    [
        "Strassenbahn|Strasse|Bahn",
        "Fussball|Fuss|Ball",
        "Schutzmassnahme|Schutz|Massnahme",
        "Kuehlschrank|Kuehl|Schrank",
        "Bundesversicherungsamt|Bundesversicherung|Amt",
        "Beobachtungsturm|Beobachtung|Turm",
        "Arbeiterklasse|Arbeiter|Klasse",
        "acqua in bocca|bocca|acqua",
        "mother-in-law|law|mother",
        "lua-de-mel|mel|lua",
        "check in desk|check in|desk",
        "walk-in closet|walk-in|closet",
    ],
)
def test_a_typed_compound_is_parsed(line):
    name, modifier, head = line.split("|")
    assert parts([parse_compound(name)]) == [(modifier, head)]


def test_a_german_compound_of_three_parts_is_split_at_its_last_hyphen(caplog):
    with caplog.at_level(logging.INFO, "ncdb"):
        compounds = read_ratings([CASES / "two-hyphens.csv"], Inputs(language="de")).compounds
    assert parts(compounds) == [("Apfel", "Saft"), ("E-Mail", "Adresse"), ("Mund-Nasen", "Schutz")]
    assert "E-Mail-Adresse = E-Mail + Adresse" in caplog.text


@pytest.mark.parametrize("source", ["typed", "list", "corpus"])
def test_a_phrase_that_cannot_be_parsed_is_named_and_left_out(tmp_path, caplog, source):
    def read(*names):
        path, inputs = tmp_path / "list.csv", usual()
        rows = "".join(f"{name},They said {name} again.\n" for name in names)
        path.write_text(f"compound,sentence\n{rows}", encoding="utf-8")
        if source == "typed":
            return parse_compounds(names, inputs).values()
        if source == "list":
            return read_ratings([path], inputs).compounds
        return named_by_corpus(find_corpus([path], inputs), inputs)

    assert parts(read("kick the bucket", "flea market", "forget-me-not")) == [("flea", "market")]
    assert "two words: kick the bucket" in caplog.text
    assert "forget-me-not" in caplog.text
    with pytest.raises(NcdbError, match="kick the bucket"):
        read("kick the bucket")
