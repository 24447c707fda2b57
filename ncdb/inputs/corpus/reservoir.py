"""Keeps the sentences with the lowest ranks in bounded memory, however many are added."""

from collections.abc import Mapping
from operator import itemgetter

from ncdb.inputs.matching.forms import Match
from ncdb.inputs.records import MIN_LENGTHS

Entry = tuple[int, int, str, Match, str, int, Mapping[str, str]]
"""A sentence's rank in sampling order, length class, text, match, file, line and columns.

The length class is the index of the highest of `MIN_LENGTHS` that the sentence reaches, or -1.
"""

_LAST_RANK = 1 << 128


class Reservoir:
    """The `size` lowest-ranked distinct sentences for each minimum length. Of duplicates, the first stays."""

    __slots__ = ("_cutoffs", "_entries", "_limit", "_size")

    def __init__(self, size: int) -> None:
        self._size, self._limit = size, size
        self._cutoffs = [_LAST_RANK] * len(MIN_LENGTHS)
        self._entries: dict[str, Entry] = {}

    def add(self, entry: Entry) -> None:
        if entry[0] < self._cutoffs[entry[1]]:
            self._entries.setdefault(entry[2], entry)
            if len(self._entries) > self._limit:
                self.prune()

    def merge(self, later: "Reservoir") -> None:
        for entry in later._entries.values():
            self.add(entry)

    def prune(self) -> list[Entry]:
        """Drop the entries that no minimum length needs, and return the rest by rank."""
        entries = sorted(self._entries.values(), key=itemgetter(0))
        if len(entries) > self._size:
            for length in range(len(MIN_LENGTHS)):
                ranks = [entry[0] for entry in entries if entry[1] >= length]
                if len(ranks) >= self._size:
                    self._cutoffs[length] = ranks[self._size - 1]
            entries = [entry for entry in entries if entry[0] <= self._cutoffs[entry[1]]]
            self._entries = {entry[2]: entry for entry in entries}
            self._limit = len(entries) * 3 // 2
        return entries
