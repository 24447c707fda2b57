"""A Dask scheduler and its workers on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import LocalCluster

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.grid.load import encoding
from ncdb.grid.load.cluster import connect_cluster
from ncdb.warehouse import Warehouse

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

ON_LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": None,
    "memory_limit": 0,
    "threads_per_worker": 1,
}


@pytest.fixture
def load(cli, tiny_model, tmp_path):
    header, *lines = (SAMPLE_FOLDER / "sentences.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "corpus").mkdir()
    for part in range(3):
        (tmp_path / "corpus" / f"{part}.tsv").write_text("".join([header, *lines[part::3]]))
    inputs = ["--ratings", SAMPLE_FOLDER / "ratings.tsv", "--corpus", tmp_path / "corpus"]
    flags = ["--model", tiny_model, "--layers", "0-1", "--max-sequences", 4]
    return lambda name, *options: cli("load", *inputs, *flags, "--db", tmp_path / name, *options)


def scores(db):
    with ncdb.connect(db) as connection:
        return [score for *_, score, _ in connection.execute("from scores order by all").fetchall()]


@pytest.mark.slow
def test_scores_equal_a_local_load_although_a_worker_is_killed(load, tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "CHUNK_PASSAGES", 8)
    assert load("local.duckdb").code == 0
    with LocalCluster(n_workers=2, **ON_LOOPBACK) as cluster:
        victim, insert, n_written = next(iter(cluster.workers.values())).pid, Warehouse.insert, []

        def kill_midway(warehouse, table, *arguments, **constants):
            if table == "stored_vectors":
                n_written.append(1)
                if len(n_written) == 3:
                    os.kill(victim, signal.SIGKILL)
            insert(warehouse, table, *arguments, **constants)

        monkeypatch.setattr(Warehouse, "insert", kill_midway)
        monkeypatch.setattr("ncdb.encode.encoder.Encoder", None)
        result = load("cluster.duckdb", "--scheduler", cluster.scheduler_address)
    assert result.code == 0, result.err
    assert len(n_written) > 20
    assert scores(tmp_path / "cluster.duckdb") == pytest.approx(scores(tmp_path / "local.duckdb"), abs=1e-6)


def test_an_unreachable_scheduler_is_a_clear_error(load, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdb.grid.load.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = load("w.duckdb", "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}")
    assert result.code == 1
    assert "No Dask scheduler answers" in result.err
    assert not (tmp_path / "w.duckdb").exists()


def test_a_paused_worker_stops_the_work_but_a_slow_one_does_not(monkeypatch):
    monkeypatch.setattr("ncdb.grid.load.cluster.PAUSE_SECONDS", 0.5)

    def work(seconds, memory_limit):
        options = ON_LOOPBACK | {"memory_limit": memory_limit}
        with (
            LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster,
            connect_cluster(cluster.scheduler_address, "cpu") as workers,
        ):
            return list(workers.map(time.sleep, seconds))

    assert work([1.5], memory_limit=0) == [None]
    with pytest.raises(ncdb.NcdbError, match=r"paused for lack of memory.*--memory-limit"):
        work([0.1] * 100, memory_limit="10MB")


@contextmanager
def scheduler_process(preamble="", n_workers=1):
    script = f"""{preamble}
from distributed import LocalCluster
cluster = LocalCluster(n_workers={n_workers}, processes=False, protocol="tcp", **{ON_LOOPBACK})
print(cluster.scheduler_address, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.parametrize("n_workers", [0, 1])
def test_a_scheduler_or_worker_without_ncdb_is_named(load, n_workers):
    with scheduler_process("import sys; sys.modules['ncdb'] = None", n_workers) as (_, address):
        result = load("w.duckdb", "--scheduler", address)
    assert result.code == 1
    assert "Install this version of ncdb for the scheduler" in result.err


OTHER_VERSIONS = [
    ("import ncdb.grid.load.cluster as other; other.VERSION = '0.0.1'", "has ncdb 0.0.1"),
    ("import sys; sys.modules['ncdb.grid'] = None", "has another version or none"),
]


@pytest.mark.parametrize(("preamble", "message"), OTHER_VERSIONS, ids=["numbered", "other modules"])
def test_a_worker_with_another_version_is_refused_even_if_it_joins_later(preamble, message):
    with (
        LocalCluster(n_workers=0, processes=False, protocol="tcp", **ON_LOOPBACK) as cluster,
        connect_cluster(address := cluster.scheduler_address, "cpu") as workers,
    ):
        script = f"""{preamble}
import asyncio, distributed
async def work():
    async with distributed.Worker({address!r}, host="127.0.0.1", dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(work())
"""
        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as process:
            try:
                with pytest.raises(ncdb.NcdbError, match=f"{message}.*Install this version"):
                    list(workers.map(encoding.rounded, [np.ones(2)]))
                with pytest.raises(ncdb.NcdbError, match=message), connect_cluster(address, "cpu"):
                    pass
            finally:
                process.kill()


@pytest.mark.parametrize("delay", [0, 2])
def test_a_scheduler_that_dies_between_two_results_is_named(monkeypatch, delay):
    monkeypatch.setattr("ncdb.grid.load.cluster.CONNECT_SECONDS", 1)
    with scheduler_process() as (process, address), connect_cluster(address, "cpu") as workers:
        results = workers.map(abs, range(100))
        assert next(results) == 0
        process.kill()
        time.sleep(delay)
        with pytest.raises(ncdb.NcdbError, match="The scheduler has gone"):
            list(results)
