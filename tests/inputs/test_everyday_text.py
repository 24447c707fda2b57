"""Tests how text as people have it becomes sentences. All sentences here are model-written."""

import csv
import html
import json
import random
import re
import shutil
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ncdb
from ncdb.errors import NcdbError
from ncdb.finding.candidates import find_compounds
from ncdb.inputs import text as text_module
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.corpus.uses import find_uses
from ncdb.inputs.normalising import normalise, normalise_lines, normalise_paragraphs, original_spans
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import parse_compound
from ncdb.inputs.records import Compound
from ncdb.inputs.tables.reader import read_table

CASES = Path(__file__).parents[1] / "cases/everyday"
FLEA_MARKET = parse_compound("flea market")
A, B, C = "She found a lamp at the flea market.", "The flea market opens early.", "It rained all day."


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
            stream.write(content) if isinstance(content, str) else csv.writer(stream).writerows(content)
        return tmp_path / name

    return write


def corpus_of(path, language="en", **options):
    return find_corpus([CASES / path], Inputs(language=language, **options))


def texts(path, **options):
    return [sentence.text for sentence in corpus_of(path, **options).sentences()]


def sampled(corpus, compound=FLEA_MARKET):
    inputs = Inputs(language=corpus.language, sample="first", max_sequences=10_000)
    return sample_corpus(corpus, [compound], inputs).sequences[compound.name]


def counts(corpus):
    return {row["compound"]: row["count"] for row in find_compounds(corpus, min_count=2).to_pylist()}


@pytest.mark.parametrize(
    ("path", "language", "expected"),
    [
        ("ligatures.txt", "en", {"flea market": 3, "coffee table": 2}),
        ("subtitles/film.srt", "en", {"flea market": 3}),
        ("subtitles", "en", {"flea market": 3}),
        ("plain-text-marks.txt", "en", {"flea market": 4}),
        ("notes.md", "en", {"flea market": 4}),
        ("addresses.txt", "en", {"flea market": 2}),
        ("wrapped.txt", "en", {"flea market": 3}),
        ("html-cells.csv", "en", {"flea market": 4}),
        ("escaped-breaks.csv", "en", {"flea market": 3}),
        ("concordance.csv", "en", {"flea market": 2}),
        ("long-s.txt", "de", {"Apfelsaft": 2, "Käsekuchen": 2}),
    ],
)
def test_find_and_score_see_the_same_uses(path, language, expected):
    corpus = corpus_of(path, language)
    assert counts(corpus) == expected
    for row in find_compounds(corpus, min_count=2).to_pylist():
        assert len(sampled(corpus, Compound(row["compound"], row["modifier"], row["head"]))) == row["count"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (
            "subtitles/film.srt",
            [(3, f"{A[:-1]} last week."), (8, B), (12, "I would never go to a flea market in the rain.")],
        ),
        (
            "notes.md",
            [(3, A), (3, B), (5, "We left the flea market at noon."), (11, "buy a lamp at the flea market")],
        ),
        ("concordance.csv", [(2, f"{A[:-1]} ."), (3, f"{B[:-1]} .")]),
        ("ligatures.txt", [(1, A), (2, B), (3, "The flea market was shut.")]),
    ],
)
def test_the_model_reads_whole_sentences_without_marks(path, expected):
    assert [(item.line, item.passage.text) for item in sampled(corpus_of(path))] == expected


def test_a_compound_may_be_listed_with_its_ligature(write):
    listed = parse_compound("coﬀee table")
    assert len(sampled(corpus_of("ligatures.txt"), listed)) == 2
    rows = corpus_of(write("a.csv", "compound,text\ncoﬀee table,We sat at the coﬀee table.\n"))
    (use,) = find_uses(rows, [listed], Inputs(language="en"))
    assert (use.sequence.compound, use.sequence.text) == (listed.name, "We sat at the coffee table.")


def test_rolling_captions_count_once():
    assert texts("subtitles/talk.vtt") == ["my brother is a night owl and he sleeps late"]


