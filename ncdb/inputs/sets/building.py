"""Converts the published files of each public set to a table of ratings and a table of sentences."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.names import comparison_key
from ncdb.inputs.options import USUAL_FORMS, Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import WORDS, Compound, Target
from ncdb.inputs.sets.base import Rows
from ncdb.inputs.tables.reader import read_table
from ncdb.inputs.text import read_lines

Entries = Mapping[str, Mapping[str, str]]
"""The rows of one of Cordeiro's lists by `comparison_key`. They give each compound's head and examples."""

_TARGETS: tuple[Target, ...] = ("modifier", "head", "compound")
_NUMBERS = (1, 2, 3)
"""Cordeiro and NCTTI have three sentences for each compound."""

_RESPELLED = {
    "amor proprio": "amor próprio",
    "circulo virtuoso": "círculo virtuoso",
    "núcleos atómicos": "núcleos atômicos",
    "polo aquático": "pólo aquático",
    "voos internacionais": "vôos internacionais",
}
"""Some Portuguese sentences give their compound other accents than its name has, and so would not match."""


def en280(files: Sequence[Path], language: str) -> list[Rows]:
    rated, news, tasks = files[:3], files[3], files[4:]
    ratings = [
        row | {"subset": subset}
        for file, subset in zip(rated, ("reddy90", "cordeiro90", "cordeiro100"), strict=True)
        for row in _ratings(file)
    ]
    texts = {
        "astitch": [row["sentence1"] for row in _rows(news / "classification_sents.csv")],
        "semeval2022": [
            row[column]
            for file in tasks
            for row in _semeval_rows(file, language)
            for column in ("Previous", "Target", "Next")
        ],
    }
    # Only the listed forms are matched here, as in the paper.
    return [sorted(ratings, key=itemgetter("compound")), _sentences(texts, ratings)]


def cordeiro(files: Sequence[Path], language: str) -> list[Rows]:
    """Take the ratings from one file, and the hyphens and example sentences from the list of compounds."""
    rated, listed, *news = files
    entries = _entries(listed)
    ratings, sentences = _ratings(rated), []
    for row, published in zip(ratings, _rows(rated), strict=True):
        # The list has a few compounds in the singular that were rated in the plural.
        entry = (
            entries.get(comparison_key(row["compound"]))
            or entries[comparison_key(published["compound_lemma"])]
        )
        if "-" in entry["compound"]:
            row["compound"] = row["compound"].replace(" ", "-")
        for number in _NUMBERS:
            text = _respelled(_example(entry, number))
            sentences.append({"compound": row["compound"], "sentence": text, "source": "cordeiro"})
    for archive in news:
        texts = {"astitch": [line for _, line in read_lines(archive / "no_replace_data.txt")]}
        sentences += _sentences(texts, ratings, language=language, **USUAL_FORMS)
    return [ratings, sorted(sentences, key=itemgetter("compound"))]


def ladec(files: Sequence[Path], language: str) -> list[Rows]:
    parses = [row for row in _rows(files[0]) if row["correctParse"] == "yes" and row["ratingcmp"]]
    # Three words have two correct parses. The one that was rated more literal stays: loose + strife.
    best = {row["stim"]: row for row in sorted(parses, key=lambda row: float(row["ratingcmp"]))}
    ratings = [
        # The column c1 can't be copied, because it has TRUE for the true of truelove.
        {"compound": name, "modifier": name.removesuffix(row["c2"]), "head": row["c2"]}
        | {
            f"{target}_rating": row[f"rating{end}"]
            for target, end in zip(_TARGETS, ("C1", "C2", "cmp"), strict=True)
        }
        for name, row in sorted(best.items())
    ]
    return [ratings]


def composigen(files: Sequence[Path], language: str) -> list[Rows]:
    words = {(row["compound"], row["const"]): row for row in _rows(files[0])}
    compounds = [_compound(name, {}) for name in sorted({name for name, _ in words})]
    ratings = [
        parts
        | {
            f"{word}_{measure}": words[parts["compound"], parts[word]][column]
            for measure, column in (("rating", "mean"), ("std", "stand_dev"))
            for word in WORDS
        }
        for parts in compounds
    ]
    return [ratings]


def nctti(files: Sequence[Path], language: str) -> list[Rows]:
    """Join each sentence to its rating. A withheld one comes from Cordeiro's list, or is left out."""
    rated, sentences, listed = files
    means, entries = {row["compound"].lower(): row for row in _rows(rated)}, _entries(listed)
    uses = []
    for row in _rows(sentences):
        name = row["compound"].lower()
        for number in _NUMBERS:
            text = row[f"sentence{number}"]
            if text.startswith(f"sent{number}: ("):  # This only says where the sentence is in a web corpus.
                text = _example(entry, number) if (entry := entries.get(comparison_key(name))) else ""
            if text:
                uses.append((f"{name.replace(' ', '_')}.{number}", name, text, means[name][f"MeanS{number}"]))
    return _rated_sentences(uses, entries)


