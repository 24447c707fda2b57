"""What users stored with a release opens whole. tests/releases/pin.py recorded it for each format."""

import json
import shutil
import tarfile
from pathlib import Path

import duckdb
import numpy as np
import pytest
from scipy import stats
from test_format import describe_tables

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.methods.multilingual.weights import earlier_training
from ncdb.warehouse.sql import SQL_FOLDER, read_sql

RELEASES = Path(__file__).parents[1] / "releases"
MANUAL = "".join(page.read_text(encoding="utf-8") for page in RELEASES.parents[1].glob("docs/*.md"))
# CHANGELOG.md says why these are gone.
SECOND_TEST = ["gain", "gain_low", "gain_high", "p_value"]
# The label set "sample" is now a rating set too, which no run need cover, and its classifiers are methods.
NOT_ADDED = {
    '"rating_set"': "rating_set is distinct from 'sample'",
    '"run"': "run is not null",
    '"kind"': "kind != 'classifier'",
}
CORRECTED = {
    "leaderboard": [*SECOND_TEST, "difference", "p", "against"],
    "ablation_tests": ["p_value", "p_adjusted", "beyond_noise"],
}


@pytest.fixture(scope="module", params=[1, 2], ids="format {}".format)
def unpacked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / str(request.param)
    with tarfile.open(RELEASES / folder.name / "warehouse.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def only_format(number):
    return pytest.mark.parametrize("unpacked", [number], indirect=True)


@pytest.fixture
def db(unpacked, tmp_path):
    return Path(shutil.copy(unpacked / "w.duckdb", tmp_path))


def digests(connection, relations):
    """For each relation, its number of rows and a hash of them that rounding errors don't change."""
    return {
        name: connection.execute(
            f"select count(*), sum(hash(row({', '.join(columns)}))) from {name} where "
            + " and ".join(["true", *filter(None, map(NOT_ADDED.get, columns))])
        ).fetchall()
        for name, columns in relations.items()
    }


@pytest.fixture(scope="module")
def released(unpacked):
    """The columns and rows of each view that the manual names, by the file's own definitions.

    Intervals and tests are left out, since they are computed again under today's rules.
    """
    query = """
        select view_name, list(
            if(data_type in ('DOUBLE', 'FLOAT'), 'round("{0}"::double, 5) + 0', '"{0}"').format(column_name)
        )
        from duckdb_views() as views join duckdb_columns() on view_name = table_name
        where not views.internal and data_type != 'DOUBLE[]' and not ends_with(column_name, '_draw')
            and not regexp_matches(column_name, '(^|_)(low|high)$')
            and not list_contains(?, view_name || '.' || column_name)
        group by all
    """
    with duckdb.connect(unpacked / "w.duckdb", read_only=True) as connection:
        corrected = [f"{view}.{column}" for view, columns in CORRECTED.items() for column in columns]
        views = connection.execute(query, [corrected]).fetchall()
        relations = {name: columns for name, columns in views if f"`{name}`" in MANUAL}
        assert len(relations) > 40
        tables = [name for (name,) in connection.execute("select table_name from duckdb_tables()").fetchall()]
        assert all(connection.table(name).limit(1).fetchall() for name in tables)
        return relations, digests(connection, relations)


def test_an_older_format_reads_whole_and_reading_changes_nothing(cli, db, released):
    before = db.read_bytes()
    with ncdb.connect(db) as connection:
        assert digests(connection, released[0]) == released[1]
    board = cli("query", "sql/leaderboard.sql", "--run", "small", "--db", db, "--format", "csv").rows
    assert {"grid", "paper", "fitted", "unfitted", "static:random"} <= {row["method"] for row in board}
    assert all(row["low"] for row in board)
    assert {row["has_seen_ratings"] for row in board if row["method"] == "fitted"} == {"True"}
    assert len(ncdb.compare("fitted", "grid", run="small", db=db)) == 3
    of_sentences = ncdb.leaderboard(db=db, run="sentences", no_encode=True).to_pylist()
    assert [row["low"] < row["rho"] for row in of_sentences if row["method"] == "grid"] == [True]
    of_labels = ncdb.leaderboard(db=db, rating_set="sample", no_encode=True).to_pylist()
    assert "sim(h,c):random" in {row["method"] for row in of_labels if row["measure"] == "auc"}
    assert db.read_bytes() == before


@only_format(2)
def test_no_interval_or_test_of_the_old_rules_is_served(cli, db):
    queries = [
        "select p from leaderboard where method = 'paper' and run = 'small' order by target",
        "select low from leaderboard where method = 'paper' and run = 'small' order by target",
        "select low from best_statistics where run = 'small' order by target",
        "select avg(p_value) from ablation_tests where run = 'small'",
    ]

    def answers(connection):
        return [[value for (value,) in connection.execute(query).fetchall()] for query in queries]

    with duckdb.connect(db, read_only=True) as connection:
        old = answers(connection)
    with ncdb.connect(db) as connection:
        new = answers(connection)
        query = (
            "select score, low, high, standard_error, n_used from stored_method_scores where low is not null"
        )
        score, low, high, error, n = connection.execute(query).fetchnumpy().values()
    for before, after in zip(old, new, strict=True):
        assert before != after
        assert any(after)
    margin = stats.t.ppf(0.975, n - 1) * error
    assert len(score) == 252
    np.testing.assert_allclose([low, high], np.clip([score - margin, score + margin], 0, 5), atol=1e-6)
    for query, expected in zip(queries[2:], new[2:], strict=True):
        printed = cli("query", query, "--db", db, "--format", "csv").rows
        assert [float(*row.values()) for row in printed] == pytest.approx(expected)


@only_format(2)
def test_an_open_connection_follows_the_migration(db):
    with ncdb.connect(db) as connection:
        ncdb.runs(db=db, remove="tiny")
        for relation in ("runs", "leaderboard"):
            runs = {run for (run,) in connection.execute(f"select run from {relation}").fetchall()}
            assert ("tiny" in runs, "small" in runs) == (False, True)


def test_the_first_write_migrates_all_or_nothing(cli, db, released, unpacked, tmp_path):
    with duckdb.connect(db) as connection:
        connection.execute("create table mine as select 1 as kept")
    (tmp_path / "cut.vec").write_text("a 1 2\nb 1\n")
    assert cli("vectors", tmp_path / "cut.vec", "--db", db).code == 1
    with duckdb.connect(db, read_only=True) as connection:
        assert connection.execute("from stored_format").fetchall() == [(int(unpacked.name),)]
    assert cli("label", "--min-frequency", 1, "--db", db).code == 0
    assert describe_tables(db) == describe_tables(tmp_path / "new.duckdb")
    with duckdb.connect(db, read_only=True) as connection:
        assert digests(connection, released[0]) == released[1]
        assert connection.execute("from mine").fetchall() == [(1,)]
        query = "select distinct run from leaderboard where method = 'grid' and low < rho order by all"
        assert connection.execute(query).fetchall() == [("sentences",), ("small",), ("tiny",)]
        views = connection.execute("select view_name from duckdb_views() where not internal").fetchall()
    assert {name for (name,) in views} <= {path.stem for path in SQL_FOLDER.glob("*/views/**/*.sql")}


@pytest.mark.slow
def test_compacting_migrates_for_the_stock_shell(cli, db):
    assert cli("runs", "--compact", "--db", db).code == 0
    with duckdb.connect(db, read_only=True) as connection:
        assert connection.execute(read_sql("errors")).fetchall()


def test_a_run_grows_without_being_encoded_again_and_keeps_a_retired_methods_scores(cli, db, unpacked):
    inputs = ["--ratings", unpacked / "ratings.csv", "--corpus", unpacked / "corpus.csv", "--db", db]
    options = [*inputs, "--model", unpacked / "model"]
    assert "loaded already" in cli("load", *options, "--group-by", "decade", "--max-sequences", 11).err
    retired = "from method_scores where run = 'small' and method in ('fitted', 'unfitted') order by all"
    with ncdb.connect(db) as connection:
        [(before,)] = connection.execute("select count(*) from sequences where run = 'small'").fetchall()
        # The run of rated sentences has encoded some of them with the same model.
        [(shared,)] = connection.execute(
            "select count(distinct vector_key) from stored_sequences where run in ('small', 'sentences')"
        ).fetchall()
        scores = connection.execute(retired).fetchall()
    result = cli("load", *options, "--layers", 1, "--max-sequences", 12)
    assert 'Run "small"' in result.out
    assert before < shared
    assert f"168 sentences of 14 compounds, {168 - shared} of them to encode" in result.err
    with ncdb.connect(db) as connection:
        assert connection.execute(retired).fetchall() == scores != []
        query = "select distinct n_sequences from method_scores where (run, method) = ('small', 'paper')"
        assert sorted(connection.execute(query).fetchall()) == [(10,), (12,)]


@only_format(2)
def test_a_query_on_an_older_file_is_marked_only_if_it_reads_the_ratings(db, tmp_path):
    query = "select compound, score from method_scores where (run, method, target) = ($run, 'paper', 'head')"
    (tmp_path / "plain.sql").write_text(f"{query} and n_sequences = 11")
    board = ncdb.leaderboard(db=db, add={"plain": tmp_path / "plain.sql"}, no_encode=True).to_pylist()
    seen = {row["method"]: row["has_seen_ratings"] for row in board}
    assert (seen["plain"], seen["idea"], seen["mine"]) == (False, False, True)


@pytest.mark.slow
@only_format(2)
def test_the_earlier_defaults_scores_stay_marked_and_apart_from_todays(cli, db, unpacked):
    def marked_runs():
        query = "select run from method_sources where method = 'multilingual' and list_has_all(fitted_on, ?)"
        with ncdb.connect(db) as connection:
            return {run for (run,) in connection.execute(query, [earlier_training()]).fetchall()}

    before = marked_runs()
    assert {"small", "scores"} <= before
    assert "Encoding" in cli("methods", "--run", "small", "--db", db).err
    options = ["--corpus", unpacked / "corpus.csv", "--max-sequences", 2, "--group-by", "decade", "--db", db]
    notes = cli("score", *options, "--no-plurals", "--no-spellings").err
    assert 'as run "scores-' in notes
    assert marked_runs() == before - {"small"}


@pytest.mark.slow
@only_format(1)
@pytest.mark.parametrize("name", ["leaderboard", "method_errors"])
def test_a_users_own_table_keeps_a_name_that_a_later_view_has(cli, db, name):
    with duckdb.connect(db) as connection:
        connection.execute(f"create table {name} as select 'mine' as whose")
    for _ in range(2):
        assert cli("query", f"from {name}", "--db", db, "--format", "csv").rows == [{"whose": "mine"}]
        assert cli("label", "--min-frequency", 1, "--db", db).code == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paper", "method.json"])
def test_a_released_method_keeps_its_numbers(name):
    pinned = json.loads((RELEASES / "2" / "scores.json").read_text())[name]
    method, corpus = RELEASES / "2" / name if "." in name else name, SAMPLE_FOLDER / "sentences.tsv"
    compounds = ncdb.score(pinned["compounds"]["compound"][::3], corpus, method=method)
    for column, values in pinned["compounds"].items():
        now, then = compounds[column].to_pylist(), values[::3]
        # Intervals have since been widened to hold their level.
        if column.endswith(("_low", "_high")):
            assert (sum(now) < sum(then)) == column.endswith("_low"), column
        else:
            assert now == pytest.approx(then, abs=1e-4), column
    uses = ncdb.score(["flea market", "red herring"], corpus, method=method, per_sentence=True)
    for column, values in pinned["sentences"].items():
        assert uses[column].drop_null().to_pylist() == pytest.approx(values, abs=1e-4), column


@only_format(2)
@pytest.mark.parametrize("name", ["kernel.safetensors", "network.safetensors"])
def test_a_saved_classifier_keeps_its_numbers(cli, db, unpacked, name):
    pinned = json.loads((RELEASES / "2" / "predictions.json").read_text())[name]
    options = ["--compounds", unpacked / "all.csv", "--db", db, "--format", "json"]
    predicted = json.loads(cli("classify", "--load", unpacked / name, *options).out)
    assert predicted == [pytest.approx(row, abs=1e-5) for row in pinned]


@pytest.mark.slow
@only_format(2)
def test_a_file_opens_whole_though_its_user_took_every_name_that_is_new(cli, db, unpacked, tmp_path):
    expected = ncdb.leaderboard(db=unpacked / "w.duckdb", no_encode=True)
    with duckdb.connect(db) as connection:
        old = {name for (name,) in connection.execute("show tables").fetchall()}
        old |= {
            name for (name,) in connection.execute("select function_name from duckdb_functions()").fetchall()
        }
        files = [*SQL_FOLDER.glob("*/views/**/*.sql"), *SQL_FOLDER.glob("*/derived/*.sql")]
        new = {file.stem for file in files} - old
        for name in new:
            connection.execute(f"create table {name} as select 'my' as x; create macro {name}(x) as x || '!'")
    mine = " union ".join(f"select {name}(x) as whose from {name}" for name in new)
    for _ in ("before the migration", "after it"):
        assert cli("query", mine, "--db", db, "--format", "csv").rows == [{"whose": "my!"}]
        board = ncdb.leaderboard(db=db, no_encode=True)
        assert board["p"].to_pylist() == pytest.approx(expected["p"].to_pylist())
        assert ncdb.report(db=db, out=tmp_path / "report").exists()
        assert cli("runs", "--compact", "--db", db).code == 0
        assert cli("label", "--min-frequency", 1, "--db", db).code == 0
    with duckdb.connect(db) as connection:
        connection.execute("alter table rated_items rename to my_items; drop macro method_id")
    assert cli("query", "select rating, method_id('a', 'b') from rated_items", "--db", db).code == 0
