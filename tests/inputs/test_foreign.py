"""Which compounds pass for English where there is no text."""

import csv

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


@pytest.mark.parametrize(
    ("file", "column", "lowest", "highest"),
    [
        ("ratings/LADECv1-2019.csv", "stim", 0, 0),
        ("en280/ratings.tsv", "compound", 0, 0),
        ("ratings/juhasz.csv", "Compound", 0, 0),
        ("static/labels-de.tsv", "compound", 0.8, 1),
        ("pt180/ratings.tsv", "compound", 0.7, 1),
        ("fr180/ratings.tsv", "compound", 0.4, 1),
    ],
)
def test_share_taken_for_foreign(data, file, column, lowest, highest):
    with (data / file).open(encoding="utf-8-sig", errors="replace") as stream:
        names = {row[column] for row in csv.DictReader(stream, delimiter="," if ".csv" in file else "\t")}
    share = sum(map(is_foreign, names)) / len(names)
    print(f"{file}: {share:.1%} of {len(names):,}")
    assert lowest <= share <= highest
