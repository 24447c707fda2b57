"""Peak memory at ten times the size, with a tiny model so that the data alone can grow.

python -m benchmarks.memory
"""

import argparse
import os
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from tests.synthetic import letters, write_inputs

MAX_GROWTH = 1.5


def peak_megabytes(*arguments: object) -> float:
    command = [sys.executable, "-m", "ncdb", *map(str, arguments)]
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ncdb {arguments[0]} failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def load_arguments(folder: Path, n_compounds: int) -> Sequence[object]:
    ratings, corpus = write_inputs(folder, n_compounds, n_sentences=2)
    return "load", "--ratings", ratings, "--corpus", corpus, "--layers", "0-1", "--db", folder / "w.duckdb"


def score_arguments(folder: Path, n_rows: int) -> Sequence[object]:
    """No two rows are equal, since a repeat is encoded once."""
    generator = random.Random(0)
    folder.mkdir()
    with (folder / "rows.tsv").open("w") as table:
        table.write("compound\tsentence\n")
        for row in range(n_rows):
            compound = f"{letters(generator.randrange(100))} market"
            table.write(f"{compound}\tThe {compound} was {letters(row)}.\n")
    return "score", "--per-sentence", "--corpus", folder / "rows.tsv", "--out", folder / "scores.csv"


CASES = {"load": (load_arguments, 3_000, "compounds"), "score": (score_arguments, 50_000, "rows")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=CASES)
    only, rows = parser.parse_args().only, []
    with TemporaryDirectory() as scratch:
        # In another process, since a child's peak counts from its parent's size.
        save = "import sys; from tests.tiny import save_tiny; save_tiny(sys.argv[1])"
        subprocess.run([sys.executable, "-c", save, model := Path(scratch, "model")], check=True)
        for name in [only] if only else CASES:
            arguments, size, unit = CASES[name]
            small, large = (
                peak_megabytes(*arguments(Path(scratch, f"{name}-{n}"), n), "--model", model)
                for n in (size, 10 * size)
            )
            rows.append((f"{name}, {size:,} {unit}", round(small), round(large), large / small))
    print(tabulate(rows, ["", "peak (MB)", "at ten times the size", "ratio"], "github", floatfmt=".2f"))
    return int(any(ratio > MAX_GROWTH for *_, ratio in rows))


if __name__ == "__main__":
    sys.exit(main())
