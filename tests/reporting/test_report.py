"""`ncdb report`: what the page says, and its tables and charts."""

import html
import json
import re
import shutil
import subprocess

import pyarrow as pa
import pytest
from pages import NOTE, RUN, pages_of, read_csv, tool
from synthetic import letters, load_random, write_inputs

import ncdb
from ncdb.cli.main import main
from ncdb.reporting.signature import long_signature
from ncdb.reporting.tables import Table
from ncdb.warehouse.connection import create_if_missing

pytestmark = pytest.mark.slow


def sections_of(out):
    source = (out / "index.html").read_text(encoding="utf-8")
    sections = re.findall(r'<section id="(\w+)">(.*?)</section>', source, re.DOTALL)
    return {name: " ".join(html.unescape(re.sub("<[^>]*>", "", body)).split()) for name, body in sections}


def report(db, out):
    assert main(["report", "--db", str(db), "--out", str(out)]) == 0
    return sections_of(out)


@pytest.fixture(scope="module")
def sections(folder):
    return sections_of(folder / "out")


@pytest.fixture(scope="module")
def demo_report(demo_db, tmp_path_factory):
    return ncdb.report(db=demo_db, out=tmp_path_factory.mktemp("demo")).parent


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
        "30 of 30 compounds",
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


def test_other_runs_and_groups_are_shown_with_their_caveats_and_counts(folder, sections):
    assert "Another caveat." in sections["runs"]
    tests = read_csv(folder / "out/tables/run-tests.csv")
    assert [(row["other_run"], row["n_compounds"]) for row in tests] == [(f"other {RUN}", "30")] * 4
    assert "what is rated" in sections["runs"]
    groups = read_csv(folder / "out/tables/by-group.csv")
    assert [row["n_used"] for row in groups] == ["4"] * 90
    assert "lacks the heads' frequency and productivity" in sections["bands"]
    assert "90 of these 90 scores rest on fewer than 10 sentences" in sections["groups"]


def test_every_table_carries_its_signature_rating_set_and_caveat(folder):
    # Word vectors and labels belong to no run.
    others = ("static-", "missing-", "labels", "classifier-")
    tables = [path for path in (folder / "out/tables").glob("*.csv") if not path.name.startswith(others)]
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
def test_the_latex_tables_fit_the_page(preamble, demo_report, folder, tmp_path):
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
    assert "not found: lost word." in sections["answer"]
    assert "no change can be tested" in sections["ablation"]
    assert "ncdb properties" in sections["missing"]
    assert "--max-sequences 100" in sections["checks"]
    assert "head-cls" not in sections["settings"]


def test_a_bare_list_gets_scores_and_replaces_only_the_old_tables(folder, tmp_path):
    ratings, corpus = write_inputs(tmp_path, n_compounds=2, n_sentences=2)
    ratings.write_text("compound\nmoda heada\nmodb headb\n")
    load_random(tmp_path / "db", ratings, corpus, layers=(3, 4), max_sequences=10)
    out = shutil.copytree(folder / "out", tmp_path / "out")
    (out / "tables/mine.csv").write_text("kept")
    bare = report(tmp_path / "db", out)
    assert list(bare) == ["answer", "compounds", "missing", "files"]
    assert bare["missing"].count("ncdb ratings FILE") == 1
    assert "Miletić and Schulte im Walde (2023) found best, at layer 3." in bare["compounds"]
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
