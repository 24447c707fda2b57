"""What shared tasks ask for: RMSE, and a file to submit."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from synthetic import letters

import ncdb
from ncdb.methods.base import RATING_SCALE

ROOT = Path(__file__).resolve().parents[2]
NAMES = [f"mod{letters(number)} head" for number in range(40)]
SHARES = np.linspace(0, 1, len(NAMES))
COSINES = "cosines: only the order means anything"


def table(**columns):
    return pa.table({"compound": NAMES, **columns})


def rmse(scores, ratings):
    return pytest.approx(np.sqrt(np.mean((scores - ratings) ** 2)))


# Each method has the ends of its scores, the scale that it states, and whether it gets an RMSE.
METHODS_BY_RATINGS = {
    (0, 5): [
        (1.5, 4, "", True),
        (3, 3, "", True),
        (-1, 6.5, "", True),
        (0.1, 0.9, "", False),
        (-2, 2, "", False),
        (1, 7, "", False),
        (0, 100, "", False),
        (1, 2, RATING_SCALE, True),
        (1, 3, COSINES, False),
        (1, 3, "Cosine", False),
        (1, 5, "1 to 7", False),
        (1, 4, "0.3 to 4.4, as in its ratings", True),
    ],
    (1, 6): [(1, 5, RATING_SCALE, False), (2, 5, "", True)],
    (0, 100): [(0, 5, RATING_SCALE, False), (0, 5, "", False), (20, 90, "", True)],
    (0, 1): [
        (0.1, 0.9, "", False),
        (0.1, 0.9, "0 to 1", True),
        (0.1, 0.9, "that of gold.tsv", True),
        (0.1, 0.9, RATING_SCALE, False),
    ],
}


@pytest.mark.parametrize("ends", METHODS_BY_RATINGS)
def test_only_a_method_on_the_ratings_scale_has_an_rmse(ends):
    ratings, files, expected = np.interp(SHARES**2, [0, 1], ends), {}, {}
    for low, high, scale, is_on_scale in METHODS_BY_RATINGS[ends]:
        scores, name = np.interp(SHARES, [0, 1], [low, high]), f"{low} {high} {scale}"
        files[name] = table(score=scores, scale=[scale] * len(NAMES))
        expected[name] = rmse(scores, ratings) if is_on_scale else None
    board = ncdb.evaluate(files, ratings=table(rating=ratings))
    assert {row["method"]: row["rmse"] for row in board.to_pylist()} == expected


@pytest.mark.parametrize(
    "scale",
    [
        f"that of gold.tsv for the head, else {COSINES}",
        "0 to 100 (compound), 0 to 5 (head), 0 to 100 (modifier), as in its ratings",
    ],
)
def test_each_target_may_have_its_own_scale(scale):
    scores, ratings = 1 + 2 * SHARES, 5 * SHARES
    board = ncdb.evaluate(
        table(compound_score=scores, head_score=scores, scale=[scale] * len(NAMES)),
        ratings=table(compound_rating=ratings, head_rating=ratings),
    )
    assert board["rmse"].to_pylist() == [None, rmse(scores, ratings)]


@pytest.mark.slow
def test_the_manual_gives_semevals_file(cli, tmp_path, monkeypatch):
    section = (ROOT / "docs/sets.md").read_text(encoding="utf-8").partition("## Shared tasks")[2]
    score, evaluate = (shlex.split(line) for line in re.findall(r"^    ncdb (.*)", section, re.MULTILINE))
    [program] = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests/cases/rated-sentences.tsv", "contexts.tsv")
    with Path("contexts.tsv").open("a") as contexts:
        contexts.write("007\tnight owl\tnight\towl\t4\t0\t1\t0\tThis one lacks its compound .\n")

    assert cli(*score).code == 0
    exec(program, {})
    *rows, unscored = (line.split("\t") for line in Path("answer.tsv").read_text().splitlines())
    assert [row[0] for row in rows] == ["1", "2", "3", "4"]
    assert unscored == ["007", "2.5", "2.5"]
    modifier, head = np.array([row[1:] for row in rows], float).T
    board = {row["target"]: float(row["rmse"]) for row in cli(*evaluate, "--format", "csv").rows}
    assert board == {
        "modifier": rmse(modifier, [0.4, 0.6, 4.4, 4.2]),
        "head": rmse(head, [4.7, 4.5, 0.5, 0.7]),
    }
    assert re.search(r"\brmse\b", cli(*evaluate).out)
