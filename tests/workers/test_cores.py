"""Work shared among this machine's cores."""

import logging
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from itertools import count, islice

import psutil
import pytest
import tasks_for_workers as tasks

from ncdb.errors import NcdbError
from ncdb.workers import open_workers
from ncdb.workers.cores import count_cores


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("ncdb.workers.cores.count_cores", lambda: 2)


@pytest.mark.parametrize(
    ("limit", "n_cores"), [("", 8), ("1", 1), ("3", 3), ("4,2", 4), ("99", 8), ("0", 8), ("many", 8)]
)
def test_omp_num_threads_limits_the_cores(monkeypatch, limit, n_cores):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert count_cores() == n_cores


def test_results_come_in_order_from_processes_that_end_with_the_job():
    with open_workers() as workers:
        assert list(workers.map(tasks.with_pid, [0])) == [(0, os.getpid())]
        numbers, pids = zip(*islice(workers.map(tasks.with_pid, items := count()), 30), strict=True)
        assert next(items) <= 30 + workers.n_tasks()
        assert list(workers.map(abs, [-1, -2])) == [1, 2]
    assert numbers == tuple(range(30))
    assert not any(map(psutil.pid_exists, pids))


def test_a_preloaded_module_is_there_for_the_tasks():
    with open_workers() as workers:
        workers.preload("colorsys")
        assert list(workers.map(eval, ["'colorsys' in __import__('sys').modules"] * 2)) == [True, True]


@pytest.mark.parametrize(("n_readable", "problem"), [(1, "unreadable"), (2, "unreadable"), (4, "2 is bad")])
def test_notes_and_errors_come_as_they_would_without_workers(caplog, n_readable, problem):
    def items():
        yield from range(n_readable)
        raise NcdbError("unreadable")

    results = []
    with caplog.at_level(logging.INFO, "ncdb"), open_workers() as workers:  # noqa: SIM117
        with pytest.raises(NcdbError, match=f"^{problem}$"):
            results.extend(workers.map(tasks.noisy, items()))
    assert results == [0, 1][:n_readable]
    assert caplog.messages == [f"100% of {number}" for number in range(min(n_readable, 3))]


def test_the_task_of_a_worker_that_dies_is_done_again(caplog):
    with open_workers() as workers:
        assert list(workers.map(partial(tasks.fatal_elsewhere, os.getpid()), range(6))) == list(range(6))
    assert caplog.text.count("ended early") == 1


def is_at_work(process):
    """An orphan that has ended stays a zombie where nothing reaps it, as in a container."""
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_script_without_a_guard_leaves_no_worker_and_no_traceback(tmp_path, name):
    (script := tmp_path / "script.py").write_text(f"""
import signal, sys, time
sys.path[:] = {sys.path}
signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
from ncdb.workers import cores, open_workers
cores.count_cores = lambda: 2
with open_workers() as workers:
    for _ in workers.map(time.sleep, [0, 600, 600, 600]):
        print("working", flush=True)
""")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with psutil.Popen([sys.executable, script], text=True, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "working\n"
        children = process.children()
        assert children
        # A terminal signals the whole group.
        os.killpg(process.pid, getattr(signal, name))
        assert process.stdout.read() == ""
    for _ in range(300):
        if not (children := list(filter(is_at_work, children))):
            break
        psutil.wait_procs(children, 0.1)
    assert not children
