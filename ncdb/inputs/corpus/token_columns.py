"""Works out which columns of an annotated token are its word, lemma and tag."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ncdb.errors import NcdbError

NO_LEMMA = {"<unknown>", "(unknown)", "@card@", "_", ""}

LEMMA_ENDING = re.compile(r"(?<=.)-[a-z]$")
"""The part of speech that Sketch Engine appends to a lemma, as in market-n."""


class Layout(NamedTuple):
    word: int
    lemma: int | None
    tag: int | None
    has_lemma_endings: bool = False


def choose_layout(rows: list[list[str]], names: Sequence[str]) -> Layout:
    """Return the layout that the user's column `names` give, or else infer it from the first tokens."""
    rows = [row for row in rows if len(row) >= len(rows[len(rows) // 2])]
    columns = list(zip(*rows, strict=False))
    marked = [sum(bool(LEMMA_ENDING.search(cell)) for cell in cells) > 0.7 * len(cells) for cells in columns]
    for index in (index for index, is_marked in enumerate(marked) if is_marked):
        columns[index] = tuple(LEMMA_ENDING.sub("", cell) for cell in columns[index])
    layout = _named_layout(names) if names else _inferred_layout(columns[:30])
    return layout._replace(has_lemma_endings=layout.lemma in range(len(marked)) and marked[layout.lemma or 0])


def _named_layout(names: Sequence[str]) -> Layout:
    places = {name: index for index, name in enumerate(names)}
    if "word" not in places:
        raise NcdbError("--vertical-columns must name the word's column, as in word,tag,lemma.")
    return Layout(places["word"], places.get("lemma", places.get("lempos")), places.get("tag"))


def _inferred_layout(columns: list[tuple[str, ...]]) -> Layout:
    """Infer a layout: the word and lemma columns mostly start alike, and tags are in capitals."""
    if not columns:
        return Layout(0, None, None)
    half = len(columns[0]) / 2
    tags = [index for index, cells in enumerate(columns) if sum(map(str.isupper, cells)) > half]
    wordy = [
        index
        for index, cells in enumerate(columns)
        if index not in tags and sum(any(map(str.isalpha, cell)) for cell in cells) >= half
    ] or [next((index for index, cells in enumerate(columns) if not "".join(cells).isdecimal()), 0)]

    def agreement(pair: tuple[int, int]) -> int:
        cells = zip(columns[pair[0]], columns[pair[1]], strict=True)
        return len({a for a, b in cells if a[:3].lower() == b[:3].lower()})

    first, _ = max(combinations(wordy, 2), key=agreement, default=(wordy[0], wordy[0]))
    alike = [index for index in wordy if agreement((first, index)) >= len(set(columns[first])) / 3]
    if len(alike) < 2:
        return Layout(wordy[0], None, next(iter(tags), None))
    known = [
        row for row in zip(*(columns[index] for index in alike), strict=True) if NO_LEMMA.isdisjoint(row)
    ]
    forms = {index: [row[place] for row in known] for place, index in enumerate(alike)}
    word = max(alike, key=lambda i: len(set(forms[i])) + sum(cell[:1].isupper() for cell in forms[i]))

    def n_changed(index: int) -> int:
        return sum(a.lower() != b.lower() for a, b in zip(forms[word], forms[index], strict=True))

    lemma = max((index for index in alike if index != word), key=n_changed)
    return Layout(word, lemma, next(iter(tags + [index for index in wordy if index not in alike]), None))
