"""Tests the kinds of file that users have. The sentences and ratings in cases/ are model-written."""

import gzip
import io
import json
import os
import shutil
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook
from pyarrow import feather

from ncdb.errors import NcdbError
from ncdb.inputs import archives
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.matching.forms import find_named, find_sequence
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.inputs.tables.reader import read_table
from ncdb.inputs.text import MAX_LINE
from ncdb.inputs.word_vectors import VectorFile
from ncdb.languages import language_code

CASES = Path(__file__).parents[1] / "cases"
COMPOUNDS = [parse_compound("flea market"), parse_compound("night owl")]
A, B, C = ABC = [
    "She found a lamp at the flea market.",
    "The flea market opens early.",
    "My brother is a night owl.",
]
SPACED = [text.replace(".", " .") for text in ABC]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def sample(path, compounds=COMPOUNDS, **keywords):
    options = Inputs(sample="first", **keywords)
    return sample_corpus(find_corpus([CASES / path], options), compounds, options)


def found(path, **keywords):
    return [sequence for each in sample(path, **keywords).sequences.values() for sequence in each]


def texts(path, **options):
    return [sentence.text for sentence in find_corpus([path], Inputs(**options)).sentences()]


def ratings(path, **options):
    return {(r.compound, r.target): r.rating for r in read_ratings([CASES / path], Inputs(**options)).ratings}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize(
    ("path", "options", "format", "expected"),
    [
        ("sentences.txt", {}, "lines", ABC),
        ("json-no-ending/wiki_00", {"split_cells": True}, "jsonl", ABC),
        ("json-no-ending/RC_2020-01", {}, "jsonl", ABC),
        ("novel.tei.xml", {}, "tei", ABC),
        ("bnc.xml", {}, "tei", ABC),
        ("hyphenated-wrap.txt", {"corpus_format": "prose"}, "prose", ABC),
        ("conllu-plus/parseme.cupt", {}, "conllu", ABC),
        ("conllu-plus/four-columns.conllup", {}, "conllu", ABC),
        ("missing-blank-line.conllu", {}, "conllu", ABC),
        ("doc-tags/wiki_00", {}, "documents", ABC),
        ("doc-tags", {"corpus_format": "prose"}, "documents", ABC),
        ("eng_news_2020_10K-sentences.txt", {}, "numbered", ABC),
        *(
            (f"no-sentence-tags/{name}", options, "vertical", SPACED)
            for name in ("coca-wlp.txt", "coha-wlp.txt", "treetagger.vrt")
            for options in ({}, {"corpus_format": "vertical"})
        ),
        ("sketch-vertical/paragraphs-only.vert", {}, "vertical", SPACED),
        (
            "sketch-vertical/glue-lempos.vert",
            {"lemmas": True},
            "vertical",
            [A, "Both flea markets were closed.", C],
        ),
        (
            "parliament.vert",
            {"lemmas": True},
            "vertical",
            [SPACED[0], "Both flea markets were closed .", SPACED[2]],
        ),
        ("brown-tagged.txt", {}, "tagged", SPACED),
        ("archives/RC_2020-01.zst", {}, "jsonl", ABC),
        ("archives/sentences.txt.zst", {}, "lines", ABC),
        ("archives/corpus.zip", {}, "lines", ABC),
        ("archives/corpus.zip/corpus", {}, "lines", ABC),
        ("archives/corpus.tar.gz", {}, "lines", ABC),
        ("dataset-parquet", {}, "parquet", ABC),
        ("dataset-arrow", {}, "arrow", ABC),
        ("nanoseconds.parquet", {}, "parquet", ABC),
        ("carriage-returns.xlsx", {}, "xlsx", [A.replace("flea ", "flea\n"), B, C]),
        (
            "r-backslash-quotes.csv",
            {},
            "csv",
            ['She called it "junk", but the flea market was full.', B, 'He said "I am a night owl"'],
        ),
    ],
)
def test_a_corpus_gives_its_sentences_and_names_its_format(path, options, format, expected):
    result = sample(path, **options)
    assert [s.text for each in result.sequences.values() for s in each] == expected
    assert sum(result.n_occurrences.values()) == 3
    assert result.format_note.startswith(f"Corpus format: {format} (")


