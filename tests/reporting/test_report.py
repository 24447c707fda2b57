"""`ncdb report`: what the page says, its tables, and how it behaves in Chromium."""

import csv
import html
import json
import re
import shutil
import subprocess

import pyarrow as pa
import pytest
from playwright.sync_api import sync_playwright
from synthetic import letters, load_random, write_inputs

import ncdb
from ncdb.cli.main import main
from ncdb.reporting.signature import long_signature
from ncdb.reporting.tables import Table
from ncdb.warehouse.connection import create_if_missing

pytestmark = pytest.mark.slow

SCRIPT = "<script>window.hacked=1</script>"
RUN = f"{SCRIPT} $x_{{$ '); drop table runs"
ODD_COMPOUND = "=<odd $head{$"
NOTE = "The sentences are model-written."


def report(db, out, *options):
    assert main(["report", "--db", str(db), "--out", str(out), *options]) == 0
    source = (out / "index.html").read_text(encoding="utf-8")
    sections = re.findall(r'<section id="(\w+)">(.*?)</section>', source, re.DOTALL)
    return {name: " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split()) for name, body in sections}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two runs with groups and bands, whose names and sentences are full of markup."""
    folder = tmp_path_factory.mktemp("report")
    db = folder / "ncdb.duckdb"
    ratings, corpus = write_inputs(folder, n_compounds=20)
    ratings.write_text(ratings.read_text().replace("moda heada", ODD_COMPOUND))
    text = corpus.read_text().replace("moda heada", ODD_COMPOUND).replace("\t2010", f"\t{SCRIPT}")
    corpus.write_text(text.replace("The ", f"😀 {SCRIPT} "), encoding="utf-8")
    ratings = ratings.rename(folder / "judgements.tsv")
    load_random(
        db, ratings, corpus, layers=(2, 2), max_sequences=10, run=f"other {RUN}", note="Another caveat."
    )
    load_random(db, ratings, corpus, layers=(0, 1), group_by="decade", run=RUN, note=NOTE)
    table = folder / "heads.csv"
    table.write_text("head,ambiguity\n" + "".join(f"head{letters(n)},{10**n // 7**n}\n" for n in range(20)))
    assert main(["properties", "--table", str(table), "--db", str(db)]) == 0
    return folder


@pytest.fixture(scope="module")
def sections(folder):
    return report(folder / "ncdb.duckdb", folder / "out")


@pytest.fixture(scope="module")
def demo_report(demo_db, tmp_path_factory):
    return ncdb.report(db=demo_db, out=tmp_path_factory.mktemp("demo")).parent


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = (
            shutil.which("chromium")
            or shutil.which("google-chrome")
            or pytest.skip("Chromium is not installed")
        )
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, folder, sections):
    """The report, offline. Any error, or any request beyond its folder, fails the test."""
    address = (folder / "out/index.html").as_uri()
    problems = []
    with browser.new_context(offline=True, has_touch=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((folder.as_uri(), "data:")) or problems.append(request.url)
            ),
        )
        page.goto(address)
        yield page
    assert not problems


def column(page, number):
    return page.locator(f"#table-compounds tbody tr:visible td:nth-child({number})").all_inner_texts()


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def pages_of(pdf):
    text = subprocess.run([tool("pdftotext"), "-layout", pdf, "-"], capture_output=True, text=True).stdout
    return text.split("\f")


def test_it_opens_with_the_leaderboard(folder, sections):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        query = "select method, rho, low, high from leaderboard where run = ? and target = 'compound'"
        method, rho, low, high = connection.execute(f"{query} order by rho desc", [RUN]).fetchone()
        query = "select min(rating), max(rating) from ratings where target = 'compound'"
        scale = "ratings run from {:.1f} to {:.1f}".format(*connection.execute(query).fetchone())
    answer = sections["answer"].replace("−", "-")
    assert next(iter(sections)) == "answer"
    verdict = f"{method} agrees best with the ratings of the compound: ρ = {rho:.3f}"
    for words in (
        verdict,
        f"{low:.2f} to {high:.2f}",
        "20 of 20 compounds",
        scale,
    ):
        assert words in answer
    assert "`" not in " ".join(sections.values())
    assert not re.search(r"[a-z]\.(With|It|But|These) ", " ".join(sections.values()))


