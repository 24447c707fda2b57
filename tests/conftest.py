import csv
import io
import os
import shutil
import signal
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
from elsewhere import ON_LOOPBACK
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright
from tiny import save_tiny

from ncdb.api.demo import demo_request
from ncdb.api.load import run_load
from ncdb.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SLOW_FIXTURES = {"data", "demo_db", "cluster", "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and xdist's workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """built_once(name, build) gives a path that `build(path)` has filled, once for all of xdist's workers."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def get(name, build):
        with FileLock(folder / f"{name}.lock"):
            if not (done := folder / f"{name}.done").exists():
                build(folder / name)
                done.touch()
        return folder / name

    return get


@pytest.fixture(scope="session")
def tiny_model(built_once):
    """The folder of a BERT with 3 layers and seeded weights, for --model. Copy it before changing it."""
    return str(built_once("tiny-bert", save_tiny))


@pytest.fixture(scope="session")
def data():
    """The research data, which may not be redistributed."""
    if not DATA.is_dir():
        pytest.skip("the research data (../shared/data) is absent")
    return DATA


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        """Standard output read as CSV."""
        assert self.code == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def cli(capsys):
    """Runs `ncdb` in this process: cli("query", "select 1", "--db", path)."""

    def run(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def demo_db(built_once):
    """The bundled sample, loaded with the real BERT. Copy it before changing it."""
    return built_once("demo.duckdb", lambda path: run_load(demo_request(path)))


@pytest.fixture
def cluster():
    """A Dask cluster of two processes on loopback. Each test has its own: a killed worker may not restart."""
    import dask
    from distributed import LocalCluster

    quiet = {"distributed.admin.tick.interval": "1s", "distributed.worker.profile.enabled": False}
    with dask.config.set(quiet), LocalCluster(n_workers=2, **ON_LOOPBACK) as cluster:
        yield cluster


@pytest.fixture
def failing_cluster(cluster, monkeypatch):
    """failing_cluster(n) gives the cluster's address. A worker is killed as the client awaits result n."""
    from ncdb.workers.cluster import Cluster

    wait, numbers, killed = Cluster._wait, count(1), []

    def address(fatal):
        def wait_or_kill(workers, future):
            if next(numbers) == fatal:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)
            return wait(workers, future)

        monkeypatch.setattr(Cluster, "_wait", wait_or_kill)
        return cluster.scheduler_address

    yield address
    assert killed, "The job ended before a worker was killed."


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """Opens a file, offline. Any error, or any request beyond the file's folder, fails the test."""
    problems = []
    with browser.new_context(offline=True, has_touch=True) as context:

        def open_file(path):
            allowed, page = (path.parent.as_uri(), "data:"), context.new_page()
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: problems.append(message.text))
            page.on(
                "request", lambda request: request.url.startswith(allowed) or problems.append(request.url)
            )
            page.goto(path.as_uri())
            return page

        yield open_file
    assert not problems
