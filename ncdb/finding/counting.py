"""Counts pairs of words, and samples windows of context around each candidate compound."""

from tempfile import TemporaryDirectory
from zlib import crc32

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ncdb.finding.tokens import TokenStream
from ncdb.finding.vocabulary import Vocabulary
from ncdb.inputs.matching.search import MIXER

FIRST = 3
"""The index of a candidate's first word in a window, and so the number of tokens before it."""
_N_AFTER = 5
_MAX_WINDOWS = 20

Keys = NDArray[np.int64]
"""A pair's key packs its first word's id, what links the two words, and its last word's id.

A word's key is its id.
"""

_WORD_BITS, _LINK_BITS = 29, 5
_HYPHEN_BIT = 1 << _LINK_BITS - 1
"""The other bits of a link are the number of its preposition."""
_WINDOW = np.dtype([("key_index", np.int32), ("hash", np.uint64), ("tokens", np.int32, FIRST + 1 + _N_AFTER)])
_MEMORY_LIMIT = "500MB"


def pack(first: int, last: int) -> int:
    """Return the key of two words that have no link between them."""
    return first << (_WORD_BITS + _LINK_BITS) | last


def unpack(keys: Keys) -> tuple[Keys, Keys]:
    """Return the ids of each key's first and last word. A single word has 0 as its first."""
    return keys >> (_WORD_BITS + _LINK_BITS), keys & ((1 << _WORD_BITS) - 1)


def count_pairs(
    stream: TokenStream, vocabulary: Vocabulary, min_count: int
) -> tuple[Keys, NDArray[np.int64]]:
    """Return the keys and counts of the frequent pairs. DuckDB spills to disk, so memory stays bounded."""
    schema = pa.schema({"key": pa.int64()})
    with TemporaryDirectory(prefix="ncdb-") as spill:
        settings = {"memory_limit": _MEMORY_LIMIT, "temp_directory": spill, "threads": "1"}
        with duckdb.connect(config=dict(settings)) as connection:
            connection.execute("set enable_progress_bar = false")
            keys = (pa.record_batch([_pairs(batch, vocabulary)[1]], schema) for batch in stream.batches())
            pairs = connection.from_arrow(pa.RecordBatchReader.from_batches(schema, keys))
            counted = pairs.aggregate("key, count(*) as n").filter(f"n >= {min_count:d}").to_arrow_table()
    return counted["key"].to_numpy(), counted["n"].to_numpy()


def count_words(stream: TokenStream, vocabulary: Vocabulary) -> NDArray[np.int64]:
    """Return how often each word occurs as a closed compound could: Apfel-Saft counts for Apfelsaft."""
    counts, words = np.zeros(len(vocabulary.words), np.int64), vocabulary.words
    for batch in stream.batches():
        counts += np.bincount(_singles(batch, vocabulary)[1], minlength=len(counts))
        if vocabulary.joins_spellings:
            starts = np.flatnonzero((vocabulary.is_hyphen & ~vocabulary.is_underscore)[batch]) - 1
            starts = starts[~vocabulary.is_hyphen[batch[starts - 1]]]
            firsts, lasts = vocabulary.spelled[batch[starts]], vocabulary.base[batch[starts + 2]]
            for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
                if first and last and (closed := vocabulary.ids.get(words[first] + words[last])):
                    counts[closed] += 1
    return counts


