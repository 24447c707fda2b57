"""The docs cover the public surface, and their examples work."""

import argparse
import re
import shlex
from pathlib import Path

import pytest

import ncdb
from ncdb.cli.main import COMMANDS, build_parser
from ncdb.warehouse.sql import SQL_FOLDER

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
}
MANUAL = "\n".join(text for path, text in PAGES.items() if path.name != "CHANGELOG.md")
SETTING = "first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_flag_is_documented(command):
    [commands] = (a for a in build_parser([command])._actions if isinstance(a, argparse._SubParsersAction))
    parser = commands.choices[command]
    assert f"ncdb {command}" in parser.format_help().partition("\n\n")[2]
    assert f"`ncdb {command}`" in PAGES[ROOT / "docs" / "interface.md"]
    flags = {flag for action in parser._actions for flag in action.option_strings} - {"-h", "--help"}
    assert flags - set(re.findall(r"--[\w-]+", MANUAL)) == set()


def test_every_ready_query_is_documented():
    assert [path.name for path in SQL_FOLDER.glob("*.sql") if path.name not in MANUAL] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
            page = (path.parent / target).resolve() if target else path
            assert page.exists(), f"{path.name}: {target}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(page, "").lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in ["", *anchors], f"{path.name}: {target}#{anchor}"


def test_the_notebook_example_gives_a_leaderboard_and_a_chart(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("MPLBACKEND", "agg")
    [example] = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "evaluate.md"], re.DOTALL)
    exec(example, names := {})
    assert set(names["board"].method) == set(names["ideas"])
    assert list(names["plt"].gca().lines[0].get_xdata()) == list(names["board"].rho)


def test_the_worked_examples_give_rows(demo_db):
    examples = re.findall(r"```sql\n(.*?)```", PAGES[ROOT / "docs" / "warehouse.md"], re.DOTALL)
    assert examples
    with ncdb.connect(demo_db) as connection:
        for example in examples:
            assert connection.execute(example).fetchall(), example


def test_the_relations_have_their_documented_columns(demo_db):
    rows = re.findall(r"^\| `(\w+)` \|.*\| (`.*) \|$", PAGES[ROOT / "docs" / "warehouse.md"], re.MULTILINE)
    assert len(rows) > 10
    with ncdb.connect(demo_db) as connection:
        for relation, columns in rows:
            documented = re.findall(r"\w+", columns.replace("the setting", SETTING))
            assert set(documented) <= set(connection.table(relation).columns), relation


def words_of(text):
    """Returns the words and numbers of each line that has any."""
    lines = (re.findall(r"-?\d+\.\d+|\w+", line) for line in text.splitlines())
    return [[float(word) if "." in word else word for word in line] for line in lines if line]


@pytest.mark.parametrize("name", ["README", "docs/score", "docs/evaluate", "docs/search", "docs/warehouse"])
def test_the_output_that_a_page_shows_is_what_its_command_prints(name, cli, demo_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("warehouse").mkdir()
    Path("warehouse/ncdb.duckdb").symlink_to(demo_db)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    text = PAGES[ROOT / f"{name}.md"]
    for command in re.findall(r"^    ncdb (score .*)", text.partition("    $ ")[0], re.MULTILINE):
        assert cli(*shlex.split(command)).err.endswith(f"Wrote {command.split()[-1]}.\n")
    examples = re.findall(r"^    \$ ncdb (.*)\n((?:    .*\n)+)", text, re.MULTILINE)
    assert examples
    for command, shown in examples:
        printed = words_of(cli(*shlex.split(command)).out)
        # Processors differ in their arithmetic, and so in a score's last digits.
        assert [line for line in words_of(shown) if pytest.approx(line, abs=0.03) not in printed] == []
