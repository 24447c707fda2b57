"""`ncdb benchmark`, on small made-up sets of each kind."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from chat_mock import mock_server
from pages import PHONE, column, overflows

import ncdb
from ncdb.inputs.sets import SETS, PublicSet
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.multilingual.weights import shipped_weights
from ncdb.methods.registry import METHODS
from ncdb.methods.signals import Features
from ncdb.reporting.benchmark import write_benchmark
from ncdb.warehouse.scores import Scores

NAMES = [f"mod{letter} head{letter}" for letter in "abcdefghijklmnopqrst"]
RATINGS = {name: place / 4 for place, name in enumerate(NAMES)}
DB = Path("warehouse/ncdb.duckdb")
ALL_SETS = list(SETS)


def made_up(name, sentences, *tables):
    about = dict.fromkeys(["description", "credit", "terms", "version"], "made-up")
    return PublicSet(
        name=name, language="en", sources=(), build=lambda *_: tables, sentences=sentences, **about
    )


USES = [
    {"compound": name, "sentence": f"The {name} is {'very ' * n}plain.", "compound_rating": str(n % 2)}
    for name in NAMES
    for n in range(3)
]
SMALL_SETS = [
    made_up(
        "text",
        "corpus",
        [{"compound": name, "compound_rating": str(rating)} for name, rating in RATINGS.items()],
        [{"compound": use["compound"], "sentence": use["sentence"]} for use in USES],
    ),
    made_up(
        "words", None, [{"compound": name, "head_rating": str(rating)} for name, rating in RATINGS.items()]
    ),
    made_up("uses", "rated", USES, USES),
]


class Reader(Method):
    """Stands in for `paper`. It notes each step of its work in a file, and may be told to die in one."""

    name = "paper"
    description = "The longer the sentence, the more literal the compound."
    fingerprint = "paper@1"
    models = ("/home/author/reader",)

    def score(self, sample):
        def encode(items):
            self.note(len(items))
            return Features(
                {self.name: np.array([len(one.text) + RATINGS[item.name] for item, one in items])}
            )

        return aggregate(sample, self.cache.signals(sample, self.fingerprint, [self.name], encode)[self.name])

    def note(self, size):
        if len(steps()) == int(os.environ.get("DIE_AFTER", -1)):
            os.kill(os.getpid(), signal.SIGKILL)
        with Path("steps").open("a") as file:
            print(size, file=file)


class WordReader(Reader):
    name = "multilingual"
    fingerprint = "multilingual@1"

    def score_words(self, compounds):
        if compounds:
            self.note(len(compounds))
        names = [compound.name for compound in compounds]
        return Scores.of([[RATINGS[name]] * 3 for name in names], compound=names)


def steps():
    return list(map(int, Path("steps").read_text().split())) if Path("steps").exists() else []


def stand_in(patch):
    for name in ALL_SETS:
        patch.delitem(SETS, name)
    for one in SMALL_SETS:
        patch.setitem(SETS, one.name, one)
    for method in (Reader, WordReader):
        patch.setitem(METHODS, method.name, method)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    stand_in(monkeypatch)


@pytest.fixture
def warehouse(folder, built_once):
    """Puts the baselines' work on every set into the default warehouse."""
    shutil.copytree(built_once("benchmark", lambda path: ncdb.benchmark(db=path / DB.name)), DB.parent)
    shutil.rmtree("data", ignore_errors=True)
    Path("steps").unlink(missing_ok=True)


def write_scores(path, noise, seed=0):
    scores = np.array(list(RATINGS.values())) + np.random.default_rng(seed).normal(0, noise, len(NAMES))
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("compound,score\n" + "".join(map("{},{}\n".format, NAMES, scores)))


def by_cell(board):
    return {(row["rating_set"], row["method"]): row for row in board.to_pylist()}


def test_each_kind_of_set_is_scored_once(warehouse, cli):
    stored = DB.read_bytes()
    rows = by_cell(ncdb.benchmark())
    assert list(rows) == [(one.name, method) for one in SMALL_SETS for method in ("multilingual", "paper")]
    assert rows["text", "paper"]["rho"] == rows["words", "multilingual"]["rho"] == pytest.approx(1)
    assert (rows["uses", "paper"]["n_sentences"], rows["uses", "paper"]["auc_within"]) == (60, 0.5)
    assert (rows["words", "paper"]["rho"], rows["words", "paper"]["target"]) == (None, "head")
    assert "needs sentences" in rows["words", "paper"]["reason"]
    printed = cli("benchmark").out
    assert (steps(), Path("data").exists(), DB.read_bytes() == stored) == ([], False, True)
    assert "needs sentences" in printed
    assert re.search(r"\nncdb:\S+\|sequences:10\|text:made-up\|.*\|paper:reader@1\n$", printed)


