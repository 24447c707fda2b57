"""`--precision`, with a tiny model that is declared to tolerate bfloat16 where the default would be slow."""

import json
import shutil
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from elsewhere import Elsewhere
from synthetic import write_inputs

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.methods import precision
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import Driver
from ncdb.methods.multilingual.weights import SHIPPED
from ncdb.methods.paper import Paper
from ncdb.methods.registry import choose_method

TWO = ["moda heada", "modb headb"]


@pytest.fixture
def encoded(monkeypatch):
    """The precision and the number of sentences of each step, on a processor that has bfloat16."""
    steps, encode = [], Paper.encode

    def noted(self, items):
        steps.append((self._encoder.spec.precision, len(items)))
        return encode(self, items)

    monkeypatch.setattr(Paper, "encode", noted)
    monkeypatch.setattr(Paper, "tolerates_bfloat16", True)
    monkeypatch.setattr(precision, "_default_precision", lambda device: "bfloat16")
    return steps


@pytest.fixture
def score(tiny_model, tmp_path):
    _, corpus = write_inputs(tmp_path, n_sentences=3)
    return partial(ncdb.score, corpus=corpus, model=tiny_model, language="en")


def stored_runs(db):
    with ncdb.connect(db) as connection:
        rows = connection.execute(
            "select precision, n_compounds, signature from runs order by run"
        ).fetchall()
    assert all(json.loads(row[2]).get("precision", "float32") == row[0] for row in rows)
    return [row[:2] for row in rows]


def test_more_precise_work_serves_a_less_precise_request_but_never_the_reverse(score, encoded, tmp_path):
    exact, db = score(TWO, precision="float32"), tmp_path / "w.duckdb"
    rough = score(TWO, db=db, precision="int8")
    assert exact != score(TWO, db=db) != rough
    assert score(TWO, db=db, precision="float32") == exact
    assert score(TWO, db=db, precision="int8") == rough
    assert score(TWO, db=db, precision="int8", max_sequences=3) == rough
    score("modc headc", db=db, precision="float32")
    score("modc headc", db=db)
    assert encoded == [("float32", 6), ("int8", 6), ("bfloat16", 6), ("float32", 6), ("float32", 3)]
    assert stored_runs(db) == [("int8", 2), ("bfloat16", 3), ("float32", 3), ("int8", 2)]


@pytest.mark.parametrize("first", ["float32", "auto"])
def test_auto_adds_to_the_run_of_an_earlier_call(score, encoded, tmp_path, monkeypatch, first):
    score(TWO[0], db=(db := tmp_path / "w.duckdb"), precision=first)
    both = score(TWO, db=db)
    # With nothing to encode, torch is not asked about the processor.
    monkeypatch.setattr(precision, "_default_precision", None)
    assert score(TWO, db=db) == both
    used = first.replace("auto", "bfloat16")
    assert (encoded, stored_runs(db)) == ([(used, 3)] * 2, [(used, 2)])


def test_bfloat16_by_name_is_the_same_work_as_auto(score, encoded, tmp_path):
    db = tmp_path / "w.duckdb"
    assert score(TWO, db=db, precision="bfloat16") == score(TWO, db=db)
    assert (encoded, stored_runs(db)) == ([("bfloat16", 6)], [("bfloat16", 2)])
    assert Driver(choose_method(None, MethodOptions()), precision="bfloat16").method.options.device == "cpu"
    with pytest.raises(ncdb.NcdbError, match="only on a CPU"):
        score(TWO, precision="bfloat16", device="cuda")


def test_auto_is_exact_unless_the_bound_is_known_and_every_worker_is_fast(
    score, encoded, tmp_path, monkeypatch
):
    score(TWO, calibrate=tmp_path / "ratings.tsv")
    mixed = Elsewhere()
    mixed.on_each = lambda function, item: ["bfloat16", "float32"] if item == "auto" else [function(item)]
    monkeypatch.setattr("ncdb.api.score.open_workers", lambda scheduler: nullcontext(mixed))
    monkeypatch.setattr(Paper.encode, "__name__", "encode")  # A method is pickled by its name.
    score(TWO)
    assert [used for used, _ in encoded] == ["float32"] * 2


def test_only_the_shipped_weights_tolerate_bfloat16(tmp_path):
    names = [None, "paper", shutil.copy(SHIPPED, tmp_path / "mine.json")]
    assert [choose_method(name, MethodOptions()).tolerates_bfloat16 for name in names] == [True, False, False]


def test_a_method_without_a_precision_refuses_one(cli):
    chat = ["--method", "chat", "--server", "http://127.0.0.1:9/v1", "--model", "any"]
    result = cli("score", "flea market", *chat, "--precision", "int8")
    assert (result.code, "Leave out --precision" in result.err) == (2, True)


@pytest.mark.slow
def test_the_default_stays_near_its_exact_scores_and_is_the_same_on_a_cluster(monkeypatch):
    compounds = ["flea market", "night owl", "glass ceiling", "rat race"]

    def scores(**options):
        tables = (ncdb.score(compounds, text, **options) for text in (SAMPLE_FOLDER / "sentences.tsv", None))
        return np.array(
            [[table[f"{one}_score"] for one in ("compound", "head", "modifier")] for table in tables]
        )

    usual = scores()
    with monkeypatch.context() as patch:
        patch.setattr("ncdb.api.score.open_workers", lambda scheduler: nullcontext(Elsewhere()))
        assert np.array_equal(scores(), usual)
    assert np.abs(scores(precision="float32") - usual).max() <= 0.01
