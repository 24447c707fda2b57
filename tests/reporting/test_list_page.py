"""The page of `ncdb score` and `ncdb find` in Chromium, and the table that it shares with the other pages."""

import csv
import io
import re

import openpyxl
import pyarrow as pa
import pytest
from pages import PHONE, SCRIPT, column, download, overflows, printed, search, sort
from synthetic import Stated, letters

import ncdb
from ncdb.methods import registry
from ncdb.methods.base import RATING_SCALE
from ncdb.reporting.list_page import write_page
from ncdb.reporting.tables import Table
from ncdb.reporting.templating import render

LONG = "Start" + " and more" * 20 + " the bee's knees" + " and so on" * 20 + " end 1"
USES = {
    "flea market": [f"The flea market {SCRIPT} on day {n} is 1.{n}" for n in range(10)]
    + ["A flea market is 4", "That flea market is 3"],
    "café table": [f"The café table on day {n} is 4" for n in range(10)],
    "bee's knees": [LONG],
    "field day": [f"We had a field day at {n} with 2.{n}" for n in range(10)] + ["They watched Field Day 5"],
    "lost word": [],
}


@pytest.fixture(autouse=True)
def corpus(monkeypatch, tmp_path):
    monkeypatch.setitem(registry.METHODS, Stated.name, Stated)
    (path := tmp_path / "news.txt").write_text(
        "".join(f"{text}\n" for own in USES.values() for text in own), "utf-8"
    )
    return path


@pytest.fixture
def score(corpus, open_page, tmp_path):
    def score(**options):
        ncdb.score(list(USES), corpus, method="stated", language="en", out=tmp_path / "list.html", **options)
        return open_page(tmp_path / "list.html")

    return score


@pytest.fixture
def list_of(corpus, open_page, tmp_path):
    """Opens a page in which the row of one compound is repeated under each of the names."""

    def list_of(names):
        row = ncdb.score("flea market", corpus, method="stated", language="en", explain=True)
        [given] = row.to_pylist()
        rows = [given | {"compound": name, "modifier": name[:1], "head": name[1:]} for name in names]
        write_page(pa.Table.from_pylist(rows, row.schema), tmp_path / "many.html")
        return open_page(tmp_path / "many.html")

    return list_of


def evidence(page, compound):
    assert search(page, compound) == [compound]
    return page.locator("td p").all_inner_texts()


def test_the_first_screen_gives_the_order_the_meaning_and_the_corpus(score, corpus, open_page, tmp_path):
    page = score()
    page.set_viewport_size(PHONE)
    lead = page.locator(".lead")
    assert lead.bounding_box()["y"] + lead.bounding_box()["height"] < PHONE["height"] / 2
    assert all(words in lead.inner_text() for words in ("in news.txt.", "were given", RATING_SCALE))
    assert column(page) == list(USES)
    assert tmp_path.name not in page.content()

    ncdb.find(corpus, language="en", score=True, method="stated", out=tmp_path / "scored.html")
    page = open_page(tmp_path / "scored.html")
    assert "in news.txt. The least literal come first." in page.inner_text(".lead")
    assert page.inner_text("[aria-sort=ascending]") == "score"
    assert sorted(scores := column(page, "score")) == scores != scores[::-1]

    ncdb.find(corpus, language="en", out=tmp_path / "found.html")
    page = open_page(tmp_path / "found.html")
    assert "most strongly associated" in page.inner_text(".lead")
    assert page.inner_text("[aria-sort=descending]") == "log-likelihood"


def test_a_row_has_its_number_and_only_a_warning_that_tells_something(score):
    page = score()
    assert column(page, "sentences scored") == ["12", "10", "1", "11", "0"]
    assert page.locator(".warning").all_inner_texts() == [
        "Too few sentences (under 10).",
        "Not found in the corpus.",
    ]
    assert page.locator(".caveat").count() == 0
    page = score(max_sequences=3)
    assert page.locator(".warning").all_inner_texts() == ["Not found in the corpus."]
    assert "In 4 of the 5 rows, the score rests on at most 3 sentences" in page.inner_text(".caveat")


