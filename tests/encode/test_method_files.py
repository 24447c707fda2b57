"""Reading the JSON file that holds a method's weights."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from ncdb import NcdbError
from ncdb.methods.multilingual.weights import SHIPPED, read_weights

FITTED = Path(__file__).parents[1] / "releases" / "2" / "method.json"


@pytest.mark.parametrize("file", [SHIPPED, FITTED])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_is_written_back_unchanged(tmp_path, file, encoding):
    (tmp_path / "m.json").write_text(file.read_text(), encoding)
    assert read_weights(tmp_path / "m.json").text == file.read_text()


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("models", [], r"Expected `object`, got `array` - at `\$.models`"),
        ("languages", ["English!"], "not a language code"),
        ("centres.word.middle", None, "`centres.word` lacks the key 'middle'"),
        ("centres.context.middle", [0.5], "1 numbers, and its models need 384"),
        ("probes.word.weights", ["1"], r"Expected an array of numbers.*\$.probes"),
        ("probes.word.weights", [1e200], "Expected an array of numbers between"),
        ("probes.use.intercept", 1e200, r"Expected `float` < 1e\+100.*intercept"),
        ("sums.sentence.closed.head", None, "`sums.sentence.closed` lacks the key 'head'"),
        ("sums.compound.ajar", {}, "`sums.compound` has the unknown key 'ajar'"),
        ("sums.compound.open.head.weights.luck", 1, "'luck' is not a signal"),
        ("corrections.compound.added.usual.kinship", None, "`usual` lacks the key 'kinship'"),
        ("corrections.head", None, "`corrections` lacks the key 'head'"),
        ("corrections.head.lowest", 1000, "not below the highest"),
    ],
)
def test_a_damaged_file_is_explained(tmp_path, place, value, message):
    fields, (*parents, key) = json.loads(FITTED.read_text()), place.split(".")
    if value is None:
        del reduce(getitem, parents, fields)[key]
    else:
        reduce(getitem, parents, fields)[key] = value
    (tmp_path / "m.json").write_text(json.dumps(fields))
    with pytest.raises(NcdbError, match=f"is damaged: .*{message}"):
        read_weights(tmp_path / "m.json")


@pytest.mark.parametrize("content", [b"", b"{}", b'{"format": "\xff"}', b'{"a": ' + b"[" * 100_000], ids=len)
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(NcdbError, match="not a method file"):
        read_weights(tmp_path / "m.json")
