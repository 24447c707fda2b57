"""A Dask scheduler and two worker processes on loopback."""

import os
import signal
import socket

import pytest
from distributed import LocalCluster

import ncdb
from ncdb.study.load import encoding
from ncdb.study.load.demo import SAMPLE_FOLDER

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def load(cli, tmp_path):
    header, *lines = (SAMPLE_FOLDER / "sentences.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "corpus").mkdir()
    for part in range(3):
        (tmp_path / "corpus" / f"{part}.tsv").write_text("".join([header, *lines[part::3]]))
    inputs = ["--ratings", SAMPLE_FOLDER / "ratings.tsv", "--corpus", tmp_path / "corpus"]
    return lambda name, *options: cli(
        "load", *inputs, "--layers", "0-1", "--max-sequences", 4, "--db", tmp_path / name, *options
    )


def scores(db):
    with ncdb.connect(db) as connection:
        return [score for *_, score, _ in connection.execute("from scores order by all").fetchall()]


def test_scores_equal_a_local_load_although_a_worker_is_killed(load, tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "CHUNK_PASSAGES", 8)
    assert load("local.duckdb").code == 0
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": None,
        "memory_limit": 0,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim, insert, n_written = next(iter(cluster.workers.values())).pid, encoding.insert_rows, []

        def kill_midway(*arguments):
            n_written.append(1)
            if len(n_written) == 3:
                os.kill(victim, signal.SIGKILL)
            insert(*arguments)

        monkeypatch.setattr(encoding, "insert_rows", kill_midway)
        monkeypatch.setattr("ncdb.encode.encoder.Encoder", None)
        result = load("cluster.duckdb", "--scheduler", cluster.scheduler_address)
    assert result.code == 0, result.err
    assert len(n_written) > 20
    assert scores(tmp_path / "cluster.duckdb") == pytest.approx(scores(tmp_path / "local.duckdb"), abs=1e-6)


def test_an_unreachable_scheduler_is_a_clear_error(load, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdb.study.load.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = load("w.duckdb", "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}")
    assert result.code == 1
    assert "No Dask scheduler answers" in result.err
    assert not (tmp_path / "w.duckdb").exists()
