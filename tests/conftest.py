import csv
import io
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from ncdb.cli.main import main
from ncdb.study.load.demo import demo_request
from ncdb.study.load.pipeline import load

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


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
def demo_db(tmp_path_factory):
    """The bundled sample, loaded with the real BERT. Copy it before changing it."""
    path = tmp_path_factory.mktemp("demo") / "demo.duckdb"
    load(demo_request(path))
    return path
