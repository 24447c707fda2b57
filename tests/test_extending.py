"""A new method or option takes one file. tests/languages shows the same for a language."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import reference
from synthetic import load_random, write_inputs

import ncdb
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.registry import METHODS
from ncdb.warehouse.scores import Scores

ROOT = Path(__file__).parents[1]


class Wordy(Method):
    name = "wordy"
    description = "The longer the sentence, the more literal the compound."

    def score(self, sample):
        return aggregate(sample, [len(passage.text) for _, passage in sample.occurrences])


class Alphabet(Method):
    """It scores only compounds, and reads no sentence."""

    name = "alphabet"
    description = "The later the last letter, the more literal the compound."

    def score(self, sample):
        names = [compound.name for compound in sample.compounds]
        return Scores.of([ord(name[-1]) for name in names], compound=names)


@pytest.fixture
def study(monkeypatch, tmp_path):
    monkeypatch.delitem(METHODS, "multilingual")  # It would need its models.
    for method in (Wordy, Alphabet):
        monkeypatch.setitem(METHODS, method.name, method)
    return write_inputs(tmp_path, n_compounds=14, n_sentences=4)


def test_a_registered_method_is_on_the_leaderboard_and_in_the_report(study, cli, tmp_path):
    db, (ratings, corpus) = tmp_path / "w.duckdb", study
    load_random(db, ratings, corpus, layers=(1, 1), group_by="decade")
    board = {row["method"]: row for row in cli("methods", "--db", db, "--format", "csv").rows[::-1]}
    assert set(board) == {"grid", "paper", "wordy", "alphabet"}
    gold, uses = (pd.read_csv(path, sep="\t", index_col="compound") for path in study)
    expected = {
        "wordy": uses.sentence.str.len().groupby("compound").mean().to_dict(),
        "alphabet": {name: ord(name[-1]) for name in gold.index},
    }
    for name, scores in expected.items():
        rho, _ = reference.correlation(scores, gold.compound_rating.to_dict())
        assert float(board[name]["low"]) < float(board[name]["rho"]) == pytest.approx(rho)
    assert len(ncdb.compare("wordy", "alphabet", db=db)) == 1
    assert len(ncdb.compare("2000", "1990", groups=True, method="wordy", db=db)) == 1 + len(gold)
    page = ncdb.report(db=db, out=tmp_path / "report").read_text(encoding="utf-8")
    assert Wordy.description in page
    assert Alphabet.description in page


def test_a_registered_method_serves_every_way_of_scoring(study, tmp_path):
    name, corpus = "modb headb", study[1]
    lengths = pd.read_csv(corpus, sep="\t").query("compound == @name").sentence.str.len()
    [row] = ncdb.score(name, corpus, method="wordy", explain=True, db=tmp_path / "w.duckdb").to_pylist()
    assert (row["n_sentences"], row["compound_score"]) == (4, lengths.mean())
    assert row["compound_low"] < row["compound_score"] < row["compound_high"]
    assert len(row["most_literal"]) == lengths.max()
    assert len(ncdb.score(name, corpus, method="wordy", group_by="decade")) == 3
    for method, expected in {"wordy": lengths.tolist(), "alphabet": [ord("b")] * 4}.items():
        uses = ncdb.score(name, corpus, method=method, per_sentence=True)
        assert uses["compound_score"].drop_null().to_pylist() == expected
    [row] = ncdb.score(name, corpus, method="alphabet").to_pylist()
    assert (row["n_sentences"], row["compound_score"], row["head_score"]) == (4, ord("b"), None)


@pytest.mark.parametrize("method", ["wordy", "alphabet"])
def test_a_registered_method_prints_on_a_terminal(study, cli, method):
    for options in ([], ["--explain"]):
        result = cli("score", "modb headb", "--corpus", study[1], "--method", method, *options)
        assert (result.code, "modb headb" in result.out) == (0, True)


def test_the_manuals_example_of_a_method_works(study, monkeypatch):
    example = (ROOT / "docs" / "development.md").read_text(encoding="utf-8").split("```python\n")[1]
    exec(example.partition("```")[0], names := {})
    monkeypatch.setitem(METHODS, "length", names["Length"])
    assert ncdb.score("modb headb", study[1], method="length")["compound_score"][0].as_py() > 0


@pytest.mark.parametrize("after", ["    split_cells: ", "    lowercase: ", "    seed: "])
def test_one_new_line_gives_a_flag_a_keyword_and_a_field_of_the_signature(tmp_path, after):
    for folder in ("ncdb", "sql"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    options = tmp_path / "ncdb" / "inputs" / "options.py"
    line = '    shout: Annotated[int, Option("how loud", "N", parse=whole_number(0))] = 0\n'
    options.write_text(options.read_text(encoding="utf-8").replace(after, line + after), encoding="utf-8")
    script = """
import inspect, ncdb
from ncdb.cli.main import build_parser
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import Inputs
from ncdb.warehouse.runs import run_signature

assert all("shout" in inspect.signature(function).parameters for function in (ncdb.score, ncdb.load))
for flags in ([], ["--shout", "3"]):
    inputs = Inputs(shout=build_parser(["score"]).parse_args(["score", *flags]).shout)
    signature = run_signature(corpus_signature(find_corpus(["ncdb/sample/sentences.tsv"], inputs)), inputs)
    print(inputs.shout, "shout" in str(signature))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == ["0", "False", "3", "True"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"model": "bert"}, "takes no model"), ({"group_by": "decade"}, "gives no scores by group")],
)
def test_an_option_that_a_method_cannot_follow_is_refused(study, options, message):
    with pytest.raises(ncdb.NcdbError, match=f"alphabet {message}"):
        ncdb.score("modb headb", study[1], method="alphabet", **options)


def test_a_method_names_what_it_was_trained_on_in_any_spelling(study, monkeypatch, tmp_path):
    monkeypatch.setattr(Alphabet, "trained_on", ["Modb-Headb"])
    monkeypatch.setattr(Wordy, "trained_on", ["flea market"])
    load_random(db := tmp_path / "w.duckdb", *study, layers=(1, 1))
    seen = {row["method"]: row["has_seen_ratings"] for row in ncdb.leaderboard(db=db).to_pylist()}
    assert (seen["alphabet"], seen["wordy"]) == (True, False)
