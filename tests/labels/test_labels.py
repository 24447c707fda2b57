import gzip
import os
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

import ncdb
from ncdb.errors import NcdbError
from ncdb.inputs.options import TableOptions
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import MemoryTable
from ncdb.inputs.word_vectors import VectorTable
from ncdb.labels.lexicon.label_files import read_labels
from ncdb.labels.lexicon.label_sets import NewLabels, candidate_sheet, store_labels
from ncdb.labels.lexicon.sources import read_lexicon
from ncdb.labels.lexicon.wordnet import Lexicon, Synset
from ncdb.methods.multilingual.method import Multilingual
from ncdb.warehouse import Warehouse
from ncdb.warehouse.scores import Scores

CANDIDATE = "candidate-non-compositional"

# A model-written wordnet: each synset's lemmas and hypernyms. Figur and Ding form a cycle.
SYNSETS = {
    "s1": (["Ding"], ["s6"]),
    "s2": (["Baum"], ["s1"]),
    "s3": (["Obstbaum"], ["s2"]),
    "s4": (["Apfelbaum"], ["s3"]),
    "s5": (["Mann"], []),
    "s6": (["Figur"], ["s1"]),
    "s7": (["Schneemann"], ["s6"]),
    "s8": (["Fahrrad", "Rad"], ["s1"]),
    "s9": (["Kugel"], ["s1"]),
    "s10": (["Kanonenkugel"], ["s1"]),
    "s11": (["Himbeere"], ["s1"]),
}
PARSES = {
    "Apfelbaum": ("Apfel", "Baum"),
    "Schneemann": ("Schnee", "Mann"),
    "Fahrrad": ("fahren", "Rad"),
    "Kanonenkugel": ("Kanone", "Kugel"),
    "Himbeere": ("Him", "Beere"),
    "Birnbaum": ("Birne", "Baum"),
}
EXPECTED = {
    "Apfelbaum": "compositional",
    "Schneemann": CANDIDATE,
    "Fahrrad": "shares-synset",
    "Kanonenkugel": CANDIDATE,
    "Himbeere": "head-not-in-lexicon",
    "Birnbaum": "compound-not-in-lexicon",
}


def lmf():
    entries = "".join(
        f'<LexicalEntry id="w{lemma}"><Lemma writtenForm="{lemma}" partOfSpeech="n"/>'
        f'<Sense id="{key}{lemma}" synset="{key}"/></LexicalEntry>\n'
        for key, (lemmas, _) in SYNSETS.items()
        for lemma in lemmas
    )
    synsets = "".join(
        f'<Synset id="{key}" ili="" partOfSpeech="n"><Definition>=1+1 {lemmas[0]}</Definition>'
        + "".join(f'<SynsetRelation relType="hypernym" target="{above}"/>' for above in hypernyms)
        + "</Synset>\n"
        for key, (lemmas, hypernyms) in SYNSETS.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">\n'
        '<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">\n'
        '<Lexicon id="t" label="Test" language="de" email="" license="" version="1">\n'
        f"{entries}{synsets}</Lexicon></LexicalResource>"
    )


@pytest.fixture
def label(cli, tmp_path, monkeypatch):
    """Runs `ncdb label --list` beside a list and a lexicon, and gives each compound's row."""
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{compound}\t{modifier}\t{head}\n" for compound, (modifier, head) in PARSES.items())
    (tmp_path / "list.tsv").write_text("compound\tmodifier\thead\n" + rows)
    (tmp_path / "net.xml").write_text(lmf())

    def run(*arguments):
        return {row["compound"]: row for row in cli("label", *arguments, "--list", "--format", "csv").rows}

    return run


@pytest.fixture
def germanet(tmp_path):
    """Written from GermaNet's documented format, since the real files are licensed."""

    def unit(lemma):
        parse = "<compound><modifier>{}</modifier><head>{}</head></compound>"
        return (
            f'<lexUnit id="l{lemma}" sense="1" source="core" namedEntity="no" artificial="no" '
            'styleMarking="no">'
            f"<orthForm>{lemma}</orthForm>{parse.format(*PARSES[lemma]) if lemma in PARSES else ''}</lexUnit>"
        )

    synsets = "".join(
        f'<synset id="{key}" category="nomen" class="Artefakt">{"".join(map(unit, lemmas))}</synset>'
        for key, (lemmas, _) in SYNSETS.items()
    )
    links = "".join(
        f'<con_rel name="has_hypernym" from="{key}" to="{above}" dir="revert" inv="has_hyponym"/>'
        for key, (_, hypernyms) in SYNSETS.items()
        for above in hypernyms
    )
    folder = tmp_path / "GN_XML"
    folder.mkdir()
    (folder / "nomen.Artefakt.xml").write_text(f"<synsets>{synsets}</synsets>")
    (folder / "gn_relations.xml").write_text(f"<relations>{links}</relations>")
    (folder / "wiktionaryParaphrases-nomen.xml").write_text(
        '<wiktionaryParaphrases><wiktionaryParaphrase lexUnitId="lSchneemann" wiktionaryId="w1" '
        'wiktionarySenseId="0" wiktionarySense="Figur aus Schnee" edited="no"/></wiktionaryParaphrases>'
    )
    return folder


