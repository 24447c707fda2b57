import csv
import gzip
import json
import lzma
import textwrap

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncdb.errors import NcdbError
from ncdb.inputs import text as text_module
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import parse_compound, read_ratings

COMPOUNDS = [parse_compound(name) for name in ("flea market", "gravy train", "train station")]
SENTENCES = [
    f"{who} {what} {where}"
    for who in ("Dr. Müller", 'The so-called "boss"', "R&D staff, <sadly>,")
    for what in ("left the flea market", "rode the gravy train", "saw the gravy train station", "slept")
    for where in (
        "today.",
        "on a wet and windy day in the spring of a year that none of us will ever forget.",
    )
]


def write(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content, "utf-8")
    return folder / name


def sentences_of(path, **options):
    return list(find_corpus([path], Inputs(**options)).sentences())


def conllu(*rows):
    """Build CoNLL-U from rows of the form "id form lemma misc"."""
    cells = ((*row.split(), "_")[:4] for row in rows)
    return (
        "".join(f"{n}\t{form}\t{lemma}\tNOUN\t_\t_\t0\t_\t_\t{misc}\n" for n, form, lemma, misc in cells)
        + "\n"
    )


def write_every_format(folder):
    lines = "".join(f"{sentence}\n" for sentence in SENTENCES)
    paragraphs = [" ".join(SENTENCES[start : start + 5]) for start in range(0, len(SENTENCES), 5)]
    write(folder, "lines.txt", lines)
    (folder / "lines.txt.xz").write_bytes(lzma.compress(lines.encode()))
    write(folder, "paragraphs.prose", "\n".join(paragraphs))
    wrapped = (textwrap.fill(paragraph, 40, break_on_hyphens=False) for paragraph in paragraphs)
    write(folder, "wrapped.prose", "\n\n".join(wrapped))
    write(folder, "table.tsv", "id\tsentence\n" + "".join(f"1\t{sentence}\n" for sentence in SENTENCES))
    with gzip.open(folder / "table.csv.gz", "wt", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["Text"], *([sentence] for sentence in reversed(SENTENCES))])
    write(folder, "rows.jsonl", "\n".join(json.dumps({"text": sentence}) for sentence in SENTENCES))
    pq.write_table(pa.table({"text": SENTENCES}), folder / "rows.parquet")
    words = [sentence.split() for sentence in SENTENCES]
    trees = (conllu(*(f"{n} {word} _" for n, word in enumerate(sentence, 1))) for sentence in words)
    write(folder, "trees.conllu", "".join(trees))
    escaped = ([word.replace("&", "&amp;").replace("<", "&lt;") for word in sentence] for sentence in words)
    write(folder, "cow.vrt", "".join("<s>\n" + "\tNN\n".join(tokens) + "\tNN\n</s>\n" for tokens in escaped))
    for compound in COMPOUNDS:
        write(folder, f"each/{compound.name.replace(' ', '_')}.txt", lines)
    for number, sentence in enumerate(SENTENCES):
        write(folder, f"split/{number % 3}/{number}.txt", sentence)
    return sorted(folder.iterdir())


def test_every_format_gives_the_same_sample(tmp_path):
    def found(path):
        sample = sample_corpus(find_corpus([path]), COMPOUNDS, Inputs(max_sequences=4))
        return sample.n_occurrences, [(s.text, s.passage) for each in sample.sequences.values() for s in each]

    paths = write_every_format(tmp_path)
    expected = found(tmp_path / "lines.txt")
    assert expected[0] == {"flea market": 6, "gravy train": 12, "train station": 6}
    assert {path.name: found(path) for path in paths} == {path.name: expected for path in paths}


@pytest.mark.slow
def test_every_format_gives_the_same_scores(cli, tmp_path):
    ratings = write(tmp_path, "list.txt", "\n".join(compound.name for compound in COMPOUNDS))
    paths, db = write_every_format(tmp_path / "corpus"), tmp_path / "w.duckdb"
    for path in paths:
        options = ["--layers", "0", "--max-sequences", 4, "--run", path.name, "--db", db]
        result = cli("load", "--ratings", ratings, "--corpus", path, *options)
        assert result.code == 0, result.err
    with duckdb.connect(db, read_only=True) as connection:
        settings = connection.sql(
            "select count(score), max(score) - min(score) from scores"
            " group by compound, pooling, min_length, n_sequences, estimate, aggregation"
        ).fetchall()
    assert {count for count, _ in settings} == {len(paths)}
    assert max(spread for _, spread in settings) < 1e-6


