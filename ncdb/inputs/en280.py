"""Prepares the public ratings of the paper's 280 compounds, and public sentences that contain them."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.download import Source, fetch
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound, Target
from ncdb.inputs.tables.reader import read_table
from ncdb.inputs.text import open_bytes

ADDRESS = "https://raw.githubusercontent.com"

CREDITS = """\
Ratings: Reddy, McCarthy and Manandhar (2011); Cordeiro, Villavicencio, Idiart and Ramisch (2019).
  These copies are from github.com/prajitdhar/Compounding.
Sentences: Tayyar Madabushi et al. (2021), AStitchInLanguageModels, and (2022), SemEval-2022 Task 2.
  Both repositories, under github.com/H-TayyarMadabushi, are GPL-3.0. The sentences are third parties' text.
Terms: this is other people's work, which ncdb's licence does not cover. Use it for research, cite them,
  and do not redistribute it without checking their terms.
"""

_RATINGS = "prajitdhar/Compounding/189b343e76d16c585bf5d013ef28ad4551f67fe9/data"
_NEWS = (
    "H-TayyarMadabushi/AStitchInLanguageModels/9d1151a2bd51cc6ba61a7767465e10f1191e533d"
    "/Dataset/Task2/EN_Pre-Train_Data"
)
_SEMEVAL = (
    "H-TayyarMadabushi/SemEval_2022_Task2-idiomaticity/872625c8f9c5d656b7866ff063a2ab0238ac4c80/SubTaskA"
)

SOURCES = (
    Source(
        f"{_RATINGS}/MeanAndDeviations.clean.txt",
        7_270,
        "7554f410a4898bd5c49ea42a3514751d234d37a7968da4c1af17c9bed055a516",
    ),
    Source(
        f"{_RATINGS}/compounds90.txt",
        17_227,
        "69b792fb42c116d081c547fb86f810ede201eb5187b12b26949bc7c2667bad46",
    ),
    Source(
        f"{_RATINGS}/compounds_ext.txt",
        20_449,
        "963264a4cd121e995f9f5f33ec4d20d7aacd65e3417d7d631f3c6c6b1e7c5808",
    ),
    Source(
        f"{_NEWS}/classification_sents.csv.tar.bz2",
        2_927_643,
        "66f81b6a5d1715e0d71c6e0688dbe5e7969c10eaa9caa2d1d3dd88264cb00f2e",
    ),
    Source(
        f"{_SEMEVAL}/Data/dev.csv",
        334_344,
        "360cac1db795515defc7402a1450ae813f96a546aebf7711c1aa910e35ddea8e",
    ),
    Source(
        f"{_SEMEVAL}/Data/eval.csv",
        332_737,
        "58b412a5748bdfb1d1bf9b1227c4d38ec1ae8a6cb568376c85710c579e9321a5",
    ),
    Source(
        f"{_SEMEVAL}/Data/train_one_shot.csv",
        73_095,
        "f83a225e48163a47bc0b50c269e6202d5cc60a93d70c8be8e7ebd1b8b5198352",
    ),
    Source(
        f"{_SEMEVAL}/Data/train_zero_shot.csv",
        2_235_861,
        "4bfe249d769760fb4df417f293df28add40ae3c8bfc085e1d8d16284598875d1",
    ),
    Source(
        f"{_SEMEVAL}/TestData/test.csv",
        1_077_243,
        "ce57e1d434ea36c8352b64e28f1ad8f5a31ac33230f04e670dba7c4ff1c18182",
    ),
    Source(
        f"{_SEMEVAL}/TestData/train_one_shot.csv",
        106_596,
        "44997377bbf2b7e569cb4111760ea035fa5c650e1941dc532fad89cb7d209107",
    ),
)

_SUBSETS = {
    "MeanAndDeviations.clean.txt": "reddy90",
    "compounds90.txt": "cordeiro90",
    "compounds_ext.txt": "cordeiro100",
}
_TARGETS: tuple[Target, ...] = ("modifier", "head", "compound")


@dataclass(frozen=True)
class Prepared:
    ratings: Path
    sentences: Path
    n_sentences: dict[str, int]
    """The number of sentences of each compound."""


def prepare(out: Path, mirror: str = ADDRESS) -> Prepared:
    """Download any files missing from out/upstream, then write ratings.tsv and sentences.tsv.gz."""
    files = fetch(SOURCES, mirror, out / "upstream")
    compounds, ratings = _ratings([file for file in files if file.name in _SUBSETS])
    sentences, counts = _sentences([file for file in files if file.name not in _SUBSETS], compounds)
    prepared = Prepared(out / "ratings.tsv", out / "sentences.tsv.gz", counts)
    contents = {prepared.ratings: ratings.encode(), prepared.sentences: sentences.encode()}
    for path in filter(Path.exists, contents):
        with open_bytes(path) as stream:
            if stream.read() != contents[path]:
                raise NcdbError(
                    f"{path} is there already, with other contents. Move it, or choose another --out."
                )
    for path, content in contents.items():
        if not path.exists():
            with atomic_write(path) as draft:
                draft.write_bytes(gzip.compress(content, 6, mtime=0) if path.suffix == ".gz" else content)
    return prepared


def _ratings(files: list[Path]) -> tuple[list[Compound], str]:
    """Return the rated compounds, and their ratings as TSV."""
    compounds: list[Compound] = []
    rows = []
    for file in files:
        rating_set = read_ratings([file])
        judged = {(rating.compound, rating.target): rating for rating in rating_set.ratings}
        compounds += rating_set.compounds
        for compound in rating_set.compounds:
            three = [judged[compound.name, target] for target in _TARGETS]
            numbers = [*(str(rating.rating) for rating in three), *(str(rating.std) for rating in three)]
            rows.append([compound.name, compound.modifier, compound.head, *numbers, _SUBSETS[file.name]])
    measures = [f"{target}_{measure}" for measure in ("rating", "std") for target in _TARGETS]
    return compounds, _tsv([["compound", "modifier", "head", *measures, "subset"], *sorted(rows)])


def _sentences(files: list[Path], compounds: list[Compound]) -> tuple[str, dict[str, int]]:
    """Return a TSV of each compound's distinct sentences in hash order, and their number per compound."""
    with TemporaryDirectory() as scratch:
        texts: dict[str, list[str]] = {"astitch": [], "semeval2022": []}
        for file in files:
            if file.suffix == ".bz2":
                texts["astitch"] += _news(file)
            else:
                texts["semeval2022"] += _task_sentences(file)
        for source, lines in texts.items():
            content = "".join(" ".join(line.split()) + "\n" for line in lines)
            Path(scratch, f"{source}.txt").write_text(content, "utf-8")
        inputs = Inputs(corpus_format="lines", max_sequences=1_000_000)
        sample = sample_corpus(find_corpus([scratch], inputs, keep_lines=True), compounds, inputs)
    rows = [
        [name, sequence.text, Path(sequence.file).stem]
        for name in sorted(sample.sequences)
        for sequence in sample.sequences[name]
    ]
    counts = {name: len(sequences) for name, sequences in sample.sequences.items()}
    return _tsv([["compound", "sentence", "source"], *rows]), counts


def _news(archive: Path) -> Iterator[str]:
    table = archive / "classification_sents.csv"
    return (row.text("sentence1") for row in read_table(table, {"sentence1": []}).rows)


def _task_sentences(file: Path) -> Iterator[str]:
    for row in read_table(file, {"language": [], "previous": [], "target": [], "next": []}).rows:
        if row.text("language") == "EN":
            yield from map(row.text, ("previous", "target", "next"))


def _tsv(rows: list[list[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