def test_the_papers_figures_stand_only_beside_its_own_compounds(folder, sections, data, tmp_path):
    assert "0.706" not in " ".join(sections.values())
    for path in (folder / "out/tables").glob("*.csv"):
        assert not [column for column in read_csv(path)[0] if column.startswith("paper_")]
    compounds = [row.split("\t")[0] for row in (data / "en280/ratings.tsv").read_text().splitlines()[1:]]
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("".join(f"One {name} is {word}.\n" for name in compounds for word in ("here", "gone")))
    load_random(tmp_path / "db", data / "en280/ratings.tsv", corpus, layers=(1, 1), max_sequences=10)
    answer = report(tmp_path / "db", tmp_path / "out")["answer"]
    assert "With 10 of its sentences for each of these compounds" in answer
    assert "0.622" in answer
    assert "0.706" not in answer
    assert read_csv(tmp_path / "out/tables/best-settings.csv")[0]["paper_rho"] == "0.622"


def test_methods_are_described_in_their_own_words(folder, sections):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        query = "select method, description from method_sources where run = ?"
        descriptions = dict(connection.execute(query, [RUN]).fetchall())
    assert descriptions
    assert all(description in sections["methods"] for description in descriptions.values())
    shown = read_csv(folder / "out/tables/compounds.csv")[0]["method"]
    assert descriptions[shown] in sections["compounds"]


def test_other_runs_and_groups_are_shown_with_their_caveats_and_counts(folder, sections):
    assert "Another caveat." in sections["runs"]
    tests = read_csv(folder / "out/tables/run-tests.csv")
    assert [(row["other_run"], row["n_compounds"]) for row in tests] == [(f"other {RUN}", "20")] * 3
    groups = read_csv(folder / "out/tables/by-group.csv")
    assert [row["n_used"] for row in groups] == ["4"] * 60
    assert "Not stored: frequency, productivity" in sections["bands"]


@pytest.mark.usefixtures("sections")
def test_every_table_carries_its_signature_rating_set_and_caveat(folder):
    tables = list((folder / "out/tables").glob("*.csv"))
    assert len(tables) > 15
    for path in tables:
        row = next(row for row in read_csv(path) if row["run"] == RUN)
        assert (row["rating_set"], row["run_note"]) == ("judgements", NOTE)
        assert row["signature"].startswith("model:random@random-r|layers:0-1|")
        assert f"% signature: {row['signature']}" in path.with_suffix(".tex").read_text(encoding="utf-8")


def test_the_footer_counts_many_corpus_files():
    def footer(hashes):
        return long_signature({"signature": json.dumps({"corpus": {"files": hashes}})})

    hashes = [f"{number:064}" for number in range(20_000)]
    assert len(footer(hashes)) < 200
    assert '"count": 20000' in footer(hashes)
    assert footer(hashes) != footer([*hashes[1:], "other"])


def test_text_stays_text_in_csv_and_latex():
    rows = pa.table({"name": ["=1+1", r"[50% & $x_y$ \input{z}"], "rho": [-0.25, None]})
    table = Table("odd", "ρ of #1", rows, {"name": "name", "rho": "ρ"}, {"run": "a\n\\bad"})
    files = {ending: content.decode() for ending, content in table.files.items()}
    assert files["csv"].splitlines()[1].startswith("'=1+1,-0.25,")
    assert r"=1+1 & $-$0.250 \\" in files["tex"]
    assert r"{[}50\% \& \$x\_y\$ \textbackslash{}input\{z\} & – \\" in files["tex"]
    assert "% run: a \\bad\n" in files["tex"]


