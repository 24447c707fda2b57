"""The public functions' keywords, and the flags that derive from them."""

import inspect

import numpy as np
import pytest

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.cli.main import build_parser


@pytest.mark.parametrize("name", sorted(set(dir(ncdb)) - {"NcdbError", "connect"}))
def test_a_functions_keywords_are_its_commands_flags(name):
    command = {"leaderboard": "methods"}.get(name, name)
    [commands] = (action for action in build_parser([command])._actions if isinstance(action.choices, dict))
    flags = {action.dest for action in commands.choices[command]._actions}
    keywords = set(inspect.signature(getattr(ncdb, name)).parameters)
    assert flags - keywords <= {"help", "format", "out", "compound"}
    assert keywords - flags <= {"sentences", "more_scores"}
    assert getattr(ncdb, name).__name__ == name


@pytest.mark.parametrize(
    ("keyword", "value"), [("max_sequences", 0), ("seed", -1), ("sample", "last"), ("language", "German!")]
)
def test_a_bad_value_is_refused_alike_as_a_keyword_and_as_a_flag(cli, keyword, value):
    with pytest.raises(ncdb.NcdbError, match=keyword):
        ncdb.score("flea market", "absent.txt", **{keyword: value})
    flag = f"--{keyword.replace('_', '-')}"
    result = cli("score", "flea market", "--corpus", "absent.txt", f"{flag}={value}")
    assert (result.code, flag in result.err) == (2, True)


def test_a_keyword_that_the_command_lacks_is_refused():
    with pytest.raises(TypeError, match="lowercase"):
        ncdb.find("absent.txt", lowercase=True)


def test_values_are_taken_as_a_notebook_has_them(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    options = {"seed": np.int64(1), "text_column": 2, "db": "~/w.duckdb", "model": tiny_model}
    scores = ncdb.score("flea market", SAMPLE_FOLDER / "sentences.tsv", **options)
    assert scores["n_sentences"].to_pylist() == [12]
    assert (tmp_path / "w.duckdb").exists()
