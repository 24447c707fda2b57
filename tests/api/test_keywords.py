"""The public functions' keywords, and the flags that derive from them."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.cli.main import COMMANDS, build_parser


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"demo", "shell"}))
def test_every_command_that_computes_has_a_function_whose_keywords_are_its_flags(command):
    name = {"methods": "leaderboard"}.get(command, command)
    [commands] = (action for action in build_parser([command])._actions if isinstance(action.choices, dict))
    flags = {action.dest for action in commands.choices[command]._actions}
    signature = inspect.signature(function := getattr(ncdb, name))
    # `score` takes its arguments as `compounds`, and `fit`'s --format is that of what it prints.
    assert flags - signature.parameters.keys() <= {"help", "compound", *["format"] * (name == "fit")}
    assert signature.parameters.keys() - flags <= {"sentences", "more_scores", "out", "format"}
    assert signature.return_annotation is (Path if name == "report" else pa.Table)
    assert function.__name__ == name
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_text_starts_with_a_capital_and_ends_with_a_full_stop(command):
    top = build_parser([command])
    [commands] = (action for action in top._actions if isinstance(action.choices, dict))
    parser = commands.choices[command]
    flags = [action.help for action in (*top._actions, *parser._actions) if action is not commands]
    texts = [COMMANDS[command], parser.description.partition("\n\n")[0], *flags]
    assert [text for text in texts if not (text[0].isupper() and text.endswith("."))] == []
    assert [line for line in parser.description.splitlines() if len(line) > 100] == []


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


def test_a_flag_may_stand_between_two_optional_arguments():
    args = build_parser(["compare"]).parse_args(["compare", "idea", "--run", "bert", "paper"])
    assert (args.first, args.second, args.run) == ("idea", "paper", "bert")
