"""Samples each compound's sentences in one pass over a corpus, keeping the first in a fixed order."""

import gc
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.archives import on_disk
from ncdb.inputs.corpus.blocks import BLOCK_SIZE, in_blocks
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.reservoir import Entry, Reservoir
from ncdb.inputs.corpus.scanning import NoteCounts, Portion, Scanner
from ncdb.inputs.matching.forms import make_sequence
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.records import MIN_LENGTHS, Compound, Group, RatingSet, Sample, Sequence, sequence_id
from ncdb.inputs.sources import Readable, nominal_path
from ncdb.inputs.tables.reader import header_key
from ncdb.inputs.text import counted, list_some, readable
from ncdb.languages.scripts import count_tokens
from ncdb.progress import progress
from ncdb.workers import Workers

SECONDS_ALONE = 1.0
"""A scan that ends within this time starts no other process, since starting one takes about 0.3 s."""


@dataclass
class _PartialSample:
    """The sample from some of the corpus, keyed by compound index and group name.

    The empty group name stands for all of a compound's sentences.
    """

    reservoirs: dict[tuple[int, str], Reservoir] = field(default_factory=dict)
    counts: dict[tuple[int, str], int] = field(default_factory=dict)
    note_counts: NoteCounts = field(default_factory=Counter)

    def add(self, key: tuple[int, str], entry: Entry, size: int) -> None:
        if count := self.counts.get(key, 0):
            reservoir = self.reservoirs[key]
        else:
            reservoir = self.reservoirs[key] = Reservoir(size)
        self.counts[key] = count + 1
        if entry[1] >= 0:
            reservoir.add(entry)
        elif not key[1]:
            self.note_counts["short", key[0]] += 1

    def merge(self, later: "_PartialSample") -> None:
        self.note_counts.update(later.note_counts)
        for key, reservoir in later.reservoirs.items():
            self.counts[key] = self.counts.get(key, 0) + later.counts[key]
            if (mine := self.reservoirs.setdefault(key, reservoir)) is not reservoir:
                mine.merge(reservoir)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the cyclic garbage collector while many small objects are created that will all be kept."""
    # This takes a sixth off the time to sample 35,000 sentences, and 30% off the time for 140,000.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Stretch(NamedTuple):
    """A portion of a file, or a whole file that a worker reads for itself."""

    size: int
    number: int
    """The file's index in the corpus."""
    group: str
    """The file's group, if files or folders are groups."""
    place: int = 0
    portion: Portion | None = None


@dataclass(frozen=True)
class _Sampler:
    """A callable that samples stretches of a corpus, in this process or on a worker."""

    corpus: Corpus
    compounds: tuple[Compound, ...]
    inputs: Inputs

    def __reduce__(self) -> tuple[object, ...]:
        # The scanner can't be pickled, so a worker builds its own.
        return _Sampler, (self.corpus, self.compounds, self.inputs)

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.corpus, self.compounds, self.inputs)

    def __call__(self, stretches: Iterable[_Stretch]) -> _PartialSample:
        part = _PartialSample()
        for stretch in stretches:
            self.add(stretch, part)
        return part

    def add(self, stretch: _Stretch, part: _PartialSample) -> None:
        file = self.corpus.files[stretch.number]
        name, size, seed = readable(file), self.inputs.max_sequences, f"{self.inputs.seed}\n"
        is_hashed, group_by = self.inputs.sample == "hash", self.corpus.group_by
        if stretch.portion:
            found = self.scanner.scan_portion(stretch.portion, part.note_counts)
        else:
            found = self.scanner.scan(file, part.note_counts)
        for position, (sentence, matches) in enumerate(found, stretch.number << 64 | stretch.place << 32):
            text = sentence.text
            if is_hashed:
                rank = int.from_bytes(blake2b((seed + text).encode(), digest_size=8).digest())
            else:
                rank = position
            length = bisect_right(MIN_LENGTHS, count_tokens(text)) - 1
            cell = group_by and _cell(sentence.columns, group_by)
            group = self.corpus.group_of(cell, file, sentence.line) if cell else stretch.group
            for index, match in matches:
                entry = (rank, length, text, match, name, sentence.line, sentence.columns)
                part.add((index, ""), entry, size)
                if group:
                    part.add((index, group), (rank, min(length, 0), *entry[2:]), size)