def test_only_the_speech_of_subtitles_is_text(write):
    content = """WEBVTT

intro
00:01.000 --> 00:02.000
<v Ann>- [door slams] The<00:01.200> flea...<00:01.400>

NOTE a flea market

second
00:02.500 --> 00:03.000
...market opens early.
- No.

00:03.500 --> 00:04.000
- No.
"""
    assert texts(write("a.vtt", content)) == texts(write("a.txt", content)) == [B, "No.", "No."]
    with pytest.raises(NcdbError, match="holds no subtitles"):
        texts(write("b.srt", A))


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_only_the_text_of_a_page_is_read(write, name):
    page = f"""<!DOCTYPE html><html><head><title>A flea market</title>
<script>say("a flea market")</script></head><body><nav><a href="/flea-market">Flea market</a></nav>
<h1>Saturday</h1><![odd]><p>She found a lamp at the <b>flea</b>&nbsp;market. The flea<br>
market opens early.<ul><li>Tea<li>Milk<br><br>{C}</ul><pre>flea market</pre>"""
    found = [(item.line, item.text) for item in corpus_of(write(name, page)).sentences()]
    assert found == [(3, "Saturday"), (3, A), (3, B), (4, "Tea"), (4, "Milk"), (4, C)]


@pytest.mark.parametrize("block_bytes", [64, 1 << 16])
def test_markdown_is_read_alike_in_parts(write, monkeypatch, block_bytes):
    monkeypatch.setattr(text_module, "BLOCK_BYTES", block_bytes)
    part = f"> The *flea\n> market* opens early.\n\n```\n{A}\n\n{A}\n```\n\n| Tea |\n|-|\n| {C} |\n\n"
    sentences = corpus_of(write("a.md", "---\ntitle: A flea market\n---\n" + part * 9)).sentences()
    expected = [(13 * n + line, text) for n in range(9) for line, text in [(4, B), (13, "Tea"), (15, C)]]
    assert [(item.line, item.text) for item in sentences] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a &lt;b&gt;flea&lt;/b&gt; &amp;amp; an owl&#39;s", "a flea & an owl's"),
        ('<p>A <a href="http://x.org/a>b">flea</a></p><p>market</p>', "A flea market"),
        ("***Flea** market* and __owl__", "Flea market and owl"),
        ("_It was a flea market._", "It was a flea market."),
        ("a [flea](https://x.org/a_b) market", "a flea market"),
        ("flea www.x.org/car-park market (x.com/webmail).", "flea … market (…)."),
        ("Ask a.b@web-mail.org, or @book_worm.", "Ask …, or …."),
        ("见https://x.org/a跳蚤市场", "见…跳蚤市场"),
        (r"flea\r\nmarket \"owl\"", 'flea market "owl"'),
        ("\x1b[32mflea\x1b[0m market", "flea market"),
        ("Kaͤſe, oﬃce", "Käse, office"),
    ],
)
def test_what_the_normaliser_changes(text, expected):
    assert normalise(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "AT&T, R&D; x&copy=1",
        "if a <b and c> d, <sadly>, <3",
        "Kolleg*innen und Kund*innen, Kund_innen, amig@s",
        "2 * 3 * 4, f***ing h*** and a note*",
        "a flea_market ^_^ ____",
        r"C:\new\notes",
        "non-flea -- and/or 3 @ 5",
        "“Œuvre” m² ½\xa0，Ａ",
    ],
)
def test_what_the_normaliser_leaves(text):
    assert normalise(text) == text


PIECES = [
    "flea",
    "ﬂ",
    " ",
    ". ",
    "_",
    "*",
    "<b>",
    "<br>",
    "<p",
    ">",
    "&amp;",
    "&#10;",
    "\\n",
    "--",
    "@",
    "\n",
]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_block_is_normalised_as_its_lines_are(block):
    assert normalise_lines(block).split("\n") == list(map(normalise_paragraphs, block.split("\n")))
    spans = [found.span() for found in re.finditer("flea", normalise_paragraphs(block))]
    assert [block[slice(*span)] for span in original_spans(block, spans)] == ["flea"] * len(spans)


@pytest.mark.parametrize("layout", ["\n", " "])
def test_the_sieve_keeps_what_matches_only_when_normalised(write, layout):
    hidden = ["ﬂea market", "flea&nbsp;market", "<i>flea</i> market", "_flea_ market", "flea **market**"]
    hidden += ["flea\\nmarket", "[flea](http://x.org) market", "fl&#101;a market"]
    lines = [f"{C}{layout}{C}\n" * 1000 + f"We saw {n} {text} stalls.\n" for n, text in enumerate(hidden)]
    found = sampled(corpus_of(write("a.txt", "".join(lines))))
    assert [item.text for item in found] == [f"We saw {n} flea market stalls." for n in range(len(hidden))]