def findings(rows):
    return {compound: row["label"] or row["status"] for compound, row in rows.items()}


RULE = ("--compounds", "list.tsv", "--lexicon", "net.xml")


def test_the_rule_on_compressed_lmf(label, tmp_path):
    (tmp_path / "net.xml.gz").write_bytes(gzip.compress(lmf().encode()))
    assert findings(label("--compounds", "list.tsv", "--lexicon", "net.xml.gz")) == EXPECTED


def test_germanet_labels_its_own_compounds_or_its_list(label, germanet, tmp_path):
    assert findings(label("--lexicon", germanet)) == {k: v for k, v in EXPECTED.items() if k != "Birnbaum"}
    listed = tmp_path / "split_compounds_from_GermaNet18.0.txt"
    listed.write_text(
        "A title\ncompound\tmodifier1(|modifier2)\thead\n"
        "Apfelbaum\tApfel\tBaum\nFahrrad\tfahren|Fahrt\tRad\nx\n"
    )
    rows = label("--lexicon", germanet, "--compounds", listed)
    assert findings(rows) == {"Apfelbaum": "compositional", "Fahrrad": "shares-synset"}
    assert rows["Fahrrad"]["modifier"] == "fahren"
    assert "Figur aus Schnee" in [synset.gloss for synset in read_lexicon(str(germanet)).synsets]


def test_bad_lexicons(germanet, tmp_path, monkeypatch):
    (germanet / "gn_relations.xml").write_text("<relations>")
    with pytest.raises(NcdbError, match=r"cannot read it.*gn_relations"):
        read_lexicon(str(germanet))
    for name, content, message in [
        ("cut.xml", lmf()[:-40], "cannot be read as WN-LMF"),
        ("flat.xml", lmf().replace('"hypernym"', '"also"'), "no hypernym links"),
        ("list.tab", "# title\ncompound\thead\n", "line 2"),
    ]:
        (tmp_path / name).write_text(content)
        with pytest.raises(NcdbError, match=message):
            read_lexicon(str(tmp_path / name))
    monkeypatch.setitem(sys.modules, "wn", None)
    with pytest.raises(NcdbError, match=r"install .*\[lmf\]"):
        read_lexicon(str(tmp_path / "cut.xml"))


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    with Warehouse.writing(tmp_path_factory.mktemp("graphs") / "db.duckdb") as warehouse:
        yield warehouse


@settings(max_examples=10)
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3))
def test_the_rule_is_reachability_on_any_graph(warehouse, links):
    graph = {node: [above for below, above in links if below == node] for node in range(6)}
    is_reached = np.isfinite(shortest_path(np.array([[(a, b) in links for b in graph] for a in graph])))
    pairs = [(c, h) for c in graph for h in graph if c != h]
    synsets = [
        Synset(str(n), "", "", (f"h{n}", *(f"c{n}h{h}" for h in graph)), tuple(map(str, graph[n])))
        for n in graph
    ]
    compounds = [Compound(f"c{c}h{h}", "c", f"h{h}") for c, h in pairs]
    store_labels(warehouse, NewLabels("set", compounds, Lexicon("graph", synsets), [], None))
    expected = {f"c{c}h{h}": "compositional" if is_reached[c, h] else CANDIDATE for c, h in pairs}
    assert dict(warehouse.rows("select compound, label from labels")) == expected
    sheet = candidate_sheet(warehouse, "set", None, {})
    assert sorted(sheet["compound"].to_pylist()) == sorted(k for k, v in expected.items() if v == CANDIDATE)


