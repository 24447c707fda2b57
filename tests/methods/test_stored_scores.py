"""No stored score or signal is served for other inputs than its own, and none of a user's is lost."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from synthetic import write_inputs

import ncdb
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.registry import METHODS
from ncdb.methods.signals import Features
from ncdb.warehouse import Warehouse

DB, A, B = Path("w.duckdb"), "moda heada", "modb headb"


class Length(Method):
    name, description = "length", "A sentence's length plus a letter, ten times over in German."
    calls = (["letters"],)

    @property
    def fingerprint(self):
        return self.options.language

    def score(self, sample):
        parts = [self.cache.signals(sample, self.fingerprint, names, self.encode) for names in self.calls]
        return aggregate(sample, sum(part[names[0]] for part, names in zip(parts, self.calls, strict=True)))

    def encode(self, occurrences):
        lengths = np.array([len(passage.text) + ord(item.name[-1]) for item, passage in occurrences], float)
        return Features({"letters": lengths * (10 if self.fingerprint == "de" else 1), "less": -lengths / 2})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(METHODS, "multilingual")  # It would need its models.
    monkeypatch.setitem(METHODS, "length", Length)
    write_inputs(Path(), n_compounds=8, n_sentences=4)


def score(compounds, **options):
    usual = {"method": "length", "language": "en", "db": DB}
    return ncdb.score(compounds, "corpus.tsv", **usual | options)["compound_score"].to_pylist()


def stored(method="length"):
    query = """
        select compound, round(score, 6) from method_scores
        where method = ? and target = 'compound' and coalesce(n_sequences, 100) = 100
    """
    with Warehouse.open(DB) as warehouse:
        return dict(warehouse.rows(query, method))


@pytest.mark.parametrize(("options", "language"), [({"calibrate": "ratings.tsv"}, "en"), ({}, "de")])
def test_methods_leaves_a_scored_runs_own_method_alone(options, language):
    score([A, B], **options)
    before = stored()
    ncdb.leaderboard(db=DB, language=language)
    assert stored() == before
    score(A, **options)
    assert stored() == before


def test_methods_brings_back_a_removed_method_of_the_same_options():
    expected = dict(zip([A, B], score([A, B]), strict=True))
    ncdb.leaderboard(db=DB, remove="length")
    score(A)
    ncdb.leaderboard(db=DB, language="en")
    assert stored() == expected


def test_scores_that_an_earlier_release_replaced_are_not_relabelled():
    score([A, B])
    with Warehouse.writing(DB) as warehouse:
        warehouse.execute("update stored_methods set fingerprint = 'de'")
    score(A)
    assert list(stored()) == [A]


def test_a_method_without_a_fingerprint_scores_the_whole_run_again(monkeypatch):
    monkeypatch.setattr(Length, "fingerprint", None)
    for value, compound in enumerate([A, B]):
        monkeypatch.setattr(
            Length, "score", lambda _, sample, n=value: aggregate(sample, [n] * len(sample.occurrences))
        )
        score(compound)
    assert stored() == {A: 1, B: 1}


@pytest.mark.parametrize("source", [Path("q.sql"), pa.table({"compound": [A, B], "score": [7, 7]})])
def test_a_method_of_a_later_release_spares_a_users_of_its_name(source, monkeypatch, caplog):
    Path("q.sql").write_text("select compound, 7 as score from compounds")
    score([A, B])
    ncdb.leaderboard(db=DB, add={"idea": source})
    monkeypatch.setitem(METHODS, "idea", type("Idea", (Length,), {"name": "idea"}))
    ncdb.leaderboard(db=DB)
    assert stored("idea") == {A: 7, B: 7}
    assert 'Your own method "idea"' in caplog.text


def test_scores_and_work_are_kept_while_another_program_writes(monkeypatch, caplog):
    monkeypatch.setattr("ncdb.warehouse.database.LONG_WAIT_SECONDS", 0)
    monkeypatch.setattr("ncdb.warehouse.connection.open_for_writing.__defaults__", (0,))
    score(A)
    notebook = [sys.executable, "-uc", f"import duckdb; held = duckdb.connect('{DB}'); print(); input()"]
    with subprocess.Popen(notebook, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        printed = score(B)
        process.communicate(b"\n")
    assert "could not be stored" in caplog.text
    monkeypatch.setattr(Length, "encode", None)
    assert score(B) == printed == [stored()[B]]


def test_signals_are_known_by_their_names_as_well_as_their_fingerprint(monkeypatch):
    [letters] = score(A)
    monkeypatch.setitem(METHODS, "less", type("Less", (Length,), {"name": "less", "calls": (["less"],)}))
    assert score(A, method="less") == [-letters / 2]
    monkeypatch.setattr(Length, "calls", (["letters"], ["less", "letters"]))
    [both] = score(B)
    assert both == (letters + 1) / 2
    monkeypatch.setattr(Length, "encode", None)
    assert score(B) == [both]
    with Warehouse.open(DB) as warehouse:
        assert warehouse.value("select count(*) from method_signals where compound = ?", B) == 2 * 4
