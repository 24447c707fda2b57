"""The time of `ncdb evaluate` against that of `ncdb query "select 1"`, and its memory on many sentences.

python -m benchmarks.evaluation
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ncdb.warehouse.connection import create_if_missing

N_COMPOUNDS = 280
N_SENTENCES = 100_000


def cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one ncdb command."""
    process = subprocess.Popen(
        [sys.executable, "-m", "ncdb", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def evaluation(folder: Path, keys: str, items: list[str]) -> list[object]:
    """Writes random ratings and two noisy copies of them, and returns the command that judges those."""
    generator = np.random.default_rng(0)
    ratings = generator.integers(0, 6, len(items))
    for name, column, noise in [("gold", "rating", 0), ("close", "score", 1), ("far", "score", 3)]:
        values = ratings + generator.normal(0, noise, len(items))
        rows = (f"{item},{value:.4f}\n" for item, value in zip(items, values, strict=True))
        (folder / f"{name}.csv").write_text(f"{keys},{column}\n" + "".join(rows))
    return ["evaluate", folder / "close.csv", folder / "far.csv", "--ratings", folder / "gold.csv"]


def main() -> None:
    names = [f"word{number} head" for number in range(1000)]
    with TemporaryDirectory() as scratch:
        create_if_missing(db := Path(scratch, "w.duckdb"))
        small = evaluation(Path(scratch), "compound", names[:N_COMPOUNDS])
        pairs = [(cost(*small)[0], cost("query", "select 1", "--db", db)[0]) for _ in range(5)]
        ours, query = np.min(pairs, axis=0)
        print(f"{N_COMPOUNDS} compounds: {ours:.2f} s, {ours / query:.2f} times the query's time")
        uses = [f"{names[n % 1000]},This {names[n % 1000]} is in sentence {n}." for n in range(N_SENTENCES)]
        seconds, megabytes = cost(*evaluation(Path(scratch), "compound,sentence", uses))
        print(f"{N_SENTENCES:,} rated sentences: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