def test_verdicts_go_through_a_sheet_and_outlive_relabelling(label, cli, tmp_path):
    label(*RULE, "--export", "check.xlsx", "--no-score")
    workbook = openpyxl.load_workbook("check.xlsx")
    header, *cells = workbook.active.rows
    first, second = ({name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells)
    assert (first["compound"].value, second["compound"].value) == ("Schneemann", "Kanonenkugel")
    assert first["compound_paths"].value == "Schneemann > Figur > Ding"
    assert (first["head_glosses"].value, first["head_glosses"].data_type) == ("=1+1 Mann", "s")
    first["verdict"].value, second["verdict"].value = "NC ", "Compositional"
    workbook.save("check.xlsx")
    assert "may hold verdicts" in cli("label", "--export", "check.xlsx").err
    for flag in ("--compounds", "--labels"):
        assert "Import it with --verdicts" in cli("label", flag, "check.xlsx").err

    # The sheet finds its own set, although another is newer.
    (tmp_path / "mine.csv").write_text("compound,head,label\nSchneemann,Mann,c\nApfelbaum,Baum,nc\n")
    label("--labels", "mine.csv")
    checked = EXPECTED | {"Schneemann": "non-compositional", "Kanonenkugel": "compositional"}
    assert findings(label("--verdicts", "check.xlsx")) == checked
    assert findings(label(*RULE)) == checked
    rows = label("--labels", "mine.csv", "--name", "list")
    assert findings(rows) == checked | {"Apfelbaum": "non-compositional"}
    assert [(rows[key]["origin"], rows[key]["source"], rows[key]["line"]) for key in list(PARSES)[:3]] == [
        ("import", "mine.csv", "3"),
        ("verdict", "check.xlsx", "2"),
        ("rule", "net.xml", ""),
    ]

    (tmp_path / "bad.csv").write_text("compound,verdict\nSchneemann,c\nSchneefrau,c\n")
    assert 'bad.csv, line 3: "Schneefrau" is not in' in cli("label", "--verdicts", "bad.csv").err
    (tmp_path / "again.csv").write_text("compound;verdict\nschneemann;c\nKanonenkugel;c\n")
    assert "0 new, 1 changed, 1 as before" in cli("label", "--verdicts", "again.csv").err
    history = (
        "select finding, is_current from label_history where compound = 'Schneemann' and origin = 'verdict'"
    )
    assert [
        tuple(row.values()) for row in cli("query", f"{history} order by revision", "--format", "csv").rows
    ] == [
        ("non-compositional", "False"),
        ("compositional", "True"),
    ]


def exported(path):
    return [row[0] for row in openpyxl.load_workbook(path).active.values][1:]


@pytest.mark.parametrize("source", [("--lexicon", "net.xml", "--compounds"), ("--labels",)])
def test_a_corrected_split_reaches_a_compound_that_has_a_verdict(label, tmp_path, source):
    def split_as(parts):
        (tmp_path / "mine.csv").write_text(f"compound,modifier,head,label\nSchneemann,{parts},candidate\n")
        return label(*source, "mine.csv")["Schneemann"]

    split_as("Schne,Emann")
    ncdb.label(verdicts=pl.DataFrame({"compound": ["Schneemann"], "verdict": ["nc"]}))
    row = split_as("Schnee,Mann")
    assert (row["modifier"], row["head"], row["label"]) == ("Schnee", "Mann", "non-compositional")
    assert ncdb.query("select head from listed_compounds")["head"].to_pylist() == ["Mann"]


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_labels_may_come_through_a_pipe(label):
    source, sink = os.pipe()
    with os.fdopen(sink, "w") as stream:
        stream.write("compound,label\ntea cup,c\n")
    with os.fdopen(source):
        assert findings(label("--labels", f"/dev/fd/{source}")) == {"tea cup": "compositional"}


def test_a_word_that_is_no_compound_is_left_out_until_a_later_verdict(label, tmp_path):
    def counts(**keywords):
        return {row["label"]: row["n_compounds"] for row in ncdb.label(**keywords).to_pylist()}

    mine = pl.DataFrame(
        {"compound": ["a b", "c b", "d b"], "label": ["candidate", "candidate", "Not a compound"]}
    )
    assert counts(labels=mine, export="first.xlsx", no_score=True) == {CANDIDATE: 2}
    workbook = openpyxl.load_workbook("first.xlsx")
    [choices] = workbook.active.data_validations.dataValidation
    assert (str(choices.sqref), workbook.active["D1"].value) == ("D2:D3", "verdict")
    assert "not-a-compound" in choices.formula1
    assert "(x)" in choices.prompt
    workbook.active["D2"] = "x"
    workbook.save("first.xlsx")

    assert counts(verdicts="first.xlsx", export="second.xlsx", no_score=True) == {CANDIDATE: 1}
    assert exported("second.xlsx") == ["c b"]
    assert findings(label()) == {"a b": "not-a-compound", "c b": CANDIDATE, "d b": "not-a-compound"}
    again = pd.DataFrame({"compound": ["a b", "d b"], "verdict": ["nc", "c"]})
    assert counts(verdicts=again) == {CANDIDATE: 1, "non-compositional": 1, "compositional": 1}

    # Under the name of a class, an x may be a tick.
    (tmp_path / "ticks.csv").write_text("compound,non-compositional\na b,x\n")
    with pytest.raises(NcdbError, match=r"line 2: x .* is unclear"):
        ncdb.label(labels="ticks.csv")


@pytest.mark.parametrize(
    ("options", "is_offline", "order", "note"),
    [
        ([], False, "cead", "Scoring the candidates"),
        (["--no-score"], False, "ecda", ""),
        (["--language", "sw"], False, "ecda", "do not know"),
        ([], True, "ecda", "needs its models. No network."),
    ],
)
def test_the_default_score_and_the_vectors_order_the_sheet(
    label, cli, tmp_path, monkeypatch, options, is_offline, order, note
):
    def score_words(_, compounds):
        if is_offline:
            raise NcdbError("No network.")
        return Scores.of(
            ["caed".index(item.modifier) for item in compounds], compound=[item.name for item in compounds]
        )

    monkeypatch.setattr(Multilingual, "score_words", score_words)
    monkeypatch.setattr("ncdb.api.candidates.identify_language", lambda _: "en")
    (tmp_path / "mine.csv").write_text("compound,label\n" + "".join(f"{m} b,candidate\n" for m in "acde"))
    (tmp_path / "v.txt").write_text("b 1 0\ne_b 0 1\nc_b 1 2\nd_b 1 1\na_b 1 0.1\n")
    cli("vectors", "v.txt")
    result = cli("label", "--labels", "mine.csv", "--export", "check.xlsx", *options)
    assert result.code == 0
    assert note in result.err
    assert "".join(name[0] for name in exported("check.xlsx")) == order
    assert not any("score" in cell.value for cell in openpyxl.load_workbook("check.xlsx").active[1])


def test_a_lexicon_alone_labels_the_compounds_among_its_nouns(label, cli):
    rows = label("--lexicon", "net.xml", "--language", "de")
    assert (rows["Apfelbaum"]["modifier"], rows["Apfelbaum"]["head"]) == ("Apfel", "Baum")
    assert findings(rows).items() >= {"Obstbaum": "compositional", "Schneemann": CANDIDATE}.items()
    assert "Figur" not in rows
    assert "--compounds FILE" in cli("label", "--lexicon", "net.xml", "--language", "fr").err


def test_data_frames_serve_for_files(label):
    compounds = pd.DataFrame(
        [(name, *parts) for name, parts in PARSES.items()], columns=["compound", "modifier", "head"]
    )
    counts = pl.DataFrame({"word": ["Apfelbaum", "Apfel", "Baum"], "frequency": [501, 600, 700]})
    rows = ncdb.label(
        compounds, lexicon=Path("net.xml"), frequencies=counts, name="mine", list=True
    ).to_pylist()
    assert [row["compound"] for row in rows if row["status"] == "labelled"] == ["Apfelbaum"]
    with pytest.raises(NcdbError, match=r'the table "verdicts", row 2: .* another verdict on row 1'):
        ncdb.label(verdicts=pl.DataFrame({"compound": ["Fahrrad"] * 2, "verdict": ["c", "x"]}))

    words, matrix = ["Baum", "Haus", "Apfel"], [[1.0, 0.0], [2.0, 3.0], [0.5, 0.0]]
    for table in (
        pd.DataFrame(matrix, index=words),
        pl.DataFrame({"id": [7, 8, 9], "word": words, "vector": matrix}),
    ):
        [row] = ncdb.vectors(table, only_needed=True).to_pylist()
        assert (row["vector_set"], row["dimensions"], row["n_words"], row["n_words_in_file"]) == (
            "table",
            2,
            2,
            3,
        )
        assert ncdb.query("select vector from word_vectors order by word")["vector"].to_pylist() == [
            [0.5, 0],
            [1, 0],
        ]
    assert len(ncdb.vectors(remove="table")) == len(ncdb.label(remove="mine")) == 0
    assert len(ncdb.query("select label_set from labels union select vector_set from vector_sets")) == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"word": ["a", "b"], "vector": [[1, 2], [1]]}, "row 2: the vector has length 1, not 2"),
        ({"word": ["a", "b"], "x": [1, None]}, 'row 2: "b" has a value that is not a finite number'),
        ({"word": ["a"], "vector": [["one"]]}, "must have rows with a word"),
        ({"Unnamed: 0": [0], "word": ["a"], "id": [7], "x": [0.5]}, 'column "id" has whole numbers'),
        ({"word": ["a"]}, "must have rows with a word"),
        ({"x": [1.0]}, "must have rows with a word"),
    ],
)
def test_bad_tables_of_vectors(columns, message):
    with pytest.raises(NcdbError, match=message):
        list(VectorTable(MemoryTable("vectors", pa.table(columns))).batches())


