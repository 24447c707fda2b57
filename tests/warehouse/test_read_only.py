"""A user's SQL writes no file, and a method in SQL is marked if it owes anything to the ratings."""

import io
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest
from synthetic import load_random, write_inputs

import ncdb
from ncdb.evaluation.leaderboards import updating


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A run with the score files `plain`, `seen`, which is marked, and `trained`, which has a probe."""
    folder = tmp_path_factory.mktemp("read_only")
    db, (ratings, corpus) = folder / "w.duckdb", write_inputs(folder, n_compounds=6, n_sentences=2)
    load_random(db, ratings, corpus, layers=(1, 1), max_sequences=2)
    names = [line.partition("\t")[0] for line in ratings.read_text().splitlines()[1:]]
    for step, name in enumerate(["plain", "seen", "trained"], 2):
        rows = (f"{compound},{place * step % 7}\n" for place, compound in enumerate(names))
        (folder / f"{name}.csv").write_text("compound,score\n" + "".join(rows))
    add = {name: folder / f"{name}.csv" for name in ("plain", "seen", "trained")}
    ncdb.leaderboard(db=db, add=add, seen="seen", no_encode=True)
    with updating(db) as warehouse:
        warehouse.execute("update stored_methods set fitted_on = ['a hash'] where method = 'trained'")
        warehouse.execute(
            """
            insert into stored_signals by name
            select run, compound, sequence, 'trained@1' as reader, unnest(['cosine', 'probe_use']) as signal,
                hash(compound) % 99 as value
            from stored_sequences
            """
        )
    return folder


@pytest.fixture(autouse=True)
def folder(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("w.duckdb", "other.duckdb"):
        shutil.copy(study / "w.duckdb", name)
    shutil.copy(study / "plain.csv", tmp_path)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("copy (from runs) to 'other.duckdb'", "--out"),
        ("/* mine */ COPY runs\nTO 'other.duckdb' (format csv)", "--out"),
        ("copy(from runs)to'other.duckdb'", "--out"),
        ("explain analyze copy runs to 'other.duckdb'", "--out"),
        ("prepare p as copy runs to 'other.duckdb'; execute p", "--out"),
        ("with done as (copy runs to 'other.duckdb') select 1", "--out"),
        ("copy (pivot runs on model) to 'other.duckdb'", "--out"),
        ("export database '.'", "--out"),
        ("import database '.'", "--out"),
        ("attach 'other.duckdb' as o; delete from o.stored_ratings", "read-only"),
        ("attach 'other.duckdb' as o (type duckdb) -- é\n; drop table o.stored_ratings", "read-only"),
        ("attach 'other.duckdb' as o (read_write); delete from o.stored_ratings", "read-only"),
        ("attach 'other.duckdb' as o (READ_ONLY false); delete from o.stored_ratings", "read-only"),
        ("attach 'new.duckdb'", "does not exist"),
        ("set log_query_path = 'other.duckdb'; select 1", "locked"),
        ("set profiling_output = 'other.duckdb'; pragma enable_profiling; select 1", "locked"),
        ("call enable_profiling(save_location = 'plain.csv'); select 1", "locked"),
        ("call enable_logging(storage = 'file', storage_path = 'plain.csv'); select 1", "locked"),
        ("set temp_directory = 'spill'", "locked"),
        ("reset lock_configuration", "locked"),
    ],
)
def test_a_query_writes_nothing(cli, sql, message):
    before = contents()
    result = cli("query", sql, "--db", "w.duckdb")
    assert (result.code, contents()) == (1, before)
    assert message in result.err


def test_the_shell_writes_nothing_and_goes_on(cli, monkeypatch):
    before = contents()
    script = "copy runs to 'other.duckdb';\nset log_query_path = 'other.duckdb';\nselect 6 * 7;"
    monkeypatch.setattr("sys.stdin", io.StringIO(script))
    assert "42" in cli("shell", "--db", "w.duckdb").out
    assert contents() == before


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) as n from 'plain.csv'",
        "attach 'other.duckdb' as o; select count(*) as n from o.stored_compounds",
        "attach 'other.duckdb' (read_only); select count(*) as n from other.stored_compounds",
        "attach ':memory:' as m; create table m.t as select 6 as n; from m.t",
        "create temp table t (a text, b int); copy t from 'plain.csv' (header); select count(*) as n from t",
        "create temp macro twice(x) as 2 * x; set variable v = 3; select twice(getvariable('v')) as n",
        "set threads = 1; set memory_limit = '1GB'; select 6 as n",
        "select 6 as n from (select 'copy a to b' as copy) where copy similar to 'c.*' -- export database",
    ],
)
def test_a_query_reads_files_and_keeps_temporary_things(cli, sql):
    before = contents()
    assert cli("query", sql, "--db", "w.duckdb", "--format", "csv").rows == [{"n": "6"}]
    assert contents() == before


def add_method(sql):
    Path("idea.sql").write_text(sql)
    ncdb.leaderboard(db="w.duckdb", add={"new": "idea.sql"}, no_encode=True)
    with ncdb.connect("w.duckdb") as connection:
        return connection.execute(
            "select reads_ratings, fitted_on from stored_methods where method = 'new'"
        ).fetchone()


SCORES = "select compound, avg(score) as score from {} where target = 'compound' and {} group by all"
SIGNALS = "select compound, avg(value) as score from method_signals where signal = '{}' group by all"
CLEAN, READS, TRAINED = (False, []), (True, []), (False, ["a hash"])


@pytest.mark.parametrize(
    ("sql", "marks"),
    [
        (
            "set variable r = (select map(list(compound), list(rating)) from ratings where target = 'head');"
            "select compound, getvariable('r')[compound] as score from compounds",
            READS,
        ),
        (
            "set variable k = 2; select compound, hash(compound) % getvariable('k') as score from compounds",
            CLEAN,
        ),
        (SCORES.format("method_scores", "method = 'plain'"), CLEAN),
        (SCORES.format("method_scores", "method = 'paper'"), CLEAN),
        (SCORES.format("method_scores", "method = 'seen'"), READS),
        (SCORES.format("method_scores", "method in ('plain', 'seen')"), READS),
        (SCORES.format("method_scores", "method in ('plain', 'trained')"), TRAINED),
        (SCORES.format("scores_per_run", "method = 'grid'"), READS),
        (
            SCORES.format("warehouse.stored_method_scores natural join stored_methods", "method = 'seen'"),
            (True, ["a hash"]),
        ),
        (SIGNALS.format("cosine"), CLEAN),
        (SIGNALS.format("probe_use"), TRAINED),
    ],
)
def test_a_method_gets_the_marks_of_what_it_reads(sql, marks):
    assert add_method(sql) == marks


@pytest.mark.parametrize(
    "source",
    ["'plain.csv'", "read_csv('plain.csv')", "read_duckdb('w.duckdb', table_name = 'stored_ratings')"],
)
def test_a_method_reads_no_files(source):
    with pytest.raises(ncdb.NcdbError, match="no files"):
        add_method(f"from {source}")


def test_a_method_is_marked_in_a_warehouse_of_an_earlier_release():
    with tarfile.open(Path(__file__).parents[1] / "releases/2/warehouse.tar.xz") as archive:
        archive.extract("w.duckdb", filter="data")
    reads_ratings, fitted_on = add_method(
        SCORES.format("method_scores", "run = 'small' and method = 'multilingual'")
    )
    assert (reads_ratings, len(fitted_on)) == (False, 348)


def test_a_users_own_copy_of_a_warehouse_can_be_written_to():
    duckdb.connect().execute(
        "attach 'w.duckdb' (read_only); attach 'mine.duckdb'; copy from database w to mine"
    ).close()
    board = ncdb.leaderboard(db="mine.duckdb", add={"again": "plain.csv"}, no_encode=True)
    assert "again" in board["method"].to_pylist()
