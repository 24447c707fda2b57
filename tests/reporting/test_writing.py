"""A failure leaves the old file and no litter. No spreadsheet or terminal runs what ncdb writes."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from base64 import b64decode
from itertools import islice
from pathlib import Path
from unittest.mock import Mock

import pyarrow as pa
import pytest
from synthetic import load_random, write_inputs

import ncdb
from ncdb.drafts import atomic_write
from ncdb.reporting import page
from ncdb.reporting.charts import export_chart, new_figure, small_font
from ncdb.reporting.output import write_result
from ncdb.reporting.tables import Table
from ncdb.warehouse.connection import create_if_missing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

TEXTS = ["=1+1", "+49 30", "-so good", "@you", "\t=1", "a=b"]
GUARDED = ["'=1+1", "'+49 30", "'-so good", "'@you", "'\t=1", "a=b"]
TABLE = pa.table({"=text": TEXTS, "number": [-1.5] * len(TEXTS)})
EXPECTED = [["'=text", "number"], *([text, "-1.5"] for text in GUARDED)]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writing")
    load_random(folder / "w.duckdb", *write_inputs(folder, 5, 2), layers=(1, 1), max_sequences=2)
    return folder / "w.duckdb"


@pytest.fixture
def short_report(monkeypatch):
    """Only the first two sections, since the others' charts take seconds."""
    sections = page._sections
    monkeypatch.setattr(page, "_sections", lambda report: islice(sections(report), 2))


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_file_guards_text_but_not_numbers(tmp_path, ending, delimiter):
    write_result(TABLE, out=(out := tmp_path / f"x.{ending}"))
    assert list(csv.reader(out.read_text().splitlines(), delimiter=delimiter)) == EXPECTED


def test_a_pages_download_is_guarded():
    url = Table("t", "", TABLE, {"number": "number"}, {}, is_saved=False).download_url("csv")
    assert list(csv.reader(b64decode(url.partition(",")[2]).decode("utf-8-sig").splitlines())) == EXPECTED


def test_standard_output_and_json_stay_exact(tmp_path, capsys):
    write_result(TABLE, "csv")
    assert [row[0] for row in csv.reader(capsys.readouterr().out.splitlines())] == ["=text", *TEXTS]
    write_result(TABLE, out=tmp_path / "x.json")
    assert json.loads((tmp_path / "x.json").read_text()) == TABLE.to_pylist()


def test_escape_codes_are_shown_as_text(cli, db):
    failed = cli("query", "select error(e'one\\n' || chr(27) || '[2Jtwo')", "--db", db)
    assert "one\n\\x1b[2Jtwo" in failed.err
    assert cli("query", 'select 1 as "\x1b[2Ja"', "--db", db).out.split()[0] == "\\x1b[2Ja"


def test_a_file_that_excel_has_open_is_refused_before_the_work(cli, db, tmp_path, monkeypatch):
    (out := tmp_path / "x.csv").write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", Mock(side_effect=PermissionError(errno.EACCES, "Permission denied")))
        result = cli("query", "select error('ran')", "--db", db, "--out", out)
    assert "such as Excel, close it" in result.err


def test_a_place_that_is_no_folder_is_refused_before_the_work(cli, db):
    assert "not a folder" in cli("query", "select error('ran')", "--db", db, "--out", db / "x.csv").err


def test_a_result_is_kept_if_excel_opens_its_file_meanwhile(tmp_path, monkeypatch):
    for name in ("x.csv", "x-2.csv"):
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(Path, "replace", Mock(side_effect=PermissionError(errno.EACCES, "Access is denied")))
    with pytest.raises(ncdb.NcdbError, match=r"the result is in .*x-3\.csv"):
        write_result(pa.table({"a": [1]}), out=tmp_path / "x.csv")
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {"x.csv": "old", "x-2.csv": "old", "x-3.csv": "a\n1\n"}