@pytest.mark.parametrize(
    "path", ["novel.tei.xml", "conllu-plus/parseme.cupt", "parliament.vert", "nanoseconds.parquet"]
)
@pytest.mark.parametrize("name", ["text", "text.txt.gz", "text.zip"])
def test_the_content_tells_the_format_whatever_packs_it(write, path, name):
    content = (CASES / path).read_bytes()
    packed = {".gz": gzip.compress(content), ".zip": zipped({"a/b": content})}.get(Path(name).suffix, content)
    assert texts(write(name, packed)) == texts(CASES / path)


def test_what_stands_beside_a_sentence_is_a_column():
    assert found("json-no-ending/RC_2020-01")[0].columns["subreddit"] == "lamps"
    assert found("eng_news_2020_10K-sentences.txt")[0].columns == {"id": "3"}
    assert found("no-sentence-tags/coca-wlp.txt")[2].columns == {"text_id": "1001"}
    groups = sample("sketch-vertical/unquoted.vert", group_by="year").groups
    assert [(group.name, group.n_occurrences) for group in groups] == [("1990", 1), ("2000", 1)]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        (
            "a.xml",
            f'<?xml version="1.0"?>\n<mediawiki>\n<text>{A}\n{B}\n{C}</text>\n</mediawiki>',
            "XML that",
        ),
        ("a.txt", f"<seg>{A}</seg>\n<seg>{B}</seg>\n", "markup"),
        ("a", f'[\n  {{\n    "text": "{A}"\n  }}\n]', "JSON"),
        ("a.txt", f'{{\n  "text": "{A}"\n}}', "JSON"),
        ("a.txt", '["The", "flea", "market"]\n["It", "rained"]\n', "JSON"),
        ("a.prose", "(S (NP (DT The) (NN flea) (NN market)) (VP (VBZ opens)))\n", "parse trees"),
        ("a.txt", "[ The/DT flea/NN market/NN ]\nopens/VBZ early/RB\n", "words with tags"),
        (
            "a.txt",
            "The DT B-NP O\nflea NN I-NP O\nmarket NN I-NP O\nopens VBZ B-VP O\n. . O O\n",
            "words with",
        ),
        ("a.csv", f"id,body\n1,<seg>{A}</seg>\n2,<seg>{B}</seg>\n", "markup"),
        ("a.txt", "<w AT0>The <w NN1>flea <w NN1>market <w VVZ>opens <w AV0>early", "markup"),
        ("a.txt", f'1\t{{"text": "{A}"}}\n2\t{{"text": "{B}"}}\n', "JSON"),
        ("a.txt", "the-d flea-n market-n opens-v early-a\n", "words with tags"),
        ("a.txt", "The_at flea_nn market_nn opens_vbz early_rb\n", "words with tags"),
        (
            "a.mrg",
            "( (S\n (NP (DT The) (NN flea) (NN market) )\n (VP (VBZ opens) )\n (. .) ))\n",
            "parse trees",
        ),
    ],
    ids=range(14),
)
def test_markup_json_and_tags_are_sentences_only_on_request(write, name, content, kind):
    path = write(name, content)
    with pytest.raises(NcdbError, match=f"{name} holds {kind}.* add --corpus-format (lines|csv)") as refusal:
        texts(path)
    assert texts(path, corpus_format=str(refusal.value).split()[-1].rstrip("."))


@pytest.mark.parametrize(
    "row", ["{n}\t{text}\0", '"{n}"\t"{text}"', "{n};{text}", '{{"note": "\u2028", "text": "{text}"}}']
)
def test_rows_in_a_txt_file_give_only_their_text(write, row):
    content = "\n".join(row.format(n=n, text=text) for n, text in enumerate(ABC))
    assert texts(write("a.txt", content.replace("\0", "", 2))) == ABC


def test_another_format_is_not_read_as_prose():
    with pytest.raises(NcdbError, match=r"has the format jsonl.*Leave that option out"):
        find_corpus([CASES / "json-no-ending"], Inputs(corpus_format="prose"))


@pytest.mark.parametrize(
    "line",
    [
        "<script>alert(1)</script> at the flea market",
        "<3 the flea market >",
        "[1] A flea market and/or a shop.",
        '["Flea market"] was the title.',
        "{flea market} in braces",
        "the flea_market in new_york opens_early",
        "# A flea market",
        "Well, text, a flea market",
    ],
)
def test_sentences_that_only_look_odd_are_lines(write, line):
    assert texts(write("a.txt", f"{line}\n" * 6)) == [line] * 6


