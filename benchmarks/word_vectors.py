"""Measure the peak memory of `ncdb vectors` on a random file of the paper's size: 1,000,000 × 300.

python benchmarks/word_vectors.py [--words 1000000] [--binary]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

DIMENSIONS = 300
N_DISTINCT = 10_007


def write_vectors(path: Path, n_words: int, binary: bool) -> None:
    matrix = np.random.default_rng(0).normal(size=(N_DISTINCT, DIMENSIONS)).astype("<f4")
    rows = [
        row.tobytes() if binary else " ".join(f"{x:.6f}" for x in row.tolist()).encode() for row in matrix
    ]
    with path.open("wb") as stream:
        stream.write(b"%d %d\n" % (n_words, DIMENSIONS))
        stream.writelines(b"%d %s\n" % (index, rows[index % N_DISTINCT]) for index in range(n_words))


def measure(what: str, *arguments: object) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "ncdb", *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        raise SystemExit(f"{what} failed")
    # Linux counts ru_maxrss in KiB.
    print(
        f"{what}: peak memory {usage.ru_maxrss * 1024 / 1e9:.2f} GB, "
        f"{time.perf_counter() - started:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of CPU)",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--binary", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        vectors, labels, db = folder / "vectors", folder / "labels.csv", folder / "ncdb.duckdb"
        write_vectors(vectors, args.words, args.binary)
        measure("Storing all words", "vectors", vectors, "--db", db)
        print(f"File {vectors.stat().st_size / 1e9:.2f} GB, warehouse {db.stat().st_size / 1e9:.2f} GB")
        numbers = map(str, range(10, args.words, max(args.words // 5000, 1)))
        labels.write_text(
            "compound,modifier,head,label\n" + "".join(f"{n},{n[0]},{int(n[1:])},c\n" for n in numbers)
        )
        measure("Importing labels", "label", "--labels", labels, "--db", db)
        measure("Their cosines", "query", "select count(score) from static_scores", "--db", db)


if __name__ == "__main__":
    main()
