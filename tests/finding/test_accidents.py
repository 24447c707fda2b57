"""Tests that `ncdb find` leaves out accidents and clutter. The sentences are model-written."""

import pyarrow as pa
import pytest

import ncdb

FRAMES = {
    "en": ["We saw the {} there.", "The {} was gone.", "She wrote about the {}, too."],
    "de": ["Wir sahen die {} dort.", "Er mag die {} sehr.", "Ohne die {} geht es nicht."],
}
ACCIDENTS = ["plaintiff", "carpet", "puppet", "massacre", "locomotive", "caterpillar", "curfew", "trimester"]


def corpus(*phrases, language="en"):
    return pa.table({"sentence": [frame.format(phrase) for phrase in phrases for frame in FRAMES[language]]})


def found(text, language="en", **options):
    return set(ncdb.find(text, language=language, min_count=3, **options)["compound"].to_pylist())


@pytest.mark.parametrize(
    ("language", "compounds", "accidents"),
    [
        ("en", ["deadline", "cockpit", "cocktail", "honeymoon", "nightmare", "jackpot"], ACCIDENTS),
        ("de", ["Schlagzeile", "Eselsbrücke"], ["Taliban", "Stratosphäre", "Karaffe"]),
    ],
)
def test_idioms_stay_and_accidents_go(language, compounds, accidents):
    assert found(corpus(*compounds, *accidents, language=language), language) == set(compounds)


def test_a_word_that_the_user_names_is_scored_although_find_doubts_it(tiny_model):
    scores = ncdb.score(["plaintiff"], corpus("plaintiff"), language="en", model=tiny_model)
    assert scores["n_sentences"].to_pylist() == [3]


@pytest.mark.parametrize("apart", ["sea weed", "sea-weed"])
def test_a_doubtful_word_is_a_compound_if_it_is_also_written_apart(apart):
    once = pa.table({"sentence": [f"They dried the {apart} in the sun."]})
    assert found(corpus("seaweed")) == set()
    assert found(pa.concat_tables([corpus("seaweed"), once])) == {"seaweed"}
    # Among so many closed uses, one is a slip.
    assert found(pa.concat_tables([corpus(*["seaweed"] * 40), once])) == set()


def test_a_hyphenated_adjective_is_no_noun():
    text = corpus(
        "high-profile criminal case", "high-profile Russian", "high-profile arrest", "double-decker"
    )
    assert found(text) & {"high-profile", "double-decker"} == {"double-decker"}


@pytest.mark.parametrize(
    ("language", "forms", "other"),
    [
        ("en", ["wiretap", "wiretapping"], "wirework"),
        ("en", ["headline", "headliner"], "headlight"),
        ("en", ["pit lane", "pitlane"], "pit stop"),
        ("de", ["Schauspieler", "Schauspielerin"], "Schauplatz"),
    ],
)
def test_only_the_commonest_form_of_a_word_is_scored(tiny_model, caplog, language, forms, other):
    text = corpus(*[forms[0]] * 5, *forms, other, language=language)
    assert {*forms[:2], other} <= found(text, language)
    with caplog.at_level("INFO", "ncdb"):
        assert found(text, language, score=True, model=tiny_model) == {forms[0], other}
    assert "Another 1 are" in caplog.text


def test_open_compounds_that_differ_in_an_ending_are_both_scored(tiny_model):
    both = {"police office", "police officer"}
    assert found(corpus(*sorted(both)), score=True, model=tiny_model) == both


def test_a_phrase_that_can_be_graded_is_listed_but_not_scored(tiny_model):
    graded = pa.table({"sentence": ["It was a very small number.", "Every red flag was seen."]})
    text = pa.concat_tables([corpus("small number", "red flag"), graded])
    assert found(text) == {"small number", "red flag"}
    assert found(text, score=True, model=tiny_model) == {"red flag"}


def test_a_compound_that_is_mostly_a_name_is_listed_but_not_scored(tiny_model):
    names = [f"They {verb} Red Beard today." for verb in ("saw", "met", "showed", "praised", "hid")]
    text = pa.concat_tables([corpus("flea market"), pa.table({"sentence": [*names, "He has a red beard."]})])
    assert found(text) == {"flea market", "red beard"}
    assert found(text, score=True, model=tiny_model) == {"flea market"}