def test_a_row_has_two_different_sentences_or_one(score):
    page = score()
    assert evidence(page, "flea market") == [
        "Most literal: A flea market is 4",
        f"Least literal: {USES['flea market'][0]}",
    ]
    assert evidence(page, "field day")[0] == "Most literal: We had a field day at 9 with 2.9"
    [sentence] = evidence(page, "café table")
    assert sentence in USES["café table"]
    assert page.evaluate("window.hacked") is None


def test_a_long_sentence_expands(score):
    page = score()
    _, cut = evidence(page, "bee's knees")
    assert re.fullmatch("… (and|more) .* the bee's knees .* …", cut)
    page.get_by_title("Show the whole sentence").last.press("Enter")
    assert page.inner_text(".example") == LONG


def test_the_search_forgives_plurals_quotation_marks_and_apostrophes(list_of):
    queries = {
        "flea market": [
            "flea markets",
            '"flea market"',
            "“Flea-Markets”",
            "fleamarkets",
            "« flea market »",
            "flea",
        ],
        "bee's knees": ["bee’s knees", "beeʼs knees", "bees knees", "'bee's knees'"],
        "bookshelf": ["bookshelves"],
        "tea party": ["tea parties"],
        "tea cup": ["tea cups"],
        "tin cup": ["tin cups"],
        "chairman": ["chairmen"],
        "wedding anniversary": ["wedding anniversaries", "anniversaries"],
        "monkey business": ["monkey businesses"],
        "field mouse": ["field mice"],
        "seaman": ["seamen"],
        "water mill": ['"water mill"'],
        "water mill wheel": ["mill wheels"],
        "Umweltminister": ["Ministern"],
        "Straßenbahn": ["Strassenbahnen"],
        "Krankenhaus": ["Krankenhäuser"],
        "carte blanche": ["cartes blanches"],
        "uovo sodo": ["uova sode"],
        "avião comercial": ["aviao comercial", "aviões comerciais"],
        "眼镜蛇": ["眼镜"],
    }
    page = list_of(list(queries))
    for name, own in queries.items():
        assert {query: search(page, query) for query in own} == {query: [name] for query in own}
    for query in ("guinea pig", "seasons", "chairs", "waterfall", "most literal"):
        assert search(page, query) == []
    assert search(page, "cups") == ["tea cup", "tin cup"]
    assert search(page, "on day 0") == list(queries)
    assert page.inner_text("output").endswith("“on day 0”, but not by compound.")
    assert search(page, '"') == list(queries)


def test_a_search_keeps_the_order_that_the_arrow_shows(list_of):
    page = list_of(["market day", "flea market", "tea cup", "market"])
    sort(page, "compound")
    assert search(page, "market") == ["flea market", "market", "market day"]
    sort(page, "compound")
    assert column(page) == ["market day", "market", "flea market"]
    assert search(page, "") == ["tea cup", "market day", "market", "flea market"]
    assert page.inner_text("[aria-sort=descending]") == "compound"


def test_of_many_rows_only_the_first_are_laid_out_but_all_are_searched_and_printed(list_of, tmp_path):
    page = list_of(names := [f"flea {letters(n)}z" for n in range(650)])
    assert column(page) == names[:100]
    assert search(page, names[-1]) == names[-1:]
    search(page, "")
    for label, number in [("Show 500 more", 600), ("Show all", 650)]:
        page.get_by_role("button", name=label).click()
        assert column(page) == names[:number]
    assert page.locator(":focus td").first.inner_text() == names[600]
    page.mouse.wheel(0, 3000)
    page.wait_for_function("scrollY > 1000")
    assert page.locator("thead").bounding_box()["y"] == pytest.approx(
        page.locator(".bar").bounding_box()["height"], abs=1
    )
    search(page, "flea b")
    assert len(column(page)) == 100
    sheets = printed(page, tmp_path)
    assert re.findall(r"flea \w+z", "".join(sheets)) == [name for name in names if name.startswith("flea b")]
    assert ["written by ncdb" in sheet for sheet in sheets] == [False] * (len(sheets) - 1) + [True]
    assert sheets[-1].rindex("Least literal") < sheets[-1].index("written by ncdb")


