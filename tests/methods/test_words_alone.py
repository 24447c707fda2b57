"""Scores without a corpus. Unless a test is slow, a compound's score is the length of its name."""

import shutil
from pathlib import Path

import pytest
from synthetic import load_random, write_inputs

import ncdb
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound, Sample
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import Driver
from ncdb.methods.multilingual.method import Multilingual
from ncdb.methods.multilingual.weights import SHIPPED
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.samples import stored_sample
from ncdb.warehouse.scores import Scores

CUPS = [f"{'t' * size}ea cup" for size in range(1, 13)]


@pytest.fixture
def scored(monkeypatch, tmp_path):
    """The language and the compounds of each call of the default method."""
    calls = []

    def score_words(self, compounds):
        calls.append((self.options.language, list(compounds)))
        names = [item.name for item in compounds]
        return Scores.of([[len(name)] * 3 for name in names], compound=names)

    monkeypatch.setattr(Multilingual, "score_words", score_words)
    monkeypatch.setattr(Multilingual, "reasons", lambda *_: {"it is <long>": 1.0})
    monkeypatch.chdir(tmp_path)
    return calls


def rate(name, compounds, column="rating"):
    Path(name).write_text(
        f"compound,{column}\n" + "".join(f"{item},{2 * len(item)}\n" for item in compounds), encoding="utf-8"
    )
    return name


def rows(query):
    with ncdb.connect(DEFAULT_PATH) as connection:
        return connection.execute(query).fetchall()


@pytest.mark.slow
def test_the_default_ranks_words_alone_whatever_else_is_listed():
    literal, idiom = ncdb.score(["apple juice", "red herring"]).to_pylist()
    assert literal["compound_score"] > idiom["compound_score"] + 1
    [alone] = ncdb.score("red herring").to_pylist()
    assert alone["compound_score"] == pytest.approx(idiom["compound_score"], abs=1e-4)


def test_the_default_scores_an_empty_list():
    assert len(Multilingual(MethodOptions()).score_words([]).table) == 0


def test_the_output_says_that_there_were_no_sentences_and_which_language_it_took(scored, cli):
    Path("list.txt").write_text("deadline\nxqzzy\n")
    result = cli("score", "flea market", "--compounds", "list.txt", "--format", "csv")
    assert [(row["compound"], row["n_sentences"], row["warning"]) for row in result.rows] == [
        ("flea market", "0", "from the words alone"),
        ("deadline", "0", "from the words alone"),
    ]
    assert "English is assumed" in result.err
    assert "two words: xqzzy" in result.err
    assert "no score" not in result.err


@pytest.mark.parametrize(
    "given", [["Frühstück"], ["--compounds", "r.csv"], ["tea cup", "--calibrate", "r.csv"]]
)
def test_a_foreign_word_needs_its_language(scored, cli, given):
    rate("r.csv", [*CUPS, "Frühstück"])
    refused = cli("score", *given)
    assert (refused.code, refused.out, scored) == (1, "", [])
    assert '"Frühstück"' in refused.err
    assert "--language" in refused.err
    named = cli("score", *given, "--language", "de")
    assert (named.code, scored[0][0]) == (0, "de")
    assert "English is assumed" not in named.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--per-sentence"], "--per-sentence needs sentences"),
        (["--group-by", "decade"], "--group-by needs sentences"),
        (["--text-column", "text"], "--text-column needs sentences"),
        (["--method", "paper"], "paper needs sentences. Give text with --corpus"),
        (["empty"], "put --corpus before it"),
        (["--corpus", "empty"], "no corpus files"),
        (["--corpus", "*.txt"], "no such file"),
        (["--corpus", ""], "empty"),
    ],
)
def test_what_needs_sentences_is_refused(scored, cli, arguments, message):
    Path("empty").mkdir()
    result = cli("score", "flea market", *arguments)
    assert result.code
    assert message in result.err
    assert not scored


@pytest.mark.parametrize("given", [{"corpus": []}, {"sentences": []}, {"compounds": []}])
def test_an_empty_argument_is_an_error(scored, given):
    with pytest.raises(NcdbError):
        ncdb.score(**{"compounds": "flea market"} | given)
    assert not scored


def test_the_evidence_has_reasons_and_no_sentences(scored, cli):
    assert cli("score", "tea cup", "--explain").out.splitlines() == [
        "tea cup (tea + cup): 7.00; head 7.00, modifier 7.00",
        "  From the words alone.",
        "  More literal because it is <long> (+1.00).",
    ]
    assert cli("score", "tea cup", "--out", "page.html").code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "it is &lt;long&gt;" in page
    assert "words alone" in page
    assert "literal sentence" not in page


def test_calibration_scores_the_rated_words_too(scored):
    [row] = ncdb.score("flea market", calibrate=rate("r.csv", CUPS)).to_pylist()
    assert row["compound_score"] == pytest.approx(22)


