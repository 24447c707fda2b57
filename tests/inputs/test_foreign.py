"""Which compounds pass for English where there is no text."""

import csv
from pathlib import Path

import pytest

from ncdb.api.text import inputs_for_ratings
from ncdb.errors import NcdbError
from ncdb.inputs.foreign import is_foreign


@pytest.mark.parametrize(
    "name", ["Frühstück", "Apfel+Saft", "HANDSCHUH", "pão duro", "ivory башня", "铁饭碗"]
)
def test_plainly_foreign(name):
    assert is_foreign(name)


@pytest.mark.parametrize(
    "name",
    [
        "café table",
        "déjà vu",
        "crème fraîche",
        "Kindergarten",
        "β blocker",
        "gabfest",
        "pillwort",
        "xqzzy",
        "4x4",
    ],
)
def test_loans_rare_words_and_typing_errors_pass(name):
    assert not is_foreign(name)


def test_ratings_without_sentences_are_english_unless_they_plainly_are_not(tmp_path):
    (path := tmp_path / "r.csv").write_text("modifier,head,rating\nflea,market,1\n", encoding="utf-8")
    assert inputs_for_ratings([path], {}).language == "en"
    path.write_text("modifier,head,rating\nflea,market,1\nduro,pão,0\n", encoding="utf-8")
    with pytest.raises(NcdbError, match="--language"):
        inputs_for_ratings([path], {})
    assert inputs_for_ratings([path], {"language": "pt"}).language == "pt"


def test_error_rates(data):
    def share(file, column="compound", delimiter="\t"):
        with Path(data, file).open(encoding="utf-8-sig", errors="replace") as stream:
            names = {row[column] for row in csv.DictReader(stream, delimiter=delimiter)}
        return sum(map(is_foreign, names)) / len(names)

    assert share("ratings/LADECv1-2019.csv", "stim", ",") == share("en280/ratings.tsv") == 0
    assert share("pt180/ratings.tsv") > 0.7
    assert share("fr180/ratings.tsv") > 0.4
