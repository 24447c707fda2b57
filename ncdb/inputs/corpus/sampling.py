"""Samples each compound's sentences in one pass over a corpus, keeping the first in a fixed order."""

import gc
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from operator import itemgetter
from typing import Any

from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.inputs.archives import on_disk
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.reservoir import Entry, Reservoir
from ncdb.inputs.corpus.scanning import NoteCounts, Scanner
from ncdb.inputs.matching.forms import make_sequence
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.records import MIN_LENGTHS, Compound, Group, RatingSet, Sample, Sequence, sequence_id
from ncdb.inputs.sources import nominal_path
from ncdb.inputs.tables.reader import header_key
from ncdb.inputs.text import list_some, readable
from ncdb.languages.scripts import count_tokens


@dataclass
class _PartialSample:
    """The sample from some of the files, keyed by compound index and group name.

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


@dataclass(frozen=True)
class _FileSampler:
    """A callable that samples one file, in this process or on a worker."""

    corpus: Corpus
    compounds: tuple[Compound, ...]
    inputs: Inputs

    def __reduce__(self) -> tuple[Any, ...]:
        # The scanner can't be pickled, so a worker builds its own.
        return _worker_sampler, (self.corpus, self.compounds, self.inputs)

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.corpus, self.compounds, self.inputs)

    def __call__(self, task: tuple[int, str]) -> _PartialSample:
        """Sample the file that has this index in the corpus and, if files are groups, this group."""
        number, file_group = task
        file = self.corpus.files[number]
        part, name, size = _PartialSample(), readable(file), self.inputs.max_sequences
        seed = f"{self.inputs.seed}\n"
        is_hashed, group_by = self.inputs.sample == "hash", self.corpus.group_by
        for position, (sentence, matches) in enumerate(self._scanner.scan(file, part.note_counts)):
            text = sentence.text
            if is_hashed:
                rank = int.from_bytes(blake2b((seed + text).encode(), digest_size=8).digest())
            else:
                rank = number << 64 | position
            length = bisect_right(MIN_LENGTHS, count_tokens(text)) - 1
            group = group_by and (_cell(sentence.columns, group_by) or file_group)
            for index, match in matches:
                entry = (rank, length, text, match, name, sentence.line, sentence.columns)
                part.add((index, ""), entry, size)
                if group:
                    part.add((index, group), (rank, min(length, 0), *entry[2:]), size)
        return part


@lru_cache(maxsize=1)
def _worker_sampler(corpus: Corpus, compounds: tuple[Compound, ...], inputs: Inputs) -> _FileSampler:
    """Unpickle a sampler. The cache lets a worker use one scanner for all of its files."""
    return _FileSampler(corpus, compounds, inputs)


@collector_paused()
def sample_corpus(
    corpus: Corpus,
    compounds: Iterable[Compound],
    inputs: Inputs = Inputs(),
    *,
    map_files: Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]] = map,
) -> Sample:
    """Count and sample each compound's sentences, in one pass over the corpus.

    `map_files` may hand the files to other processes, but must return their results in order.
    """
    compounds = tuple(compounds)
    file_groups = corpus.file_groups()
    tasks = [(number, file_groups.get(file, "")) for number, file in enumerate(corpus.files)]
    if inputs.sample == "hash":
        # A sentence that is in two files then has the same source, whichever file is named first.
        tasks.sort(key=lambda task: on_disk(nominal_path(corpus.files[task[0]])))
    merged = _PartialSample()
    parts = map_files(_FileSampler(corpus, compounds, inputs), tasks)
    for part in tqdm(parts, "Scanning", len(tasks), unit="file", delay=2, leave=False, disable=None):
        merged.merge(part)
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
        yield f"{count:,} corpus file(s) hold no text."
    if matching.lemmas is True and not note_counts["lemmas"]:
        yield "--lemmas had no effect: this corpus has none."
    if others := note_counts["spelled otherwise"]:
        yield (
            f"{others.total():,} more sentence(s) have a compound with an underscore or a hyphen: "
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
        yield f"Left out {short.total():,} sentence(s) of fewer than {MIN_LENGTHS[0]} tokens: {names(short)}."
    if count := note_counts["unlisted file"].total():
        yield (
            f"Left out {count:,} file(s) named for compounds that are not listed. "
            "--corpus-format lines searches every file for every compound."
        )
    if note_counts["unlisted row"] and not merged.counts:
        yield "The corpus's compound column keeps its rows for compounds that are not listed."
    if corpus.group_by and (count := sum(-n if group else n for (_, group), n in merged.counts.items())):
        yield f"{count:,} occurrence(s) have no {corpus.group_by}, and are in no group."
