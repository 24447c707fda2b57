"""The two promises, on what tests/releases/pin.py recorded of each release."""

import json
from pathlib import Path

import pytest

import ncdb

RELEASES = Path(__file__).parent / "releases"
SAMPLE = Path(ncdb.__file__).parent / "sample" / "sentences.tsv"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fitted", "unfitted", "paper"])
def test_a_released_method_keeps_its_numbers(method):
    pinned = json.loads((RELEASES / "1" / "scores.json").read_text())[method]
    compounds = ncdb.score(pinned["compounds"]["compound"][::3], SAMPLE, method=method)
    for name, values in pinned["compounds"].items():
        assert compounds[name].to_pylist() == pytest.approx(values[::3], abs=1e-4), name
    uses = ncdb.score(["flea market", "red herring"], SAMPLE, method=method, per_sentence=True)
    for name, values in pinned["sentences"].items():
        assert uses[name].drop_null().to_pylist() == pytest.approx(values, abs=1e-4), name
