"""`ncdb report`: what the page says, its tables, and how it behaves in Chromium."""

import csv
import html
import re
import shutil

import pyarrow as pa
import pytest
from playwright.sync_api import sync_playwright
from synthetic import letters, load_random, write_inputs

import ncdb
from ncdb.cli.main import main
from ncdb.reporting.tables import Table
from ncdb.warehouse.connection import create_if_missing

SCRIPT = "<script>window.hacked=1</script>"
RUN = f"{SCRIPT} $x_{{$ '); drop table runs"
ODD_COMPOUND = "=<b>odd $head{$"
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
    table.write_text("head,ambiguity\n" + "".join(f"head{letters(n)},{n}\n" for n in range(20)))
    assert main(["properties", "--table", str(table), "--db", str(db)]) == 0
    return folder


@pytest.fixture(scope="module")
def sections(folder):
    return report(folder / "ncdb.duckdb", folder / "out")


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
    """The report, offline. Any error, or any request for another file, fails the test."""
    address = (folder / "out/index.html").as_uri()
    problems = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:")) or problems.append(request.url),
        )
        page.goto(address)
        yield page
    assert not problems


def column(page, number):
    return page.locator(f"#table-compounds tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_it_opens_with_the_answer(folder, sections):
    with ncdb.connect(folder / "ncdb.duckdb") as connection:
        figures = connection.execute(
            "select rho, low, high, held_out_rho from best_statistics where run = ? and target = 'compound'",
            [RUN],
        )
        rho, low, high, held_out = figures.fetchone()
    answer = sections["answer"].replace("−", "-")
    assert next(iter(sections)) == "answer"
    for words in (
        f"ρ = {rho:.3f}",
        f"{low:.2f} to {high:.2f}",
        f"the rest gives {held_out:.3f}",
        "20 of 20 compounds",
    ):
        assert words in answer
    assert "The paper's ρ, on ENCOW0.706" in answer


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


def test_text_stays_text_in_csv_and_latex():
    rows = pa.table({"name": ["=1+1", r"[50% & $x_y$ \input{z}"], "rho": [-0.25, None]})
    files = Table("odd", "ρ of #1", rows, {"name": "name", "rho": "ρ"}, {"run": "a\n\\bad"}).files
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
            select arg_max(text, score), arg_min(text, score) from best_settings
            join sequence_scores using (run, first_layer, last_layer, pooling, estimate)
            join sequences using (run, compound, sequence)
            where run = ? and target = 'compound' and compound = 'modc headc'
            """,
            [RUN],
        ).fetchone()
    row = page.locator("#table-compounds tr", has_text="modc headc")
    assert tuple(row.locator(".sentence").all_inner_texts()) == texts


def test_a_point_names_its_compound_and_leads_to_its_row(page):
    point = page.locator("#answer svg a", has_text="modc headc: rating").first
    point.dispatch_event("click")
    assert page.locator("tr:target td").first.inner_text() == "modc headc"


def test_a_table_downloads_from_the_page_itself(page, folder):
    with page.expect_download() as download:
        page.locator("#table-answer").get_by_text("CSV").click()
    assert download.value.path().read_bytes() == (folder / "out/tables/answer.csv").read_bytes()


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", 700)])
def test_nothing_overflows_a_phone_or_a_sheet_of_paper(page, media, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#layers svg").first.bounding_box()["width"] > 200
    assert page.locator("#table-by-layers").is_visible() == (media == "print")


def test_three_compounds_one_target_and_no_cls(tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=3, n_sentences=1)
    ratings.write_text("compound\thead_rating\nmoda heada\t1\nmodb headb\t2\nmodc headc\t4\nlost word\t3\n")
    load_random(
        tmp_path / "db", ratings, corpus, layers=(5, 5), has_cls=False, max_sequences=10, keep_vectors=False
    )
    sections = report(tmp_path / "db", tmp_path / "out")
    assert "ratings of the head" in sections["answer"]
    assert "need at least 10 rated compounds" in sections["answer"]
    assert "Not found: lost word." in sections["answer"]
    assert "no change can be tested" in sections["ablation"]
    assert "ncdb properties" in sections["bands"]
    assert "--max-sequences 100" in sections["checks"]
    assert "head-cls" not in sections["settings"]


def test_a_bare_list_gets_scores_and_replaces_only_the_old_tables(folder, sections, tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=2, n_sentences=2)
    ratings.write_text("compound\nmoda heada\nmodb headb\n")
    load_random(tmp_path / "db", ratings, corpus, layers=(3, 4), max_sequences=10)
    out = shutil.copytree(folder / "out", tmp_path / "out")
    (out / "tables/mine.csv").write_text("kept")
    bare = report(tmp_path / "db", out)
    assert all(
        "ncdb ratings FILE" in bare[name] for name in ("answer", "layers", "ablation", "settings", "checks")
    )
    assert "3-3 avg 3 10 comb-cont token" in bare["compounds"]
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
    assert "ratings are of single sentences" in sections["answer"]
    table = read_csv(tmp_path / "out/tables/sentence-level.csv")
    assert [(row["fixed_reading"], row["n_sentences"]) for row in table] == [
        ("1-1 avg head-cont", "12"),
        ("1-1 avg modif-cont", "12"),
    ]
    assert all(float(row["rho"]) >= float(row["fixed_rho"]) for row in table)


def test_an_empty_warehouse_says_how_to_begin(cli, tmp_path):
    create_if_missing(tmp_path / "db")
    assert "ncdb load" in report(tmp_path / "db", tmp_path / "out")["answer"]
    result = cli("report", "--db", tmp_path / "db", "--out", tmp_path / "report.html")
    assert result.code == 1
    assert "takes a folder" in result.err
