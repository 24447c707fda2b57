"""Every command writes its files in one way."""

import argparse
import csv
import io
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncdb import NcdbError
from ncdb.api.outputs import check_outputs
from ncdb.reporting.output import write_result
from ncdb.warehouse.connection import create_if_missing


@pytest.fixture(scope="module")
def empty_warehouse(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "w.db"
    create_if_missing(path)
    return path


@pytest.fixture
def folder(empty_warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(empty_warehouse, "w.db")
    Path("news/deep").mkdir(parents=True)
    for name in ("q.sql", "h.tsv", "h.json", "news/deep/a.txt", "elsewhere.txt"):
        Path(name).write_text("select 1")
    Path("soft.csv").symlink_to("w.db")
    Path("model.safetensors").symlink_to("w.db")
    Path("hard.csv").hardlink_to("h.tsv")
    Path("news/linked.txt").symlink_to("../elsewhere.txt")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "query q.sql --db w.db --out w.db",
        "query q.sql --db w.db --out news/../soft.csv",
        "query q.sql --db w.db --out w.db.wal",
        "query q.sql --db w.db --out q.sql --format csv",
        "runs --db w.db --out new.duckdb",
        "properties --table h.tsv --db w.db --out h.tsv",
        "properties --table h.tsv --db w.db --out hard.csv",
        "score a+b --corpus news --out w.db",
        "score a+b --corpus news --out news/deep/a.txt",
        "score a+b --corpus news --out elsewhere.txt",
        "score a+b --corpus h.tsv news/**/*.txt --out news/deep/a.txt",
        "score a+b --corpus news --db new.db --out new.db",
        "score a+b --corpus news --method h.json --out h.json",
        "find --corpus news --out news/deep/a.txt",
        "find --corpus news --out soft.csv",
        "evaluate elsewhere.txt h.tsv --ratings q.sql --out hard.csv",
        "evaluate elsewhere.txt --ratings h.tsv --out h.tsv",
        "compare a b --db w.db --out soft.csv",
        "methods --add mine=h.tsv --db w.db --out hard.csv",
        "fit --ratings h.json --corpus news --out h.json",
        "classify --db w.db --save model.safetensors",
        "label --labels h.tsv --db new.xlsx --export new.xlsx",
        "label --labels h.tsv --db w.db --export new.xlsx --out new.xlsx",
    ],
)
def test_no_command_replaces_a_warehouse_or_an_input(cli, folder, command):
    before = contents(folder)
    result = cli(*command.split())
    assert result.code == 1
    assert "would replace" in result.err
    assert contents(folder) == before


def test_a_named_file_is_an_input_but_a_word_that_matches_a_folder_is_not(folder):
    with pytest.raises(NcdbError, match="would replace"):
        check_outputs(argparse.Namespace(add=[("mine", Path("h.tsv"))], out=Path("hard.csv")))
    check_outputs(argparse.Namespace(run="news", query="select " * 999, out=Path("news/deep/a.txt")))
    check_outputs(argparse.Namespace(corpus=["news"], out=Path("news/new.csv")))


@pytest.mark.parametrize("name", ["x.tex", "x.csv.gz", "x.txt", "x", "news"])
def test_an_ending_that_would_mislead_is_refused_before_the_work(cli, folder, name):
    result = cli("query", "select error('ran')", "--db", "w.db", "--out", name)
    assert result.code == 1
    assert result.err.startswith(f"ncdb: {name}")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path, ending):
    file, link = tmp_path / "private", tmp_path / f"link.{ending}"
    file.touch(0o600)
    link.symlink_to(file)
    write_result(pa.table({"a": [1]}), out=link)
    assert link.is_symlink()
    assert file.stat().st_size
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert set(tmp_path.iterdir()) == {file, link}


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
@pytest.mark.parametrize("is_redirected", [False, True])
def test_dev_stdout_gets_csv_in_a_pipe_and_in_a_file(empty_warehouse, tmp_path, is_redirected):
    query = ["query", "select 1 as a, 2 as b", "--db", empty_warehouse, "--out", "/dev/stdout"]
    with (tmp_path / "redirected").open("wb") as file:
        stdout = file if is_redirected else subprocess.PIPE
        done = subprocess.run([sys.executable, "-m", "ncdb", *query], stdout=stdout, check=True)
    assert (done.stdout or (tmp_path / "redirected").read_bytes()) == b"a,b\n1,2\n"


@pytest.mark.parametrize(
    ("ending", "asked", "delimiter"), [("csv", None, ","), ("TSV", None, "\t"), ("txt", "csv", ",")]
)
@given(texts=st.lists(st.text('a,"\t\r\n ü'), max_size=4))
def test_delimited_text_reads_back(tmp_path_factory, ending, asked, delimiter, texts):
    out = tmp_path_factory.getbasetemp() / f"delimited.{ending}"
    write_result(pa.table({"a": texts, "b": texts}), asked, out)
    rows = csv.reader(io.StringIO(out.read_bytes().decode(), newline=""), delimiter=delimiter)
    assert list(rows) == [["a", "b"], *([text, text] for text in texts)]


def test_a_sheet_says_what_it_cannot_hold(tmp_path, caplog):
    row = {"odd": "a\uffff\x01", "long": "a" * 40_000, "wide": "😀" * 20_000, "key": 2**63 - 1}
    write_result(pa.Table.from_pylist([row]), out=tmp_path / "r.xlsx")
    _, read = openpyxl.load_workbook(tmp_path / "r.xlsx").active.values
    assert read == ("a\ufffd\ufffd", "a" * 32_767, "😀" * 16_383, str(2**63 - 1))
    assert "Cut 2 cells" in caplog.text
    assert 'row 2, column "long"' in caplog.text
