"""The rated sets that benchmarks/score_accuracy.py judges on."""

import csv
import gzip
import random
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.matching.forms import find_named
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Sample

N_LADEC_FOR_DEVELOPMENT = 350


@dataclass(frozen=True)
class RatedSet:
    """A row for each sentence. Unless `level` is "sentence", its ratings are its compound's."""

    language: str
    level: str
    uses: list
    """Pairs of a `Compound` and a `Sequence`."""
    ratings: np.ndarray

    @property
    def occurrences(self):
        return [(compound, sequence.passage) for compound, sequence in self.uses]

    @property
    def names(self):
        return np.array([compound.name for compound, _ in self.uses])

    @property
    def places(self):
        """Each sentence's place among its compound's, which stand together."""
        _, firsts, owners = np.unique(self.names, return_index=True, return_inverse=True)
        return np.arange(len(owners)) - firsts[owners]

    def where(self, kept):
        return replace(self, uses=list(compress(self.uses, kept)), ratings=self.ratings[kept])

    def as_sample(self):
        """Return a sample in which each compound is scored from all of its sentences."""
        sequences = {}
        for compound, sequence in self.uses:
            sequences.setdefault(compound.name, []).append(sequence)
        compounds = tuple(dict.fromkeys(compound for compound, _ in self.uses))
        counts = {name: len(own) for name, own in sequences.items()}
        return Sample(compounds, sequences, counts, sizes=(max(counts.values()),))


def read_rows(path, **dialect):
    with (gzip.open if path.suffix == ".gz" else open)(
        path, "rt", encoding="utf-8", errors="replace"
    ) as text:
        return list(csv.DictReader(text, **(dialect or {"delimiter": "\t", "quoting": csv.QUOTE_NONE})))


def sampled(compounds, ratings, paths, inputs, fewest, most):
    found = sample_corpus(find_corpus(paths, inputs), compounds, inputs).sequences
    rows = [
        ((compound, item), values)
        for compound, values in zip(compounds, ratings, strict=True)
        if len(found[compound.name]) >= fewest
        for item in found[compound.name][:most]
    ]
    return RatedSet(inputs.language, "compound", [row[0] for row in rows], np.array([row[1] for row in rows]))


def of_folder(folder, language, fewest, most):
    rated = read_ratings([folder / "ratings.tsv"])
    corpus, inputs = [folder / "sentences.tsv.gz"], Inputs(language=language, sample="first")
    return sampled(rated.compounds, rated.matrix(), corpus, inputs, fewest, most)


def ladec(data):
    """Closed compounds with five paragraphs or more, but for those that steered the default's design."""
    rated = {
        row["stim"]: [float(row[column]) for column in ("ratingcmp", "ratingC2", "ratingC1")]
        for row in read_rows(data / "ratings" / "LADECv1-2019.csv", delimiter=",")
        if row["correctParse"] == "yes" and row["isPlural"] == "0" and row["ratingcmp"]
    }
    splits = {row["compound"]: row for row in read_rows(data / "static" / "compounds-en.tsv")}
    compounds = [make_compound(*row.values()) for name, row in splits.items() if name in rated]
    corpus = sorted((data / "corpora").glob("wiki*_en.txt.gz"))
    # Whole paragraphs, since the development set was drawn from the compounds that have five of those.
    inputs = Inputs(corpus_format="lines")
    whole = sampled(compounds, [rated[item.name] for item in compounds], corpus, inputs, 5, 10)
    development = random.Random(0).sample(list(dict.fromkeys(whole.names)), N_LADEC_FOR_DEVELOPMENT)
    return whole.where(~np.isin(whole.names, development))


def german(data):
    """Nobody checked these labels: a program gave them, by whether a thesaurus has the head as a hypernym."""
    compounds, labels = [], []
    for row in read_rows(data / "static" / "labels-de.tsv"):
        with suppress(NcdbError):
            compounds.append(make_compound(row["compound"], row["modifier"], row["head"]))
            labels.append([np.nan, row["label"] == "compositional", np.nan])
    articles = read_rows(
        data / "corpora" / "10kgnad-test.csv.gz", fieldnames=["topic", "text"], delimiter=";", quotechar="'"
    )
    with TemporaryDirectory() as scratch:
        Path(scratch, "news.txt").write_text("\n".join(row["text"] for row in articles), encoding="utf-8")
        corpus = [Path(scratch, "news.txt"), data / "corpora" / "de_gsd-ud-dev.conllu.gz"]
        return sampled(compounds, labels, corpus, Inputs(plurals=True, language="de"), 4, 10)


def of_sentences(path, language, column):
    """Without the rows that are marked as names."""
    matching, uses, ratings = Matching(language=language), [], []
    for row in read_rows(path):
        compound = make_compound(row["compound"], head_first=matching.is_head_first(row["compound"]))
        if row.get("is_name") != "1" and (found := find_named(row["sentence"], compound, matching)):
            uses.append((compound, found))
            ratings.append([float(row[column]), np.nan, np.nan])
    return RatedSet(language, "sentence", uses, np.array(ratings))


SETS = {
    "en280": lambda data: of_folder(data / "en280", "en", 1, 10),
    "farahmand": lambda data: of_folder(data / "farahmand", "en", 1, 100),
    "ladec": ladec,
    "pt180": lambda data: of_folder(data / "pt180", "pt", 10, 20),
    "fr180": lambda data: of_folder(data / "fr180", "fr", 10, 20),
    "german": german,
    "astitch-en": lambda data: of_sentences(data / "sentence-ratings/astitch-en.tsv.gz", "en", "literal"),
    "astitch-pt": lambda data: of_sentences(data / "sentence-ratings/astitch-pt.tsv.gz", "pt", "literal"),
    "nctti-en": lambda data: of_sentences(data / "sentence-ratings/nctti-en.tsv", "en", "compound_rating"),
    "nctti-pt": lambda data: of_sentences(data / "sentence-ratings/nctti-pt.tsv", "pt", "compound_rating"),
}
