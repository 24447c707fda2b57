"""Counts pairs of words, and draws a few uses of the frequent ones."""

from tempfile import TemporaryDirectory
from zlib import crc32

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ncdb.finding.tokens import TokenStream
from ncdb.finding.vocabulary import Vocabulary

BEFORE, AFTER = 3, 5
"""The tokens of a window around a use's first word."""
N_WINDOWS = 20

Keys = NDArray[np.int64]
"""Each packs a first word, a link and a last word. A single word's key is its number."""

_WORD_BITS, _LINK_BITS = 29, 4
_USE = np.dtype([("owner", np.int32), ("rank", np.uint64), ("tokens", np.int32, BEFORE + 1 + AFTER)])
_MEMORY_LIMIT = "500MB"
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def unpack(keys: Keys) -> tuple[Keys, Keys]:
    """The first and the last words."""
    return keys >> (_WORD_BITS + _LINK_BITS), keys & ((1 << _WORD_BITS) - 1)


def count_pairs(
    stream: TokenStream, vocabulary: Vocabulary, min_count: int
) -> tuple[Keys, NDArray[np.int64]]:
    """The frequent pairs and their counts. DuckDB moves the rare ones to disk if it must."""
    schema = pa.schema({"key": pa.int64()})
    with TemporaryDirectory(prefix="ncdb-") as spill:
        settings = {"memory_limit": _MEMORY_LIMIT, "temp_directory": spill, "threads": "1"}
        with duckdb.connect(config=dict(settings)) as connection:
            connection.execute("set enable_progress_bar = false")
            keys = (pa.record_batch([_pairs(batch, vocabulary)[1]], schema) for batch in stream.batches())
            pairs = connection.from_arrow(pa.RecordBatchReader.from_batches(schema, keys))
            counted = pairs.aggregate("key, count(*) as n").filter(f"n >= {min_count:d}").to_arrow_table()
    return counted["key"].to_numpy(), counted["n"].to_numpy()


class Windows:
    """For each key, up to `N_WINDOWS` distinct uses, in an order that does not depend on the corpus's."""

    def __init__(self, stream: TokenStream, vocabulary: Vocabulary, keys: Keys) -> None:
        self._keys = np.unique(keys)
        hashes = np.array([crc32(token.word.encode()) for token in stream.tokens], np.uint64)
        self._uses = np.empty(0, _USE)
        self._worst = np.full(len(self._keys), np.iinfo(np.uint64).max)
        """For each key, the rank that a use must beat."""
        waiting = []
        for batch in stream.batches():
            both = zip(_pairs(batch, vocabulary), _singles(batch, vocabulary), strict=True)
            places, found = map(np.concatenate, both)
            owners = pc.index_in(found, pa.array(self._keys)).fill_null(-1).to_numpy()
            places, owners = places[owners >= 0], owners[owners >= 0]
            uses = np.zeros(len(places), _USE)
            uses["owner"] = owners
            uses["tokens"] = _within_sentence(batch[places[:, None] + np.arange(-BEFORE, AFTER + 1)])
            for column in uses["tokens"].T:
                uses["rank"] = (uses["rank"] + hashes[column]) * _MIXER
            waiting.append(uses[uses["rank"] < self._worst[owners]])
            if sum(map(len, waiting)) > len(self._uses):
                self._keep_lowest(waiting)
        self._keep_lowest(waiting)
        self._starts = np.searchsorted(self._uses["owner"], np.arange(len(self._keys) + 1))

    def of(self, key: int) -> list[list[int]]:
        """Token numbers, with the use's first word at `BEFORE`."""
        owner = np.searchsorted(self._keys, key)
        return list(self._uses["tokens"][self._starts[owner] : self._starts[owner + 1]].tolist())

    def _keep_lowest(self, waiting: list[NDArray[np.void]]) -> None:
        uses = np.concatenate([self._uses, *waiting])
        waiting.clear()
        order = np.lexsort((uses["rank"], uses["owner"]))
        owners, ranks = uses["owner"][order], uses["rank"][order]
        is_new = np.ones(len(order), bool)
        is_new[1:] = (owners[1:] != owners[:-1]) | (ranks[1:] != ranks[:-1])
        order, owners, ranks = order[is_new], owners[is_new], ranks[is_new]
        places = np.arange(len(order)) - np.searchsorted(owners, owners)
        self._worst[owners[places == N_WINDOWS - 1]] = ranks[places == N_WINDOWS - 1]
        self._uses = uses[order[places < N_WINDOWS]]


def _within_sentence(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    for side in (rows[:, BEFORE::-1], rows[:, BEFORE:]):
        side *= np.logical_and.accumulate(side != 0, axis=1)
    return rows


def _pairs(batch: NDArray[np.int32], vocabulary: Vocabulary) -> tuple[NDArray[np.intp], Keys]:
    """Where each pair starts, and its key. A hyphen counts as a space."""
    first, last = vocabulary.as_first[batch], vocabulary.base[batch]
    is_joint, link = vocabulary.is_joint[batch], vocabulary.link[batch]
    starts = np.flatnonzero((first != 0) & (link == 0))
    gaps = is_joint[starts + 1] | (link[starts + 1] != 0)
    ends = starts + 1 + gaps
    # Neither word may be part of a longer hyphenated one: real-life story.
    is_pair = (last[ends] != 0) & (link[ends] == 0) & ~is_joint[starts - 1] & ~is_joint[ends + 1]
    starts, ends = starts[is_pair], ends[is_pair]
    return starts, (first[starts] << _LINK_BITS | link[starts + 1]) << _WORD_BITS | last[ends]


def _singles(batch: NDArray[np.int32], vocabulary: Vocabulary) -> tuple[NDArray[np.intp], Keys]:
    words = vocabulary.base[batch]
    places = np.flatnonzero(words)
    return places, words[places]
