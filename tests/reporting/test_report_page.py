"""How the report behaves in Chromium, for a warehouse that fills every section."""

import codecs
import re

import numpy as np
import pytest
from pages import NOTE, ODD_COMPOUND, PHONE, RUN, column, download, overflows, printed, read_csv, search

import ncdb


@pytest.fixture
def page(open_page, folder):
    return open_page(folder / "out/index.html")


@pytest.fixture
def select(folder):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        yield lambda query, *values: connection.execute(query, values).fetchall()


def show_all(page, table):
    figure = page.locator(f"#table-{table}")
    for control in figure.locator("summary, .more button").all():
        if control.is_visible():
            control.click()
    return figure


def test_text_stays_text(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("script").count() == 1
    assert RUN in page.locator("#answer").inner_text()
    assert NOTE in page.locator("header").inner_text()
    assert ODD_COMPOUND in search(page, ODD_COMPOUND)
    ids = page.eval_on_selector_all("[id]", "elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_each_method_has_a_line_and_the_heading_names_no_model(page, select):
    query = "select method, description from method_sources where run = ? and method in ?"
    descriptions = dict(select(query, RUN, column(page, "method", "leaderboard-compound")))
    assert {"grid", "paper", "static:glove"} <= descriptions.keys()
    names, lines = (page.locator(f"#method-lines {tag}").all_inner_texts() for tag in ("dt", "dd"))
    assert sorted(names) == sorted(descriptions)
    assert all(line.startswith(descriptions[name]) for name, line in zip(names, lines, strict=True))
    assert "The model is random." in lines[names.index("grid")]
    assert "random" not in page.locator("header").inner_text() + page.title()


@pytest.mark.parametrize("table", ["method-errors", "method-bands"])
def test_every_method_is_in_the_tables_of_errors_and_bands(page, table):
    show_all(page, table)
    assert set(column(page, "method", table)) == set(column(page, "method", "leaderboard-compound"))


@pytest.mark.parametrize(
    ("section", "table", "chart"),
    [
        ("groups", "by-group", "groups-1"),
        ("sentences", "sentence-level", "sentences-compound"),
        ("bands", "bands", "bands-ambiguity"),
        ("runs", "run-tests", "runs-compound"),
        ("static_vectors", "static-baseline", None),
        ("classifier", "classifier-1-random", "classifier-1-auc"),
    ],
)
def test_the_sections_that_a_plain_load_leaves_empty(page, folder, section, table, chart):
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Contents").click()
    page.locator(f'nav [href="#{section}"]').click()
    bar, heading = page.locator(".bar").bounding_box(), page.locator(f"#{section} h2").bounding_box()
    assert (bar["y"], page.locator("nav").is_visible()) == (0, False)
    assert bar["height"] <= heading["y"] < 150
    rows = show_all(page, table).locator("tbody tr:visible")
    assert rows.count() == len(read_csv(folder / f"out/tables/{table}.csv")) > 0
    assert not chart or page.locator(f"#{section} #chart-{chart} svg").bounding_box()["width"] > 300
    assert not overflows(page)


def test_the_contents_link_to_what_is_missing(open_page, demo_db, tmp_path):
    page = open_page(ncdb.report(db=demo_db, out=tmp_path))
    page.get_by_role("link", name="Not in this report").click()
    assert "ncdb vectors FILE" in page.locator(":target").inner_text()
    sheets = printed(page, tmp_path)
    n_findings = next(number for number, sheet in enumerate(sheets) if "Appendix" in sheet)
    assert "Not in this report" in "".join(sheets[:n_findings])
    assert n_findings <= 6
    assert len(sheets) <= 14


def test_the_table_starts_with_the_largest_errors_and_sorts(page):
    def errors():
        return [int(text.replace("−", "-")) for text in column(page, "error in ranks")]

    assert list(map(abs, errors())) == sorted(map(abs, errors()), reverse=True)
    page.locator("#table-compounds").get_by_role("button", name="error in ranks").press("Enter")
    assert errors() == sorted(errors())
    page.keyboard.press("Space")
    assert errors() == sorted(errors(), reverse=True)


def test_a_compound_shows_its_ratings_and_its_most_and_least_literal_sentence(page, select):
    [texts] = select(
        """
        select 'Most literal: ' || arg_max(text, score), 'Least literal: ' || arg_min(text, score)
        from method_sequence_scores join sequences using (run, compound, sequence)
        where run = ? and target = 'compound' and compound = 'modc headc' and method = ?
        """,
        RUN,
        re.search(r"sentences that (\S+) scores", page.locator("#compounds").inner_text())[1],
    )
    assert search(page, "MODC-headc") == ["modc headc"]
    assert tuple(page.locator(".example").all_inner_texts()) == texts
    assert page.locator(".example mark").all_inner_texts() == ["modc", "headc"] * 2
    query = "select target, rating from ratings where compound = 'modc headc' and sequence is null"
    for target, rating in select(query):
        assert column(page, f"{target} rating".removeprefix("compound ")) == [f"{rating:.3f}"]


def test_a_name_is_no_example(page):
    """All uses of this compound but one are a film's title."""
    search(page, "modb headb")
    assert [text.partition("</script> ")[2] for text in page.locator(".example").all_inner_texts()] == [
        "modb headb a"
    ]


def test_the_search_survives_going_back(page):
    search(page, "word nowhere")
    page.locator("#chart-scores-head").get_by_text("SVG").click()
    page.go_back()
    page.wait_for_timeout(100)
    assert len(column(page)) == (0 if page.get_by_label("Find a compound").input_value() else 25)


def test_a_table_with_its_own_search_also_finds_other_cells(page):
    show_all(page, "by-group").get_by_label("Search this table").fill("1990")
    assert set(column(page, "group", "by-group")) == {"1990"}
    assert (
        page.locator("#table-by-group output").inner_text()
        == "30 of 90 rows match “1990”, but not by compound."
    )


@pytest.mark.parametrize("device", ["mouse", "touchscreen"])
def test_the_nearest_point_is_named_at_the_chart(page, folder, device):
    search(page, "nothing matches")
    chart = page.locator("#chart-scores-head")
    chart.evaluate("chart => chart.scrollIntoView()")
    scrolled = page.evaluate("scrollY")
    top = min(
        (mark.bounding_box() for mark in chart.locator("g[clip-path] use").all()), key=lambda box: box["y"]
    )
    (page.mouse.move if device == "mouse" else page.touchscreen.tap)(
        top["x"] + top["width"] / 2, top["y"] - 3
    )
    highest = max(
        read_csv(folder / "out/tables/compounds.csv"), key=lambda row: float(row["head_score"] or "-inf")
    )
    name, rating = highest["compound"].removeprefix("'"), float(highest["head_rating"])
    assert chart.locator(".readout").inner_text().startswith(f"{name}: rating {rating:.2f}")
    assert page.evaluate("scrollY") == scrolled
    chart.get_by_text("Show its row").click()
    assert column(page) == [name]


def test_the_keys_reach_every_point(page):
    chart = page.locator("#chart-scores-compound")
    page.locator("#compounds h2").click()
    page.keyboard.press("Tab")
    named = set()
    for key in ["ArrowLeft"] * 30 + ["ArrowRight"] * 30:
        page.keyboard.press(key)
        named.add(chart.locator(".readout").inner_text().partition(": rating")[0])
    points = chart.evaluate("chart => JSON.parse(chart.firstElementChild.dataset.points)")
    assert len(named) == len(points) > 25
    page.keyboard.press("Enter")
    assert column(page) == [chart.locator(".readout").inner_text().partition(": rating")[0]]


@pytest.mark.parametrize("target", ["compound", "head", "modifier"])
def test_each_label_is_nearest_to_its_own_point(page, target):
    chart = page.locator(f"#chart-scores-{target} .points")
    frame, points = chart.bounding_box(), chart.evaluate("chart => JSON.parse(chart.dataset.points)")
    places = np.array(
        [[frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]] for x, y, *_ in points]
    )
    names = [point[2] for point in points]
    labels = [label for label in chart.locator("text").all() if label.text_content() in names]
    assert len(labels) >= 5
    for label in labels:
        box = label.bounding_box()
        half = np.array([box["width"], box["height"]]) / 2
        offsets = np.abs(places - [box["x"], box["y"]] - half)
        for distances in (offsets, (offsets - half).clip(min=0)):
            assert names[np.hypot(*distances.T).argmin()] == label.text_content()


def test_on_a_phone_the_search_is_at_hand_and_a_row_is_a_card(page):
    page.set_viewport_size(PHONE)
    for place in ("header", "footer"):
        page.locator(place).scroll_into_view_if_needed()
        assert 0 <= page.get_by_label("Find a compound").bounding_box()["y"] < 50
    search(page, "modc headc")
    cells = page.locator("#table-compounds td:visible")
    for box in (cell.bounding_box() for cell in cells.all()):
        assert 0 <= box["x"] <= PHONE["width"] - box["width"]
        assert 50 < box["y"] < PHONE["height"]
    assert cells.nth(1).evaluate("cell => getComputedStyle(cell, '::before').content") == '"score"'
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_print_has_every_row_in_an_appendix_and_shows_a_search(page, folder, tmp_path):
    findings, _, appendix = "\f".join(printed(page, tmp_path)).partition("Appendix")
    assert "agrees best" in findings
    assert (findings.count("Most literal"), appendix.count("Most literal")) == (5, 0)
    assert {row["compound"].split()[-1] for row in read_csv(folder / "out/tables/compounds.csv")} <= set(
        appendix.split()
    )
    assert appendix.count("1990") >= 30
    assert page.locator("#appendix, .see-appendix").count() == 0
    assert len(column(page)) == 25
    search(page, "modbc")
    findings = "".join(printed(page, tmp_path)).partition("Appendix")[0]
    assert "1 of 30 rows matches “modbc”" in findings
    assert "Most literal" in findings


def test_a_table_downloads_for_excel_from_the_page_itself(page, folder):
    saved = (folder / "out/tables/best-settings.csv").read_bytes()
    assert download(page, "CSV", "best-settings") == codecs.BOM_UTF8 + saved


def test_without_scripts_every_row_is_there(browser, folder):
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        page.goto((folder / "out/index.html").as_uri())
        assert page.locator("#table-compounds tbody tr:visible").count() == 30
        assert page.locator("input:visible").count() == 0
