import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import duckdb
import openpyxl
import pyarrow.parquet
import pytest
from scipy.stats import spearmanr
from synthetic import load_random, write_inputs

import ncdb
from ncdb.warehouse.connection import open_for_writing
from ncdb.warehouse.sql import SQL_FOLDER


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")
    for model, n_compounds in [("older", 5), ("newer", 7)]:
        load_random(
            folder / "w.duckdb", *write_inputs(folder / model, n_compounds), model=model, layers=(1, 1)
        )
    return folder / "w.duckdb"


@pytest.fixture
def query(cli, db):
    return lambda *arguments: cli("query", *arguments, "--db", db)


def test_a_file_a_string_and_standard_input_agree(query, tmp_path, monkeypatch):
    sql = "select count(*) as n from runs -- both"
    (tmp_path / "my query.sql").write_text(f"\ufeff{sql}\r\n;", encoding="utf-8")
    monkeypatch.setattr("sys.stdin", io.StringIO(sql))
    for source in ([sql], [tmp_path / "my query.sql"], []):
        assert query(*source, "--format", "csv").rows == [{"n": "2"}]


def test_run_selects_for_ready_queries_and_filters_nothing_else(query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert query("sql/ablation.sql", "--format", "csv").rows[0]["n_compounds"] == "7"
    assert query("sql/ablation.sql", "--run", "older", "--format", "csv").rows[0]["n_compounds"] == "5"
    own = query(
        "select count(distinct run) as n, $run as run from scores", "--run", "older", "--format", "csv"
    )
    assert own.rows == [{"n": "2", "run": "older"}]


def test_parameters_stay_text(query):
    odd = "'); drop table x; -- a=b"
    result = query(
        "select $word as a, getvariable('word') as b", "--param", f"word={odd}", "--format", "json"
    )
    assert json.loads(result.out) == [{"a": odd, "b": odd}]


def test_formats_keep_values(query, tmp_path):
    sql = """select '=1+1' as text, e'a,"b"\\nü' as odd,
        0.1::float as x, null as gap, sum(2) as n, [1, 2] as list"""
    expected = {"text": "=1+1", "odd": 'a,"b"\nü', "x": 0.1, "gap": None, "n": 2, "list": [1, 2]}
    assert json.loads(query(sql, "--format", "json").out) == [expected]
    assert query(sql, "--format", "csv").rows == [
        {k: "" if v is None else str(v) for k, v in expected.items()}
    ]
    query(sql, "--out", tmp_path / "r.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "r.parquet").to_pylist() == [
        expected | {"x": pytest.approx(0.1)}
    ]
    query(sql, "--out", tmp_path / "r.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "r.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert json.loads(query("select 'nan'::double as x", "--format", "json").out) == [{"x": None}]


def test_a_long_table_is_cut_and_says_so(query):
    result = query("select range from range(5000)")
    assert len(result.out.splitlines()) == 1002
    assert "--format csv gives all" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["selct 1"], "syntax error"),
        (["select * from corelations"], "correlations"),
        (["select $word"], "--param word=VALUE"),
        (["delete from stored_runs"], "read-only"),
        (["sql/nothing.sql"], "ablation.sql"),
        (["  "], "empty"),
        (["select 1", "--run", "other"], "has: older, newer"),
        (["select cosine([1], [1, 2])"], "widths 1 and 2"),
        (["select pool([[1]], 'max')"], "'avg' or 'sum'"),
        (["select 1", "--format", "xlsx"], "--out"),
    ],
)
def test_a_mistake_gets_one_message(query, arguments, message):
    result = query(*arguments)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
    assert "Traceback" not in result.err


def test_a_failing_query_leaves_the_old_result(query, tmp_path):
    (tmp_path / "r.csv").write_text("old")
    sql = "select case when range = 900000 then error('late') else 1 end from range(1000000)"
    result = query(sql, "--out", tmp_path / "r.csv")
    assert result.code == 1
    assert "late" in result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_unusable_warehouses_are_told_apart_and_left_alone(cli, db, tmp_path):
    (tmp_path / "text.csv").write_text("a,b\n1,2\n")
    duckdb.connect(tmp_path / "foreign.duckdb").execute("create table t (x int)").close()
    duckdb.connect(shutil.copy(db, tmp_path / "newer.duckdb")).execute(
        "update stored_format set version = 99"
    ).close()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    messages = {
        "missing.duckdb": "there is no warehouse here",
        "text.csv": "not an ncdb warehouse",
        "foreign.duckdb": "a DuckDB file but not an ncdb warehouse",
        "newer.duckdb": "format 99, from a newer ncdb",
    }
    for name, message in messages.items():
        assert message in cli("query", "select 1", "--db", tmp_path / name).err
        if name != "missing.duckdb":
            assert message in cli("demo", "--db", tmp_path / name).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_locked_warehouse_says_who_has_it(db):
    with duckdb.connect(db):
        result = subprocess.run(
            [sys.executable, "-m", "ncdb", "query", "select 1", "--db", db], capture_output=True
        )
    assert b"is locked by another program (PID" in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has a lock that outlasts another file's close"
)
def test_a_warehouse_stays_locked_until_its_last_connection_closes(db):
    write = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", db]
    with ncdb.connect(db):
        ncdb.connect(db).close()
        assert b"lock" in subprocess.run(write, capture_output=True).stderr
    assert subprocess.run(write).returncode == 0


