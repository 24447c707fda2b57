"""Keeps each compound's first sentences, in a fixed order, while a corpus streams by."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal

from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.inputs.corpus import Corpus
from ncdb.inputs.matching import Match, Matching, make_sequence
from ncdb.inputs.records import MIN_LENGTHS, Compound, Group, RatingSet, Sample, Sequence, sequence_id
from ncdb.inputs.scanning import Remarks, Scanner
from ncdb.inputs.tables import header_key
from ncdb.inputs.text import list_some

_Entry = tuple[int, str, Match, str, int, Mapping[str, str]]
"""A sentence's rank in the fixed order, and its text, match, file, line and columns."""

_Stratum = tuple[int, int | str]
"""A compound, with a least length or a group's name."""

_LAST_RANK = 1 << 128


@dataclass(frozen=True)
class Sampling:
    order: Literal["hash", "first"] = "hash"
    seed: int = 0
    max_sequences: int = 100


class _Reservoir:
    """The distinct sentences of lowest rank. Of equal sentences, the one that came first stays."""

    __slots__ = ("bar", "entries", "size")

    def __init__(self, size: int) -> None:
        self.size, self.bar = size, _LAST_RANK
        self.entries: dict[str, _Entry] = {}

    def add(self, entry: _Entry) -> None:
        if entry[0] < self.bar:
            self.entries.setdefault(entry[1], entry)
            if len(self.entries) > self.size * 5 // 4:
                self.lowest()

    def lowest(self) -> list[_Entry]:
        kept = sorted(self.entries.values(), key=itemgetter(0))
        if len(kept) > self.size:
            del kept[self.size :]
            self.entries, self.bar = {entry[1]: entry for entry in kept}, kept[-1][0]
        return kept


class _Reservoirs(dict[_Stratum, _Reservoir]):
    size: int

    def __missing__(self, stratum: _Stratum) -> _Reservoir:
        self[stratum] = reservoir = _Reservoir(self.size)
        return reservoir


@dataclass
class _Part:
    """What some files hold."""

    reservoirs: _Reservoirs
    counts: Counter[int] = field(default_factory=Counter)
    group_counts: Counter[tuple[int, str]] = field(default_factory=Counter)
    remarks: Remarks = field(default_factory=Counter)

    @classmethod
    def empty(cls, sampling: Sampling) -> "_Part":
        reservoirs = _Reservoirs()
        reservoirs.size = sampling.max_sequences
        return cls(reservoirs)

    def merge(self, later: "_Part") -> None:
        self.counts.update(later.counts)
        self.group_counts.update(later.group_counts)
        self.remarks.update(later.remarks)
        for stratum, reservoir in later.reservoirs.items():
            if (mine := self.reservoirs.setdefault(stratum, reservoir)) is not reservoir:
                for entry in reservoir.entries.values():
                    mine.add(entry)


_shared_scanner = lru_cache(maxsize=1)(Scanner)


@dataclass(frozen=True)
class _FileSampler:
    """Samples one file, here or on a worker."""

    corpus: Corpus
    compounds: tuple[Compound, ...]
    matching: Matching
    sampling: Sampling

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the scanner, which can't be pickled. A worker builds it once for all its files.
        return _FileSampler, (self.corpus, self.compounds, self.matching, self.sampling)

    @cached_property
    def _scanner(self) -> Scanner:
        return _shared_scanner(self.corpus, self.compounds, self.matching)

    def __call__(self, item: tuple[int, Path, str]) -> _Part:
        number, file, place = item
        part, name = _Part.empty(self.sampling), str(file)
        reservoirs, counts = part.reservoirs, part.counts
        seed = f"{self.sampling.seed}\n".encode()
        is_hashed, group_by = self.sampling.order == "hash", self.corpus.group_by
        for position, (sentence, matches) in enumerate(self._scanner.scan(file, part.remarks)):
            text = sentence.text
            if is_hashed:
                rank = int.from_bytes(blake2b(seed + text.encode(), digest_size=8).digest())
            else:
                rank = number << 64 | position
            n_tokens = len(text.split(maxsplit=MIN_LENGTHS[-1]))
            group = group_by and (_cell(sentence.columns, group_by) or place)
            for index, match in matches:
                counts[index] += 1
                entry = (rank, text, match, name, sentence.line, sentence.columns)
                for length in MIN_LENGTHS:
                    if n_tokens >= length:
                        reservoirs[index, length].add(entry)
                if group:
                    part.group_counts[index, group] += 1
                    if n_tokens >= MIN_LENGTHS[0]:
                        reservoirs[index, group].add(entry)
                if n_tokens < MIN_LENGTHS[0]:
                    part.remarks["short", index] += 1
        return part