def test_conllu_is_read_as_it_was_written(tmp_path):
    rows = [
        "1-2 Zum _",
        "1 Zu zu",
        "2 dem der",
        "2.1 ist sein",
        "3 Apfelsäften Apfelsaft SpaceAfter=No",
        "4 ! !",
    ]
    content = (
        "# newdoc id = d1\n# sent_id = 1\n"
        + conllu(*rows)
        + "# text = Gut  so\n"
        + conllu("1 Gut _", "2 so _")
    )
    path = write(tmp_path, "a.conllu", content)
    first, second = sentences_of(path)
    assert (first.text, first.tokens.words) == ("Zum Apfelsäften!", ["Zu", "dem", "Apfelsäften", "!"])
    assert first.columns == {"newdoc id": "d1", "sent_id": "1"}
    assert (second.text, second.line, second.columns) == ("Gut  so", 10, {"newdoc id": "d1"})


def test_lemmas_match_inflected_words(tmp_path):
    rows = [
        "1-2 Zum _",
        "1 Zu zu",
        "2 dem der",
        "3 Apfelsäften Apfelsaft",
        "4 caixas caixa",
        "5 pretas preto",
    ]
    corpus = find_corpus([write(tmp_path, "a.conllu", conllu(*rows))])
    compounds = [parse_compound("Apfel+Saft"), make_compound("caixa preta", "preto", "caixa")]
    assert not any(sample_corpus(corpus, compounds).n_occurrences.values())
    sample = sample_corpus(corpus, compounds, Inputs(lemmas=True))
    words = [(s.text[slice(*s.modifier)], s.text[slice(*s.head)]) for (s,) in sample.sequences.values()]
    assert words == [("Apfel", "säften"), ("pretas", "caixas")]


@pytest.mark.parametrize("order", ["wtl", "wlt", "nwlt", "ltw", "twl"])
def test_vertical_text_in_any_column_order(tmp_path, order):
    tokens = [
        "The DT the",
        "flea NN flea",
        "markets NNS market",
        "< SYM <",
        "R&amp;D NP R&amp;D",
        "&amp;lt; SYM _",
    ]
    cells = [dict(zip("wtln", [*token.split(), str(n)], strict=True)) for n, token in enumerate(tokens)]
    lines = ["\t".join(cell[column] for column in order) for cell in cells]
    lines[1:3] = ['<ne type="x">', *lines[1:3], "</ne>"]
    documents = (
        f'<doc id="{year}" year="{year}">\n<s>\n' + "\n".join(lines) + "\n</s>\n</doc>\n" for year in (1, 2)
    )
    path = write(tmp_path, "encow.xml", '<?xml version="1.0"?>\n' + "".join(documents))
    first, second = sentences_of(path)
    assert first.text == "The flea markets < R&D <"
    assert (first.tokens.lemmas[2], first.tokens.tags[2]) == ("market", "NNS")
    assert (first.line, first.columns, second.columns["year"]) == (4, {"doc_id": "1", "year": "1"}, "2")