def semeval22(files: Sequence[Path], language: str) -> list[Rows]:
    task, *listed = files
    uses = map(itemgetter("DataID", "MWE", "Target", "Label"), _semeval_rows(task, language))
    return _rated_sentences(uses, _entries(listed[0]) if listed else {})


def _rows(file: Path) -> Iterator[Mapping[str, str]]:
    return (row.cells for row in read_table(file, {}).rows)


def _semeval_rows(file: Path, language: str) -> Iterator[Mapping[str, str]]:
    return (row for row in _rows(file) if row["Language"] == language.upper())


def _entries(listed: Path) -> Entries:
    return {comparison_key(row["compound"]): row for row in _rows(listed)}


def _example(entry: Mapping[str, str], number: int) -> str:
    return " ".join(re.sub("</?strong>", "", entry[f"examplesent{number}"]).split())


def _respelled(text: str) -> str:
    return re.sub("|".join(_RESPELLED), lambda found: _RESPELLED[found[0]], text)


def _compound(name: str, entries: Entries) -> dict[str, str]:
    """Return a compound with its words. The head is the last one, unless Cordeiro's list says otherwise."""
    first, last = re.split("[ -]", name)
    is_head_first = (
        entries.get(comparison_key(name), {}).get("order") == "NA"
    )  # A noun, and then an adjective.
    modifier, head = (last, first) if is_head_first else (first, last)
    return {"compound": name, "modifier": modifier, "head": head}


def _ratings(file: Path) -> Rows:
    """Convert a file that ncdb reads as it is published, and that rates all three targets."""
    rating_set = read_ratings([file])
    judged = {(rating.compound, rating.target): rating for rating in rating_set.ratings}
    return [
        {"compound": compound.name, "modifier": compound.modifier, "head": compound.head}
        | {
            f"{target}_{measure}": str(getattr(judged[compound.name, target], measure))
            for measure in ("rating", "std")
            for target in _TARGETS
        }
        for compound in rating_set.compounds
    ]


def _rated_sentences(uses: Iterable[tuple[str, ...]], entries: Entries) -> list[Rows]:
    """Return the uses with and without ratings. A use is an id, a compound, a sentence and a rating."""
    sentences, ratings = [], []
    for key, name, text, rating in uses:
        sentences.append({"id": key, **_compound(name, entries), "sentence": _respelled(text)})
        ratings.append(sentences[-1] | {"compound_rating": rating})
    return [ratings, sentences]


def _sentences(texts: Mapping[str, Iterable[str]], ratings: Rows, **matching: Any) -> Rows:
    """Search each source's lines for the compounds, and return their distinct sentences in hash order."""
    compounds = [Compound(row["compound"], row["modifier"], row["head"]) for row in ratings]
    with TemporaryDirectory() as scratch:
        for source, lines in texts.items():
            content = "".join(" ".join(line.split()) + "\n" for line in lines)
            Path(scratch, f"{source}.txt").write_text(content, "utf-8")
        inputs = Inputs(corpus_format="lines", max_sequences=1_000_000, **matching)
        sample = sample_corpus(find_corpus([scratch], inputs, keep_lines=True), compounds, inputs)
    return [
        {"compound": name, "sentence": sequence.text, "source": Path(sequence.file).stem}
        for name in sorted(sample.sequences)
        for sequence in sample.sequences[name]
    ]