def test_tei_is_read_as_it_defines_its_elements(write):
    body = (
        '<div n="7"><head>One</head><p>A flea<note>See <hi>below</hi>.</note> mar<lb break="no"/>ket in '
        "<choice>\n<sic>teh</sic>\n<corr>the</corr>\n</choice> "
        "<del>old </del>to-<fw>12</fw><lb/>\nwn&mdash;no.</p>"
        '<s><w lemma="go">Went</w>\n<w join="right">home</w>\n<pc>.</pc></s><s><w>No</w><w>gaps</w></s></div>'
    )
    start = '<?xml version="1.0" encoding="latin1"?><!DOCTYPE TEI SYSTEM "tei.dtd">'
    path = write("a.xml", f"{start}<TEI><text>{body}<p>Café.</p></text></TEI>".encode("latin-1"))
    sentences = list(find_corpus([path]).sentences())
    expected = ["One", "See below.", "A flea market in the town—no.", "Went home.", "No gaps", "Café."]
    assert [sentence.text for sentence in sentences] == expected
    assert (sentences[3].tokens.lemmas, sentences[3].columns) == (["go", "home", "."], {"n": "7"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE TEI [<!ENTITY a "aa">]><TEI><p>&a;</p></TEI>', "entities are never expanded"),
        ('<!DOCTYPE TEI [<!ENTITY a SYSTEM "b.txt">]><TEI><p>&a;</p></TEI>', "entities are never expanded"),
        ("<TEI>\n<p>Cut off", r"not well-formed XML \(.*line 2"),
        ("<TEI><p>" + "a" * (MAX_LINE + 1), "the paragraph is over the limit"),
        ('<TEI><p n="' + "a" * 3 * MAX_LINE, "a tag or comment is over the limit"),
    ],
    ids=range(5),
)
def test_faulty_xml_is_named(write, content, message):
    with pytest.raises(NcdbError, match=message):
        texts(write("a.xml", content))


