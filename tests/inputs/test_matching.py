import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.matching.forms import compound_forms, find_sequence
from ncdb.inputs.matching.search import Search
from ncdb.inputs.matching.sieve import Sieve
from ncdb.inputs.options import Matching
from ncdb.inputs.ratings import parse_compound
from ncdb.inputs.records import Compound

FLEA_MARKET = Compound("flea market", "flea", "market")


def marked(found):
    """Return the text with its modifier in [] and its head in <>."""
    text = found.text
    for (start, end), marks in sorted([(found.modifier, "[]"), (found.head, "<>")], reverse=True):
        text = text[:start] + marks[0] + text[start:end] + marks[1] + text[end:]
    return text


@pytest.mark.parametrize(
    "expected",
    [
        "The market near the [flea] <market> closed.",
        "([Flea] <Market>)",
        "a [flea]  <market>",
        "a [flea]\u00a0<market>",
        "the [flea] <market>'s stalls",
        "a [flea] <market>-style shop",
        "a [flea] <market>, then another flea market",
        "a non-flea market and a [FLEA] \t <MARKET>",
        "İİ 👩‍🔬 ΟΔΟΣ ẞ [flea] <market>",
    ],
)
def test_finds_the_first_whole_occurrence(expected):
    found = find_sequence(re.sub(r"[\[\]<>]", "", expected), FLEA_MARKET)
    assert marked(found) == marked(found.passage) == expected


@pytest.mark.parametrize(
    "text", ["a flea marketing plan", "a non-flea market", "a flea, market", "aflea market"]
)
def test_parts_of_other_words_never_match(text):
    assert find_sequence(text, FLEA_MARKET, Matching(plurals=True, spellings=True)) is None


@pytest.mark.parametrize(
    ("text", "option", "passage"),
    [
        ("two flea markets", "plurals", "two [flea] <markets>"),
        ("a flea-market find", "spellings", "a [flea]-<market> find"),
        ("a fleamarket find", "spellings", "a [flea] <market> find"),
        ("a flea_market find", "spellings", "a [flea] <market> find"),
    ],
)
def test_other_forms_match_only_with_their_option(text, option, passage):
    assert find_sequence(text, FLEA_MARKET) is None
    found = find_sequence(text, FLEA_MARKET, Matching(**{option: True}))
    assert (found.text, marked(found.passage)) == (text, passage)


def test_combining_accents_read_as_composed():
    compound = parse_compound(unicodedata.normalize("NFD", "café société"))
    text = "Où est le Café Société ?"
    found = find_sequence(unicodedata.normalize("NFD", text), compound)
    assert found == find_sequence(text, compound)
    assert marked(found.passage) == "Où est le [Café] <Société> ?"


def test_lower_casing_moves_the_passage_spans_only():
    found = find_sequence("İzmir has a Flea Market", FLEA_MARKET, Matching(lowercase=True))
    assert marked(found) == "İzmir has a [Flea] <Market>"
    assert marked(found.passage) == "i\u0307zmir has a [flea] <market>"


@pytest.mark.parametrize(
    ("row", "passage"),
    [
        (("Apfelsaft", "Apfel", "Saft"), "[Apfel] <saft>"),
        (("Eselsbrücke", "Esel", "Brücke"), "[Esels] <brücke>"),
        (("Abführmittel", "abführen", "Mittel"), "[Abführ] <mittel>"),
        (("Banküberfall", "", "Überfall"), "[Bank] <überfall>"),
        (("E-Mail-Adresse", "E-Mail", "Adresse"), "[E-Mail]-<Adresse>"),
        (("US-Bundesstaat", "US-Bund", "Staat"), "[US-Bundes] <staat>"),
        (("airbases", "air", "base"), "[air] <bases>"),
        (("aguardiente", "ardiente", "agua"), "<agua> [rdiente]"),
        (("disco voador", "voador", "disco"), "<disco> [voador]"),
        (("caixa preta", "preto", "caixa"), "<caixa> [preta]"),
        (("pé de moleque", "moleque", "pé"), "<pé> de [moleque]"),
        (("pé de moleque", "", "pé"), "<pé> de [moleque]"),
        (("pé-de-moleque", "moleque", "pé"), "<pé>-de-[moleque]"),
        (("pomme de terre", "", ""), "<pomme> de [terre]"),
        (("coup d'état", "état", "coup"), "<coup> d'[état]"),
        (("bon vivant", "bonne", "vivre"), "[bon] <vivant>"),
        (("health insurance company", "", "company"), "[health insurance] <company>"),
        (("yo yo", "yo", "yo"), "[yo] <yo>"),
    ],
)
def test_the_given_modifier_and_head_are_located_in_the_name(row, passage):
    found = find_sequence(f"so {row[0]} ist", make_compound(*row))
    assert marked(found.passage) == f"so {passage} ist"


@pytest.mark.parametrize(
    ("row", "language", "text"),
    [
        (("think tank", "", ""), "en", "[think] <tanks>"),
        (("pocket knife", "", ""), "en", "[pocket] <knives>"),
        (("Apfelsaft", "Apfel", "Saft"), "de", "[Apfel]<säfte>"),
        (("Rathaus", "Rat", "Haus"), "de", "[Rat]<häusern>"),
        (("disco voador", "voador", "disco"), "pt", "<discos> [voadores]"),
        (("cheval de bataille", "", ""), "fr", "<chevaux> de [bataille]"),
    ],
)
def test_plurals_by_language(row, language, text):
    matching = Matching(plurals=True, language=language)
    assert marked(find_sequence(re.sub(r"[\[\]<>]", "", text), make_compound(*row), matching)) == text


