"""Tests the language records, and that one new record is all that a language needs."""

import subprocess
import sys
from pathlib import Path

import pytest

from ncdb import languages
from ncdb.errors import NcdbError
from ncdb.finding.candidates import find_compounds
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import CorpusOptions, Matching
from ncdb.inputs.ratings import parse_compound
from ncdb.inputs.records import Compound
from ncdb.languages import LANGUAGES, Language, get_language, language_code
from ncdb.languages.base import FindingRules

TOY_TAGS = {"ta": "DET", "domu": "NOUN", "akva": "NOUN", "ruga": "ADJ", "bona": "ADJ", "vidi": "VERB"}


def toy_lemma(word):
    lemma = word.removesuffix("k")
    return lemma if lemma in TOY_TAGS else ""


class ToyTagger:
    def tag(self, words):
        return [TOY_TAGS.get(toy_lemma(word.lower()), "X") for word in words]

    def possible_tags(self, word):
        return self.tag([word])


TOY = Language(
    code="xx",
    name="Toy",
    head_first=True,
    leading_adjectives="bonak?",
    prepositions=("zo",),
    plural_rules=(("$", "k"),),
    modifier_agrees=True,
    lemmatiser=toy_lemma,
    finding=FindingRules(tagger=ToyTagger(), prepositions=("zo",)),
)


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(LANGUAGES, TOY.code, TOY)


def test_a_new_language_decides_the_word_order(toy):
    matching = Matching(language="xx")
    assert parse_compound("domu ruga", matching).head == "domu"
    assert parse_compound("bona domu", matching).head == "domu"
    assert make_compound("domu zo akva") == Compound("domu zo akva", "akva", "domu")


def test_a_new_language_has_its_plurals_matched(toy):
    compound, text = Compound("domu ruga", "ruga", "domu"), "Vidi ta domuk rugak."
    found = find_sequence(text, compound, Matching(language="xx", plurals=True))
    assert (text[slice(*found.head)], text[slice(*found.modifier)]) == ("domuk", "rugak")
    assert find_sequence(text, compound, Matching(language="pt", plurals=True)) is None


def test_a_new_language_has_its_compounds_found(toy, tmp_path):
    phrases = ["domu ruga", "domuk rugak", "bona akva", "domu zo akva"]
    (path := tmp_path / "toy.txt").write_text("".join(f"Vidi ta {phrase}.\n" for phrase in phrases * 2))
    found = find_compounds(find_corpus([path], CorpusOptions(language="xx")), min_count=2)
    assert {tuple(row.values()) for row in found.drop_columns("log_likelihood").to_pylist()} == {
        ("domu ruga", "ruga", "domu", 4),
        ("bona akva", "bona", "akva", 2),
        ("domu zo akva", "akva", "domu", 2),
    }


def test_an_unknown_language_gets_the_defaults():
    finnish = get_language("fi")
    assert finnish == Language(code="fi", name="fi")
    assert not finnish.has_plurals
    assert not finnish.starts_with_head("kirppu tori")
    assert "multilingual" in finnish.bert_model


def test_every_language_file_is_registered_under_its_code():
    files = Path(languages.__file__).parent.glob("*.py")
    assert {file.stem for file in files if len(file.stem) <= 3} == set(LANGUAGES)
    assert [language.code for language in LANGUAGES.values()] == list(LANGUAGES)


def test_the_prepositions_fit_in_the_four_bits_of_a_pair_key():
    assert all(len(known.finding.prepositions) <= 15 for known in LANGUAGES.values() if known.finding)


@pytest.mark.parametrize("text", ["de", "DE", "de-AT", "de_DE.utf8", "deu", "ger"])
def test_a_language_has_one_standard_code(text):
    assert language_code(text) == "de"


def test_a_language_name_is_not_a_code():
    with pytest.raises(NcdbError, match="not a language code"):
        language_code("German")


def test_importing_the_languages_loads_no_dictionary_or_tagger():
    code = "import sys, ncdb.languages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"wordfreq", "simplemma", "HanTa", "brill_postaggers", "nltk", "numpy"} & set(loaded.split())