def _scan(sampler: _Sampler, workers: Workers) -> _PartialSample:
    """Scan the corpus here, and hand what is left after a moment to the workers. The result is the same."""
    corpus, merged = sampler.corpus, _PartialSample()
    numbers, groups = list(range(len(corpus.files))), corpus.file_groups()
    if sampler.inputs.sample == "hash":
        # A sentence that is in two files then has the same source, whichever file is named first.
        numbers.sort(key=lambda number: on_disk(nominal_path(corpus.files[number])))
    # The files that workers read for themselves, which is faster than sending the text, and their sizes.
    whole: dict[int, int] = {}

    def stretches() -> Iterator[_Stretch]:
        for number in progress("Scanning", "file", numbers):
            group = groups.get(file := corpus.files[number], "")
            if number in whole:
                yield _Stretch(whole[number], number, group)
                continue
            for place, portion in enumerate(sampler.scanner.portions(file, merged.note_counts)):
                yield _Stretch(portion.size, number, group, place, portion)

    rest = stretches()
    # Every worker would need a copy of the tables that are in memory.
    can_share = _is_on_disk(corpus)
    if not (can_share and (workers.is_remote or _has_large_tables(corpus))):
        deadline = time.monotonic() + SECONDS_ALONE
        for stretch in rest:
            sampler.add(stretch, merged)
            is_due = can_share and time.monotonic() > deadline
            if is_due and not corpus.is_table(corpus.files[stretch.number]) and workers.n_tasks() > 1:
                break
        else:
            return merged
    whole |= _whole_files(corpus, workers.n_tasks())
    for part in workers.map(sampler, in_blocks(rest, attrgetter("size"))):
        merged.merge(part)
    return merged


def require_on_workers(corpus: Corpus, workers: Workers) -> None:
    """Refuse a corpus that a cluster's workers would have to open, but can't find."""
    if workers.is_remote and _is_on_disk(corpus):
        paths = sorted({on_disk(nominal_path(file)) for file in corpus.files})
        for path in filter(None, workers.on_each(_first_missing, paths)):
            raise NcdbError(f"A worker can't find {path}. Put the corpus at the same path on every worker.")


def _is_on_disk(corpus: Corpus) -> bool:
    return all(isinstance(file, Path) for file in corpus.files)


def _first_missing(paths: list[Path]) -> Path | None:
    return next((path for path in paths if not path.exists()), None)


