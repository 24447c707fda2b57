"""The two promises, on what tests/releases/pin.py recorded of each release."""

import json
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest
from test_format import describe_tables

import ncdb
from ncdb.warehouse.sql import read_sql

RELEASES = Path(__file__).parents[1] / "releases"
SAMPLE = Path(ncdb.__file__).parent / "sample" / "sentences.tsv"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fitted", "unfitted", "paper"])
def test_a_released_method_keeps_its_numbers(method):
    pinned = json.loads((RELEASES / "1" / "scores.json").read_text())[method]
    compounds = ncdb.score(pinned["compounds"]["compound"][::3], SAMPLE, method=method)
    for name, values in pinned["compounds"].items():
        assert compounds[name].to_pylist() == pytest.approx(values[::3], abs=1e-4), name
    uses = ncdb.score(["flea market", "red herring"], SAMPLE, method=method, per_sentence=True)
    for name, values in pinned["sentences"].items():
        assert uses[name].drop_null().to_pylist() == pytest.approx(values, abs=1e-4), name


# The only views that are gone or changed, none of them ever documented.
INTERNAL = {"paper_estimates"}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(RELEASES / "1" / "warehouse.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def db(unpacked, tmp_path):
    return Path(shutil.copy(unpacked / "w.duckdb", tmp_path))


def digests(connection, relations):
    """For each relation, its number of rows and a hash of them that rounding errors don't change."""
    return {
        name: connection.execute(
            f"select count(*), sum(hash(row({', '.join(columns)}))) from {name}"
        ).fetchall()
        for name, columns in relations.items()
    }


@pytest.fixture(scope="module")
def released(unpacked):
    """Every view's columns and rows, by the file's own definitions."""
    query = """
        select view_name, list(
            if(data_type in ('DOUBLE', 'FLOAT'), 'round("{0}"::double, 5) + 0', '"{0}"').format(column_name)
        )
        from duckdb_views() as views join duckdb_columns() on view_name = table_name
        where not views.internal and data_type != 'DOUBLE[]' and not ends_with(column_name, '_draw')
        group by all
    """
    with duckdb.connect(unpacked / "w.duckdb", read_only=True) as connection:
        relations = {
            name: columns for name, columns in connection.execute(query).fetchall() if name not in INTERNAL
        }
        tables = [name for (name,) in connection.execute("select table_name from duckdb_tables()").fetchall()]
        assert all(connection.table(name).limit(1).fetchall() for name in tables)
        return relations, digests(connection, relations)


def test_format_1_reads_whole_and_reading_changes_nothing(cli, db, released, tmp_path):
    before = db.read_bytes()
    with ncdb.connect(db) as connection:
        assert digests(connection, released[0]) == released[1]
    board = cli("query", "sql/leaderboard.sql", "--run", "small", "--db", db, "--format", "csv").rows
    assert {"grid", "paper", "fitted", "unfitted", "static:random"} <= {row["method"] for row in board}
    assert all(row["low"] for row in board)
    assert len(ncdb.compare("fitted", "grid", run="small", db=db)) == 3
    assert db.read_bytes() == before


def test_the_first_write_migrates_all_or_nothing(cli, db, released, tmp_path):
    with duckdb.connect(db) as connection:
        connection.execute("create table mine as select 1 as kept")
    (tmp_path / "cut.vec").write_text("a 1 2\nb 1\n")
    assert cli("vectors", tmp_path / "cut.vec", "--db", db).code == 1
    with duckdb.connect(db, read_only=True) as connection:
        assert connection.execute("from stored_format").fetchall() == [(1,)]
    assert cli("label", "--min-frequency", 1, "--db", db).code == 0
    assert describe_tables(db) == describe_tables(tmp_path / "new.duckdb")
    with duckdb.connect(db, read_only=True) as connection:
        assert digests(connection, released[0]) == released[1]
        assert connection.execute("from mine").fetchall() == [(1,)]
        query = "select distinct run from leaderboard where method = 'grid' and low < rho order by all"
        assert connection.execute(query).fetchall() == [("sentences",), ("small",), ("tiny",)]


@pytest.mark.slow
def test_compacting_migrates_for_the_stock_shell(cli, db):
    assert cli("runs", "--compact", "--db", db).code == 0
    with duckdb.connect(db, read_only=True) as connection:
        assert connection.execute(read_sql("errors")).fetchall()


@pytest.mark.slow
def test_the_reports_tables_keep_their_released_columns(db, tmp_path):
    released = {
        "compounds": "compound score rating rank_error n_used",
        "methods": "target method rho low high gain gain_low gain_high p_value n_compounds",
        "method-scores": "compound n_sentences compound_score head_score modifier_score",
        "answer": "target rho paper_rho",
    }
    folder = ncdb.report(db=db, run="small", out=tmp_path).parent / "tables"
    for name, columns in released.items():
        header = (folder / f"{name}.csv").read_text(encoding="utf-8").splitlines()[0]
        assert set(columns.split()) <= set(header.split(","))


@pytest.mark.parametrize("command", ["ratings", "vectors", "score x --corpus README.md --method bogus"])
def test_wrong_options_keep_their_exit_status(cli, command, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    assert cli(*command.split()).code == 2


def test_a_run_of_format_1_grows_without_being_encoded_again(cli, db, unpacked):
    inputs = ["--ratings", unpacked / "ratings.csv", "--corpus", unpacked / "corpus.csv", "--db", db]
    options = [*inputs, "--model", unpacked / "model"]
    assert "loaded already" in cli("load", *options, "--group-by", "decade", "--max-sequences", 11).err
    query = "select count(*) from sequences where run = 'small'"
    with ncdb.connect(db) as connection:
        [(before,)] = connection.execute(query).fetchall()
        # The run of rated sentences has read some of them with the same model.
        [(shared,)] = connection.execute(
            "select count(distinct vector_key) from stored_sequences where run in ('small', 'sentences')"
        ).fetchall()
    result = cli("load", *options, "--layers", 1, "--max-sequences", 12)
    assert 'Run "small"' in result.out
    assert before < shared
    assert f"168 sequences of 14 compounds, {168 - shared} of them to encode" in result.err


@pytest.mark.slow
def test_a_users_own_table_keeps_a_name_that_a_later_view_wants(cli, db):
    with duckdb.connect(db) as connection:
        connection.execute("create table leaderboard as select 'mine' as whose")
    for _ in range(2):
        assert cli("query", "from leaderboard", "--db", db, "--format", "csv").rows == [{"whose": "mine"}]
        assert cli("label", "--min-frequency", 1, "--db", db).code == 0