class WindowSample:
    """Up to `_MAX_WINDOWS` distinct windows of tokens for each key.

    The windows with the lowest hashes are kept, so the sample does not depend on the order of the corpus.
    """

    def __init__(self, stream: TokenStream, vocabulary: Vocabulary, keys: Keys) -> None:
        self._keys = np.unique(keys)
        token_hashes = np.array([crc32(token.word.encode()) for token in stream.tokens], np.uint64)
        self._windows = np.empty(0, _WINDOW)
        self._thresholds = np.full(len(self._keys), np.iinfo(np.uint64).max)
        """For each key, the hash below which a new window enters the sample."""
        waiting = []
        for batch in stream.batches():
            both = zip(_pairs(batch, vocabulary), _singles(batch, vocabulary), strict=True)
            places, found = map(np.concatenate, both)
            key_indices = pc.index_in(found, pa.array(self._keys)).fill_null(-1).to_numpy()
            places, key_indices = places[key_indices >= 0], key_indices[key_indices >= 0]
            windows = np.zeros(len(places), _WINDOW)
            windows["key_index"] = key_indices
            windows["tokens"] = _within_sentence(batch[places[:, None] + np.arange(-FIRST, _N_AFTER + 1)])
            for column in windows["tokens"].T:
                windows["hash"] = (windows["hash"] + token_hashes[column]) * MIXER
            waiting.append(windows[windows["hash"] < self._thresholds[key_indices]])
            if sum(map(len, waiting)) > len(self._windows):
                self._keep_lowest(waiting)
        self._keep_lowest(waiting)
        self._starts = np.searchsorted(self._windows["key_index"], np.arange(len(self._keys) + 1))

    def of(self, key: int) -> list[list[int]]:
        """Return the key's windows as lists of token ids, with the candidate's first word at `FIRST`."""
        key_index = np.searchsorted(self._keys, key)
        return list(self._windows["tokens"][self._starts[key_index] : self._starts[key_index + 1]].tolist())

    def _keep_lowest(self, waiting: list[NDArray[np.void]]) -> None:
        """Merge the waiting windows into the sample, dropping duplicates and any beyond the limit."""
        windows = np.concatenate([self._windows, *waiting])
        waiting.clear()
        order = np.lexsort((windows["hash"], windows["key_index"]))
        key_indices, hashes = windows["key_index"][order], windows["hash"][order]
        is_new = np.ones(len(order), bool)
        is_new[1:] = (key_indices[1:] != key_indices[:-1]) | (hashes[1:] != hashes[:-1])
        order, key_indices, hashes = order[is_new], key_indices[is_new], hashes[is_new]
        places = np.arange(len(order)) - np.searchsorted(key_indices, key_indices)
        self._thresholds[key_indices[places == _MAX_WINDOWS - 1]] = hashes[places == _MAX_WINDOWS - 1]
        self._windows = windows[order[places < _MAX_WINDOWS]]


def _within_sentence(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    """Blank out the tokens of each window that belong to a neighbouring sentence."""
    for side in (rows[:, FIRST::-1], rows[:, FIRST:]):
        side *= np.logical_and.accumulate(side != 0, axis=1)
    return rows


def _pairs(batch: NDArray[np.int32], vocabulary: Vocabulary) -> tuple[NDArray[np.intp], Keys]:
    """Return the offset and key of each pair. A hyphen or a preposition may stand between its words."""
    first, last = vocabulary.as_first[batch], vocabulary.base[batch]
    is_hyphen, preposition = vocabulary.is_hyphen[batch], vocabulary.preposition[batch]
    starts = np.flatnonzero((first != 0) & (preposition == 0))
    gaps = is_hyphen[starts + 1] | (preposition[starts + 1] != 0)
    ends = starts + 1 + gaps
    # Neither word may be part of a longer hyphenated one, so "real-life story" has no pair "life story".
    is_pair = (last[ends] != 0) & (preposition[ends] == 0) & ~is_hyphen[starts - 1] & ~is_hyphen[ends + 1]
    if not vocabulary.joins_spellings:
        is_pair &= ~vocabulary.is_underscore[batch[starts + 1]]
    starts, ends = starts[is_pair], ends[is_pair]
    links = preposition[starts + 1]
    if not vocabulary.joins_spellings:
        links |= is_hyphen[starts + 1] * _HYPHEN_BIT
    return starts, (first[starts] << _LINK_BITS | links) << _WORD_BITS | last[ends]


def _singles(batch: NDArray[np.int32], vocabulary: Vocabulary) -> tuple[NDArray[np.intp], Keys]:
    """Return the offset and key of each single word, unless it is the end of a hyphenated one."""
    words = vocabulary.base[batch]
    places = np.flatnonzero(words)
    places = places[~vocabulary.is_hyphen[batch[places - 1]]]
    return places, words[places]