def test_plurals_of_an_unknown_language_point_to_lemmas():
    with pytest.raises(NcdbError, match="--lemmas"):
        Matching(plurals=True, language="fi")


@pytest.mark.parametrize("text", ["flea_market", " Flea  Market", "flea-n market-n", "FLEA MARKET"])
def test_a_compound_has_one_name(text):
    assert parse_compound(text) == FLEA_MARKET


def test_typed_compounds_can_mark_their_joint_or_order():
    assert parse_compound("Apfel+Saft") == Compound("Apfelsaft", "Apfel", "Saft")
    assert parse_compound("Esel + s + Brücke") == Compound("Eselsbrücke", "Esel", "Brücke")
    assert [parse_compound(text).modifier for text in ("C++ compiler", "rock-n roll")] == ["c++", "rock-n"]
    assert parse_compound("disco voador", Matching(head_first=True)).head == "disco"
    for unsplit in ("B52", "health insurance company"):
        with pytest.raises(NcdbError, match="modifier and head"):
            parse_compound(unsplit)


FRAGMENTS = [
    "ab",
    "AB",
    "é",
    "e\u0301",
    "É",
    "cd",
    "Жы",
    "한",
    "\u1112\u1161\u11ab",
    "longerthaneight",
    "s",
    "7",
]
GAPS = [" ", " ", " ", "  ", "\u00a0", "\t", "-", "_", ", ", "(", "“", "🙂", ""]
lines = st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(GAPS)).map("".join), max_size=12).map(
    "".join
)
WORDS = ["ab", "é", "cd", "жы", "한", "longerthaneight"]
COMPOUNDS = [Compound(f"{a}{link}{b}", a, b) for a in WORDS for b in WORDS for link in (" ", "", " cd ")]


@settings(max_examples=150)
@given(lines)
def test_matching_equals_its_regular_expression(line):
    text = unicodedata.normalize("NFC", line.strip())
    for compound in COMPOUNDS:
        words = r"\s+".join(compound.name.split())
        expected = re.search(rf"(?<![\w-]){words}(?!\w)", text, re.IGNORECASE)
        found = find_sequence(line, compound)
        assert (found and (found.modifier[0], found.head[1])) == (expected and expected.span())


@given(st.lists(lines, max_size=5), st.booleans())
def test_the_block_search_misses_nothing(block, is_loose):
    matching = Matching(plurals=is_loose, spellings=is_loose)
    search = Search([compound_forms(compound, matching) for compound in COMPOUNDS])
    candidates = {index: (text, found) for index, text, found in search.candidates("\n".join(block))}
    for index, line in enumerate(block):
        if matched := {n for n, compound in enumerate(COMPOUNDS) if find_sequence(line, compound, matching)}:
            assert candidates[index][0] == line
            assert candidates[index][1] >= matched


SIFTED = [
    "flea market",
    "top dog",
    "ice cube",
    "bed+bug",
    "eye+ing",
    "über+fall",
    "coup d'état",
    "жы ab",
    "ki+wis",
]
VARIANTS = {
    " ": ["  ", "\u00a0", "\t", "\u200b", "\u2009", "-", "\u2011", "_"],
    "e": ["e\u00ad", "E"],
    "é": ["e\u0301", "É"],
    "ü": ["u\u0308", "Ü"],
    "'": ["’"],
    "k": ["\u212a"],
    "i": ["İ", "I\u0307"],
    "ы": ["Ы"],
}


@pytest.mark.parametrize("names", [SIFTED[:3], SIFTED[:-1], [*SIFTED, "ra+gus"]], ids=["8", "7", "6"])
def test_the_sieve_drops_only_lines_without_a_compound(names):
    rng, matching = random.Random(0), Matching(spellings=True)
    compounds = [parse_compound(name) for name in names]
    block = []
    for _ in range(1500):
        name = rng.choice(compounds).name.lower()
        text = "".join(rng.choice(VARIANTS.get(c, [c])) if rng.random() < 0.2 else c for c in name)
        before, after = (rng.choice(["", "", "(", "“", "a ", "ab, ", "né "]) for _ in "ab")
        block += [
            before + text + after[::-1],
            "Nothing in this café — nor in any other place that we know of, or that they have heard of.",
        ]
    sieve = Sieve(form.text for compound in compounds for form in compound_forms(compound, matching))
    places, kept = sieve.lines("".join(f"{line}\n" for line in block).encode())
    assert kept.decode().split("\n")[:-1] == [block[place] for place in places]
    holding = {
        n for n in range(0, len(block), 2) if any(find_sequence(block[n], c, matching) for c in compounds)
    }
    assert len(holding) > 1000
    assert holding <= set(places)
    assert not any(place % 2 for place in places)


@pytest.mark.parametrize("bad_bytes", [b"caf\xe9", b"\xc3 \xa9", b"\xc3", b"\xed\xa0\x80"])
def test_the_sieve_preserves_line_numbers_and_decoding_errors(tmp_path, bad_bytes):
    path, filler = tmp_path / "a.txt", "It rained all day in the café.\r\n".encode() * 20_000
    path.write_bytes(filler + b"The flea market opens.\r\n" + filler)
    assert [s.line for s in sample_corpus(find_corpus([path]), [FLEA_MARKET]).sequences["flea market"]] == [
        20_001
    ]
    path.write_bytes(filler + bad_bytes + b"\n" + filler)
    with pytest.raises(NcdbError, match="line 20001: not utf-8"):
        sample_corpus(find_corpus([path]), [FLEA_MARKET])
