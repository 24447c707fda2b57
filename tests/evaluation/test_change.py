"""Change over time, from a corpus to the list of trends and the figure."""

import logging
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from synthetic import Stated

import ncdb
from ncdb.evaluation.change import trend_table
from ncdb.methods import registry
from ncdb.reporting import score_figure

NAMES = ["gold mine", "bus stop", "tea cup", "brick wall", "apple pie"]
YEARS = [1903, 1921, 1938, 1964, 1997]


def corpus_of(names=NAMES):
    """All compounds dip in 1938 and fall by 0.45. The first falls by 1.8 more, and the last starts late."""
    generator, rows = np.random.default_rng(0), []
    for name in names:
        for year in YEARS[2 * (name == NAMES[-1]) :]:
            mean = 4 - (year // 10 - 190) * (0.05 + 0.2 * (name == names[0])) - 0.6 * (year == 1938)
            genre = "fiction" if year < 1930 else "news"
            rows += [
                (f"{year}-03-04", genre, f"The {name} is at {x:.6f}") for x in generator.normal(mean, 0.2, 10)
            ]
    return pd.DataFrame(rows, columns=["date", "genre", "text"])


@pytest.fixture(autouse=True)
def _stated(monkeypatch, tmp_path):
    monkeypatch.setitem(registry.METHODS, Stated.name, Stated)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def draw(monkeypatch):
    """Score with a figure as the output, and return its axes and the texts in its file."""
    figures, export = [], score_figure.export_figure
    monkeypatch.setattr(score_figure, "export_figure", lambda one: figures.append(one) or export(one))

    def run(names, **options):
        ncdb.score(names, corpus_of(names), method="stated", language="en", out="f.svg", **options)
        return figures[-1].axes[0], [item.text for item in ElementTree.parse("f.svg").findall(".//{*}text")]

    return run


def test_the_compound_that_moved_is_listed_drawn_stored_and_reported(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("ncdb.reporting.sections.groups._MAX_LINE_CHARTS", 1)
    corpus_of().to_csv("c.csv", index=False)
    flags = ["--corpus", "c.csv", "--method", "stated", "--group-by", "date", "--bin", 10, "--db", "w.duckdb"]
    printed = cli("score", *NAMES, *flags, "--out", "change.pdf").out
    assert re.findall(r"(\w+ \w+) .* yes", printed.partition("changed most")[2]) == ["gold mine"]
    figure = (tmp_path / "change.pdf").read_bytes()
    assert b"/FontFile2" in figure
    assert b"/Type3" not in figure

    stored = ncdb.compare(groups=True, db="w.duckdb").to_pandas().set_index("compound")
    assert stored.index[stored.trend_p < 0.05].tolist() == stored.index[:1].tolist() == ["gold mine"]
    assert stored.trend_low.iloc[0] < -1.8 < stored.trend_high.iloc[0] < -1.4
    assert stored.loc["apple pie", ["first_group", "last_group", "n_groups"]].tolist() == ["1930", "1990", 3]
    scored = ncdb.score(
        NAMES, "c.csv", method="stated", group_by="date", bin=10, out="scores.csv"
    ).to_pandas()
    trends = scored.groupby("compound").first().filter(like="trend").loc[stored.index]
    pd.testing.assert_frame_equal(trends, stored.filter(like="trend"), atol=1e-4)
    assert len(pd.read_csv("scores.csv")) == len(scored) == 23
    bars, draw_bars = [], Axes.errorbar
    monkeypatch.setattr(
        Axes, "errorbar", lambda *given, **style: bars.append(given[3]) or draw_bars(*given, **style)
    )
    page = ncdb.report(db="w.duckdb", out="report").read_text(encoding="utf-8")
    margins = (scored.compound_high - scored.compound_score)[scored.compound == "gold mine"]
    assert bars[0] == pytest.approx(margins.to_numpy(), abs=1e-4)
    assert "in bins of 10" in page
    assert "significant ones are <b>gold mine</b>" in page

    ncdb.score(NAMES, "c.csv", method="stated", db="w.duckdb")
    runs = ncdb.runs(db="w.duckdb")
    assert runs.select(["group_by", "bin"]).to_pydict() == {"group_by": ["date", None], "bin": [10, None]}
    assert "has groups with --run (scores)" in cli("compare", "--groups", "--db", "w.duckdb").err


def test_ordered_groups_are_drawn_at_their_distances_and_names_stay_text(draw):
    axes, texts = draw(["$a$ 東京", *NAMES[1:]], group_by="date", bin=10)
    assert {"$a$ 東京 *", *NAMES[1:], "mean of 4 compounds", "date, in bins of 10"} <= set(texts)
    assert axes.lines[-1].get_xdata().tolist() == [1900, 1920, 1930, 1960, 1990]
    assert len({line.get_marker() for line in axes.lines}) == len(axes.lines) == 6


def test_genres_get_no_trend_and_no_lines_and_of_many_compounds_five_are_named(draw):
    axes, texts = draw([f"{letter}ox trap" for letter in "bcdfhjlmnp"], group_by="genre")
    assert {"box trap", "the other 5", "The 5 that differ most are named."} <= set(texts)
    assert {line.get_linestyle() for line in axes.lines[:-1]} == {"None"}
    with pytest.raises(ncdb.NcdbError, match='not numbers or dates: "fiction", "news"'):
        trend_table({"news": {}, "fiction": {}, "1990": {}})


def test_without_groups_the_least_and_the_most_literal_are_drawn(draw, monkeypatch):
    monkeypatch.setattr(score_figure, "_MAX_ROWS", 2)
    axes, _ = draw(NAMES[::-1][1:])
    assert [label.get_text() for label in axes.get_yticklabels()][:2] == ["brick wall", "… 2 more …"]
    [(low, _), (high, _)] = axes.collections[0].get_segments()[0]
    assert low < axes.lines[0].get_xdata()[0] < high


@pytest.mark.parametrize(("n", "note"), [(1, "No trend is tested"), (2, "Add more to tell which")])
def test_too_few_compounds_are_explained(n, note, caplog):
    with caplog.at_level(logging.INFO, "ncdb"):
        scores = ncdb.score(NAMES[:n], corpus_of(), method="stated", group_by="date", bin=10)
    assert note in caplog.text
    assert scores["trend"][0].as_py() == pytest.approx(-2.2, abs=0.3)
    assert scores["trend_p"].null_count == (5 if n == 1 else 0)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "score tea+cup --corpus c.csv --method stated --per-sentence --out f.png",
            "Leave out --per-sentence",
        ),
        ("find --corpus c.csv --out f.png", "draw figures"),
        ("compare --groups --out f.png", "draw figures"),
        ("compare 1900 --groups", "Name two methods"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, tmp_path, command, message):
    corpus_of().to_csv("c.csv", index=False)
    assert message in cli(*command.split()).err
    assert not (tmp_path / "f.png").exists()


def test_out_never_replaces_the_corpus():
    corpus_of().to_csv("c.csv", index=False)
    with pytest.raises(ncdb.NcdbError, match="would replace a file"):
        ncdb.score(NAMES, "c.csv", method="stated", out="c.csv")