def sample_corpus(
    corpus: Corpus,
    compounds: Iterable[Compound],
    matching: Matching = Matching(),
    sampling: Sampling = Sampling(),
    *,
    map_files: Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]] = map,
) -> Sample:
    """Count and sample in one pass. `map_files` may run elsewhere, but returns its results in order."""
    compounds = tuple(compounds)
    # Sorted, so that a sentence that is in two files has the same source whichever is named first.
    files = sorted(corpus.files) if sampling.order == "hash" else corpus.files
    places = corpus.places()
    items = [(number, file, places.get(file, "")) for number, file in enumerate(files)]
    whole = _Part.empty(sampling)
    parts = map_files(_FileSampler(corpus, compounds, matching, sampling), items)
    for part in tqdm(parts, "Scanning", len(items), unit="file", delay=2, leave=False, disable=None):
        whole.merge(part)
    if corpus.group_by and whole.counts and not whole.group_counts:
        raise NcdbError(
            f"--group-by {corpus.group_by}: no sentence with a compound has a value for it. "
            "Name a column or an attribute of the corpus, or file or folder."
        )

    entries: dict[int, dict[str, _Entry]] = defaultdict(dict)
    for (index, _), reservoir in whole.reservoirs.items():
        for entry in reservoir.lowest():
            known = entries[index].get(entry[1])
            if not known or (entry[0], *entry[3:5]) < (known[0], *known[3:5]):
                entries[index][entry[1]] = entry
    sequences = {
        compound.name: tuple(
            make_sequence(compound.name, text, match, matching, file, line, columns)
            for _, text, match, file, line, columns in sorted(entries[index].values(), key=itemgetter(0))
        )
        for index, compound in enumerate(compounds)
    }
    groups = tuple(
        Group(
            compounds[index].name,
            name,
            count,
            tuple(sequence_id(entry[1]) for entry in whole.reservoirs[index, name].lowest()),
        )
        for (index, name), count in sorted(whole.group_counts.items())
    )
    counts = {compound.name: whole.counts[index] for index, compound in enumerate(compounds)}
    return Sample(sequences, counts, groups, tuple(_notes(whole, corpus, compounds, matching)))


def sample_rated(rating_set: RatingSet) -> Sample:
    """Every rated sentence that holds its compound, in file order."""
    sequences: dict[str, list[Sequence]] = {compound.name: [] for compound in rating_set.compounds}
    for sequence in rating_set.sentences:
        sequences[sequence.compound].append(sequence)
    return Sample(
        {name: tuple(found) for name, found in sequences.items()},
        {name: len(found) for name, found in sequences.items()},
        notes=rating_set.notes,
    )


def _cell(columns: Mapping[str, str], name: str) -> str:
    if name in columns:
        return columns[name]
    return next((cell for header, cell in columns.items() if header_key(header) == header_key(name)), "")


def _notes(
    whole: _Part, corpus: Corpus, compounds: tuple[Compound, ...], matching: Matching
) -> Iterator[str]:
    remarks: dict[str, Counter[int]] = defaultdict(Counter)
    for (kind, index), count in whole.remarks.items():
        remarks[kind][index] = count

    def names(counts: Counter[int]) -> str:
        return list_some([compounds[index].name for index in sorted(counts, key=lambda i: (-counts[i], i))])

    if count := remarks["prose"].total():
        yield (
            f"{count:,} file(s) look like running prose, but each line was read as one sentence. "
            "--corpus-format prose splits them into sentences."
        )
    if count := remarks["table"].total():
        yield f"{count:,} file(s) have tabs on every line, but were read as plain text. Try --corpus-format tsv."
    if matching.lemmas and not remarks["lemmas"]:
        yield "--lemmas had no effect: only CoNLL-U and vertical files have lemmas. Try --plurals."
    if others := remarks["spelled otherwise"]:
        yield (
            f"{others.total():,} more sentence(s) have a compound with an underscore or hyphen: {names(others)}. "
            "--spellings matches those too."
        )
    elif len(whole.counts) < len(compounds) and not (matching.plurals or matching.spellings):
        yield "Only the listed spelling of a compound was matched. --plurals and --spellings may find more."
    if short := remarks["short"]:
        yield f"Left out {short.total():,} sentence(s) of fewer than {MIN_LENGTHS[0]} tokens: {names(short)}."
    if not whole.counts and (remarks["unlisted file"] or remarks["unlisted row"]):
        yield (
            "Some of the corpus was not searched, since its file names or its compound column "
            "keep it for compounds that are not listed."
        )
    if corpus.group_by and (count := whole.counts.total() - whole.group_counts.total()):
        yield f"{count:,} occurrence(s) have no {corpus.group_by}, and are in no group."
