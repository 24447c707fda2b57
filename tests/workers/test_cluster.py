"""A Dask scheduler and its workers on loopback."""

import importlib
import operator
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest
from distributed import LocalCluster
from elsewhere import ON_LOOPBACK

import ncdb
from ncdb.api.demo import SAMPLE_FOLDER
from ncdb.grid.load import encoding
from ncdb.inputs.corpus import blocks, sampling
from ncdb.methods import signals
from ncdb.workers.cluster import VERSION, connect_cluster

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def load(cli, tiny_model, tmp_path):
    header, *lines = (SAMPLE_FOLDER / "sentences.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "corpus").mkdir()
    for part in range(3):
        (tmp_path / "corpus" / f"{part}.tsv").write_text("".join([header, *lines[part::3]]))
    inputs = ["--ratings", SAMPLE_FOLDER / "ratings.tsv", "--corpus", tmp_path / "corpus"]
    flags = ["--model", tiny_model, "--layers", "1", "--max-sequences", 4]
    return lambda name, *options: cli("load", *inputs, *flags, "--db", tmp_path / name, *options)


def scores(db):
    with ncdb.connect(db) as connection:
        return [score for *_, score, _ in connection.execute("from scores order by all").fetchall()]


def test_a_load_equals_a_local_one_although_a_worker_is_killed(load, failing_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "CHUNK_PASSAGES", 8)
    assert load("local.duckdb").code == 0
    monkeypatch.setattr("ncdb.encode.encoder.Encoder", None)
    result = load("cluster.duckdb", "--scheduler", failing_cluster(8))
    assert result.code == 0, result.err
    assert scores(tmp_path / "cluster.duckdb") == scores(tmp_path / "local.duckdb")


@pytest.mark.parametrize("per_sentence", [False, True])
def test_scores_equal_local_ones_although_a_worker_is_killed(
    tiny_model, cluster, tmp_path, monkeypatch, request, per_sentence
):
    rows = [line.split("\t") for line in (SAMPLE_FOLDER / "sentences.tsv").read_text().splitlines()[1:100]]
    (corpus := tmp_path / "text.txt").write_text("".join(f"{row[1]}\n" for row in rows))
    options = {"model": tiny_model, "per_sentence": per_sentence, "precision": "bfloat16", "language": "en"}
    score = partial(ncdb.score, sorted({row[0] for row in rows}), corpus, **options)
    monkeypatch.setattr(signals, "SENTENCES_PER_STEP", 8)
    expected = score()
    for module in (blocks, sampling):
        monkeypatch.setattr(module, "BLOCK_SIZE", 1)
    monkeypatch.setattr("ncdb.inputs.text.BLOCK_BYTES", 500)
    # The client must neither search nor encode.
    monkeypatch.setattr("ncdb.encode.encoder.Encoder", None)
    monkeypatch.setattr(sampling._Sampler, "add", None)
    address = cluster.scheduler_address if per_sentence else request.getfixturevalue("failing_cluster")(8)
    assert score(scheduler=address) == expected


def test_each_worker_is_asked_and_the_scheduler_keeps_nothing(cluster):
    with connect_cluster(cluster.scheduler_address) as workers:
        assert list(workers.map(abs, [-1])) == [1]
        assert bytes in map(type, cluster.scheduler.task_metadata.values())
        assert set(workers.on_each(operator.call, os.getpid)) == {one.pid for one in cluster.workers.values()}
    assert bytes not in map(type, cluster.scheduler.task_metadata.values())


def test_find_lists_the_same_although_a_worker_is_killed(cli, failing_cluster, monkeypatch):
    flags = ["find", "--corpus", SAMPLE_FOLDER / "sentences.tsv", "--min-count", 3]
    local = cli(*flags)
    assert local.out.count("\n") > 10
    monkeypatch.setattr("ncdb.inputs.corpus.blocks.BLOCK_SIZE", 4000)
    monkeypatch.setattr("ncdb.finding.candidates._CANDIDATES_PER_TASK", 10)
    # This process can now neither tokenise nor tag.
    monkeypatch.setattr("ncdb.finding.tokens._tokeniser", None)
    monkeypatch.setattr("ncdb.finding.judging.CoarseTagger", None)
    result = cli(*flags, "--scheduler", failing_cluster(4))
    assert (result.code, result.out) == (0, local.out), result.err


def test_a_corpus_that_the_workers_lack_is_refused_before_the_counting(cluster, monkeypatch, tmp_path):
    monkeypatch.setattr("ncdb.api.find.find_compounds", None)
    # Only this process is in the folder, so the relative path leads nowhere on a worker.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sampling, "on_disk", lambda path: Path(path.name))
    Path("only-here.txt").write_text("We saw the flea market there.\n")
    with pytest.raises(ncdb.NcdbError, match=r"A worker can't find only-here\.txt"):
        ncdb.find("only-here.txt", score=True, scheduler=cluster.scheduler_address)


def test_a_client_or_a_cluster_serves_for_its_address(cluster, monkeypatch):
    def find_compounds(corpus, min_count, top, inputs, workers):
        return pa.table({"address": [workers.client.scheduler.address]})

    monkeypatch.setattr("ncdb.api.find.find_compounds", find_compounds)
    find = partial(ncdb.find, SAMPLE_FOLDER / "sentences.tsv", language="en")
    with cluster.get_client() as client:
        for scheduler in (client, cluster):
            assert find(scheduler=scheduler)["address"].to_pylist() == [cluster.scheduler_address]
    with pytest.raises(ncdb.NcdbError, match="Give an address"):
        find(scheduler=8786)


@pytest.mark.parametrize("is_listening", [False, True])
def test_an_unreachable_scheduler_is_a_clear_error(load, tmp_path, monkeypatch, is_listening):
    monkeypatch.setattr("ncdb.workers.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        if is_listening:
            unused.listen()
        result = load("w.duckdb", "--scheduler", f"127.0.0.1:{unused.getsockname()[1]}")
    assert result.code == 1
    assert "No Dask scheduler answers" in result.err
    assert ("open but silent" in result.err) == is_listening
    assert not (tmp_path / "w.duckdb").exists()


def test_a_paused_worker_stops_the_work_but_a_slow_one_does_not(monkeypatch):
    monkeypatch.setattr("ncdb.workers.cluster.PAUSE_SECONDS", 0.5)

    def work(seconds, memory_limit):
        options = ON_LOOPBACK | {"memory_limit": memory_limit}
        with (
            LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster,
            connect_cluster(cluster.scheduler_address) as workers,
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


def test_a_scheduler_without_ncdb_is_named(load):
    with scheduler_process("import sys; sys.modules['ncdb'] = None", n_workers=0) as (_, address):
        result = load("w.duckdb", "--scheduler", address)
    assert result.code == 1
    assert "Install this version of ncdb for the scheduler" in result.err


@pytest.mark.parametrize(("version", "message"), [("0.0.1", "ncdb 0.0.1"), (None, "another version or none")])
def test_a_worker_with_another_version_is_refused_at_the_start_and_later(cluster, version, message):
    def install(version):
        module = importlib.import_module("ncdb.workers.cluster")
        module.VERSION = version
        if version is None:
            del module.VERSION

    with connect_cluster(cluster.scheduler_address) as workers:
        workers.client.run(install, version)
        try:
            with pytest.raises(ncdb.NcdbError, match=f"has {message}.*Install this version"):
                list(workers.map(abs, [1]))
            with pytest.raises(ncdb.NcdbError, match=message), connect_cluster(cluster.scheduler_address):
                pass
        finally:
            workers.client.run(install, VERSION)


def test_a_scheduler_that_dies_between_two_results_is_named(monkeypatch):
    monkeypatch.setattr("ncdb.workers.cluster.CONNECT_SECONDS", 1)
    with (
        scheduler_process() as (process, address),
        connect_cluster(address) as one,
        connect_cluster(address) as other,
    ):
        jobs = [workers.map(abs, range(100)) for workers in (one, other)]
        assert list(map(next, jobs)) == [0, 0]
        process.kill()
        # The first client finds out as it waits, and the second has given up by then.
        for results, delay in zip(jobs, (0, 2), strict=True):
            time.sleep(delay)
            with pytest.raises(ncdb.NcdbError, match="The scheduler has stopped answering"):
                list(results)
