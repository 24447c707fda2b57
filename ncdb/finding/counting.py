"""Counts a block's words and pairs of words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncdb.finding.words import Columns

_Keys = NDArray[np.int64]
"""A pair's key packs its first word's id, what links the two words, and its last word's id.

A word's key is its id. The SQL macros `first_of` and `last_of` unpack a key.
"""

_WORD_BITS, _LINK_BITS = 29, 5
LAST_WORD = (1 << _WORD_BITS) - 1
_HYPHEN_BIT = 1 << _LINK_BITS - 1
"""The other bits of a link are the number of its preposition."""


class WordBlock(NamedTuple):
    """A tokenised block. The fields from `spelled` on have a value for each token id."""

    number: int
    ids: NDArray[np.unsignedinteger]
    tokens: bytes
    joins_spellings: bool
    """Whether a compound's hyphenated spelling is counted with its others."""
    spelled: NDArray[np.int32]
    """The id of the word as it is spelled, or 0 if the token is no word."""
    base: NDArray[np.int32]
    """The id of its uninflected form."""
    as_first: NDArray[np.int32]
    """Its id as the first word of a pair."""
    hash: NDArray[np.uint32]
    is_hyphen: NDArray[np.bool_]
    is_underscore: NDArray[np.bool_]
    preposition: NDArray[np.int8]
    """Which of the language's prepositions it is, counting from 1, or else 0."""


def has_preposition(key: int) -> bool:
    return bool(key >> _WORD_BITS & _HYPHEN_BIT - 1)


def count_keys(function_words: NDArray[np.int32], block: WordBlock) -> tuple[Columns, Columns]:
    """Count the words and pairs, and the hyphenated pairs that may be closed compounds: Apfel-Saft.

    Pairs that include one of the function words are left out.
    """
    ids = block.ids
    keys, counts = np.unique(keys_of(block)[1], return_counts=True)
    pairs = keys >> _WORD_BITS + _LINK_BITS, keys & LAST_WORD
    is_kept = (pairs[0] == 0) | ~np.isin(pairs, function_words, kind="table").any(axis=0)
    keys, counts = keys[is_kept], counts[is_kept]
    starts = np.flatnonzero((block.is_hyphen & ~block.is_underscore & block.joins_spellings)[ids]) - 1
    starts = starts[~block.is_hyphen[ids[starts - 1]]]
    parts = np.column_stack([block.spelled[ids[starts]], block.base[ids[starts + 2]]])
    parts, n_uses = np.unique(parts[parts.all(axis=1)], axis=0, return_counts=True)
    return (
        {"block": np.full(len(keys), block.number, np.int32), "key": keys, "n": counts.astype(np.int32)},
        {"first_word": parts[:, 0], "last_word": parts[:, 1], "n": n_uses},
    )


def keys_of(block: WordBlock) -> tuple[NDArray[np.intp], _Keys]:
    """Return the offset and key of each word and each pair. A hyphen or a preposition may link a pair."""
    ids = block.ids.astype(np.intp)
    first, last = block.as_first.astype(np.int64)[ids], block.base[ids]
    is_hyphen, preposition = block.is_hyphen[ids], block.preposition[ids]
    starts = np.flatnonzero((first != 0) & (preposition == 0))
    gaps = is_hyphen[starts + 1] | (preposition[starts + 1] != 0)
    ends = starts + 1 + gaps
    # Neither word may be part of a longer hyphenated one, so "real-life story" has no pair "life story".
    is_pair = (last[ends] != 0) & (preposition[ends] == 0) & ~is_hyphen[starts - 1] & ~is_hyphen[ends + 1]
    if not block.joins_spellings:
        is_pair &= ~block.is_underscore[ids[starts + 1]]
    starts, ends = starts[is_pair], ends[is_pair]
    links = preposition[starts + 1].astype(np.int64)
    if not block.joins_spellings:
        links |= is_hyphen[starts + 1] * _HYPHEN_BIT
    pairs = (first[starts] << _LINK_BITS | links) << _WORD_BITS | last[ends]
    # The end of a hyphenated word does not count as a word.
    singles = np.flatnonzero(last)
    singles = singles[~is_hyphen[singles - 1]]
    return np.concatenate([starts, singles]), np.concatenate([pairs, last[singles]])