@pytest.mark.parametrize(
    ("wrapped", "joined"),
    [
        ("mar-\nket", "market"),
        ("mar\u00ad\n  ket", "market"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("mother-in-\nlaw", "mother-in-law"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("low-\nkey or low-key", "low-key or low-key"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own(write, wrapped, joined):
    assert texts(write("a.prose", f"It was\nthe {wrapped} thing.\n")) == [f"It was the {joined} thing."]


def test_tokens_without_sentence_tags_end_after_their_quotes(write):
    tokens = '" Go ! " He went . " Why ? ! " @@2 No end <p> Next .'
    path = write("a.vrt", "".join(f"{token}\tX\n" for token in tokens.split()))
    assert texts(path) == ['" Go ! "', "He went .", '" Why ? ! "', "No end", "Next ."]


@pytest.mark.parametrize("line", ["The_DT flea_NN markets_NNS", "The|the|DT flea|flea|NN markets|market|NNS"])
def test_other_marks_before_tags(write, line):
    assert texts(write("a.txt", line)) == ["The flea markets"]


def test_conllu_without_comments_or_empty_lines(write):
    rows = ["1 A", "2 b", "1-2 zum", "1 zu", "2 dem", "1 C"]
    assert texts(write("a.conllu", "# global.columns = ID FORM\n" + "\n".join(rows).replace(" ", "\t"))) == [
        "A b",
        "zum",
        "C",
    ]


def test_invisible_characters_hide_nothing_and_do_not_reach_the_model(write):
    lines = (CASES / "invisible-characters.txt").read_text("utf-8") + "A\u200bflea\u200bmarket in town.\n"
    sequences = found(write("a.tsv", f"text\n{lines}"))
    assert [s.text[slice(*s.head)] for s in sequences] == ["mar\u00adket", "market", "market", "owl"]
    assert [s.passage.text for s in sequences] == [A, B, "A\u200bflea market in town.", C]
    assert {s.passage.text[slice(*s.passage.head)] for s in sequences} == {"market", "owl"}
    assert not find_sequence("a flea market\u00ading plan", COMPOUNDS[0])


def test_the_corpus_has_its_own_encoding():
    listed, corpus = CASES / "two-encodings/ratings-utf8.csv", "two-encodings/corpus-latin1.txt"
    garbled = sample(corpus, read_ratings([listed], Inputs(encoding="latin-1")).compounds, encoding="latin-1")
    assert "--corpus-encoding" in " ".join(garbled.notes)
    with pytest.raises(NcdbError, match=r"line 1: not utf-8 text.*--corpus-encoding"):
        sample(corpus)
    sequences = found(corpus, compounds=read_ratings([listed]).compounds, corpus_encoding="latin-1")
    assert [sequence.text for sequence in sequences] == ["He was a darling of café society.", A]


@pytest.mark.parametrize("code", ["de", "deu", "GER", "de_AT"])
def test_a_language_has_one_code(code):
    compounds = [parse_compound("Floh+Markt")]
    (sequence,) = found("language-code/text.prose", compounds=compounds, language=language_code(code))
    assert sequence.text == "Am 3. Oktober gibt es z. B. einen Flohmarkt im Hof."


def test_a_file_name_that_is_not_utf8_is_stored_readably(tmp_path):
    try:
        shutil.copy(CASES / "sentences.txt", tmp_path / os.fsdecode(b"caf\xe9.txt"))
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    assert {Path(sequence.file).name for sequence in found(tmp_path)} == {r"caf\xe9.txt"}
    assert {group.name for group in sample(tmp_path, group_by="file").groups} == {r"caf\xe9"}


def test_a_name_that_restricts_a_file_is_in_its_signature(write):
    def signature(name):
        return corpus_signature(find_corpus([write(name, f"{A}\n{C}\nIt rained.\n")]), compounds=COMPOUNDS)

    assert signature("flea_market.txt") != signature("night_owl.txt") != signature("my_text.txt")
    assert signature("my_text.txt") == signature("text.txt")


def test_a_load_names_the_format_and_a_renamed_file_is_a_new_run(cli, write, tiny_model, tmp_path):
    def load(name):
        corpus = write(name, f"{A}\n{C}\nIt rained.\n")
        options = ["--model", tiny_model, "--layers", "0", "--db", tmp_path / "w.duckdb"]
        return cli("load", "--ratings", CASES / "compounds.txt", "--corpus", corpus, *options)

    first, second = load("flea_market.txt"), load("night_owl.txt")
    assert "Corpus format: lines" in first.out
    assert ("1 compound: night owl" in first.out, "1 compound: flea market" in second.out) == (True, True)


def test_scores_for_each_sentence_follow_the_same_rules(cli, tiny_model):
    def rows(*arguments):
        return cli("score", *arguments, "--per-sentence", "--model", tiny_model, "--format", "csv").rows

    rated = rows("--corpus", CASES / "rated-sentences.tsv")
    assert [bool(row["compound_score"]) for row in rated] == [True] * 4
    numbered = rows("flea market", "night owl", "--corpus", CASES / "eng_news_2020_10K-sentences.txt")
    assert [(row["id"], row["sentence"]) for row in numbered] == [("2", C), ("3", A), ("4", B)]


def test_a_packed_tar_is_not_unpacked_anew_for_each_file(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        for number in range(40, 0, -1):
            archive.add(CASES / "r-backslash-quotes.csv", f"./{number}.csv")
    starts, start = [], archives._Tar._start
    monkeypatch.setattr(archives._Tar, "_start", lambda tar: starts.append(1) or start(tar))
    assert sample(tmp_path / "a.tgz").n_occurrences == {"flea market": 80, "night owl": 40}
    assert len(starts) < 5


def test_an_archive_of_one_file_is_that_file(write):
    content = (CASES / "ratings.csv").read_bytes()
    assert ratings(write("a.zip", zipped({"r.csv": content, "README": ""}))) == ratings("ratings.csv")
    path = write("b.zip", zipped({"r.csv": content, "s.csv": ""}))
    with pytest.raises(NcdbError, match=r"2 files. Name one, as in .*b.zip/r.csv"):
        ratings(path)
    assert ratings(path / "r.csv") == ratings("ratings.csv")


@pytest.mark.parametrize("name", ["corpus.zip", "corpus.tar.gz", "sentences.txt.zst"])
def test_a_cut_off_archive_is_named(write, name):
    with pytest.raises(NcdbError, match=f"{name}.* is cut off"):
        texts(write(name, (CASES / "archives" / name).read_bytes()[:80]))


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.zip"])
def test_a_huge_cell_is_refused_before_it_is_unpacked(tmp_path, write, name):
    huge = "a" * 5 * MAX_LINE
    if name == "a.parquet":
        pq.write_table(pa.table({"text": [huge]}), tmp_path / name, compression="zstd")
    elif name == "a.zip":
        write(name, zipped({"a.txt": huge}))
    else:
        workbook = Workbook()
        workbook.active.append(["HUGE"])
        workbook.save(tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as parts:
            files = {part: parts.read(part).replace(b"HUGE", huge.encode()) for part in parts.namelist()}
        write(name, zipped(files))
    tracemalloc.start()
    with pytest.raises(NcdbError, match="limit of 10,000,000 characters"):
        texts(tmp_path / name)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(huge)


def test_nanoseconds_are_text_in_arrow_files_too(tmp_path):
    times = pa.array([1_577_836_800 * 10**9 + rest for rest in (0, 1)], pa.timestamp("ns"))
    nested = pa.StructArray.from_arrays([times], ["at"])
    feather.write_feather(
        pa.table({"text": [A, B], "created": times, "meta": nested}), tmp_path / "a.feather"
    )
    created = [sequence.columns["created"] for sequence in found(tmp_path / "a.feather")]
    assert created == ["2020-01-01", "2020-01-01 00:00:00.000000001"]


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_backslashed_quotes_with_any_separator(write, delimiter):
    cells = ['size 5", flea', '"Hi"', "plain", 'a "b" c']
    rows = [["id", "text"], *(["x", cell.replace('"', '\\"')] for cell in cells)]
    path = write("a.txt", "\n".join(delimiter.join(f'"{cell}"' for cell in row) for row in rows))
    assert [row.text("text") for row in read_table(path, {"text": []}).rows] == cells


def test_a_backslash_in_a_standard_csv_is_text(write):
    path = write("a.csv", 'text,id\n"C:\\",1\n"a \\""b\\"" c","\\\\"\n')
    assert [list(row.cells.values()) for row in read_table(path, {"text": []}).rows] == [
        ["C:\\", "1"],
        ['a \\"b\\" c', "\\\\"],
    ]


MEANS = {("flea market", "compound"): 2, ("night owl", "compound"): 1}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("long-ratings/per-annotator.csv", MEANS),
        ("qualtrics.csv", MEANS),
        (
            "long-ratings/per-constituent.csv",
            {
                ("flea market", "modifier"): 0.4,
                ("flea market", "head"): 4.7,
                ("night owl", "modifier"): 4.4,
                ("night owl", "head"): 0.5,
            },
        ),
        (
            "r-write-table.txt",
            {("flea market", "compound"): 1.5, ("flea market", "head"): 4.7, ("night owl", "compound"): 1},
        ),
    ],
)
def test_ratings_in_other_shapes(path, expected):
    assert ratings(path) == expected


def test_raters_and_words_combine_and_split_a_closed_compound(write):
    rows = ["1,Abführmittel,abführen,1", "2,Abführmittel,abführen,2", "1,Abführmittel,Mittel,5"]
    rating_set = read_ratings([write("a.csv", "\n".join(["Worker ID,compound,word,response", *rows]))])
    assert rating_set.compounds[0].head == "Mittel"
    assert [(r.target, r.rating, r.std) for r in rating_set.ratings] == [
        ("modifier", 1.5, pytest.approx(0.5**0.5)),
        ("head", 5, None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rater,compound,rating\na,night owl,1\na,night owl,2\n", 'line 3: "a" gave .* on line 2'),
        ("genre,compound,rating\na,night owl,1\nb,night owl,2\n", "line 3: .* also on line 2.*annotator"),
        ("compound,const,mean\nnight owl,owl,1\nnight owl,day,2\n", 'line 3: "day" is not a word'),
        (
            "ResponseId,Q1,Q2\nResponse ID,Literal? - a b,Known? - a b\nR_1,1,2\n",
            "survey export .* 2 questions",
        ),
        ("Timestamp,flea market,night owl\n1,2,3\n", "survey export with a column for each item"),
        ("compound,rating\nflea market,1\nnight owl,-1e308\n", "a.csv, line 3: .* beyond the limit"),
    ],
)
def test_ratings_that_stay_errors(write, content, message):
    with pytest.raises(NcdbError, match=message):
        ratings(write("a.csv", content))


def test_a_list_with_spaces_is_no_table(write):
    assert len(read_ratings([write("a.txt", "head hunter\nleft wing\ntext book\n")]).compounds) == 3


def test_the_head_comes_first_in_romance_languages(caplog):
    compounds = read_ratings([CASES / "head-first/ratings-pt.tsv"], Inputs(language="pt")).compounds
    assert [compound.head for compound in compounds] == ["disco", "mesa"]
    assert "disco in disco voador" in caplog.text
    french = [
        parse_compound(name, Matching(language="fr")).head for name in ("table ronde", "petit déjeuner")
    ]
    assert french == ["table", "déjeuner"]


def test_a_row_that_names_its_compound_matches_its_inflections():
    sentences = read_ratings([CASES / "rated-sentences.tsv"]).sentences
    assert [s.text[slice(*s.head)] for s in sentences] == ["market", "markets", "owl", "owls"]
    assert find_named("Dois discos voadores.", parse_compound("disco voador"), Matching())
    assert find_named("Zwei Flohmärkte.", parse_compound("Floh+Markt"), Matching())
    assert not find_named("A flea marketer.", COMPOUNDS[0], Matching())


def vectors(path, **options):
    table = pa.Table.from_batches(VectorFile(CASES / path, **options).batches())
    return {row["word"]: round(row["vector"][0], 1) for row in table.to_pylist()}


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("cut-word.vec", {}),
        ("marked-vectors/prefixed.txt", {}),
        ("marked-vectors/tagged.txt", {"market_VERB": 0.9}),
    ],
)
def test_vectors_are_found_under_their_words(path, others):
    assert vectors(path) == {"flea": 0.1, "market": 0.3, "flea_market": 0.2} | others


def test_vectors_of_several_languages_need_a_choice(write):
    path = write("a.txt", "/c/de/gift 1 2\n/c/en/gift 3 4\n")
    with pytest.raises(NcdbError, match=r"/c/de/ and /c/en/. Choose one with --language"):
        vectors(path)
    assert vectors(path, language="en") == {"gift": 3}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([{"text": text, "more": {"a": [1]}} for text in ABC])),
        ("a.json", json.dumps([{"text": text, "more": {"a": [1]}} for text in ABC], indent=2)),
        ("a.txt", '"id" "text"\n' + "".join(f'"{n}" {n} "{text}"\n' for n, text in enumerate(ABC))),
        ("a.txt", '"text"\n' + "".join(f'"{n}" "{text}"\n' for n, text in enumerate(ABC))),
        ("a.vrt", "".join("  <s>\n    " + text.replace(" ", "\n    ") + "\n  </s>\n" for text in ABC)),
        ("a.vrt", "word\tlemma\tpos\n" + "".join(t.replace(" ", "\t_\tX\n") + "\t_\tX\n\n" for t in ABC)),
        (
            "a.zip",
            zipped({"a.txt": "\n".join(ABC), "README_en.txt": A, "CHANGELOG.md": A, "metadata.json": "{"}),
        ),
    ],
    ids=["array", "indented array", "R", "R, one column", "indented", "with a header", "notes beside it"],
)
def test_other_layouts(write, name, content):
    assert texts(write(name, content)) == ABC


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"{\\rtf1 A flea market.}", "formatted document"),
        (zipped({"a.txt": A}), "zip archive"),
        ((CASES / "archives/corpus.tar.gz").read_bytes(), "tar archive"),
    ],
    ids=["rtf", "zip", "tar"],
)
def test_a_file_that_lost_its_ending_is_named_for_what_it_is(write, content, kind):
    with pytest.raises(NcdbError, match=f"is a {kind}"):
        texts(write("a", content))


