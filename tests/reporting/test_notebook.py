"""What a notebook shows, in a real kernel."""

import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "docs" / "example.ipynb"


@contextmanager
def kernel(folder):
    """Yields a function that runs code as a cell of a notebook in this folder, and returns its outputs."""
    client = NotebookClient(nbformat.v4.new_notebook(), resources={"metadata": {"path": str(folder)}})

    def run(code):
        client.nb.cells.append(cell := nbformat.v4.new_code_cell(code))
        return client.execute_cell(cell, len(client.nb.cells) - 1).outputs

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("IPYTHONDIR", str(folder / ".ipython"))
        patch.delenv("MPLBACKEND", raising=False)
        with client.setup_kernel():
            run("import sys; sys.modules['ipywidgets'] = None")
            yield run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with kernel(tmp_path_factory.mktemp("notebook")) as run:
        run("import logging, pathlib, ncdb, pyarrow as pa")
        yield run


def html(outputs):
    return outputs[-1].data.get("text/html")


def printed(outputs, stream="stdout"):
    return "".join(output.text for output in outputs if output.get("name") == stream)


def lines(outputs):
    """Return the lines as they are left on the screen, where a carriage return writes over its line."""
    shown = []
    for line in printed(outputs).split("\n"):
        shown.append("")
        for part in line.split("\r"):
            shown[-1] = part + shown[-1][len(part) :]
    return [line.rstrip() for line in shown if line.strip()]


def cells(table):
    return [cell.strip() for cell in re.findall(r"<t[dh](?: [^>]*)?>(.*?)</t[dh]>", table)]


@pytest.mark.slow
def test_the_example_goes_from_raw_text_to_a_leaderboard_and_a_figure(tmp_path):
    with kernel(tmp_path) as run:
        example = nbformat.read(EXAMPLE, as_version=4).cells
        shown = {cell.id: run(cell.source) for cell in example if cell.cell_type == "code"}
        moved = run("import os; os.chdir(folder); ncdb.report(db='study.duckdb', out='a #1')")
    assert "couch potato" in cells(html(shown["find"]))
    assert {"multilingual", "length", "rho"} <= set(cells(html(shown["leaderboard"])))
    assert "<p>10 rows</p>" in html(shown["query"])
    assert all("image/png" in shown[name][-1].data for name in ("score", "figure"))
    for outputs in (shown["report"], moved):
        [address] = re.findall(r'href="([^"#]*)"', html(outputs))
        assert "<title>ncdb report" in (tmp_path / unquote(address)).read_text(encoding="utf-8")
    assert "Language: English, identified from the text." in lines(shown["score"])
    assert [line for outputs in shown.values() for line in lines(outputs) if "|" in line] == []
    assert "Warning" not in "".join(printed(outputs, "stderr") for outputs in shown.values())


def test_the_example_stores_no_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(EXAMPLE, as_version=4).cells)


def test_a_table_is_escaped_rounded_and_cut(run):
    table = html(run("pa.table({'<i>': ['<b>$1 & $2'] * 1234, 'rho': [1 / 3, None] * 617})"))
    assert cells(table)[:6] == [
        "&lt;i&gt;",
        "rho",
        "&lt;b&gt;$1 &amp; $2",
        "0.3333",
        "&lt;b&gt;$1 &amp; $2",
        "",
    ]
    assert len(cells(table)) == 2 * 51
    assert "The first 50 of 1,234 rows" in table


@pytest.mark.parametrize(
    "code", ["pathlib.Path('index.html')", "pa.table({'a': pa.array([2**30], 'date32')})"]
)
def test_anything_else_shows_as_it_did(run, code):
    [output] = run(code)
    assert list(output.data) == ["text/plain"]


def test_nested_bars_share_one_line_and_a_note_gets_its_own(run):
    outputs = run("""
from ncdb.progress import progress
with progress("Outer", "file", total=3, is_lasting=True) as outer:
    outer.update(2)
    with progress("Inner", "word", total=9) as inner:
        inner.delay = inner.mininterval = 0
        inner.update(4)
        logging.getLogger("ncdb.any").info("A note, with \\x1b[2J")
        inner.update(4)
    outer.update()
""")
    assert "\rOuter 2/3 > Inner:  44%" in printed(outputs)
    assert [line.partition("|")[0] for line in lines(outputs)] == [r"A note, with \x1b[2J", "Outer: 100%"]
    assert "\x1b" not in printed(outputs)
    assert not printed(outputs, "stderr")


def test_the_users_own_formatter_and_logging_come_first(tmp_path):
    with kernel(tmp_path) as run:
        outputs = run("""
import logging, pyarrow as pa
formatters = get_ipython().display_formatter.formatters
formatters["text/plain"].for_type_by_name("pyarrow.lib", "Table", lambda table, out, _: out.text("mine"))
import ncdb
logging.basicConfig(format="mine: %(message)s")
logging.getLogger("ncdb.any").info("A note")
pa.table({"a": [1]})
""")
    assert (printed(outputs), printed(outputs, "stderr")) == ("", "mine: A note\n")
    assert outputs[-1].data == {"text/plain": "mine"}