def test_fewer_sentences_make_another_run_from_the_same_signals(warehouse):
    ncdb.benchmark("text", method="paper", max_sequences=2)
    with ncdb.connect(DB) as connection:
        sizes = connection.execute(
            "select run, max(n_used) from method_scores where run ~ '.*text.*' group by 1"
        )
        assert dict(sizes.fetchall()) == {"benchmark/text": 3, "benchmark/text-2": 2}
    assert steps() == []


def test_a_changed_method_is_run_again(warehouse, monkeypatch):
    monkeypatch.setattr(Reader, "fingerprint", "paper@2")
    assert ncdb.benchmark("text")["signature"][0].as_py().endswith("paper:reader@2")
    assert steps() == [60]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGKILL")
@pytest.mark.parametrize(("name", "total"), [("text", 60), ("words", 20)])
def test_a_kill_loses_only_the_step_in_hand(name, total):
    killed = subprocess.run(
        [sys.executable, __file__, name],
        env=os.environ | {"DIE_AFTER": "2", "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert (killed.returncode, steps()) == (-signal.SIGKILL, [8, 8])
    [row] = ncdb.benchmark(name, method="multilingual").to_pylist()
    assert (steps(), row["coverage"], row["rho"]) == ([8, 8, total - 16], 1, pytest.approx(1))
    assert not list(Path().rglob("*.unstored"))


def test_only_the_named_methods_are_shown_and_tested(warehouse):
    noises = {"close": 0.5, "far": 2, "farther": 4}
    for name, noise in noises.items():
        write_scores(f"{name}/text.csv", noise, seed=len(name))
    ncdb.benchmark("text", add={name: name for name in noises})
    named = ncdb.benchmark("text", add={"far": "far", "farther": "farther"}, no_baselines=True)
    ratings = SETS["text"].fetch(Path("gold"))
    alone = ncdb.evaluate({name: f"{name}/text.csv" for name in ("far", "farther")}, ratings=ratings)
    assert named.select(alone.column_names) == alone
    assert named["p"].null_count == 1


def test_a_folder_of_scores_is_read_again_when_it_changes(warehouse, cli):
    def rows(*more):
        result = cli("benchmark", "text", "words", "--add", "mine=scores", "--format", "csv", *more)
        return {row["rating_set"]: row for row in result.rows if row["method"] == "mine"}

    write_scores("scores/text.csv", 0)
    first = rows()
    assert (first["text"]["rho"], first["text"]["has_seen_ratings"]) == ("1.0", "False")
    assert "no score file" in first["words"]["reason"]
    stored = DB.read_bytes()
    assert (rows(), DB.read_bytes() == stored) == (first, True)
    write_scores("scores/text.csv", 3)
    write_scores("scores/words.csv", 3)
    changed = rows("--seen", "mine:text")
    assert float(changed["text"]["rho"]) < 1
    assert (changed["text"]["has_seen_ratings"], changed["text"]["against"]) == ("True", "")
    assert "no score for this target" in changed["words"]["reason"]
    assert changed["text"]["signature"] != first["text"]["signature"]


def test_a_method_file_and_a_folder_may_have_one_name(warehouse, monkeypatch):
    monkeypatch.setattr("ncdb.methods.multilingual.method.Multilingual.score_words", WordReader.score_words)
    monkeypatch.setattr("ncdb.methods.multilingual.method.Multilingual.note", Reader.note, raising=False)
    monkeypatch.setattr("ncdb.methods.multilingual.method.Multilingual.fitted_on", Method.fitted_on)
    monkeypatch.setattr("ncdb.methods.multilingual.method.Multilingual.trained_on", NAMES[:5])
    Path("mine.json").write_text(shipped_weights().text, encoding="utf-8")
    write_scores("scores/words.csv", 1)
    board = ncdb.benchmark(
        "words", add={"mine": "scores"}, method="mine.json", columns={"head_score": "score"}
    )
    assert board["method"].to_pylist() == ["multilingual", "mine", "mine.json", "paper"]
    assert board["has_seen_ratings"].to_pylist() == [False, False, True, None]


def test_a_file_that_an_earlier_release_fitted_needs_sentences():
    fitted = Path(__file__).parents[1] / "releases" / "2" / "method.json"
    [row] = ncdb.benchmark("words", method=fitted, no_baselines=True).to_pylist()
    assert ("needs sentences" in row["reason"], "method:" in row["signature"]) == (True, False)


def test_a_function_may_return_a_list_a_dict_or_a_table(warehouse):
    def listed(compounds):
        return np.array([np.nan, *(RATINGS[name] for name in compounds[1:])])

    def table(compounds, heads, sentences, language):
        assert (heads[0], language) == ("heada", "en")
        assert all(compounds[1] in sentence for sentence in sentences[1])
        return pa.table({"compound": compounds, "head_score": [-RATINGS[name] for name in compounds]})

    added = {"keyed": lambda _: RATINGS, "flat": lambda compounds: [1] * len(compounds)}
    added["series"] = lambda _: pd.Series(RATINGS).sample(frac=1, random_state=0)
    rows = by_cell(ncdb.benchmark(["text", "words"], method=[listed, table], add=added, no_baselines=True))
    assert {cell: round(row["rho"]) for cell, row in rows.items() if not row["reason"]} == {
        ("text", "listed"): 1,
        ("text", "keyed"): 1,
        ("text", "series"): 1,
        ("words", "table"): -1,
    }
    assert (rows["text", "listed"]["coverage"], len(rows)) == (0.95, 10)
    assert "all the same" in rows["text", "flat"]["reason"]
    with pytest.raises(ncdb.NcdbError, match='"len" got a list of 20 compounds, and returned 20'):
        ncdb.benchmark("text", method=len)


def test_chat_gets_the_model_and_says_what_it_will_ask(warehouse, cli, monkeypatch):
    monkeypatch.setitem(SETS, "words", replace(SETS["words"], language="de"))
    with mock_server() as server:
        result = cli("benchmark", *server.flags, "--method", "paper", "--format", "csv")
    # Three targets for each of 20 words, and only the rated one for 20 compounds and 60 sentences.
    assert re.findall(r"Sending (\d+)", result.err) == [str(len(server.bodies))] == ["140"]
    seen = {(row["method"], row["has_seen_ratings"]) for row in result.rows if not row["reason"]}
    assert seen == {("chat:tiny", ""), ("paper", "False")}
    assert re.search(r"\|chat:tiny:\w{8}\|paper:reader@1$", result.rows[0]["signature"])


def test_the_users_own_runs_stay_as_they_were(cli):
    ratings, corpus = SETS["text"].fetch(Path("own")), "own/sentences.tsv.gz"
    write_scores("scores/text.csv", 1)
    cli("ratings", ratings, "--rating-set", "gold")
    ncdb.benchmark("text", add={"mine": "scores"}, no_baselines=True)
    write_scores("mine.csv", 9)
    without_run = ncdb.leaderboard(add={"mine": "mine.csv"}, no_encode=True)
    assert list(by_cell(without_run)) == [("gold", "mine")]
    ncdb.score(NAMES, corpus, method="paper", db=DB)
    before = ncdb.leaderboard(no_encode=True)
    ncdb.benchmark("uses", method="paper")
    after = ncdb.leaderboard(no_encode=True)
    assert after == before
    assert set(after["rating_set"].to_pylist()) == {"gold"}
    own = by_cell(ncdb.benchmark("text", add={"mine": "scores"}, no_baselines=True))["text", "mine"]
    assert own["rho"] > by_cell(after)["gold", "mine"]["rho"]


def test_ratings_that_only_the_benchmark_covers_are_scored_from_their_words(warehouse, cli):
    cli("ratings", SETS["text"].fetch(Path("own")), "--rating-set", "gold")
    cli("runs", "--remove", "benchmark/words")
    board = ncdb.leaderboard(language="en")
    assert (list(by_cell(board)), board["run"].to_pylist()) == ([("gold", "multilingual")], ["words"])


def test_a_run_without_ratings_is_not_given_the_benchmarks():
    ncdb.benchmark("words", method="multilingual")
    ncdb.score(NAMES[0], language="en", db=DB)
    assert len(ncdb.leaderboard()) == 0


def test_the_leaderboard_can_be_filtered_by_a_long_list_of_runs(warehouse):
    runs = ("benchmark/text", *"abcdefgh")
    with ncdb.connect(DB) as connection:
        assert len(connection.execute(f"from leaderboard where run in {runs}").fetchall()) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("txt", "The public sets are text, words, uses"),
        ("--method paper text", "Name the sets before --method"),
        ("--no-baselines", "no method to run"),
        ("--add mine=scores/text.csv", "is not a folder"),
        ("words --add mine=scores", "has none of words.csv"),
        ("--add paper=scores", "is taken"),
        ("--seen paper", "names no method that is being added"),
        ("--add mine=scores --seen mine:txt", 'no public set "txt"'),
        ("--add mine=scores --out scores/text.csv", "would replace"),
        ("--out data/text/ratings.tsv", "would replace"),
        ("--out table.pdf", ".tex, .md, .html"),
    ],
)
def test_a_mistake_is_reported_before_any_work(cli, arguments, message):
    write_scores("scores/text.csv", 1)
    result = cli("benchmark", *arguments.split())
    assert result.code
    assert message in result.err
    assert os.listdir() == ["scores"]  # noqa: PTH208


