"""Tests `ncdb find` on text as people have it. The sentences are model-written."""

import random
from pathlib import Path

import pyarrow as pa
import pytest

import ncdb
from ncdb.languages.taggers import HanoverTagger

CASES = Path(__file__).parents[1] / "cases" / "everyday"
FRAMES = {
    "en": ["We saw the {} there.", "The {} was gone.", "She wrote about the {}, too."],
    "de": ["Wir sahen {} dort.", "Er mag {} sehr.", "Ohne {} geht es nicht."],
}
FORMS = {
    "en": [
        *("flea market", "flea markets", "flea-market", "flea_market", "fleamarket", "non-flea market"),
        *("political party", "political parties", "partie", "honeymoon", "honeymoons", "post-honeymoon"),
    ],
    "de": [
        *("Apfelsaft", "Apfelsäfte", "Apfelsaefte", "Apfel-Saft", "Bio-Apfelsaft", "Fußball", "Fussball"),
        *("Fußballer", "die Schlagzeile", "Schlagzeilen", "Stammkund*innen", "die Stammkundin"),
    ],
}


def found(text, language="en", **options):
    rows = ncdb.find(text, language=language, min_count=2, **options).to_pylist()
    return {f"{row['compound']} = {row['modifier']} + {row['head']} ({row['count']})" for row in rows}


def table(*sentences):
    return pa.table({"sentence": sentences})


def tagged(path, *sentences):
    """Write sentences of word/tag pairs as CoNLL-U."""
    rows = (
        "".join(
            "{}\t{}\t_\t_\t{}\t_\t_\t_\t_\t_\n".format(number, *token.split("/"))
            for number, token in enumerate(sentence.split(), 1)
        )
        for sentence in sentences
    )
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


EXPECTED = {
    "de joints/text.txt": {
        "Arbeitsamt = Arbeit + Amt (2)",
        "Häkelnadel = Häkeln + Nadel (2)",
        "Wanderweg = Wandern + Weg (2)",
    },
    "de swiss-spelling.txt": {
        "Strassenbahn = Strasse + Bahn (2)",
        "Fussball = Fuss + Ball (2)",
        "Schutzmassnahme = Schutz + Massnahme (2)",
    },
    "de umlauts-as-ue.txt": {
        "Kuehlschrank = Kuehl + Schrank (2)",
        "Kaesekuchen = Kaese + Kuchen (2)",
        "Feuerwehr = Feuer + Wehr (2)",
    },
    "de head-lemmas.conllu": {"Apfelsaft = Apfel + Saft (2)", "Obstbaum = Obst + Baum (2)"},
    "de gender-marks.txt": {"Arbeitskollegin = Arbeit + Kollegin (2)", "Stammkundin = Stamm + Kundin (2)"},
    "en joined-phrases.txt": {"night owl = night + owl (3)", "flea market = flea + market (2)"},
    "en capitals.txt": {"flea market = flea + market (3)"},
    "fr oe-ligature.txt": {"coup d'œil = œil + coup (4)"},
}


@pytest.mark.parametrize("case", EXPECTED)
def test_every_use_is_found_and_scored(tiny_model, case):
    language, file = case.split()
    assert found(CASES / file, language) == EXPECTED[case]
    scored = ncdb.find(CASES / file, language=language, min_count=2, score=True, model=tiny_model)
    assert scored["n_sentences"].to_pylist() == scored["count"].to_pylist()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("language", FORMS)
@pytest.mark.parametrize("options", [{}, {"plurals": False}, {"spellings": False}], ids=str)
def test_find_and_score_match_the_same_uses(tiny_model, language, seed, options):
    sentences = [frame.format(form) for form in FORMS[language] for frame in FRAMES[language]]
    text = table(*random.Random(seed).sample(sentences, 30))
    options = {"language": language, "model": tiny_model, "max_sequences": 30, **options}
    listed = ncdb.find(text, min_count=2, score=True, **options)
    scored = ncdb.score(listed.select(["compound", "modifier", "head"]), text, **options)
    assert len(listed) >= 3
    assert scored["n_sentences"].to_pylist() == listed["n_sentences"].to_pylist()
    assert scored["compound_score"].to_pylist() == pytest.approx(
        listed["compound_score"].to_pylist(), abs=1e-4
    )
    if len(options) == 3:
        assert listed["count"].to_pylist() == listed["n_sentences"].to_pylist()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"flea market": 9}),
        ({"plurals": False}, {"flea market": 6, "flea markets": 3}),
        ({"spellings": False}, {"flea market": 6, "flea-market": 3}),
    ],
)
def test_forms_are_counted_apart_on_request(options, expected):
    text = table(*(frame.format(form) for form in FORMS["en"][:3] for frame in FRAMES["en"]))
    rows = ncdb.find(text, language="en", min_count=2, **options).to_pylist()
    assert {row["compound"]: row["count"] for row in rows} == expected


@pytest.mark.parametrize(
    ("language", "sentences", "expected"),
    [
        ("en", ["She Found A Lamp At The Flea Market.", "The Flea Market Opens Early."], "flea market"),
        ("en", ["She Found a Lamp at the Flea Market", "The Flea Market Opens in the Rain"], "flea market"),
        (
            "en",
            ["WE SAW THE FLEA MARKET.", "THE FLEA MARKET IS OPEN.", "Then they went away."],
            "flea market",
        ),
        ("de", ["DER APFELSAFT SCHMECKT GUT.", "WIR TRINKEN DEN APFELSAFT."], "Apfelsaft"),
        ("fr", ["IL MANGE UNE POMME DE TERRE.", "LA POMME DE TERRE EST CUITE."], "pomme de terre"),
    ],
)
def test_capitals_are_no_sign_of_a_name_where_every_word_has_them(language, sentences, expected):
    assert [row.partition(" =")[0] for row in found(table(*sentences), language)] == [expected]


def test_a_headline_does_not_make_a_name_a_compound():
    sentences = [frame.format("White House") for frame in FRAMES["en"]]
    assert not found(table(*sentences, "THE WHITE HOUSE WAS EMPTY."))


def test_a_very_long_word_never_reaches_the_tagger(monkeypatch):
    seen = []
    tag, possible_tags = HanoverTagger.tag, HanoverTagger.possible_tags
    monkeypatch.setattr(HanoverTagger, "tag", lambda self, words: seen.extend(words) or tag(self, words))
    monkeypatch.setattr(
        HanoverTagger, "possible_tags", lambda self, word: seen.append(word) or possible_tags(self, word)
    )
    text = table(*(frame.format(f"flea market {'acgt' * 1000}") for frame in FRAMES["en"]))
    assert found(text) == {"flea market = flea + market (3)"}
    assert max(map(len, seen)) < 100


@pytest.mark.parametrize(("adjective", "is_trusted"), [("Afpfs", True), ("Qual", False)])
def test_tags_are_trusted_only_if_those_of_adjectives_are_known_too(tmp_path, caplog, adjective, is_trusted):
    sentences = [
        f"Il/Pp3ms {verb}/Vmip3s une/Da-fs carte/Ncfs blanche/{adjective}" for verb in ("a", "donne")
    ]
    with caplog.at_level("INFO", "ncdb"):
        assert found(tagged(tmp_path / "a.conllu", *sentences), "fr") == {
            "carte blanche = blanche + carte (2)"
        }
    assert ("tags the text itself" not in caplog.text) is is_trusted
