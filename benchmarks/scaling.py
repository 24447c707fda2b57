"""Time, memory and disk of `ncdb load` for a tenth of the compounds and for all of them.

    python -m benchmarks.scaling $DATA/en280/ratings.tsv $DATA/en280/sentences.tsv.gz --db en280.duckdb

The larger warehouse is kept, for `benchmarks.expected` and `ncdb report`.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

import ncdb
from benchmarks.workload import SAMPLING, add_workload_arguments, thinned_ratings


def run_ncdb(*arguments: object) -> tuple[str, float, float]:
    """A command's output, its seconds, and its peak memory in bytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "ncdb", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ncdb {arguments[0]} failed.")
    return output, time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(ratings: Path, corpus: Path, db: Path) -> dict[str, float]:
    sampling = ["--sample", SAMPLING.order, "--max-sequences", SAMPLING.max_sequences]
    summary, seconds, memory = run_ncdb(
        "load", "--ratings", ratings, "--corpus", corpus, *sampling, "--db", db
    )
    print(summary, file=sys.stderr)
    steps = {
        step: float(took.replace(",", "")) for step, took in re.findall(r"(\w+ing) ([\d,.]+) s", summary)
    }
    with ncdb.connect(db) as connection:
        [(n_sequences, n_settings, raw_bytes)] = connection.execute(
            """
            select n_sequences, (select count(*) from correlations where target = 'compound'),
                (select count(*) from embeddings) * width * 4
            from runs
            """
        ).fetchall()
    return {
        "sequences": n_sequences,
        "settings": n_settings,
        "whole load (s)": seconds,
        "encoding and storing (s)": steps["encoding"] + steps["storing"],
        "sweep (s)": steps["sweeping"],
        "sweep / whole load": steps["sweeping"] / seconds,
        "peak memory (GB)": memory / 1e9,
        "file (GB)": db.stat().st_size / 1e9,
        "file / raw float32 vectors": db.stat().st_size / raw_bytes,
        "ncdb query 'select 1' (s)": run_ncdb("query", "select 1", "--db", db)[1],
        "ncdb query sql/ablation.sql (s)": run_ncdb("query", "sql/ablation.sql", "--db", db)[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_workload_arguments(parser)
    parser.add_argument("--db", type=Path, required=True, help="a new file for the larger warehouse")
    args = parser.parse_args()
    if args.db.exists():
        parser.error(f"{args.db} exists, and a load into it would skip work")
    with tempfile.TemporaryDirectory() as folder:
        small = measure(
            thinned_ratings(args.ratings, Path(folder), 10), args.corpus, Path(folder) / "tenth.duckdb"
        )
    large = measure(args.ratings, args.corpus, args.db)
    rows = [[name, small[name], large[name], large[name] / small[name]] for name in large]
    print(tabulate(rows, ["", "a tenth", "all", "ratio"], "github", floatfmt=",.3f"))


if __name__ == "__main__":
    main()