def test_rows_past_the_limit_are_only_in_the_downloads(list_of, monkeypatch):
    monkeypatch.setattr("ncdb.reporting.tables.MAX_SHOWN_ROWS", 2)
    page = list_of(["tea cup", "tin cup", "egg cup"])
    assert column(page) == ["tea cup", "tin cup"]
    assert "only the first 2 of 3 rows" in page.inner_text("main")
    assert b"egg cup" in download(page, "CSV")


def test_groups_bring_their_tests_and_a_folder_is_named(open_page, tmp_path):
    (folder := tmp_path / "decades").mkdir()
    for n in range(4):
        lines = (
            f"The {name} is {n * slope}.{day}\n"
            for name, slope in [("tea cup", 1), ("tin cup", 0)]
            for day in range(4)
        )
        (folder / f"19{n}0.txt").write_text("".join(lines))
    ncdb.score(
        ["tea cup", "tin cup"],
        folder,
        method="stated",
        language="en",
        group_by="file",
        out=tmp_path / "a.html",
    )
    page = open_page(tmp_path / "a.html")
    assert "4 files in the folder decades. Each has a row for each group" in page.inner_text(".lead")
    assert column(page, "difference")[:4] == ["–", "1.00", "2.00", "3.00"]
    assert column(page, "trend")[::4] == ["3.00", "0.00"]


def test_a_list_of_nothing_says_what_to_try(corpus, open_page, tmp_path):
    ncdb.find(corpus, language="en", min_count=99, score=True, method="stated", out=tmp_path / "a.html")
    assert open_page(tmp_path / "a.html").inner_text(".lead").startswith("No compound was found in news.txt.")


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_overflows(list_of, width):
    page = list_of(["flea market", "Donaudampfschifffahrtsgesellschaftskapitänsmützenknopf"])
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_text("What the columns mean").click()
    assert not overflows(page)


def test_the_downloads_open_right(score):
    page = score()
    assert column(page, "idiomatic share")[0] == "83%"
    content = download(page, "CSV")
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["compound"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))] == list(USES)
    header, first, second, *_ = openpyxl.load_workbook(io.BytesIO(download(page, "Excel"))).active.rows
    share = first[[cell.value for cell in header].index("figurative_share")]
    assert (second[0].value, share.value, share.number_format) == ("café table", 0.83, "0%")
    latex = download(page, "LaTeX").decode()
    assert r"83\%" in latex
    assert r"\caption{This list has 5 compounds, as used in news.txt." in latex


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("p", [1e-9, 0.001, 0.02, 0.5, None]),
        ("rho", [-0.7, -0.1, 0.05, 3614000.0, None]),
        ("figurative_share", [0.0, 0.09, 0.83, 1.0, None]),
        ("spread", ["−7", "2 ± 1", "10 ± 1", "3,614 ± 2,438", None]),
        ("layers", ["1-2", "1-10", "2-3", "10-12", None]),
    ],
)
def test_a_column_sorts_by_its_values(open_page, tmp_path, name, values):
    rows = pa.table({"place": range(5), name: values}).take([4, 1, 3, 0, 2])
    table = Table("compounds", "", rows, {"place": "place", name: name}, {})
    html = str(render("page.html")).replace("<main>", f"<main>{table.__html__()}")
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    page = open_page(tmp_path / "page.html")
    sort(page, name)
    assert column(page, "place") == list("01234")
    sort(page, name)
    assert column(page, "place") == list("32104")