def test_annotated_tokens_are_normalised_with_their_sentence(write):
    tokens = "".join(f"{word}\tNN\t{word}\n" for word in ["ﬂea", "market", "@bookworm"])
    (sentence,) = corpus_of(write("a.vrt", f"<s>\n{tokens}</s>\n")).sentences()
    assert sentence.text.split() == sentence.tokens.words == sentence.tokens.lemmas == ["flea", "market", "…"]


def made_up_paragraphs(seed):
    choose = random.Random(seed)
    who = ["Dr. Miller", "My brother", "The woman from the U.S. embassy", "Nobody", "An old friend of ours"]
    what = ["flea market", "coffee table", "train station", "credit card", "river"]
    how = ["today.", "after a long and rainy week.", "again!", 'and said "never again".', "at 3.30, I think."]

    def sentence():
        return f"{choose.choice(who)} saw the {choose.choice(what)} {choose.choice(how)}"

    return [[sentence() for _ in range(choose.randint(1, 6))] for _ in range(choose.randint(5, 60))]


@pytest.mark.parametrize("seed", range(8))
def test_the_same_text_in_any_layout_gives_the_same_compounds(write, seed):
    sentences = made_up_paragraphs(seed)
    lines, paragraphs = [text for each in sentences for text in each], list(map(" ".join, sentences))
    wrapped = [textwrap.fill(text, 30 + 10 * seed) for text in paragraphs]
    marked = (text.replace("flea", "**flea**").replace("table", "[table](x.html)") for text in wrapped)
    files = {
        "lines.txt": "\n".join(lines),
        "wrapped.txt": "\n\n".join(wrapped),
        "unbroken.txt": "\r\n".join(wrapped),
        "paragraphs.txt": "\n".join(paragraphs),
        "sentences.csv": [["text"], *zip(lines)],
        "paragraphs.csv": [["text"], *zip(paragraphs)],
        "wrapped.csv": [["text"], *zip(wrapped)],
        "article.jsonl": json.dumps({"text": "\n".join(paragraphs)}),
        "notes.md": "\n\n".join(marked),
        "page.html": "".join(f"<p>{html.escape(text)}</p>" for text in wrapped),
    }
    expected = counts(corpus_of(write("lines.txt", files["lines.txt"])))
    uses = list(dict.fromkeys(text for text in lines if "flea market" in text))
    assert expected["flea market"] == sum("flea market" in text for text in lines)
    for name, content in files.items():
        corpus = corpus_of(write(name, content))
        assert [item.text for item in corpus.sentences()] == lines, name
        assert [item.text for item in sampled(corpus)] == uses, name
        assert counts(corpus) == expected, name