def test_the_public_sets_words_are_not_missing_from_a_users_vectors(cli, warehouse):
    ncdb.benchmark(["text"])
    Path("v.txt").write_text("tea 1 0\ncup 0 1\n")
    result = cli("vectors", "v.txt")
    assert (result.code, "no vector" in result.out + result.err) == (0, False)
    assert len(ncdb.query("missing_vectors")) == 0 < len(ncdb.query("from compound_vectors"))


@pytest.fixture
def full_board(warehouse):
    """Rows for the nine sets and three targets, with every mark, and a name that is markup."""
    board = ncdb.benchmark(["text", "uses"])
    [first, *_, last] = board.to_pylist()
    methods = {
        "multilingual": {},
        "paper": {"n_chosen_on": 5, "coverage": 0.996, "p": 0.001, "rho": 0.05, "low": -0.2},
        "chat:Qwen/Qwen3-235B-A22B-Instruct": {"has_seen_ratings": None, "p": 0.5},
        r"<b>&_*|\%#{": {"has_seen_ratings": True, "against": None},
        "mine": {"rho": None, "coverage": None, "has_seen_ratings": None, "reason": "It has no file."},
    }
    usual = {"rho": 0.7812, "low": 0.7, "high": 0.84, "against": "multilingual", "n_chosen_on": 0, "p": None}
    rows = [
        (last if "semeval" in name else first)
        | usual
        | own
        | {"rating_set": name, "target": target, "method": method}
        for name in ALL_SETS
        for target in (["compound"] if "-" in name else ["compound", "head", "modifier"])
        for method, own in methods.items()
    ]
    return pa.Table.from_pylist(rows, board.schema)