def run_until_signal(function, number, statement):
    """Run a statement in a process that gets a signal when it calls the function."""
    script = f"""
import os, signal, time, ncdb.cli.main, {function.rpartition(".")[0]}
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
{function} = lambda *_, **__: os.kill(os.getpid(), {number}) or time.sleep(60)
{statement}
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_stopped_command_leaves_the_old_file_and_in_the_end_nothing_else(db, tmp_path, name):
    (out := tmp_path / "x.csv").write_text("old")
    number, command = int(getattr(signal, name)), ["query", "select 1", "--db", str(db), "--out", str(out)]
    done = run_until_signal("ncdb.reporting.output.write_delimited", number, f"ncdb.cli.main.main({command})")
    assert (done.returncode, done.stderr) == (-number if name == "SIGKILL" else 128 + number, b"")
    if name == "SIGKILL":
        assert len(list(tmp_path.iterdir())) == 2
        write_result(TABLE, out=tmp_path / "other.csv")
        (tmp_path / "other.csv").unlink()
    assert contents(tmp_path) == {Path("x.csv"): b"old"}


@posix
def test_a_command_ends_on_request_even_in_the_middle_of_a_query(db, tmp_path):
    # The first rows come at once, and the last never.
    sql = "select range from range(1e15::bigint) where range < 3e6 or hash(range) = 1"
    command = ["query", sql, "--db", str(db), "--out", str(tmp_path / "x.csv")]
    script = f"""
import os, threading, ncdb.cli.main, ncdb.cli.interrupts, ncdb.reporting.output
ncdb.cli.interrupts._SECONDS_TO_END = 0.1
def write(batches, *_):
    threading.Timer(0.5, os.kill, [os.getpid(), {int(signal.SIGTERM)}]).start()
    batches.read_all()
ncdb.reporting.output._write_text = write
ncdb.cli.main.main({command})
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 128 + signal.SIGTERM


@posix
def test_a_half_made_warehouse_is_deleted_by_the_next_call(tmp_path):
    create = f"ncdb.warehouse.Warehouse.writing({str(tmp_path / 'w.duckdb')!r}).__enter__()"
    run_until_signal("ncdb.warehouse.connection.create_schema", int(signal.SIGKILL), create)
    assert list(tmp_path.rglob("draft.duckdb"))
    create_if_missing(tmp_path / "w.duckdb")
    assert [path.name for path in tmp_path.iterdir()] == ["w.duckdb"]


def test_the_draft_of_a_command_at_work_is_left_alone(tmp_path):
    with atomic_write(tmp_path / "x.csv") as draft:
        draft.write_text("slow")
        write_result(TABLE, out=tmp_path / "x.csv")
    assert contents(tmp_path) == {Path("x.csv"): b"slow"}


@posix
@pytest.mark.usefixtures("short_report")
def test_a_report_that_runs_out_of_room_leaves_the_old_one_whole(db, tmp_path):
    import resource

    index = ncdb.report(db=db, out=tmp_path)
    for file in [index, *tmp_path.glob("*/[a-z]*")]:
        file.write_bytes(file.read_bytes() + b"old")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (index.stat().st_size - 1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large.*index\.html"):
            ncdb.report(db=db, out=tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_a_report_is_the_same_on_any_number_of_cores(db, tmp_path, monkeypatch):
    for n_cores in (1, 2):
        monkeypatch.setattr("ncdb.workers.cores.count_cores", Mock(return_value=n_cores))
        ncdb.report(db=db, out=tmp_path / str(n_cores))
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_a_charts_pdf_has_the_letters_that_the_small_font_lacks(tmp_path):
    figure, axes = new_figure(2)
    axes.set(title="Żubrówka", xlabel="Größe ρ", ylabel="дом")
    with small_font() as font:
        (pdf := tmp_path / "x.pdf").write_bytes(export_chart(figure, font)["pdf"])
    words = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode().split()
    assert {"Żubrówka", "Größe", "ρ", "дом"} <= set(words)
    assert b"LastResort" not in pdf.read_bytes()


@pytest.mark.parametrize("name", ["tables/compounds.csv", "index.html"])
@pytest.mark.usefixtures("short_report")
def test_a_report_does_not_replace_the_users_own_file(db, tmp_path, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ncdb.NcdbError, match=f"{Path(name).name} is not part of a report"):
        ncdb.report(db=db, out=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("short_report")
def test_a_report_replaces_that_of_an_earlier_release(db, tmp_path):
    (tmp_path / "tables").mkdir()
    old = {
        "compounds.csv": "old",
        "gone.csv": "old",
        "notes.txt": "mine",
        ".written": "compounds.csv\ngone.csv",
    }
    for name, text in old.items():
        (tmp_path / "tables" / name).write_text(text)
    (tmp_path / "index.html").write_text("<!doctype html>\n<title>ncdb report: bert</title>")
    assert "moda heada" in ncdb.report(db=db, out=tmp_path).read_text(encoding="utf-8")
    assert "moda heada" in (tmp_path / "tables/compounds.csv").read_text(encoding="utf-8")
    assert [(tmp_path / "tables" / name).exists() for name in ("gone.csv", "notes.txt")] == [False, True]
    assert "gone.csv" not in (tmp_path / "tables/.written").read_text()
