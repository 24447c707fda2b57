"""Holds the sentences of lowest rank, in bounded memory, however many are offered."""

from collections.abc import Mapping
from operator import itemgetter

from ncdb.inputs.matching.forms import Match
from ncdb.inputs.records import MIN_LENGTHS

Entry = tuple[int, int, str, Match, str, int, Mapping[str, str]]
"""A sentence's rank in the fixed order, the place in `MIN_LENGTHS` of the highest that it reaches,
and its text, match, file, line and columns."""

_LAST_RANK = 1 << 128


class Reservoir:
    """The first `size` distinct sentences for each least length. Of equal sentences, the earliest stays."""

    __slots__ = ("_bars", "_entries", "_limit", "_size")

    def __init__(self, size: int) -> None:
        self._size, self._limit = size, size
        self._bars = [_LAST_RANK] * len(MIN_LENGTHS)
        self._entries: dict[str, Entry] = {}

    def add(self, entry: Entry) -> None:
        if entry[0] < self._bars[entry[1]]:
            self._entries.setdefault(entry[2], entry)
            if len(self._entries) > self._limit:
                self.lowest()

    def merge(self, later: "Reservoir") -> None:
        for entry in later._entries.values():
            self.add(entry)

    def lowest(self) -> list[Entry]:
        """Drop what no sample needs, and return the rest in order."""
        entries = sorted(self._entries.values(), key=itemgetter(0))
        if len(entries) > self._size:
            for length in range(len(MIN_LENGTHS)):
                ranks = [entry[0] for entry in entries if entry[1] >= length]
                if len(ranks) >= self._size:
                    self._bars[length] = ranks[self._size - 1]
            entries = [entry for entry in entries if entry[0] <= self._bars[entry[1]]]
            self._entries = {entry[2]: entry for entry in entries}
            self._limit = len(entries) * 3 // 2
        return entries
