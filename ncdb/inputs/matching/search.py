"""Finds, for all compounds at once, the few lines of a large block that may hold one.

NumPy hashes every word of the block, without case or accents, and looks up each word and each pair of
neighbours among the compounds' hashes. Unlike an automaton, which outgrows the processor's cache, that takes
the same time for any number of compounds. It may find too much: `matching` has the last word.
"""

import sys
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ncdb.inputs.compounds import INVISIBLE, fold
from ncdb.inputs.matching.forms import ZERO_WIDTH_SPACE, Form

_BETWEEN_WORDS, _MARK, _FIRST_LETTER, _UNKNOWN = 0, 1, 2, 255
MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 over the golden ratio, as in Knuth's multiplicative hashing."""
_PREFIX_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)

_classes = np.full(sys.maxunicode + 1, _UNKNOWN, np.uint8)
"""A byte for each character, filled in when it is first seen."""


class KeySet:
    """Hashes, behind a Bloom filter that turns nearly all others away."""

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        self._keys = np.unique(keys)
        n_bits = max(len(self._keys).bit_length() + 5, 16)
        self._shift = np.uint64(64 - n_bits)
        self._table = np.zeros(1 << n_bits, np.bool_)
        self._table[np.concatenate([self._keys, self._keys * MIXER]) >> self._shift] = True

    def find(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        """The places of those that are in the set."""
        likely = self._passing(keys)
        likely = likely[self._passing(keys[likely] * MIXER)]
        keys = keys[likely]
        found: NDArray[np.intp] = likely[self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys]
        return found

    def _passing(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        return self._table.take((keys >> self._shift).view(np.int64)).nonzero()[0]


class Search:
    def __init__(self, forms: Sequence[Sequence[Form]]) -> None:
        """`forms` has a list for each compound."""
        owners = [index for index, compound in enumerate(forms) for _ in compound]
        codes = code_points("".join(f"{form.text}\n" for compound in forms for form in compound))
        starts, words = _hash_words(codes)
        firsts = np.searchsorted(starts, np.flatnonzero(codes == ord("\n"))).tolist()
        keys = words.tolist(), _hash_pairs(words).tolist()
        self._owners: dict[int, list[int]] = {}
        self._has_words = self._has_pairs = False
        # A form of three words is known by its first two.
        for owner, first, end in zip(owners, [0, *firsts], firsts, strict=False):
            if end > first:
                self._owners.setdefault(keys[end - first > 1][first], []).append(owner)
                self._has_words |= end - first == 1
                self._has_pairs |= end - first > 1
        self._keys = KeySet(np.array(list(self._owners), np.uint64))

    def candidates(self, block: str) -> Iterator[tuple[int, str, set[int]]]:
        """For each line that may hold compounds: its place in the block from 0, its text, and theirs."""
        codes = code_points(block)
        breaks = np.flatnonzero(codes == ord("\n"))
        lines: dict[int, set[int]] = {}
        self._find(codes, breaks, lines)
        if ZERO_WIDTH_SPACE in block:
            self._find(code_points(block.replace(ZERO_WIDTH_SPACE, " ")), breaks, lines)
        ends = [-1, *breaks.tolist(), len(block)] if lines else []
        for index in sorted(lines):
            yield index, block[ends[index] + 1 : ends[index + 1]], lines[index]

    def _find(self, codes: NDArray[np.uint32], breaks: NDArray[np.intp], lines: dict[int, set[int]]) -> None:
        starts, words = _hash_words(codes)
        for keys in [words] * self._has_words + ([_hash_pairs(words)] if self._has_pairs else []):
            hits = self._keys.find(keys)
            for index, key in zip(
                np.searchsorted(breaks, starts[hits]).tolist(), keys[hits].tolist(), strict=True
            ):
                lines.setdefault(index, set()).update(self._owners[key])


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _hash_words(codes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """Where each word starts, and a hash of its length and its first eight letters."""
    classes = _classify(codes)
    marks = classes == _MARK
    places = np.flatnonzero(~marks) if marks.any() else None
    letters = np.concatenate([classes if places is None else classes[places], np.zeros(8, np.uint8)])
    edges = np.flatnonzero(np.diff(letters != _BETWEEN_WORDS, prepend=False))
    starts, ends = edges[::2], edges[1::2]
    lengths = ends - starts
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=1)
    hashes = eights[starts] & _PREFIX_MASKS.take(lengths, mode="clip")
    hashes *= MIXER
    hashes += lengths.view(np.uint64)
    hashes *= MIXER
    return starts if places is None else places[starts], hashes


def _hash_pairs(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return words[:-1] * MIXER + words[1:]


def _classify(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    classes = _classes.take(codes, mode="clip")
    if classes.max(initial=0) == _UNKNOWN:
        for code in np.unique(codes[classes == _UNKNOWN]).tolist():
            _classes[code] = _class_of(chr(code))
        classes = _classes.take(codes)
    return classes


def is_mark(character: str) -> bool:
    """Whether it is invisible, or becomes part of the letter before it."""
    return _class_of(character) == _MARK


def _class_of(character: str) -> int:
    base = fold(unicodedata.normalize("NFD", character))[0]
    # Korean syllables decompose into a consonant and these letters, as é does into e and an accent.
    if unicodedata.category(base).startswith("M") or "\u1160" <= base <= "\u11ff" or INVISIBLE.match(base):
        return _MARK
    return _FIRST_LETTER + ord(base) % (_UNKNOWN - _FIRST_LETTER) if base.isalnum() else _BETWEEN_WORDS