def test_text_stays_text_in_the_page(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("script").count() == 1
    assert RUN in page.locator("header").inner_text()
    assert NOTE in page.locator("header").inner_text()
    assert ODD_COMPOUND in column(page, 1)
    ids = page.eval_on_selector_all("[id]", "elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_the_table_starts_with_the_largest_errors_and_sorts_and_searches(page):
    def errors():
        return [int(text.replace("−", "-")) for text in column(page, 4)]

    assert list(map(abs, errors())) == sorted(map(abs, errors()), reverse=True)
    heading = page.locator("#table-compounds").get_by_role("button", name="error in ranks")
    heading.press("Enter")
    assert errors() == sorted(errors())
    heading.click()
    assert errors() == sorted(errors(), reverse=True)
    page.locator("#table-compounds input").fill("MODBC")
    assert column(page, 1) == ["modbc headbc"]
    assert page.locator("#table-compounds tr:visible mark").all_inner_texts() == ["modbc", "headbc"] * 2


def test_a_compound_shows_its_most_and_least_literal_sentence(page, folder):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        texts = connection.execute(
            """
            select arg_max(text, score), arg_min(text, score)
            from (select *, 'grid' as method from best_settings union all by name
                  select *, 'paper' as method from paper_settings)
            join sequence_scores using (run, first_layer, last_layer, pooling, estimate)
            join sequences using (run, compound, sequence)
            where run = ? and target = 'compound' and compound = 'modc headc' and method = ?
            """,
            [RUN, page.locator("#answer .lead b").first.inner_text()],
        ).fetchone()
    row = page.locator("#table-compounds tr", has_text="modc headc")
    assert tuple(row.locator(".sentence").all_inner_texts()) == texts


def test_a_compounds_row_has_all_three_targets(page, folder):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        query = (
            "select target, rating from ratings where compound = 'modc headc' and rating_set = 'judgements'"
        )
        ratings = dict(connection.execute(query).fetchall())
    headings = page.locator("#table-compounds th").all_inner_texts()
    cells = page.locator("#table-compounds tr", has_text="modc headc").locator("td").all_inner_texts()
    row = dict(zip(headings, cells, strict=True))
    shown = {"compound": row["rating"], "head": row["head: rating"], "modifier": row["modifier: rating"]}
    assert {target: float(text) for target, text in shown.items()} == ratings


@pytest.mark.parametrize("query", ["modc-headc", "Modc  Headcs", "modcheadc", "módc headc"])
def test_the_search_forgives_spelling(page, query):
    page.locator("#table-compounds input").fill(query)
    assert column(page, 1) == ["modc headc"]


def test_the_search_puts_names_first_and_survives_going_back(page):
    page.locator("#table-compounds input").fill("odd")
    assert set(column(page, 1)[:2]) == {"modd headd", ODD_COMPOUND}
    page.locator("#table-compounds input").fill("word")
    page.locator("#table-compounds input").press_sequentially(" nowhere")
    page.locator("#chart-scores-head").get_by_text("SVG").click()
    page.go_back()
    page.wait_for_timeout(100)
    assert len(column(page, 1)) == (0 if page.locator("#table-compounds input").input_value() else 20)


def test_sorting_goes_by_number_and_back_to_the_top(page):
    table = page.locator("#table-by-group")
    table.locator("summary").click()
    cells = ["3,614,000 ± 2,438,000", "5 ± 1", "−7", "2 ± 1", "< 0.001"]
    table.locator("tbody").evaluate(
        "(body, cells) => [...body.rows].forEach((row, n) => row.cells[0].textContent = cells[n] ?? '–')",
        cells,
    )
    table.locator(".scroll").evaluate("box => box.scrollTop = 400")
    assert table.locator(".scroll").evaluate("box => box.scrollTop") == 400
    table.locator("th").first.click()
    assert table.locator(".scroll").evaluate("box => box.scrollTop") == 0
    assert table.locator("td:first-child").all_inner_texts()[:5] == [cells[n] for n in (2, 4, 3, 1, 0)]


@pytest.mark.parametrize("device", ["mouse", "touchscreen"])
def test_the_nearest_point_is_named_at_the_chart(page, folder, device):
    page.locator("#table-compounds input").fill("nothing matches")
    chart = page.locator("#chart-scores-head")
    chart.scroll_into_view_if_needed()
    box, scrolled = chart.locator("svg").bounding_box(), page.evaluate("scrollY")
    marks = [mark.bounding_box() for mark in chart.locator("svg g[clip-path] use").all()]
    assert len(marks) == 20
    top = min(marks, key=lambda mark: mark["y"])
    place = (top["x"] + top["width"] / 2, max(top["y"] - 3, box["y"]))
    (page.mouse.move if device == "mouse" else page.touchscreen.tap)(*place)
    highest = max(read_csv(folder / "out/tables/compounds.csv"), key=lambda row: float(row["head_score"]))
    name, rating = highest["compound"].removeprefix("'"), float(highest["head_rating"])
    assert chart.locator(".readout").inner_text().startswith(f"{name}: rating {rating:.2f}")
    assert page.evaluate("scrollY") == scrolled
    chart.get_by_text("Its row").click()
    assert page.locator("tr:target:visible td").first.inner_text() == name


def test_the_keys_reach_every_point(page):
    chart = page.locator("#chart-scores-compound")
    page.locator("#compounds h2").click()
    page.keyboard.press("Tab")
    named = set()
    for key in ["ArrowLeft"] * 20 + ["ArrowRight"] * 20:
        page.keyboard.press(key)
        named.add(chart.locator(".readout").inner_text().partition(": rating")[0])
    assert named == set(column(page, 1))


@pytest.mark.parametrize("width", [360, 1280])
def test_the_contents_stay_at_hand(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.locator("nav").get_by_text("Ablation").click()
    contents, heading = page.locator("nav").bounding_box(), page.locator("#ablation h2").bounding_box()
    assert contents["y"] == 0
    assert contents["height"] <= heading["y"] < 150


def test_print_has_every_row_with_headings_and_shows_a_search(page, tmp_path):
    page.locator("#table-compounds tbody").evaluate(
        """body => { for (let n = 0; n < 300; n++)
            body.appendChild(body.rows[0].cloneNode(true)).cells[0].textContent = `copy${n}x` }"""
    )
    page.pdf(path=tmp_path / "all.pdf", format="A4")
    sheets = [sheet for sheet in pages_of(tmp_path / "all.pdf") if "copy" in sheet]
    assert len(set(re.findall(r"copy\d+x", "".join(sheets)))) == 300
    assert len(sheets) > 3
    assert all("least literal sentence" in sheet for sheet in sheets)
    page.reload()
    page.locator("#table-compounds input").fill("modbc")
    page.pdf(path=tmp_path / "one.pdf", format="A4")
    assert "1 of 20 rows match “modbc”" in "".join(pages_of(tmp_path / "one.pdf"))


@pytest.mark.usefixtures("sections")
def test_each_chart_is_a_pdf_and_an_svg(folder):
    names = re.findall(r'id="chart-([\w-]+)"', (folder / "out/index.html").read_text(encoding="utf-8"))
    assert len(names) > 10
    expected = {f"{name}.{ending}" for name in names for ending in ("pdf", "svg")}
    assert {path.name for path in (folder / "out/charts").glob("[!.]*")} == expected
    assert "rating" in pages_of(folder / "out/charts/scores-head.pdf")[0]


@pytest.mark.parametrize(
    "preamble",
    [
        r"\documentclass[a4paper,11pt]{article}",
        r"\documentclass[a4paper,11pt]{article}\usepackage[margin=2.5cm]{geometry}",
        r"\documentclass[a4paper,11pt,twocolumn]{article}\usepackage[margin=2.5cm]{geometry}",
    ],
)
def test_the_latex_tables_fit_the_page(preamble, demo_report, folder, sections, tmp_path):
    tables = [*sorted(demo_report.glob("tables/*.tex")), folder / "out/tables/compounds.tex"]
    body = "\n".join(rf"\input{{{path}}}\clearpage" for path in tables)
    source = rf"{preamble}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source)
    done = subprocess.run([tool("pdflatex"), "-interaction=batchmode", "paper"], cwd=tmp_path)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert re.findall(r"^(?:!|Overfull|.*Float too large).*", log, re.MULTILINE) == []
    assert done.returncode == 0
    printed = "".join(pages_of(tmp_path / "paper.pdf"))
    assert len(re.findall(r"Table \d+:", printed)) == len(tables)
    spans = {
        row["value"]
        for row in read_csv(demo_report / "tables/ablation-compound.csv")
        if row["parameter"] == "layers"
    }
    assert len(spans) == 90
    assert spans <= set(re.findall(r"layers +(\d+-\d+)", printed))


def test_a_table_downloads_from_the_page_itself(page, folder):
    with page.expect_download() as download:
        page.locator("#table-best-settings").get_by_text("CSV").click()
    assert download.value.path().read_bytes() == (folder / "out/tables/best-settings.csv").read_bytes()


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", 700)])
def test_nothing_overflows_a_phone_or_a_sheet_of_paper(page, media, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#layers svg").first.bounding_box()["width"] > 200
    assert page.locator("#table-by-layers table").is_visible() == (media == "print")


def test_three_compounds_one_target_and_no_cls(tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=3, n_sentences=1)
    ratings.write_text("compound\thead_rating\nmoda heada\t1\nmodb headb\t2\nmodc headc\t4\nlost word\t3\n")
    load_random(
        tmp_path / "db", ratings, corpus, layers=(5, 5), has_cls=False, max_sequences=10, keep_vectors=False
    )
    sections = report(tmp_path / "db", tmp_path / "out")
    assert "ratings of the head" in sections["answer"]
    assert "need at least 10 rated compounds" in sections["answer"]
    assert "These are the scores of grid." in sections["compounds"]
    assert "Not found: lost word." in sections["answer"]
    assert "no change can be tested" in sections["ablation"]
    assert "ncdb properties" in sections["missing"]
    assert "--max-sequences 100" in sections["checks"]
    assert "head-cls" not in sections["settings"]


def test_a_bare_list_gets_scores_and_replaces_only_the_old_tables(folder, sections, tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=2, n_sentences=2)
    ratings.write_text("compound\nmoda heada\nmodb headb\n")
    load_random(tmp_path / "db", ratings, corpus, layers=(3, 4), max_sequences=10)
    out = shutil.copytree(folder / "out", tmp_path / "out")
    (out / "tables/mine.csv").write_text("kept")
    bare = report(tmp_path / "db", out)
    assert list(bare) == ["answer", "compounds", "missing", "files"]
    assert bare["missing"].count("ncdb ratings FILE") == 1
    assert "The best setting of Miletić and Schulte im Walde (2023), at layer 3." in bare["compounds"]
    assert all(row["score"] for row in read_csv(out / "tables/compounds.csv"))
    assert sorted(path.name for path in out.glob("tables/*.csv")) == ["compounds.csv", "mine.csv"]


def test_ratings_of_single_sentences_get_their_own_section(tmp_path):
    rows = [
        f"{n}\t{word} head\t{word}\thead\t{n % 5}\t{n % 4}\tA {word} head is {letters(n)}.\n"
        for n, word in enumerate(["pin", "egg", "hot"] * 4)
    ]
    ratings = tmp_path / "task.tsv"
    ratings.write_text("ContextID\tCompound\tMod\tHead\tModAvg\tHeadAvg\tContext\n" + "".join(rows))
    load_random(tmp_path / "db", ratings, None, layers=(0, 1), max_sequences=10)
    sections = report(tmp_path / "db", tmp_path / "out")
    assert "over 12 sentences of 3 compounds" in sections["answer"]
    table = read_csv(tmp_path / "out/tables/sentence-level.csv")
    assert [(row["fixed_reading"], row["n_sentences"]) for row in table] == [
        ("1-1 avg head-cont", "12"),
        ("1-1 avg modif-cont", "12"),
    ]
    assert all(float(row["rho"]) >= float(row["fixed_rho"]) for row in table)


def test_an_empty_warehouse_says_how_to_begin(cli, tmp_path):
    create_if_missing(tmp_path / "db")
    assert "ncdb load" in report(tmp_path / "db", tmp_path / "out")["missing"]
    result = cli("report", "--db", tmp_path / "db", "--out", tmp_path / "report.html")
    assert result.code == 1
    assert "takes a folder" in result.err