def test_each_format_marks_the_cells_and_keeps_names_as_text(full_board):
    for ending in ("md", "html", "csv"):
        write_benchmark(full_board, out=Path(f"table.{ending}"))
    markdown, page = (Path(f"table.{ending}").read_text(encoding="utf-8") for ending in ("md", "html"))
    rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in markdown.splitlines()]
    assert [row[:2] for row in rows[3:8]] == [
        ["multilingual", "**0.78** [0.70, 0.84]"],
        ["paper", r"0.05\*‡ [−0.20, 0.84] 99%"],
        ["chat:Qwen/Qwen3-235B-A22B-Instruct", "0.78? [0.70, 0.84]"],
        [r"\<b\>\&\_\*\|\\%#{", "0.78† [0.70, 0.84]"],
        ["mine", "– (a)"],
    ]
    assert "(a) It has no file." in markdown
    assert "<b>&" not in page
    # Only the chat model's rows say that it is unknown what the method has seen.
    n_chat_rows = sum(name.startswith("chat:") for name in full_board["method"].to_pylist())
    assert len(re.findall("<td[^>]*>unknown", page)) == n_chat_rows
    signature = full_board["signature"][0].as_py()
    assert signature in page
    assert signature.replace("|", r"\|") in markdown
    with Path("table.csv").open(encoding="utf-8") as file:
        assert {row["signature"] for row in csv.DictReader(file)} == {signature}


def test_the_page_sorts_searches_and_fits_a_phone(full_board, open_page):
    write_benchmark(full_board, out=(path := Path("table.html").absolute()))
    page = open_page(path)
    page.locator("#table-part-1 th").nth(1).click()
    methods = column(page, "method", "part-1")
    assert (methods[0], methods[-1]) == ("paper", "mine")
    page.get_by_label("Search this table").fill("paper")
    assert set(column(page, "method", "benchmark-rows")) == {"paper"}
    assert not overflows(page)
    page.set_viewport_size(PHONE)
    page.wait_for_selector("#table-part-1.cards")
    assert not overflows(page)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_nine_sets_fit_a_two_column_paper(full_board):
    rows = [row | {"method": row["method"].replace("mine", "αλωΔΛ")} for row in full_board.to_pylist()]
    write_benchmark(pa.Table.from_pylist(rows, full_board.schema), out=Path("table.tex"))
    Path("paper.tex").write_text(
        r"\documentclass[a4paper,11pt,twocolumn]{article}\usepackage[margin=2.5cm]{geometry}"
        r"\usepackage{booktabs}\let\tiny\undefined\begin{document}\input{table}\end{document}"
    )
    done = subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], capture_output=True)
    log = Path("paper.log").read_text(errors="replace")
    assert re.findall(r"^(?:!|Overfull|.*Float too large).*", log, re.MULTILINE) == []
    assert done.returncode == 0


if __name__ == "__main__":
    stand_in(patch := pytest.MonkeyPatch())
    patch.setattr("ncdb.methods.signals.SENTENCES_PER_STEP", 8)
    patch.setattr("ncdb.evaluation.benchmark.COMPOUNDS_PER_STEP", 8)
    ncdb.benchmark(sys.argv[1], method="multilingual")
