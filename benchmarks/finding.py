"""Measures how many known compounds `ncdb find` lists, and what it ranks as least literal.

    python benchmarks/finding.py $DATA [recall] [idioms-en] [idioms-de]

`scale.py` measures its time and memory.
"""

import csv
import gzip
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ncdb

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


if __name__ == "__main__":
    measures = {"recall": recall}
    measures |= {f"idioms-{language}": partial(idioms, language=language) for language in NEWS}
    with TemporaryDirectory() as scratch:
        for chosen in sys.argv[2:] or measures:
            measures[chosen](Path(sys.argv[1]), Path(scratch))
