"""Measure how fast a corpus is scanned, on one core, in CPU time.

    python benchmarks/scanning.py --ratings $DATA/en280/ratings.tsv \\
        --prose $DATA/corpora/wikipedia_en.txt.gz \\
        --more $DATA/static/compounds-en.tsv $DATA/static/labels-de.tsv

The prose file has one paragraph on each line. The test corpus consists of copies of it, with the copy's
number inserted into each sentence to keep them distinct. Times include building the search and the sample.
"""

import argparse
import random
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.sampling import sample_corpus
from ncdb.inputs.corpus.sentences import split_sentences
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.text import read_lines

N_MANY = 10_000
LOOP_BYTES = 1_000_000


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    peak_megabytes: float
    n_occurrences: int
    n_kept: int = 0

    @property
    def speed(self) -> float:
        return self.megabytes / self.seconds


def peak_megabytes() -> float:
    # On Linux, ru_maxrss starts at the parent's size.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def scan(file: Path, compounds: list[Compound], max_sequences: int = 100) -> Measure:
    start = time.process_time()
    sample = sample_corpus(find_corpus([file]), compounds, Inputs(max_sequences=max_sequences))
    seconds = time.process_time() - start
    counts = sum(sample.n_occurrences.values()), sum(map(len, sample.sequences.values()))
    return Measure(seconds, file.stat().st_size / 1e6, peak_megabytes(), *counts)


def loop(file: Path, compounds: list[Compound]) -> Measure:
    """Time the baseline, which tries one regular expression for each compound on every line."""
    words = (r"\s+".join(map(re.escape, compound.name.split())) for compound in compounds)
    patterns = [re.compile(rf"(?<![\w-]){pattern}(?!\w)", re.IGNORECASE) for pattern in words]
    start = time.process_time()
    with file.open(encoding="utf-8") as lines:
        found = sum(1 for line in lines for pattern in patterns if pattern.search(line))
    return Measure(time.process_time() - start, file.stat().st_size / 1e6, peak_megabytes(), found)


def write_corpus(paragraphs: list[list[str]], file: Path, n_copies: int) -> Path:
    between = " " if file.stem.endswith("prose") else "\n"
    with file.open("w", encoding="utf-8") as stream:
        for copy, sentences in product(range(n_copies), paragraphs):
            stream.write(between.join(text.replace(" ", f" {copy} ", 1) for text in sentences) + "\n")
    return file


def word_pairs(compounds: list[Compound]) -> list[Compound]:
    """Make up open compounds by pairing the list's modifiers with its heads."""
    pairs = sorted({(a.modifier, b.head) for a, b in product(compounds, repeat=2)})
    random.Random(0).shuffle(pairs)
    return [Compound(f"{modifier} {head}", modifier, head) for modifier, head in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ratings", type=Path, required=True)
    parser.add_argument("--prose", type=Path, required=True)
    parser.add_argument("--more", type=Path, nargs="*", default=[], help="real compounds for a long list")
    parser.add_argument("--copies", type=int, default=4, help="copies of the prose in the smaller corpus")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case; the fastest is reported")
    args = parser.parse_args()

    few = list(read_ratings([args.ratings]).compounds)
    long_lists = {"open": word_pairs(few)}
    if args.more:
        long_lists["closed"] = [compound for path in args.more for compound in read_ratings([path]).compounds]
    paragraphs = [[s.text for s in split_sentences(text, 0, "en")] for _, text in read_lines(args.prose)]
    with TemporaryDirectory() as scratch:
        lines = write_corpus(paragraphs, Path(scratch, "lines.txt"), args.copies)
        part = Path(scratch, "part.txt")
        with lines.open("rb") as stream:
            part.write_bytes(b"".join(stream.readlines(LOOP_BYTES)))
        prose = write_corpus(paragraphs, Path(scratch, "prose.txt"), args.copies)
        more_prose = write_corpus(paragraphs, Path(scratch, "tenfold-prose.txt"), 10 * args.copies)
        tenfold = write_corpus(paragraphs, Path(scratch, "tenfold.txt"), 10 * args.copies)
        cases = {
            "lines": (lines, few, 100),
            "prose": (prose, few, 100),
            "ten times the lines": (tenfold, few, 100),
            "lines, sample of 4": (lines, few, 4),
            "ten times the lines, sample of 4": (tenfold, few, 4),
            "prose, sample of 4": (prose, few, 4),
            "ten times the prose, sample of 4": (more_prose, few, 4),
        }
        for kind, more in long_lists.items():
            cases[f"lines, {kind} compounds added"] = (lines, list(dict.fromkeys(few + more))[:N_MANY], 100)
        if args.more:
            closed = random.Random(0).sample(long_lists["closed"], len(few))
            cases["lines, closed compounds instead"] = (lines, closed, 100)
        # Each scan gets a new process, so that it inherits no caches or memory from another.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            rounds = [
                {name: pool.submit(scan, *cases[name]).result() for name in cases}
                for _ in range(args.repeats)
            ]
            results = {name: min(measures[name] for measures in rounds) for name in cases}
            cases["one regex each"] = (part, few, 0)
            results["one regex each"] = pool.submit(loop, part, few).result()
        if scan(part, few).n_occurrences != results["one regex each"].n_occurrences:
            raise SystemExit("The scan and the loop found different numbers of occurrences.")

    base = results["lines"]
    print("| corpus | compounds | MB | occurrences | kept | MB/s | time per MB, relative | peak memory, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, result in results.items():
        print(
            f"| {name} | {len(cases[name][1]):,} | {result.megabytes:.0f} | {result.n_occurrences:,} "
            f"| {result.n_kept:,} | {result.speed:.3g} | {base.speed / result.speed:.2f} "
            f"| {result.peak_megabytes:.0f} |"
        )


if __name__ == "__main__":
    main()
