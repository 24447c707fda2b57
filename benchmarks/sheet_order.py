"""Counts the non-compositional compounds among the first 600 of the German candidates, in each order.

    python benchmarks/sheet_order.py DATA

The verdicts are model-labelled. The default method's teaching compounds are left out of the candidates.
"""

import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow as pa

import ncdb
from ncdb.methods.multilingual.rebuild import EXAMPLES

N_FIRST = 600


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def untaught_rows(path: Path) -> list[dict[str, str]]:
    taught = {row["compound"].lower() for file in EXAMPLES.glob("*.tsv") for row in read_rows(file)}
    return [row for row in read_rows(path) if row["compound"].lower() not in taught]


def main(data: Path, folder: Path) -> None:
    verdicts = untaught_rows(data / "verdicts-de.tsv")
    idioms = {row["compound"] for row in verdicts if row["verdict"] == "non-compositional"}
    print(f"{len(idioms)} of {len(verdicts):,} candidates are non-compositional.")
    db = folder / "labels.duckdb"
    ncdb.label(labels=pa.Table.from_pylist(untaught_rows(data / "labels-de.tsv")), db=db)
    for has_vectors in (False, True):
        if has_vectors:
            ncdb.vectors(data / "vectors.de.txt.gz", db=db)
        for no_score in (True, False):
            sheet = folder / f"{has_vectors}-{no_score}.xlsx"
            ncdb.label(export=sheet, no_score=no_score, db=db)
            first = [row[0] for row in openpyxl.load_workbook(sheet).active.values][1 : N_FIRST + 1]
            print(f"vectors: {has_vectors}, score: {not no_score}: {len(idioms.intersection(first))}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1], "static"), Path(folder))