def test_runs_without_sentences_differ_only_by_language(tmp_path, scored):
    def store(name, **options):
        sample = Sample.without_corpus([Compound(name, *name.split())])
        return Driver(Multilingual(MethodOptions())).store_as_run(
            warehouse, sample, None, Inputs(**options), False
        )

    with updating(tmp_path / "w.duckdb") as warehouse:
        assert store("tea cup") == store("flea market", seed=3, max_sequences=5) == "words"
        assert store("carte blanche", language="fr") == "words-2"
        assert not stored_sample(warehouse, "words").has_corpus
        query = "select distinct compound, score, n_sequences, n_used from method_scores where run = 'words'"
        assert sorted(warehouse.rows(query)) == [("flea market", 11, 0, 0), ("tea cup", 7, 0, 0)]
        assert warehouse.rows("select n_compounds, n_sequences from runs order by run") == [(2, 0), (1, 0)]


def test_ratings_without_a_run_reach_the_leaderboard_compare_and_the_report(scored, cli, tiny_model):
    assert "ncdb methods" in cli("ratings", rate("cups.csv", CUPS)).out
    result = cli("methods", "--add", f"mine={rate('mine.csv', CUPS, 'score')}", "--format", "csv")
    assert {row["method"]: float(row["rho"]) for row in result.rows} == {"mine": 1, "multilingual": 1}
    assert "words alone" in result.err
    compared = cli("compare", "mine", "multilingual", "--format", "csv")
    assert compared.rows[0]["n_compounds"] == "12"
    assert "words alone" in compared.err
    page = ncdb.report().read_text(encoding="utf-8")
    assert "words alone" in page
    assert "Not found" not in page
    refused = cli("methods", "--method", "paper", "--model", tiny_model)
    assert (refused.code, len(scored)) == (1, 1)
    assert "paper needs sentences" in refused.err
    cli("ratings", rate("cups.csv", [*CUPS, "flea market"]))
    assert ("words", "multilingual", 13) in [
        (row["run"], row["method"], row["n_compounds"]) for row in ncdb.leaderboard().to_pylist()
    ]


def test_two_method_files_of_one_name_are_refused(scored, cli):
    cli("ratings", rate("cups.csv", CUPS))
    for folder in map(Path, "ab"):
        folder.mkdir()
        shutil.copy(SHIPPED, folder / "mine.json")
    with pytest.raises(NcdbError, match='Two methods would be called "mine"'):
        ncdb.leaderboard(method=["a/mine.json", "b/mine.json"])


def test_a_set_that_the_load_does_not_cover_gets_a_run_of_its_own(scored, cli, tmp_path):
    load = load_random(DEFAULT_PATH, *write_inputs(tmp_path)).run
    cli("ratings", rate("cups.csv", CUPS))
    assert ncdb.leaderboard(rating_set="cups")["run"].to_pylist() == ["words"]
    assert rows("select selected_run()") == [(load,)]
    assert ncdb.compare("multilingual", "multilingual", rating_set="cups")["n_compounds"].to_pylist() == [12]
    # One compound in common with the load is no cover.
    cli(
        "ratings",
        rate("more.csv", [*CUPS, rows(f"select compound from compounds where run = '{load}'")[0][0]]),
    )
    [row] = ncdb.leaderboard(rating_set="more").to_pylist()
    assert (row["run"], row["coverage"]) == ("words-2", 1)


def test_a_few_scored_words_do_not_stand_for_the_whole_set(scored, cli):
    cli("ratings", rate("cups.csv", CUPS))
    ncdb.score(CUPS[:2], db=DEFAULT_PATH)
    assert ncdb.leaderboard()["coverage"].to_pylist() == [1]
    ncdb.score(CUPS, db=DEFAULT_PATH)
    assert ncdb.leaderboard()["run"].to_pylist() == ["words"]


def test_rated_sentences_are_not_scored_from_the_words(scored, cli):
    Path("uses.csv").write_text(
        "compound,sentence,rating\ntea cup,A tea cup fell.,5\ntea cup,No tea cup.,1\n"
    )
    assert "words alone" not in cli("ratings", "uses.csv").out
    assert (len(ncdb.leaderboard()), scored) == (0, [])


def test_foreign_ratings_need_their_language_once_and_get_its_heads(scored, cli):
    cli("ratings", rate("pt.csv", ["pão duro", "disco voador", "alto mar"]))
    assert "--language" in cli("methods").err
    added = cli("methods", "--add", f"mine={rate('mine.csv', ['pão duro', 'alto mar'], 'score')}")
    assert (added.code, rows("from runs")) == (0, [])
    assert "--language" in added.err
    ncdb.leaderboard(language="pt")
    ncdb.leaderboard()
    [(language, compounds)] = scored
    assert (language, [item.head for item in compounds]) == ("pt", ["mar", "disco", "pão"])
