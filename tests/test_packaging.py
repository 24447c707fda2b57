import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_demo_runs_from_a_wheel_outside_the_checkout(demo_db, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (tmp_path / "warehouse").mkdir()
    # With the vectors in place, the demo has nothing to encode.
    shutil.copy(demo_db, tmp_path / "warehouse" / "ncdb.duckdb")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    folder = python("-c", "from ncdb.warehouse.sql import SQL_FOLDER; print(SQL_FOLDER)")
    assert Path(folder.strip()).is_relative_to(tmp_path)
    output = python("-m", "ncdb", "demo")
    assert "40 of 40 compounds covered" in output
    page = tmp_path / "reports" / "index.html"
    assert page.as_uri() in output
    for shown in (output, page.read_text(encoding="utf-8")):
        assert "model-written" in shown
        assert "model-labelled" in shown
    assert "aggregation" in python("-m", "ncdb", "query", "sql/ablation.sql")
    assert "compound" in python("-m", "ncdb", "ratings", "ncdb/sample/ratings.tsv")
