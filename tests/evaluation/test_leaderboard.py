"""`ncdb methods`: the user's methods in a warehouse, beside the grid and static vectors."""

import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from synthetic import letters, load_random, write_inputs

import ncdb
from ncdb.cli.main import main
from ncdb.stats.cosine import cosine
from ncdb.warehouse.views import create_views

PER_SENTENCE = (
    "select compound, sequence, length(text) + position / 100 as score from sequences where run = $run"
)


def rows(db, query, *values):
    """On a plain connection: no view needs ncdb's functions."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.execute(query, values).fetchall()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    db, generator = folder / "w.duckdb", np.random.default_rng(0)
    ratings, corpus = write_inputs(folder / "gold", n_compounds=25, n_sentences=6)
    load_random(db, ratings, corpus, layers=(1, 1), max_sequences=2, run="small")
    load_random(db, ratings, corpus, max_sequences=6, group_by="decade", run="big")
    gold = pd.read_csv(ratings, sep="\t")
    mine = gold[["compound"]].assign(score=gold.compound_rating + generator.normal(size=25))
    mine[3:].to_csv(folder / "mine.csv", index=False)
    words = [word.replace(" ", "_") for name in gold.compound for word in (name, *name.split())]
    (folder / "glove.txt").write_text(
        "".join(f"{w} {' '.join(map(str, generator.normal(size=3)))}\n" for w in words)
    )
    (folder / "heads.csv").write_text(
        "head,ambiguity\n" + "".join(f"head{letters(n)},{n}\n" for n in range(25))
    )
    (folder / "long.sql").write_text(PER_SENTENCE)
    for command in (["vectors", folder / "glove.txt"], ["properties", "--table", folder / "heads.csv"]):
        assert main([*map(str, command), "--db", str(db)]) == 0
    add = {"mine": folder / "mine.csv", "idea": "sql/my_method.sql", "long": folder / "long.sql"}
    ncdb.leaderboard(db=db, add=add, no_encode=True)
    return folder


@pytest.fixture
def db(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(study / "w.duckdb", tmp_path))


@pytest.fixture
def methods(cli, db):
    return lambda *options: cli("methods", "--no-encode", "--db", db, "--format", "csv", *options)


def test_one_leaderboard_holds_every_kind_of_method_with_scipys_rho(cli, db):
    board = cli("query", "sql/leaderboard.sql", "--db", db, "--format", "csv").rows
    of_compounds = {row["method"]: row for row in board if row["target"] == "compound"}
    assert set(of_compounds) == {
        "grid",
        "paper",
        "mine",
        "idea",
        "long",
        "static:glove",
        "static-words:glove",
    }
    ratings = dict(rows(db, "select compound, rating from ratings where target = 'compound'"))
    query = (
        "select compound, score from method_scores where run = 'big' and target = 'compound' and method = ?"
    )
    scores = {name: dict(rows(db, query, name)) for name in ("paper", "mine", "idea", "long")}
    scores["static:glove"] = dict(
        rows(db, "select compound, score from static_scores where estimate = 'cos(c,m+h)'")
    )
    for name, values in scores.items():
        row = of_compounds[name]
        assert (float(row["rho"]), int(row["n_compounds"])) == pytest.approx(
            reference.correlation(values, ratings)
        )
    [(held_out, best_low)] = rows(
        db, "select held_out_rho, low from best_statistics where run = 'big' and target = 'compound'"
    )
    grid = {name: float(of_compounds["grid"][name]) for name in ("low", "rho", "high")}
    assert grid["rho"] == pytest.approx(held_out)
    assert grid["low"] < min(grid["rho"], best_low) < grid["high"]
    assert (board[0]["method"], board[0]["coverage"]) == ("mine", "0.88")


def test_a_file_gets_the_same_figures_with_a_warehouse_and_without(db, study):
    [alone] = ncdb.evaluate(study / "mine.csv", ratings=study / "gold/ratings.tsv").to_pylist()
    stored = ncdb.leaderboard(db=db, no_encode=True).to_pylist()[0]
    assert {name: stored[name] for name in alone} == pytest.approx(alone)
    assert set(stored) - set(alone) == {"run", "rating_set"}


def test_the_template_computes_a_setting_of_the_sweep(db):
    pairs = rows(
        db,
        """
        select mine.score, scores.score from method_scores as mine join scores using (run, compound)
        where method = 'idea' and setting_text(scores) = '1-2 avg 3 6 '
            || map {'compound': 'comb', 'head': 'head', 'modifier': 'modif'}[target] || '-cont token'
        """,
    )
    assert len(pairs) == 75
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-5)


def test_any_two_are_compared_with_a_warning_where_they_differ(cli, db):
    result = cli("compare", "mine", "idea", "--db", db, "--format", "csv")
    [row] = result.rows
    [(difference, p)] = rows(
        db, "select difference, p from leaderboard where method = 'idea' and target = 'compound'"
    )
    assert float(row["difference"]) == pytest.approx(-difference)
    assert float(row["p_value"]) < p <= 21 * float(row["p_value"])
    assert "22 and 25 of those rated" in result.err
    assert (
        "up to 6 sentences for each compound, and the other up to 2"
        in cli("compare", "idea", "small:paper", "--db", db).err
    )
    assert "sizes differ" not in cli("compare", "idea", "grid", "--db", db).err
    assert len(ncdb.compare("static:glove", "small", db=db)) == 3
    assert (
        "nor a method (grid, mine, paper,"
        in cli("compare", "idea", "paper", "--run", "small", "--db", db).err
    )


def test_every_method_has_errors_bands_subsets_and_groups(cli, db):
    def query(name, *options):
        return cli("query", f"sql/{name}.sql", *options, "--db", db, "--format", "csv").rows

    errors = query("errors", "--param", "method=mine")
    sizes = [abs(float(row["rank_error"])) for row in errors]
    assert (len(sizes), sizes) == (22, sorted(sizes, reverse=True))
    scores, ratings = ({row["compound"]: float(row[name]) for row in errors} for name in ("score", "rating"))
    subsets = {
        ("method_bands", "subset", "ambiguity high"): "from splits where run = 'big' and band = 'high'",
        ("method_subsets", "value", "part1"): "from ratings where subset = 'part1'",
    }
    for (name, column, value), members in subsets.items():
        [row] = (row for row in query(name) if (row["method"], row[column]) == ("mine", value))
        chosen = {compound: scores.get(compound) for (compound,) in rows(db, f"select compound {members}")}
        assert (float(row["rho"]), int(row["n_compounds"])) == pytest.approx(
            reference.correlation(chosen, ratings)
        )
    first = query("groups", "--param", "method=long", "--param", "compound=moda heada")[0]
    [(mean,)] = rows(
        db,
        "select avg(length(text) + position / 100) from sequences "
        "where run = 'big' and compound = 'moda heada' and decade = '1990'",
    )
    assert (float(first["compound_score"]), first["scale"]) == (pytest.approx(mean), "that of long.sql")


def test_a_method_that_reads_the_ratings_is_marked(methods, study):
    Path("cheat.sql").write_text(
        "create temp table t as from best_settings; select compound, score from scores natural join t "
        "where run = $run and target = 'head'"
    )
    result = methods("--add", "cheat=cheat.sql", "--add", f"tuned={study / 'mine.csv'}", "--seen", "tuned")
    assert {row["method"] for row in result.rows if row["has_seen_ratings"] == "True"} == {"cheat", "tuned"}
    assert "favours" in result.err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("new=bad.csv", "compound,score\nmoda heada,1\nmoda heada,2\n", "bad.csv, line 3:"),
        ("new=bad.csv", "compound,score\nflea market,1\n", "none of the rated compounds"),
        ("mine=bad.csv", "compound,score\nmoda heada,1\n", "--remove mine"),
        ("paper=bad.csv", "compound,score\nmoda heada,1\n", "is taken"),
        ("small=bad.csv", "compound,score\nmoda heada,1\n", "is taken"),
        ("new=bad.sql", "-- mine\nselect compound,\n  nothing from compounds", "bad.sql, line 3:"),
        ("new=bad.sql", "set variable x = 1;\n\nselect compound\nfrom nowhere", "bad.sql, line 4:"),
        ("new=bad.sql", "select compound from compounds", "The result of bad.sql: no column for a score"),
        ("new=bad.sql", "select compound, 1 as score from compounds", "bad.sql, result row 26:"),
        ("new=bad.sql", "select compound, 'high' as score from compounds", "is not a number"),
        ("new=bad.sql", "delete from stored_ratings; select 1", "not DELETE"),
        ("new=bad.sql", "copy (select 1) to 'w.duckdb'", "not COPY"),
        ("new=bad.sql", "create table t as select 1; select 1", "read-only"),
        ("new=bad.sql", "set log_query_path = 'w.duckdb'; select 1", "locked"),
    ],
)
def test_bad_methods_get_a_message_and_store_nothing(methods, db, study, name, text, message):
    Path(name.partition("=")[2]).write_text(text)
    before = db.read_bytes()
    result = methods("--add", f"good={study / 'mine.csv'}", "--add", name)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
    assert db.read_bytes() == before


def test_methods_and_sets_can_be_removed_or_replaced(cli, methods, db):
    Path("new.csv").write_text("compound,head_score\nmoda heada,1\nmodb headb,2\n")
    assert cli("vectors", "--remove", "glove", "--db", db).code == 0
    assert methods("--remove", "new", "--add", "new=new.csv").code == 0
    board = methods("--remove", "idea", "--remove", "new", "--remove", "mine", "--add", "mine=new.csv").rows
    assert {row["method"] for row in board} == {"grid", "paper", "long", "mine"}
    assert [row["target"] for row in board if row["method"] == "mine"] == ["head"]
    assert {row["against"] for row in board} <= {"grid", "paper", "long"}
    assert "`ncdb runs --remove`" in methods("--remove", "paper").err
    assert "This warehouse has: gold" in cli("ratings", "--remove", "silver", "--db", db).err
    assert cli("ratings", "--remove", "gold", "--db", db).code == 0
    assert rows(db, "select (select count(*) from correlations), (select count(*) from word_vectors)") == [
        (0, 0)
    ]
    assert "no rated compounds" in methods().err
    Path("labels.csv").write_text("compound,label\nflea market,nc\n")
    assert cli("label", "--labels", "labels.csv", "--db", db).code == 0
    assert cli("label", "--remove", "labels", "--db", db).code == 0
    assert rows(db, "from stored_labels") == []


def test_a_users_methods_outlast_a_runs_growth_and_a_files_its_removal(cli, db, study):
    load_random(db, study / "gold/ratings.tsv", study / "gold/corpus.tsv", max_sequences=7, group_by="decade")
    assert cli("compare", "idea", "paper", "--db", db, "--format", "csv").rows[0]["n_compounds"] == "25"
    for run in ("big", "small"):
        assert cli("runs", "--remove", run, "--db", db).code == 0
    board = cli("query", "sql/leaderboard.sql", "--db", db, "--format", "csv").rows
    assert {row["method"] for row in board if row["low"]} == {"mine", "static:glove", "static-words:glove"}


def test_rated_sentences_get_a_held_out_choice_that_keeps_compounds_whole(tmp_path):
    db, uses = tmp_path / "w.duckdb", pd.read_csv(write_inputs(tmp_path, 16, 5)[1], sep="\t")
    uses.assign(rating=range(80)).to_csv(tmp_path / "first.csv", index=False)
    load_random(db, tmp_path / "first.csv", None)
    query = """
        select compound, text as sentence, (score > median(score) over ())::int as rating
        from sequence_scores natural join sequences
        where (first_layer, last_layer, pooling, estimate) = (2, 2, 'avg', 'head-cls')
    """
    planted = pd.DataFrame(rows(db, query), columns=["compound", "sentence", "rating"])
    planted.to_csv(tmp_path / "planted.csv", index=False)
    assert main(["ratings", str(tmp_path / "planted.csv"), "--db", str(db)]) == 0
    grid, paper = ncdb.leaderboard(db=db, rating_set="planted", no_encode=True).to_pylist()
    assert (grid["method"], grid["level"], grid["n_sentences"], grid["n_compounds"]) == (
        "grid",
        "sentence",
        80,
        16,
    )
    assert (grid["auc"], grid["auc_within"]) == pytest.approx((1, 1))
    assert paper["auc_low"] < 0.5 < paper["auc_high"]
    [test] = ncdb.compare("grid", "paper", db=db, rating_set="planted").to_pylist()
    assert (test["first_rho"], test["difference"]) == pytest.approx((grid["rho"], -paper["difference"]))
    assert test["auc_p"] < 0.001


def test_a_setting_that_scores_few_compounds_cannot_be_the_best(tmp_path):
    db, (ratings, corpus) = tmp_path / "w.duckdb", write_inputs(tmp_path, 30, 4)
    header, *lines = corpus.read_text().splitlines(keepends=True)
    corpus.write_text("".join([header, *lines[:20], *lines[20::2]]))
    load_random(db, ratings, corpus, max_sequences=2)
    assert rows(db, "select distinct arg_max(n_compounds, rho) from correlations group by target") == [(5,)]
    assert rows(db, "select min_length from best_settings union select min_length from held_out_choices") == [
        (3,)
    ]


def test_the_demos_best_settings_have_their_sentences(demo_db):
    query = "select min(n_filled) from best_settings join sample_sizes using (run, min_length, n_sequences)"
    assert rows(demo_db, query) == [(40,)]


def test_equal_ratings_are_named_as_the_cause(cli, db, tmp_path):
    (tmp_path / "flat.csv").write_text("compound,rating\nmoda heada,2\nmodb headb,2\nmodc headc,2\n")
    result = cli("ratings", tmp_path / "flat.csv", "--db", db)
    assert "all equal" in result.out + result.err


@pytest.fixture(scope="module")
def macros():
    with duckdb.connect() as connection:
        create_views(connection, ["spearman"])
        yield connection


@given(st.lists(st.tuples(*[st.none() | st.sampled_from([-1.5, 0.0, 2.0, 7.0])] * 2), max_size=40))
def test_spearman_in_sql_is_scipys(macros, pairs):
    left, right = ([pair[side] for pair in pairs] for side in (0, 1))
    query = "select spearman(x, y) from (select unnest(?::double[]) as x, unnest(?::float[]) as y)"
    expected = reference.correlation(dict(enumerate(left)), dict(enumerate(right)))[0]
    assert macros.execute(query, [left, right]).fetchall() == [(pytest.approx(expected),)]


@given(st.lists(st.lists(st.integers(-2, 2), min_size=3, max_size=3), min_size=2, max_size=2))
def test_the_cosine_in_sql_is_that_in_numpy(macros, pair):
    [(value,)] = macros.execute("select static_cosine(?, ?)", pair).fetchall()
    np.testing.assert_allclose(np.array(value, float), cosine(*np.array(pair)), atol=1e-12)