@pytest.mark.parametrize("block_bytes", [5, 1 << 16])
def test_vertical_sentences_cross_blocks_and_may_be_ragged(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(text_module, "BLOCK_BYTES", block_bytes)
    path = write(
        tmp_path, "a.vrt", "<s>\nA\tDT\ta\n<3\n\nfleas\tNNS\tflea\tx\ty\n</s>\n<s n='2'>\nOK\tUH\tok\n</s>"
    )
    assert [(s.text, s.line, s.columns) for s in sentences_of(path)] == [
        ("A <3 fleas", 2, {}),
        ("OK", 8, {"n": "2"}),
    ]


def test_a_paragraph_of_any_length_is_split_alike(tmp_path):
    path = write(tmp_path, "a.prose", " ".join(SENTENCES * 50))
    assert [sentence.text for sentence in sentences_of(path)] == SENTENCES * 50


def test_vertical_columns_can_be_named(tmp_path):
    path = write(tmp_path, "a.vrt", "be\tis\n\ngo\twent\n")
    assert [s.text for s in sentences_of(path, vertical_columns=("lemma", "word"))] == ["is", "went"]


@pytest.mark.parametrize("block_bytes", [64, 1 << 16])
def test_wrapped_prose_keeps_its_line_numbers(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(text_module, "BLOCK_BYTES", block_bytes)
    content = (
        "We went to\nthe flea\n  market. It rained.\nThe gravy train\nleft.\n \n\nA train station\nis near.\n"
    )
    sample = sample_corpus(
        find_corpus([write(tmp_path, "a.txt", content)], Inputs(corpus_format="prose")), COMPOUNDS
    )
    assert [(s.text, s.line) for (s,) in sample.sequences.values()] == [
        ("We went to the flea market.", 1),
        ("The gravy train left.", 4),
        ("A train station is near.", 8),
    ]


@given(
    st.lists(
        st.sampled_from(
            ["a", "Dr", "Ü", "3", ".", ". ", "!", "…", "。", '"', "“", "(", ")", " ", "\n", "\nb"]
        )
    )
)
def test_splitting_prose_loses_no_text(tmp_path_factory, pieces):
    path = write(tmp_path_factory.getbasetemp(), "fuzz.prose", "".join(pieces))
    assert "".join("".join(s.text for s in sentences_of(path)).split()) == "".join("".join(pieces).split())


def test_a_cell_of_several_sentences_is_split(tmp_path):
    path = write(
        tmp_path, "news.csv", "Sport;'Er kam am 3. Mai heim; sie nicht. Der ''Apfelsaft'' war leer.'\n" * 2
    )
    first, second, *_ = sentences_of(path, language="de")
    assert (first.text, second.line, second.columns) == (
        "Er kam am 3. Mai heim; sie nicht.",
        1,
        {"column_1": "Sport"},
    )


def test_an_unknown_text_column_is_asked_for(tmp_path):
    path = write(tmp_path, "a.csv", "target,review\n1,It was a flea market.\n")
    with pytest.raises(NcdbError, match=r'"target", "review"\. Name it with --text-column'):
        sentences_of(path)
    assert sentences_of(path, text_column="Review")[0].columns == {"target": "1"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", "# text = a\n1 a a X\n", "line 2: CoNLL-U has 10"),
        ("a.xml", "Some text.\nSome more.\n", "not vertical text"),
        (
            "a.conllu",
            conllu("2 " + "a" * 4_000_000 + " _")[:-1] * 3,
            "line 1: the sentence is over the limit",
        ),
        ("a.vrt", "<s>\n" + ("a" * 4_000_000 + "\n") * 3, "line 2: the sentence is over the limit"),
    ],
    ids=range(4),
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(NcdbError, match=message):
        sentences_of(write(tmp_path, name, content))


def test_folders_and_globs_resolve_to_each_file_once(tmp_path, caplog):
    for name in ("a.txt", "sub/b.txt", ".hidden.txt", "README.md", "logo.png"):
        write(tmp_path, name, "Some text.")
    corpus = find_corpus([f"{tmp_path}/**/b.*", tmp_path, tmp_path / "a.txt"])
    assert [file.name for file in corpus.files] == ["b.txt", "a.txt"]
    assert "logo.png" in caplog.text
    with pytest.raises(NcdbError, match="no such file"):
        find_corpus([f"{tmp_path}/*.tsv"])


def test_the_signature_follows_contents_not_places(tmp_path):
    def signature(*names, ordered=False, **options):
        return corpus_signature(
            find_corpus([tmp_path / name for name in names], Inputs(**options)), ordered=ordered
        )

    for name, content in {"a.txt": "One.", "b.txt": "Two.", "moved/c.txt": "One."}.items():
        write(tmp_path, name, content)
    assert signature("a.txt", "b.txt") == json.loads(json.dumps(signature("b.txt", "moved/c.txt")))
    assert signature("a.txt", "b.txt", ordered=True) != signature("b.txt", "a.txt", ordered=True)
    assert signature("a.txt") != signature("b.txt")
    assert signature("a.txt") != signature("a.txt", corpus_format="prose")
    assert signature("a.txt", group_by="file") != signature("moved/c.txt", group_by="file")


@pytest.mark.parametrize(
    ("name", "options", "at_least"),
    [("10kgnad-test.csv.gz", {"split_cells": True}, 4000), ("de_gsd*", {}, 90)],
)
def test_german_compounds_in_real_text(data, name, options, at_least):
    compounds = {c.name: c for c in read_ratings([data / "static/labels-de.tsv"]).compounds}
    sample = sample_corpus(
        find_corpus([data / "corpora" / name], Inputs(language="de", **options)), compounds.values()
    )
    assert sum(sample.n_occurrences.values()) > at_least
    for sequence in (sequence for each in sample.sequences.values() for sequence in each):
        passage = sequence.passage
        assert (
            passage.text[passage.modifier[1] : passage.head[1]].lower()
            == f" {compounds[sequence.compound].head.lower()}"
        )
