"""Measures how many known compounds `ncdb find` lists, how fast it counts, and how much memory it takes.

    python benchmarks/finding.py $DATA [recall] [idioms-en] [idioms-de] [speed]

`speed` repeats the English prose until it is ten times the size of `corpora/`. Each copy respells the words
that occur only once, so that the vocabulary grows as a real one does.
"""

import csv
import gzip
import string
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from scanning import peak_megabytes

import ncdb
from ncdb.finding.candidates import MIN_COUNT
from ncdb.finding.counting import count_pairs
from ncdb.finding.tokens import TokenStream
from ncdb.finding.vocabulary import Vocabulary
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import USUAL_FORMS, Matching
from ncdb.languages import get_language

SETS = {"en280": "en", "farahmand": "en", "fr180": "fr", "pt180": "pt"}
MIN_SENTENCES = 10
NEWS = {"en": "wikinews_en.txt.gz", "de": "10kgnad-test.csv.gz"}
N_LEAST_LITERAL = 40


def recall(data: Path, folder: Path) -> None:
    """Print how many of each set's rated compounds are found in that set's own sentences."""
    for name, language in SETS.items():
        with gzip.open(data / name / "sentences.tsv.gz", "rt", encoding="utf-8") as stream:
            rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
        text = folder / "bare.txt"
        text.write_text("".join(f"{row['sentence']}\n" for row in rows), encoding="utf-8")
        counts = Counter(row["compound"] for row in rows)
        with (data / name / "ratings.tsv").open(encoding="utf-8") as stream:
            known = [
                row
                for row in csv.DictReader(stream, delimiter="\t")
                if counts[row["compound"]] >= MIN_SENTENCES
            ]
        # The hyphenated spelling counts as the same compound.
        heads = {
            row["compound"].replace("-", " "): row["head"]
            for row in ncdb.find(text, language=language).to_pylist()
        }
        found = [
            (row.get("head", key.split()[-1]), heads[key])
            for row in known
            if (key := row["compound"].replace("-", " ")) in heads
        ]
        print(
            f"{name}: {len(found) / len(known):.1%} of {len(known)} found, "
            f"{sum(right == given for right, given in found)} of these {len(found)} with the right head; "
            f"{len(heads)} listed in all"
        )


def idioms(data: Path, folder: Path, language: str) -> None:
    """Print the labels of the compounds that are ranked least literal in news, and those that lack one.

    The labels were made by a model. An entry is "useful" if a dictionary would have to explain it, because
    its meaning does not follow from its parts. The others are a "false split", a "name", "not a noun", or
    "plain" in meaning. An entry is a "repeat" if a higher one has the same `word`.
    """
    with Path(__file__).with_name("idioms-model-labelled.tsv").open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream, delimiter="\t")
        labels = {row["compound"]: row for row in rows if row["language"] == language}
    found = ncdb.find(data / "corpora" / NEWS[language], language=language, score=True)
    entries, seen = defaultdict(list), set()
    for compound in found["compound"].to_pylist()[:N_LEAST_LITERAL]:
        row = labels.get(compound, {"label": "unlabelled", "word": ""})
        word = row["word"] or compound
        entries["repeat" if word in seen else row["label"]].append(compound)
        seen.add(word)
    print(f"{NEWS[language]}, the {N_LEAST_LITERAL} least literal:")
    for label, compounds in sorted(entries.items()):
        print(f"  {len(compounds)} {label}: {', '.join(compounds)}")


def speed(data: Path, folder: Path) -> None:
    corpus = folder / "large.txt"
    _in_new_process(_write_copies, data / "corpora", corpus)
    size = corpus.stat().st_size / 1e6
    seconds = _in_new_process(_count, corpus)
    print(f"counting: {size:.0f} MB in {seconds:.1f} s of CPU time, {size / seconds:.1f} MB/s")
    seconds, peak = _in_new_process(_find, corpus)
    print(f"ncdb find --top 1000: {seconds:.1f} s of CPU time, {peak:.2f} GB at the peak")


def _in_new_process(function, *arguments):
    """Call the function in a new process, so that its peak memory can be measured alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _write_copies(corpora: Path, out: Path) -> None:
    texts = {path.name: gzip.decompress(path.read_bytes()) for path in sorted(corpora.glob("*.gz"))}
    words = b"".join(text for name, text in texts.items() if name.endswith("_en.txt.gz")).decode().split(" ")
    rare = {word for word, count in Counter(words).items() if count == 1 and word.isalpha()}
    endings = map("".join, product(string.ascii_lowercase, repeat=2))
    with out.open("wb") as stream:
        while stream.tell() < 10 * sum(map(len, texts.values())):
            ending = next(endings)
            stream.write(" ".join([word + ending if word in rare else word for word in words]).encode())


def _count(corpus: Path) -> float:
    """Return the CPU time that tokenising and counting pairs take."""
    english, start = get_language("en"), time.process_time()
    with TemporaryFile() as spool:
        stream = TokenStream(find_corpus([corpus]).sentences(), spool, english.finding)
        count_pairs(stream, Vocabulary(stream, english, english.finding, Matching(**USUAL_FORMS)), MIN_COUNT)
    return time.process_time() - start


def _find(corpus: Path) -> tuple[float, float]:
    """Return the CPU time and the peak memory in GB of a whole search."""
    ncdb.find(corpus, top=1000)
    return time.process_time(), peak_megabytes() / 1e3


if __name__ == "__main__":
    measures = {"recall": recall, "speed": speed}
    measures |= {f"idioms-{language}": partial(idioms, language=language) for language in NEWS}
    with TemporaryDirectory() as scratch:
        for chosen in sys.argv[2:] or measures:
            measures[chosen](Path(sys.argv[1]), Path(scratch))
