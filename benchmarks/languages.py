"""Measures `ncdb find`, matching and splitting in Italian, Spanish and Dutch, on the teaching examples.

    python benchmarks/languages.py $DATA/teaching/examples.tsv

The examples are model-written, with two sentences for each compound. The rules were developed on one half
of the compounds, whose misses are printed. The other half is held out.
"""

import csv
import sys
from pathlib import Path
from zlib import crc32

import pyarrow as pa

import ncdb
from ncdb.inputs.compounds import make_compound
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import USUAL_FORMS, Matching
from ncdb.inputs.ratings import parse_compounds
from ncdb.inputs.records import Compound


def measure(rows: list[dict[str, str]], language: str) -> dict[str, tuple[int, list[str]]]:
    """Return, for each measure, the number of cases and those that are wrong."""
    matching = Matching(language=language, **USUAL_FORMS)
    known = {row["compound"]: make_compound(row["compound"], row["modifier"], row["head"]) for row in rows}
    typed = parse_compounds(list(known), matching)
    text = pa.table({"sentence": [row["sentence"] for row in rows]})
    listed = [
        Compound(row["compound"], row["modifier"], row["head"])
        for row in ncdb.find(text, language=language, min_count=2).to_pylist()
    ]
    found = {name: item for item in listed for name in known if _is_form(item, known[name], matching)}
    return {
        "sentences matched": (
            len(rows),
            [
                row["sentence"]
                for row in rows
                if not find_sequence(row["sentence"], known[row["compound"]], matching)
            ],
        ),
        "typed, with the right parts": (len(known), [n for n in known if typed.get(n) != known[n]]),
        "found": (len(known), [name for name in known if name not in found]),
        "found, with the right parts": (
            len(found),
            [str(item) for name, item in found.items() if not _has_same_parts(item, known[name])],
        ),
    }


def _is_form(listed: Compound, known: Compound, matching: Matching) -> bool:
    """Say whether `find` has listed the known compound, perhaps in another of its forms."""
    match = listed.name[:2] == known.name[:2] and find_sequence(listed.name, known, matching)
    return bool(match) and max(match.head[1], match.modifier[1]) == len(listed.name)


def _has_same_parts(listed: Compound, known: Compound) -> bool:
    if listed.name == known.name:
        return listed == known
    return listed.name.startswith(listed.head) == known.name.startswith(known.head)


def main(path: Path) -> None:
    with path.open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    for language in ("it", "es", "nl"):
        for half, name in enumerate(("development", "held out")):
            chosen = [
                row
                for row in rows
                if row["language"] == language and crc32(row["compound"].encode()) % 2 == half
            ]
            for measured, (n, wrong) in measure(chosen, language).items():
                print(
                    f"{language}, {name}: {measured}: {n - len(wrong)} of {n}",
                    *(() if half else wrong),
                    sep="; ",
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
