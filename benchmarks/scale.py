"""Measures the time, memory and temporary disk of `ncdb find` on corpora of growing size.

    python -m benchmarks.scale $DATA FOLDER [MEGABYTES...] [--growth] [--flags="--top 1000"]

The corpora are made from the English Wikipedia prose, and are kept in FOLDER for the next run. Each is a
series of copies, in which rare words and pairs give way to others. So the vocabulary grows by Heaps' law, as
real text's does. `--growth` prints the law's exponents instead, for the real corpus and for each made one.
"""

import argparse
import gzip
import os
import re
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa

WORD = re.compile(r"([A-Za-z]+)")
SYLLABLES = ["".join(letters) for letters in product("bcdfghklmnprstvw", "aeiou")]
N_FUNCTION_WORDS = 60
NEW_PAIR = 0.8
"""A word whose rarer pair has n uses in the real text is replaced with this chance, divided by n."""
NEW_WORD = 0.8
"""Likewise, a word with n uses becomes one of its endless variants with this chance, divided by n."""
VARIANT_TAIL = 0.9
"""The chance that a variant's number is above j is j to the minus this, as in Zipf's law."""


def copies(text: str, seed: int = 0) -> Iterator[bytes]:
    """Yield endless variations of a text."""
    rng, numbers = np.random.default_rng(seed), defaultdict(count().__next__)
    parts = np.fromiter(map(numbers.__getitem__, WORD.split(text)), np.int64)
    ids, words = parts[1::2].copy(), np.array(list(numbers), object)
    counts, strings = np.bincount(ids), pa.array(words)
    commonest = np.argsort(-counts, kind="stable")
    is_content = ~np.isin(ids, commonest[:N_FUNCTION_WORDS])
    modifiers = [word for word in words[commonest[500:5000]] if word.islower() and 3 < len(word) < 7]
    _, pairs, pair_counts = np.unique(ids[:-1] << 32 | ids[1:], return_inverse=True, return_counts=True)
    n_beside = np.pad(pair_counts[pairs], 1, "edge")
    chance = is_content * NEW_PAIR / np.minimum(n_beside[:-1], n_beside[1:])
    # A word is replaced by one with the same case and last letter, which is often the same part of speech.
    kinds = np.array([2 * ord(word[-1:] or " ") + word.islower() for word in words])[ids]
    pool = np.flatnonzero(is_content)[np.argsort(kinds[is_content], kind="stable")]
    first, end = (np.searchsorted(kinds[pool], kinds, side) for side in ("left", "right"))
    while True:
        drawn, replaced = ids.copy(), np.flatnonzero(rng.random(len(ids)) < chance)
        drawn[replaced] = ids[pool[rng.integers(first[replaced], end[replaced])]]
        parts[1::2] = drawn
        novel = np.flatnonzero(rng.random(len(ids)) < NEW_WORD / counts[drawn])
        variants = np.minimum(rng.pareto(VARIANT_TAIL, len(novel)), 1e9).astype(int).tolist()
        chosen = zip(words[drawn[novel]], drawn[novel].tolist(), variants, strict=True)
        new_words = pa.array([variant(*each, modifiers) for each in chosen])
        parts[2 * novel + 1] = len(words) + np.arange(len(novel))
        taken = pa.concat_arrays([strings, new_words]).take(parts)
        yield taken.buffers()[2].to_pybytes()


def variant(word: str, word_id: int, number: int, modifiers: list[str]) -> str:
    """Return a new word that ends like this one. One in eight looks like a closed compound."""
    number += word_id % len(SYLLABLES) + 1
    start = ""
    if not number % 8:
        start, number = modifiers[(number + word_id) % len(modifiers)], number // len(modifiers)
    while number:
        number, digit = divmod(number, len(SYLLABLES))
        start += SYLLABLES[digit]
    return start + word if word.islower() else (start + word).capitalize()


def make_corpus(source: Path, path: Path, size: int) -> None:
    draft = path.with_suffix(".part")
    with draft.open("wb") as stream:
        for data in copies(gzip.decompress(source.read_bytes()).decode()):
            stream.write(data[: data.find(b"\n", size - stream.tell()) + 1 or None])
            if stream.tell() >= size:
                break
    draft.rename(path)


def growth(path: Path) -> str:
    """Describe how the distinct words and pairs of words grow from a corpus's first tenth to its end."""
    numbers = defaultdict(count().__next__)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        blocks = iter(lambda: WORD.findall("".join(stream.readlines(1 << 22)).lower()), [])
        ids = np.concatenate([np.fromiter(map(numbers.__getitem__, words), np.int64) for words in blocks])
    notes = []
    for name, items in {"words": ids, "pairs": ids[:-1] << 32 | ids[1:]}.items():
        early, whole = (np.unique(part, return_counts=True)[1] for part in (items[: len(items) // 10], items))
        exponent = np.log10(len(whole) / len(early))
        notes.append(f"{len(whole):,} {name}, {(whole >= 5).sum():,} used 5 times, exponent {exponent:.2f}")
    return "; ".join(notes)


def measure(corpus: Path, flags: list[str]) -> str:
    """Run `find`, and describe its cost. Memory is the sum of what is resident in all its processes."""
    start, before, memory, disk = time.perf_counter(), cpu_seconds(), 0, 0
    worker_seconds = {}
    with TemporaryDirectory(dir=corpus.parent) as scratch:
        command = [sys.executable, "-m", "ncdb", "find", "--corpus", corpus, "--corpus-format", "prose"]
        out = ["--out", corpus.with_suffix(".tsv")]
        process = psutil.Popen([*command, *out, *flags], env=os.environ | {"TMPDIR": scratch})
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                processes = [process, *process.children(recursive=True)]
                memory = max(memory, sum(each.memory_info().rss for each in processes))
                disk = max(disk, sum(file.stat().st_size for file in Path(scratch).rglob("*")))
                worker_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in processes[1:]}
            time.sleep(0.1)
        if process.returncode or any(Path(scratch).iterdir()):
            sys.exit("find failed, or left temporary files.")
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - before
    return (
        f"{seconds:.1f} s by the clock, {cpu:.1f} s of CPU time ({sum(worker_seconds.values()) / cpu:.0%} in "
        f"workers), {memory / 1e9:.2f} GB of memory, {disk / 1e9:.2f} GB of temporary files"
    )


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("megabytes", type=int, nargs="*", default=[22, 220, 2000])
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--flags", default="", help="more flags for `ncdb find`")
    args = parser.parse_args()
    real = args.data / "corpora" / "wikipedia_en.txt.gz"
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.growth:
        print(f"real: {growth(real)}", flush=True)
    for megabytes in args.megabytes:
        if not (made := args.folder / f"{megabytes}MB.txt").exists():
            make_corpus(real, made, megabytes * 10**6)
        result = growth(made) if args.growth else measure(made, args.flags.split())
        print(f"{megabytes} MB: {result}", flush=True)
