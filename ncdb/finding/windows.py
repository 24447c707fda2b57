"""Samples windows of context around the candidates, for the tagger.

Windows are kept under a slot. A candidate's own is twice its rank, and the next holds those in which a closed
compound is written apart.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ncdb.finding.counting import LAST_WORD, WordBlock, keys_of
from ncdb.finding.tokens import ranges
from ncdb.finding.words import Columns
from ncdb.inputs.matching.search import MIXER

FIRST = 3
"""The index of a candidate's first word in a window, and so the number of tokens before it."""
_N_AFTER = 5
_MAX_WINDOWS = 20


def sample_windows(task: tuple[WordBlock, Columns]) -> Columns:
    """Return a block's sample of windows for each wanted key, under the slot that is given with the key."""
    block, wanted = task
    places, keys = keys_of(block)
    # This quick test leaves far less to sort.
    may_be_wanted = np.isin(keys & LAST_WORD, wanted["key"] & LAST_WORD, kind="table")
    places, keys = places[may_be_wanted], keys[may_be_wanted]
    order = np.argsort(keys)
    keys, wanted_keys = keys[order], np.asarray(wanted["key"])
    starts = np.searchsorted(keys, wanted_keys)
    sizes = np.searchsorted(keys, wanted_keys, "right") - starts
    places = places[order[ranges(starts, sizes)]]
    slots = np.repeat(wanted["slot"], sizes)
    windows = _within_sentence(block.ids[places[:, None] + np.arange(-FIRST, _N_AFTER + 1)])
    hashes = np.zeros(len(windows), np.uint64)
    for column in windows.T:
        hashes = (hashes + block.hash[column]) * MIXER
    order = np.lexsort((places, hashes, slots))
    kept = order[_lowest_distinct(slots[order], hashes[order])]
    tokens = np.array(block.tokens.decode().split(" "), object)
    return {
        "slot": slots[kept],
        "hash": hashes[kept],
        "block": np.full(len(kept), block.number, np.int32),
        "tokens": list(map(" ".join, tokens[windows[kept]].tolist())),
    }


def _lowest_distinct(slots: NDArray[np.int32], hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    """Of windows that are sorted by slot and hash, return the indices of each slot's first distinct ones.

    A sample of the lowest hashes does not depend on the order of the corpus, or on its blocks.
    """
    is_new = np.ones(len(slots), bool)
    is_new[1:] = (slots[1:] != slots[:-1]) | (hashes[1:] != hashes[:-1])
    slots = slots[is_new]
    return np.flatnonzero(is_new)[np.arange(len(slots)) - np.searchsorted(slots, slots) < _MAX_WINDOWS]


def _within_sentence(rows: NDArray[np.unsignedinteger]) -> NDArray[np.unsignedinteger]:
    """Blank out the tokens of each window that belong to a neighbouring sentence."""
    for side in (rows[:, FIRST::-1], rows[:, FIRST:]):
        side *= np.logical_and.accumulate(side != 0, axis=1)
    return rows


def merged_samples(batches: Iterable[Columns]) -> Iterator[tuple[int, list[str]]]:
    """Merge the blocks' samples, which come sorted by slot and hash. Yield each slot with its windows."""
    rest = None
    for rows in batches:
        columns = [rows["slot"], rows["hash"], np.array(rows["tokens"], object)]
        if rest:
            columns = list(map(np.concatenate, zip(rest, columns, strict=True)))
        kept = _lowest_distinct(columns[0], columns[1])
        slots, _, windows = columns = [column[kept] for column in columns]
        starts = np.flatnonzero(np.diff(slots, prepend=-1)).tolist()
        yield from ((int(slots[start]), windows[start:end].tolist()) for start, end in pairwise(starts))
        # The last slot may go on in the next batch.
        rest = [column[starts[-1] :] for column in columns]
    if rest:
        yield int(rest[0][0]), rest[2].tolist()