def _sizes(files: Iterable[Readable]) -> list[int]:
    """Return each file's bytes on disk. The files in an archive count as equal parts of it."""
    stored = [on_disk(nominal_path(file)) for file in files]
    n_members = Counter(stored)
    return [path.stat().st_size // n_members[path] for path in stored]


def _whole_files(corpus: Corpus, n_tasks: int) -> dict[int, int]:
    """Return by index the size of each file that is not worth cutting up.

    A small one keeps no worker waiting, and sending a table's rows would take as long as scanning them.
    """
    sizes = _sizes(corpus.files)
    limit = max(sum(sizes) // n_tasks, BLOCK_SIZE)
    return {n: size for n, size in enumerate(sizes) if size <= limit or corpus.is_table(corpus.files[n])}


def _has_large_tables(corpus: Corpus) -> bool:
    """Say whether to share from the start, since this process must finish any table that it begins."""
    tables = list(filter(corpus.is_table, corpus.files))
    return len(tables) > 1 and sum(_sizes(tables)) > 8 * BLOCK_SIZE


@collector_paused()
def sample_corpus(
    corpus: Corpus, compounds: Iterable[Compound], inputs: Inputs = Inputs(), workers: Workers = Workers()
) -> Sample:
    """Count and sample each compound's sentences, in one pass over the corpus."""
    compounds = tuple(compounds)
    require_on_workers(corpus, workers)
    merged = _scan(_Sampler(corpus, compounds, inputs), workers)
    if corpus.group_by and merged.counts and not any(group for _, group in merged.counts):
        raise NcdbError(
            f"--group-by {corpus.group_by}: no sentence with a compound has a value for it. "
            "Name a column or an attribute of the corpus, or file or folder."
        )
    return _make_sample(merged, corpus, compounds, inputs)


def _make_sample(
    merged: _PartialSample, corpus: Corpus, compounds: tuple[Compound, ...], matching: Matching
) -> Sample:
    kept: list[dict[str, Entry]] = [{} for _ in compounds]
    groups = []
    for index, group in sorted(merged.reservoirs):
        entries = merged.reservoirs[index, group].prune()
        for entry in entries:
            kept[index].setdefault(entry[2], entry)
        if group:
            ids = tuple(sequence_id(entry[2]) for entry in entries)
            groups.append(Group(compounds[index].name, group, merged.counts[index, group], ids))
    sequences = {
        compound.name: tuple(
            make_sequence(compound.name, text, match, matching, file, line, columns)
            for _, _, text, match, file, line, columns in sorted(found.values(), key=itemgetter(0))
        )
        for compound, found in zip(compounds, kept, strict=True)
    }
    counts = {compound.name: merged.counts.get((index, ""), 0) for index, compound in enumerate(compounds)}
    notes = tuple(_notes(merged, corpus, compounds, matching))
    return Sample(compounds, sequences, counts, tuple(groups), notes, corpus.format_note)


def sample_rated(rating_set: RatingSet) -> Sample:
    """Return all of a set's rated sentences as a sample, in file order."""
    sequences: dict[str, list[Sequence]] = {compound.name: [] for compound in rating_set.compounds}
    for sequence in rating_set.sentences:
        sequences[sequence.compound].append(sequence)
    return Sample(
        rating_set.compounds,
        {name: tuple(found) for name, found in sequences.items()},
        {name: len(found) for name, found in sequences.items()},
        notes=rating_set.notes,
        per_sentence=True,
    )


def _cell(columns: Mapping[str, str], name: str) -> str:
    """Return a column's value, ignoring case and punctuation in its name if there is no exact match."""
    if name in columns:
        return columns[name]
    return next((cell for header, cell in columns.items() if header_key(header) == header_key(name)), "")


def _notes(
    merged: _PartialSample, corpus: Corpus, compounds: tuple[Compound, ...], matching: Matching
) -> Iterator[str]:
    """Yield warnings about what was left out or may have been misread, with the options that would help."""
    note_counts: dict[str, Counter[int]] = defaultdict(Counter)
    for (kind, index), count in merged.note_counts.items():
        note_counts[kind][index] = count

    def names(counts: Counter[int]) -> str:
        return list_some([compounds[index].name for index in sorted(counts, key=lambda i: (-counts[i], i))])

    if count := len(corpus.files) - note_counts["read"].total():
        yield f"Found no text in {counted(count, 'corpus file')}."
    if matching.lemmas is True and not note_counts["lemmas"]:
        yield "--lemmas had no effect: this corpus has none."
    if others := note_counts["spelled otherwise"]:
        yield (
            f"A compound has an underscore or a hyphen in {counted(others.total(), 'more sentence')}: "
            f"{names(others)}. --spellings matches those too."
        )
    elif any((index, "") not in merged.counts for index in range(len(compounds))) and not (
        matching.plurals or matching.spellings
    ):
        yield "Only the listed spelling of a compound was matched. --plurals and --spellings may find more."
    missing = [item.name for index, item in enumerate(compounds) if (index, "") not in merged.counts]
    if corpus.encoding != "utf-8" and (accented := [name for name in missing if not name.isascii()]):
        yield (
            f"Not found, and perhaps read in the wrong encoding: {list_some(accented)}. "
            "--encoding is for the ratings too; --corpus-encoding names that of the corpus alone."
        )
    if short := note_counts["short"]:
        yield (
            f"Left out {counted(short.total(), 'sentence')} of fewer than {MIN_LENGTHS[0]} tokens: "
            f"{names(short)}."
        )
    if count := note_counts["unlisted file"].total():
        yield (
            f"Left out {counted(count, 'file')} named for compounds that are not listed. "
            "--corpus-format lines searches every file for every compound."
        )
    if note_counts["unlisted row"] and not merged.counts:
        yield "The corpus has a column of compounds, and a row is used only for the compound that it names."
    if corpus.group_by and (count := sum(-n if group else n for (_, group), n in merged.counts.items())):
        yield f"Found {counted(count, 'use')} with no {corpus.group_by}, and so with no group."