STYLES = {
    "plain": str,
    "lower case": str.lower,
    "tokenised": lambda text: " ".join(re.findall(r"\w+|\S", text)),
    "unpunctuated": lambda text: " ".join(re.findall(r"\w+", text.lower())),
    "no last stop": lambda text: text.lower().rstrip(".!? ").strip(),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_sentence_a_line_stays_so(write, style):
    lines = [STYLES[style](text) for each in made_up_paragraphs(0) for text in each]
    assert texts(write("a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", ["en280", "fr180", "pt180", "farahmand"])
def test_real_sentences_stay_one_a_line(write, data, name, style):
    rows = read_table(data / name / "sentences.tsv.gz", {"sentence": []}).rows
    lines = [STYLES[style](row.text("sentence")) for row in rows]
    language = "en" if name == "farahmand" else name[:2]
    assert texts(write("a.txt", "\n".join(lines)), language=language) == list(map(normalise, lines))


def test_a_paragraph_among_sentences_is_split(write):
    lines = [C] * 2000 + [f"{A} {B} {C}"]
    for path in write("a.txt", "\n".join(lines)), write("a.csv", [["text"], *zip(lines)]):
        assert texts(path)[2000:] == [A, B, C]
        assert [item.text for item in sampled(corpus_of(path))] == [A, B]


def test_what_is_given_as_one_use_stays_whole(write):
    uses = [f"{A} {C} {C}", f"{C} {C} {B}"]
    named = write("a.csv", [["compound", "text"], *(["flea market", text] for text in uses)])
    assert texts(named) == uses
    assert texts(write("flea_market.txt", "\n".join(uses))) == uses
    assert texts(write("a.txt", "\n".join(uses)), corpus_format="lines") == uses
    assert texts(named, split_cells=True) == [A, C, C, C, C, B]


def test_each_row_is_scored_on_the_sentence_that_holds_the_compound(write):
    cells = [f"{C} {A} {B}", f"{C} {C}", f"Flea market! {B}"]
    uses = list(
        find_uses(corpus_of(write("a.csv", [["text"], *zip(cells)])), [FLEA_MARKET], Inputs(language="en"))
    )
    assert [use.cells["text"] for use in uses] == cells
    assert [use.sequence and use.sequence.text for use in uses] == [A, None, B]


def test_a_load_gives_the_model_a_named_row_unchanged(write):
    cells = ["A <b>ﬂea</b>&nbsp;market--at last.", r"Late.\nFlea market now.", "A flea market--at last."]
    path = write("a.csv", [["compound", "text"], *(["flea market", text] for text in cells)])
    passages = [item.passage for item in sampled(find_corpus([path], keep_named_rows=True))]
    assert [passage.text for passage in passages] == cells
    words = [(item.text[slice(*item.modifier)], item.text[slice(*item.head)]) for item in passages]
    assert words == [("ﬂea", "market"), ("Flea", "market"), ("flea", "market")]
    assert sampled(corpus_of(path))[0].passage.text == "A flea market—at last."


def test_scores_of_normalised_sentences_join_their_ratings(write, tiny_model):
    lines = [
        "A ﬂea market at last.",
        "The _flea market_ was shut.",
        "No--flea market or nothing.",
        "A flea market, @ann.",
    ]
    rated = [["compound", "sentence", "rating"], *(["flea market", text, n] for n, text in enumerate(lines))]
    corpus = write("a.txt", "\n".join(lines))
    scores = ncdb.score("flea market", corpus, per_sentence=True, model=str(tiny_model), language="en")
    board = ncdb.evaluate({"mine": scores}, ratings=write("gold.csv", rated)).to_pylist()
    assert [row["n_sentences"] for row in board if row["level"] == "sentence"] == [4]


def test_a_signature_changes_only_with_the_reading(write):
    def signature(name, content):
        found = corpus_signature(corpus_of(write(name, content)))
        return found.pop("files")[0]["format"], found

    unsplit = {"encoding": "utf-8"}
    assert signature("a.txt", f"{A}\n{B}\n") == ("lines", unsplit)
    assert signature("a.csv", f"text\n{A}\n{B}\n") == ("csv", unsplit)
    assert signature("a.csv", f"compound,text\nflea market,{A} {B}\n") == ("csv", unsplit)
    assert signature("a.txt", f"{A} {B}\n") == ("prose", unsplit | {"language": "en"})
    assert signature("a.csv", f"text\n{A} {B}\n") == (
        "csv",
        unsplit | {"language": "en", "split_cells": True},
    )


@pytest.mark.parametrize("space", "\xa0\u2009\u3000\x85")
def test_dots_between_wide_spaces_are_split_like_any_other_text(write, space):
    text = f"But I{space}.{space}.{space}. never went there."
    assert texts(write("a.txt", f"{C} {text} {B}")) == [C, text, B]


def test_garbled_text_is_shown_and_mostly_garbled_text_is_refused(write, tmp_path, caplog):
    with pytest.raises(NcdbError, match=r'"KÃ¼hlschrank".*saved in the wrong encoding'):
        corpus_of("garbled-umlauts.txt", "de")
    with pytest.raises(NcdbError, match="cafÃ©"):
        corpus_of(write("a.csv", "text\nWe met at the cafÃ© today.\n"))
    corpus_of(write("a.csv", "text\n«NÃO», disse a IRMÃ” – «C’est l’été\xa0!» Der »Fuß« ist süß…\n"))
    assert not caplog.text
    shutil.copy(CASES / "garbled-umlauts.txt", tmp_path)
    corpus_of(tmp_path, "de")
    assert 'garbled-umlauts.txt has garbled words, such as "KÃ¼hlschrank"' in caplog.text


@pytest.mark.parametrize("name", ["page.html", "page.txt"])
def test_a_link_or_a_footnote_mark_is_not_joined_to_the_word_before_it(tmp_path, name):
    (tmp_path / name).write_text("<p><a>Home</a><a>Flea <b>m</b>arket</a> by the old market<sup>2</sup></p>")
    texts = [sentence.text for sentence in find_corpus([tmp_path / name]).sentences()]
    assert texts == ["Home Flea market by the old market 2"]
