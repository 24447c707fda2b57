import csv
import io
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from tiny import save_tiny

from ncdb.api.demo import demo_request
from ncdb.api.load import run_load
from ncdb.cli.main import main
from ncdb.grid.load.workers import LocalWorkers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SLOW_FIXTURES = {"data", "demo_db"}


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
    return built_once("demo.duckdb", lambda path: run_load(demo_request(path), LocalWorkers()))
