"""Whatever a file holds, each reader gives a result that can be stored or an NcdbError, and quickly."""

import atexit
import gzip
import logging
import random
import struct
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import pytest

from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import without_warehouse
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.options import Inputs, TableOptions
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.inputs.records import RatingSet
from ncdb.inputs.word_vectors import VectorFile
from ncdb.labels.lexicon import princeton
from ncdb.labels.lexicon.frequencies import read_frequencies
from ncdb.labels.lexicon.germanet import read_compound_list
from ncdb.labels.lexicon.label_files import read_labels, read_verdicts
from ncdb.methods.score_files import read_score_file

N_EXAMPLES = 120
CASES = Path(__file__).parents[1] / "cases"
COMPOUNDS = [parse_compound(name) for name in ("flea market", "night owl", "Floh+Markt")]
SEEDS = {
    file.relative_to(CASES).as_posix(): file.read_bytes()
    for file in sorted(CASES.rglob("*"))
    if file.is_file()
}
SEEDS |= {
    "labels.csv": b"compound,modifier,head,label,verdict\nflea market,flea,market,nc,c\nnight owl,,,c,nc\n",
    "scores.csv": b"compound,sentence,score,group_name\nflea market,A flea market.,1.5,a\nnight owl,,2,b\n",
    "scores.json": b'[\n {\n  "compound": "flea market",\n  "head_score": 1.5\n },\n {"compound": "a b"}\n]',
    "counts.tsv": b"word\tfrequency\nflea\t1,200\nowl\t7\n",
    "lemmas.tab": b"# title\n12633638-n\tdeu:lemma\tApfel\n12633638-n\tdeu:def\t0\tObst\n",
    "split.txt": b"Title\nApfelsaft\tApfel\tSaft\nLaufband\tlaufen|Lauf\tBand\n",
    "vectors.bin": b"2 2\n" + b"".join(word + struct.pack("<2f", 0.5, 2) + b"\n" for word in (b"a ", b"b ")),
    "sentences.txt.gz": gzip.compress(SEEDS["sentences.txt"], mtime=0),
}
MARKS = [
    *(mark.encode() for mark in "\t\n\r\0 \"'\\,;|<>/&#=_-+.[]{}:19²é\u00ad\u200b\ufeff"),
    *(b"\xff", b"\xc3", b"\n\n", b"<s>", b"</s>", b"<g/>", b"<doc ", b"<note>", b"-\n", b"1e999", b"\\ud800"),
]


def corpus(path, format=None):
    found = find_corpus([path], Inputs(corpus_format=format))
    result = sample_corpus(found, COMPOUNDS, Inputs(lemmas=True))
    corpus_signature(found)
    return [(s.text, s.passage.text, *s.columns.values()) for each in result.sequences.values() for s in each]


UNTIL_EXIT = ExitStack()
atexit.register(UNTIL_EXIT.close)


@cache
def warehouse():
    """One for all files, since making it takes far longer than reading a file."""
    return UNTIL_EXIT.enter_context(without_warehouse(RatingSet("none", tuple(COMPOUNDS), ())))


def read_scores(path):
    methods = read_score_file(warehouse(), "mine", path)
    return [scores.table["compound"].to_pylist() for _, scores in methods]


def some(*parts):
    return [name for name in SEEDS if any(part in name for part in parts)]


READERS = {
    "corpus": (corpus, list(SEEDS)),
    "archives": (corpus, some("archives/", ".gz")),
    "typed tables": (corpus, some(".xlsx", ".parquet", ".arrow")),
    **{
        format: (lambda path, format=format: corpus(path, format), some(*parts))
        for format, parts in {
            "prose": ("wrap", ".prose", "invisible"),
            "documents": ("doc-tags",),
            "numbered": ("eng_news",),
            "csv": (".csv",),
            "tsv": (".tsv",),
            "jsonl": ("json-no-ending",),
            "conllu": ("conllu",),
            "vertical": (".vert", "no-sentence-tags"),
            "tagged": ("brown",),
            "tei": (".xml",),
        }.items()
    },
    "ratings": (
        lambda path: [(item.name,) for item in read_ratings([path]).compounds],
        some("rat", "qualtrics", "r-write", "compounds.txt"),
    ),
    "vectors": (
        lambda path: [batch["word"].to_pylist() for batch in VectorFile(path).batches()],
        some("vec"),
    ),
    "scores": (
        read_scores,
        some("scores."),
    ),
    "labels": (
        lambda path: [(item.compound.name,) for item in read_labels(path, TableOptions())],
        ["labels.csv"],
    ),
    "verdicts": (lambda path: [(item.compound,) for item in read_verdicts(path, "utf-8")[0]], ["labels.csv"]),
    "frequencies": (lambda path: [read_frequencies(path, "utf-8", ["flea"])], ["counts.tsv"]),
    "wordnet tab": (lambda path: [(str(princeton.read_omw_tab(path, "utf-8")),)], ["lemmas.tab"]),
    "split compounds": (
        lambda path: [(item.name,) for item in read_compound_list(path, "utf-8")],
        ["split.txt"],
    ),
}


def damaged(content, rng):
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3, 10])):
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 1, 1, 1, 5, 40, len(content)])
        new = rng.choice(
            [b"", rng.choice(MARKS), rng.choice(MARKS), rng.randbytes(end - start), content[start:end] * 2]
        )
        content = content[:start] + new + content[end:]
    return content


@pytest.fixture(autouse=True)
def quiet_and_offline(monkeypatch, caplog):
    caplog.set_level(logging.ERROR, "ncdb")
    monkeypatch.setattr(princeton, "read_wordnet", list)
    # A damaged word would otherwise load the word lists, which takes seconds.
    monkeypatch.setattr("ncdb.inputs.compounds.closed_parts", lambda name, _: (name[:1], name[1:]))


@pytest.mark.parametrize("reader", READERS)
def test_damaged_files(tmp_path, reader):
    read, names = READERS[reader]
    rng, n_read = random.Random(reader), 0
    for number in range(N_EXAMPLES):
        name = rng.choice(names)
        (path := tmp_path / f"{number}-{Path(name).name}").write_bytes(damaged(SEEDS[name], rng))
        with suppress(NcdbError):
            for texts in read(path):
                "".join(texts).encode()
            n_read += 1
    assert n_read > 0


@pytest.mark.parametrize("reader", READERS)
def test_long_runs_take_no_quadratic_time(tmp_path, reader):
    """Each takes a few hundredths of a second, where a pattern that backtracks would take minutes."""
    read, names = READERS[reader]
    rng = random.Random(reader)
    for number in range(N_EXAMPLES // 30):
        name = rng.choice(names)
        content, start = SEEDS[name], rng.randint(0, len(SEEDS[name]))
        unit = rng.choice([rng.choice(MARKS), content[start : start + rng.randint(1, 4)] or b"a"])
        path = tmp_path / f"{number}-{Path(name).name}"
        path.write_bytes(content[:start] + unit * (100_000 // len(unit)) + content[start:])
        started = time.process_time()
        with suppress(NcdbError):
            read(path)
        assert time.process_time() - started < 10, (path, unit)
