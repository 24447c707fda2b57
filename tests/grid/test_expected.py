"""bert-base-uncased on en280, against results computed one setting at a time with NumPy and SciPy."""

import duckdb
import pytest

import ncdb
from benchmarks.expected import RHO_TOLERANCE, SCORE_TOLERANCE, compare


def load(cli, data, ratings, db, *options):
    inputs = ["--ratings", ratings, "--corpus", data / "en280" / "sentences.tsv.gz"]
    result = cli("load", *inputs, "--sample", "first", "--max-sequences", 10, "--db", db, *options)
    assert result.code == 0, result.err
    return result.out


def test_three_compounds_scores_on_all_layers(cli, data, tmp_path):
    file = data / "expected" / "scores-10-three-compounds.csv.gz"
    with duckdb.connect() as plain:
        compounds = plain.execute("select distinct compound from read_csv(?)", [str(file)]).fetchall()
    (tmp_path / "list.txt").write_text("".join(f"{compound}\n" for (compound,) in compounds))
    load(cli, data, tmp_path / "list.txt", tmp_path / "w.duckdb")
    with ncdb.connect(tmp_path / "w.duckdb") as connection:
        assert compare(connection, file) == (41_496, 0, pytest.approx(0, abs=SCORE_TOLERANCE))
        assert connection.execute("select count(*) from scores").fetchall() == [(41_496,)]


def test_correlations_on_layers_0_and_1(cli, data, tmp_path):
    summary = load(cli, data, data / "en280" / "ratings.tsv", tmp_path / "w.duckdb", "--layers", "0-1")
    assert "rho 0.642 on 280 compounds: layers 1-1, mult-cont, token, avg, 10 sentences of 3+" in summary
    assert "half wit" in summary
    with ncdb.connect(tmp_path / "w.duckdb") as connection:
        file = data / "expected" / "correlations-10-all-layers.csv.gz"
        assert compare(connection, file, "last_layer <= 1") == (1368, 0, pytest.approx(0, abs=RHO_TOLERANCE))
