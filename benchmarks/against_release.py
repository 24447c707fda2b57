"""Time the same commands with an earlier revision and with this checkout, and print the ratios.

    python -m benchmarks.against_release REVISION $DATA [--jobs score-one query] [--repeats 3]

Each job runs once untimed, to fill the caches, and then alternately with the two versions. The figures are
medians, and say how many times as fast the checkout is.
"""

import argparse
import csv
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
COLUMNS = ["job", "by the clock", "release, s", "checkout, s", "in CPU time", "release, s", "checkout, s"]


class Job(NamedTuple):
    command: str
    """The arguments of `ncdb`. Each run starts in an empty folder, so it finds no earlier run's work."""
    setup: str | None = None
    """An untimed command that each version runs once. What it writes to {kept} is there for `command`."""
    faster: str = ""
    """Flags that only the checkout gets, to time a faster mode against the earlier revision's default."""


SAMPLE = "--ratings {sample}/ratings.tsv --corpus {sample}/sentences.tsv --sample first --max-sequences 10"
EN280 = "--corpus {data}/en280/sentences.tsv.gz --max-sequences 10"
SCORE = f"score --compounds {{data}}/en280/ratings.tsv {EN280}"
LOAD = f"load --ratings {{data}}/en280/ratings.tsv --sample first {EN280}"
KEPT = "--db {kept}/w.duckdb"
PROSE = "--corpus {data}/corpora/wikipedia_en.txt.gz --corpus-format prose"
JOBS = {
    "score": Job(SCORE),
    "score-int8": Job(SCORE, faster="--precision int8"),
    "find": Job(f"find {PROSE}"),
    "report": Job(f"report {KEPT}", setup=f"{LOAD} --precision int8 {KEPT}"),
    "load-int8": Job(LOAD, faster="--precision int8"),
    "score-one": Job("score 'flea market' --corpus {sample}/sentences.tsv"),
    "score-prose": Job(f"score 'guinea pig' {PROSE}"),
    "query": Job(f"query 'select 1' {KEPT}", setup=f"load --layers 0-1 {KEPT} {SAMPLE}"),
    "evaluate": Job("evaluate {scores}/head.csv {scores}/modifier.csv --ratings {data}/en280/ratings.tsv"),
}


def run(code: Path, command: str, folders: dict[str, Path]) -> tuple[float, float]:
    """Run a command with the ncdb that is in the folder `code`. Return its wall-clock and CPU seconds."""
    arguments = [word.format(**folders) for word in shlex.split(command)]
    environment = os.environ | {"PYTHONPATH": str(code)}
    # An installed ncdb is compiled, so the untimed run has to leave bytecode behind.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    # In another folder, because `python -m` would prefer an ncdb in the current one to that of PYTHONPATH.
    with TemporaryDirectory() as empty:
        before, start = os.times(), time.perf_counter()
        process = subprocess.run(
            [sys.executable, "-m", "ncdb", *arguments], cwd=empty, env=environment, capture_output=True
        )
        wall, after = time.perf_counter() - start, os.times()
    if process.returncode:
        sys.exit(f"{code}: ncdb {shlex.join(arguments)} failed:\n{process.stderr.decode(errors='replace')}")
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def compare(job: Job, release: Path, folders: dict[str, Path], repeats: int) -> list[float]:
    """Return the figures of `COLUMNS` for one job."""
    times: dict[Path, list[tuple[float, float]]] = {release: [], CHECKOUT: []}
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        own = {release: folders | {"kept": Path(first)}, CHECKOUT: folders | {"kept": Path(second)}}
        commands = {release: job.command, CHECKOUT: f"{job.command} {job.faster}"}
        for code in times:
            if job.setup:
                run(code, job.setup, own[code])
            run(code, commands[code], own[code])
        for repeat in range(repeats):
            # The versions take turns to go first, so that a machine's drift favours neither.
            for code in reversed(times) if repeat % 2 else times:
                times[code].append(run(code, commands[code], own[code]))
    medians = (map(statistics.median, zip(*runs, strict=True)) for runs in times.values())
    return [figure for old, new in zip(*medians, strict=True) for figure in (old / new, old, new)]


def unpack(revision: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", revision], cwd=CHECKOUT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"git could not read the revision {revision}. Name a commit, branch or tag.")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)


def write_score_files(ratings: Path, folder: Path) -> None:
    """Write each word's ratings as scores of the compound, which makes two plausible methods."""
    with ratings.open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    for word in ("head", "modifier"):
        lines = (f"{row['compound']},{row[f'{word}_rating']}\n" for row in rows)
        (folder / f"{word}.csv").write_text("compound,score\n" + "".join(lines), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("revision", help="a commit, branch or tag")
    parser.add_argument("data", type=Path, help="the research data's folder")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), help="default: all")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each version (default: 3)")
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1.")
    if not (ratings := args.data / "en280" / "ratings.tsv").exists():
        parser.error(f"{ratings} does not exist. Name the folder that holds en280.")
    with TemporaryDirectory() as release, TemporaryDirectory() as scores:
        unpack(args.revision, Path(release))
        write_score_files(ratings, Path(scores))
        folders = {"data": args.data.resolve(), "sample": CHECKOUT / "ncdb/sample", "scores": Path(scores)}
        print(f"| {' | '.join(COLUMNS)} |\n|---|{'--:|' * (len(COLUMNS) - 1)}")
        for name in args.jobs:
            figures = compare(JOBS[name], Path(release), folders, args.repeats)
            print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