def test_documents_in_cells_have_their_broken_words_joined(write):
    path = write("a.jsonl", json.dumps({"text": A.replace("market", "mar-\nket")}))
    assert texts(path, split_cells=True) == [A]


def test_a_date_past_the_year_9999_is_text(tmp_path):
    pq.write_table(
        pa.table({"text": [A], "at": pa.array([2**60], pa.timestamp("us"))}), tmp_path / "a.parquet"
    )
    assert texts(tmp_path / "a.parquet") == [A]


@pytest.mark.parametrize("header", ["PID", "rated_by", "Evaluator", "annotator_initials", "Proband"])
def test_other_names_for_who_rated(write, header):
    path = write("a.csv", f"{header},compound,rating\na,flea market,1\nb,flea market,3\na,night owl,1\n")
    assert ratings(path) == MEANS


@pytest.mark.parametrize("marked", ["/en/{}", "{}-n", "{}/NN", "{}_N", "{}|noun"])
def test_other_marks_on_words(write, marked):
    path = write("a.txt", f"{marked.format('flea')} 1 2\n{marked.format('market')} 3 4\n")
    assert vectors(path) == {"flea": 1, "market": 3}


@pytest.mark.parametrize("more", [[], ["--only-needed"]])
def test_an_unknown_mark_is_shown_as_the_cause(cli, write, tmp_path, more):
    path, db = write("a.txt", "en:flea 1 2\nen:market 3 4\n"), tmp_path / "w.db"
    cli("ratings", CASES / "ratings.csv", "--db", db)
    assert 'look like "en:flea", "en:market"' in cli("vectors", path, "--db", db, *more).err
