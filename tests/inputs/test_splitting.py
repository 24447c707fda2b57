"""Tests the automatic splitting of closed compounds."""

import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import make_compound, word_spans
from ncdb.inputs.options import TableOptions
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.splitting import split_word
from ncdb.labels.lexicon.label_files import read_labels


@pytest.mark.parametrize(
    "line",
    [
        "Apfelsaft Apfel Saft",
        "Eselsbrücke Esel Brücke",
        "Schulbus Schule Bus",
        "Bücherregal Buch Regal",
        "Olivenöl Olive Öl",
        "Fußball Fuß Ball",
        "Donaudampfschifffahrtskapitän Donaudampfschifffahrt Kapitän",
        "Windbeutel Wind Beutel",
        "Untersuchungshaft Untersuchung Haft",
        "nutshell nut shell",
        "bestseller best seller",
        "honeymoon honey moon",
        "milestone mile stone",
    ],
)
def test_a_word_is_split_and_the_split_is_shown(line, caplog):
    word, modifier, head = line.split()
    with caplog.at_level(logging.INFO, "ncdb"):
        assert parse_compound(word) == Compound(word, modifier, head)
    assert f"{word} = {modifier} + {head}" in caplog.text


@pytest.mark.parametrize(
    "word", ["Wissenschaft", "Bäckerei", "Kartoffel", "Tisch", "window", "happiness", "flea"]
)
def test_a_word_that_is_no_compound_is_not_split(word):
    with pytest.raises(NcdbError, match="no plausible split"):
        parse_compound(word)


def test_a_list_keeps_its_marked_splits_and_reports_unsplit_words(tmp_path, caplog):
    path = tmp_path / "list.txt"
    path.write_text("Staubecken\nApfelsaft\nTisch\nStau+Becken\n", encoding="utf-8")
    with caplog.at_level(logging.INFO, "ncdb"):
        assert [compound.head for compound in read_ratings([path]).compounds] == ["Becken", "Saft"]
    assert "two words: Tisch." in caplog.text
    assert "Staubecken" not in caplog.text
    path.write_text("Tisch\n", encoding="utf-8")
    with pytest.raises(NcdbError, match=r"line 1: .* no plausible split"):
        read_ratings([path])


def test_labels_need_no_parts(tmp_path, caplog):
    path = tmp_path / "labels.csv"
    path.write_text("compound,label\nOhrwurm,nc\nTisch,c\n", encoding="utf-8")
    assert [label.compound for label in read_labels(path, TableOptions())] == [
        Compound("Ohrwurm", "Ohr", "Wurm")
    ]
    assert "Tisch" in caplog.text


PARTS = st.sampled_from(["Haus", "tür", "s", "en", "straße", "Äpfel", "saft", "İ", "ß", "foot", "ball", "öl"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(PARTS, min_size=1, max_size=4).map("".join))
def test_a_split_head_is_the_end_of_its_word(word):
    if split := split_word(word):
        modifier, head = word_spans(make_compound(word))
        assert modifier == (0, len(word) - len(split.head))
        assert word[slice(*head)].lower() == split.head.lower()


def test_a_typed_word_without_a_split_does_not_stop_the_others(cli, tmp_path, tiny_model):
    (text := tmp_path / "a.txt").write_text("Sie trinkt gern Apfelsaft am Tisch.\n", encoding="utf-8")
    result = cli("score", "Apfelsaft", "Tisch", "--corpus", text, "--model", tiny_model, "--format", "csv")
    assert [(row["compound"], row["n_sentences"]) for row in result.rows] == [("Apfelsaft", "1")]
    assert "Apfelsaft = Apfel + Saft" in result.err
    assert "two words: Tisch." in result.err


def test_a_comma_after_a_typed_compound_is_not_part_of_it():
    assert make_compound("flea market,") == make_compound("flea market")