@pytest.mark.parametrize(
    ("reason", "message"),
    [
        ("Cannot open file: Read-only file system", "or its disk is read-only"),
        ("Der Prozess kann nicht zugreifen. File is already open in duckdb.exe (PID 7)", "locked by another"),
    ],
)
def test_the_systems_reason_for_a_failed_write_is_passed_on(db, monkeypatch, reason, message):
    monkeypatch.setattr("ncdb.warehouse.connection.attach", Mock(side_effect=duckdb.IOException(reason)))
    with pytest.raises(ncdb.NcdbError, match=message):
        open_for_writing(db, wait_seconds=0)


def test_ready_queries_follow_the_tie_rule_and_the_nearest_layer(cli, tmp_path):
    db, (ratings, corpus) = tmp_path / "w.duckdb", write_inputs(tmp_path, 5)
    ratings.write_text(re.sub(r"part\d", "reddy90", ratings.read_text()))
    load_random(db, ratings, corpus, layers=(2, 3))

    def rows(*arguments):
        return cli("query", *arguments, "--db", db, "--format", "csv").rows

    best = rows(
        "select setting_text(r) as setting from ranked_settings r where place <= 5 order by target, place"
    )
    assert [row["setting"] for row in rows("sql/subset.sql")] == [row["setting"] for row in best]
    assert rows("sql/sentences.sql", "--param", "compound=moda heada") == rows(
        """
        select score, text from sequence_scores natural join sequences
        where compound = 'moda heada'
            and (first_layer, last_layer, pooling, estimate) = (2, 2, 'avg', 'comb-cont')
        order by score desc
        """
    )


@pytest.mark.parametrize(
    "start",
    [
        ["-m", "ncdb", "query", "select 1", "--db"],
        ["-c", "import ncdb, sys; ncdb.query('from runs', db=sys.argv[1])"],
    ],
)
def test_a_query_imports_nothing_heavy(db, start):
    command = [sys.executable, "-X", "importtime", *start, db]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "duckdb" in imported
    assert not imported & {"torch", "transformers", "scipy", "nltk", "matplotlib", "IPython"}


def test_the_shell_goes_on_after_a_mistake(cli, db, monkeypatch):
    script = "-- a comment\nselect ';\n' as a,\n cosine([1, 0], [1, 1]); -- done\nselct;\n"
    script += ".tables\n.read sql/best.sql\nselect 42"
    monkeypatch.setattr("sys.stdin", io.StringIO(script))
    result = cli("shell", "--db", db)
    for expected in ("0.7071", "One row per finished run", "worst", "42"):
        assert expected in result.out
    assert "syntax error" in result.err
    assert result.code == 1


def stock_shell(db, sql):
    program = shutil.which("duckdb", path=Path(sys.executable).parent)
    result = subprocess.run(
        [program, "-readonly", "-bail", "-csv", db], input=sql, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_view_is_described_and_works_in_the_stock_shell(query, db):
    views = query("sql/relations.sql", "--format", "csv").rows
    contract = {"sequences", "embeddings", "sequence_scores", "ratings", "scores", "correlations", "splits"}
    assert contract <= {view["relation"] for view in views}
    assert [view["relation"] for view in views if not view["comment"].startswith("One row")] == []
    script = "".join(f"select * from {view['relation']} limit 3;\n" for view in views)
    assert "moda heada" in stock_shell(db, script)


def test_spearman_keeps_its_ties_in_the_stock_shell(db):
    sql = "select spearman(n % 5, n * n % 7) as rho from range(300) as t(n) group by n % 11 order by n % 11;"
    groups = [range(first, 300, 11) for first in range(11)]
    expected = [spearmanr([n % 5 for n in group], [n * n % 7 for n in group])[0] for group in groups]
    assert list(map(float, stock_shell(db, sql).split()[1:])) == pytest.approx(expected)


def test_ready_queries_work_in_the_stock_shell(db):
    assert "best," in stock_shell(db, (SQL_FOLDER / "ablation.sql").read_text())
    sentences = "set variable compound = 'moda heada';" + (SQL_FOLDER / "sentences.sql").read_text()
    assert stock_shell(db, sentences).count("The moda heada") == 12