def test_frequency_floor(label, cli, tmp_path):
    (tmp_path / "mine.csv").write_text("compound,head,label\nflea market,,nc\nApfelbaum,Baum,c\n")
    label("--labels", "mine.csv")
    assert "needs counts" in cli("label", "--min-frequency", 500).err

    def floored(*arguments):
        return [(row["status"], row["lowest_frequency"]) for row in label(*arguments).values()]

    (tmp_path / "corpus.txt").write_text("The Flea Market's flea, market.\nApfelbaum Apfel flea_market\n" * 2)
    assert floored("--corpus", "corpus.txt", "--min-frequency", 3) == [("too-rare", "0"), ("labelled", "4")]
    (tmp_path / "counts.tsv").write_text(
        ""
        ""
        ""
        "word\tcount\nflea_market\t500\nflea\t900\nmarket\t900\nApfelbaum\t501\nApfel\t1,200\nBaum\t300\nbaum\t300\n"
    )
    assert floored("--frequencies", "counts.tsv") == [("labelled", "501"), ("too-rare", "500")]
    assert floored("--min-frequency", 0) == [("labelled", "501"), ("labelled", "500")]


@pytest.mark.parametrize(
    ("header", "answers"),
    [
        ("Label", "Compositional|non compositional"),
        ("compositional", "yes|0"),
        ("non-compositional", "0|TRUE"),
    ],
)
def test_labels_as_people_write_them(tmp_path, header, answers):
    path = tmp_path / "mine.csv"
    path.write_text("Compound;{}\napple tree;{}\nsnow man;{}\nhot dog;\n".format(header, *answers.split("|")))
    assert [item.label for item in read_labels(path, TableOptions())] == [
        "compositional",
        "non-compositional",
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a b,1", 'line 2: "1" in column "label" is not a label'),
        ("a b,c\nA B,nc", "line 3.*another label or parse on line 2"),
        ("a b c,c", "no labelled compound"),
        ("a b,", "no labelled compound"),
    ],
)
def test_bad_labels(tmp_path, rows, message):
    (tmp_path / "mine.csv").write_text(f"compound,label\n{rows}\n")
    with pytest.raises(NcdbError, match=message):
        read_labels(tmp_path / "mine.csv", TableOptions())


@pytest.fixture
def wordnet_data(data, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(data / "nltk_data")])
    return data / "static"


def test_english_counts(cli, wordnet_data, tmp_path):
    rows = cli(
        "label", "--compounds", wordnet_data / "compounds-en.tsv", "--db", tmp_path / "db", "--format", "csv"
    ).rows
    assert {row["label"] or row["status"]: int(row["n_compounds"]) for row in rows} == {
        "compositional": 1991,
        CANDIDATE: 3253,
        "shares-synset": 239,
        "head-not-in-lexicon": 137,
        "compound-not-in-lexicon": 2,
    }


def test_german_tab_file(label, wordnet_data):
    found = findings(label("--compounds", "list.tsv", "--lexicon", wordnet_data / "wn-wikt-deu.tab"))
    assert (found["Apfelbaum"], found["Schneemann"]) == ("compositional", CANDIDATE)


def test_german_verdicts(cli, data, tmp_path):
    cli("label", "--labels", data / "static/labels-de.tsv", "--db", tmp_path / "db")
    counts = ncdb.label(verdicts=data / "static/verdicts-de.tsv", db=tmp_path / "db")
    assert sum(counts["n_compounds"].to_pylist()) == 5364
