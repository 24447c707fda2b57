"""Finds the few lines of a large block of text that may contain a compound, for all compounds at once.

NumPy hashes every word of the block, ignoring case and accents, and looks up each word and each pair of
adjacent words among the compounds' hashes. That takes the same time for any number of compounds, whereas a
string-matching automaton outgrows the processor's cache. There can be false positives, so the caller checks
each line with `forms.first_match`.
"""

import sys
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ncdb.inputs.compounds import INVISIBLE, fold
from ncdb.inputs.matching.forms import ZERO_WIDTH_SPACE, Form
from ncdb.languages.scripts import UNSPACED

_SEPARATOR, _MARK, _FIRST_LETTER, _FIRST_UNSPACED, _UNKNOWN = 0, 1, 2, 130, 255
MIXER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 over the golden ratio, as in Knuth's multiplicative hashing."""
_PREFIX_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)

_classes = np.full(sys.maxunicode + 1, _UNKNOWN, np.uint8)
"""The class of each code point, filled in when it is first seen. See `_class_of`."""


class KeySet:
    """A set of 64-bit hashes. A Bloom filter rejects nearly all non-members before the exact look-up."""

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        self._keys = np.unique(keys)
        n_bits = max(len(self._keys).bit_length() + 5, 16)
        self._shift = np.uint64(64 - n_bits)
        self._table = np.zeros(1 << n_bits, np.bool_)
        self._table[np.concatenate([self._keys, self._keys * MIXER]) >> self._shift] = True

    def find(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Return the indices of the keys that are in the set."""
        likely = self._bloom_filter(keys)
        likely = likely[self._bloom_filter(keys[likely] * MIXER)]
        keys = keys[likely]
        found: NDArray[np.intp] = likely[self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys]
        return found

    def _bloom_filter(self, keys: NDArray[np.uint64]) -> NDArray[np.intp]:
        return self._table.take((keys >> self._shift).view(np.int64)).nonzero()[0]


class Search:
    """A hash index of compounds. It is built from one list of forms for each compound."""

    def __init__(self, forms: Sequence[Sequence[Form]]) -> None:
        compound_indices = [index for index, compound in enumerate(forms) for _ in compound]
        codes = code_points("".join(f"{form.text}\n" for compound in forms for form in compound))
        starts, words = _hash_words(codes)
        firsts = np.searchsorted(starts, np.flatnonzero(codes == ord("\n"))).tolist()
        keys = words.tolist(), _hash_pairs(words).tolist()
        self._compounds_by_key: dict[int, list[int]] = {}
        self._has_words = self._has_pairs = False
        # A form of three or more words is indexed by its first two.
        for compound_index, first, end in zip(compound_indices, [0, *firsts], firsts, strict=False):
            if end > first:
                self._compounds_by_key.setdefault(keys[end - first > 1][first], []).append(compound_index)
                self._has_words |= end - first == 1
                self._has_pairs |= end - first > 1
        self._keys = KeySet(np.array(list(self._compounds_by_key), np.uint64))

    def candidates(self, block: str) -> Iterator[tuple[int, str, set[int]]]:
        """Yield each candidate line's index, its text, and the indices of the compounds it may contain."""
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
                lines.setdefault(index, set()).update(self._compounds_by_key[key])


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _hash_words(codes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """Return the offset of each word, and a hash of its length and its first eight letters.

    In a script without spaces, each letter counts as a word.
    """
    classes = _classify(codes)
    marks = classes == _MARK
    places = np.flatnonzero(~marks) if marks.any() else None
    letters = np.concatenate([classes if places is None else classes[places], np.zeros(8, np.uint8)])
    is_letter = letters != _SEPARATOR
    is_edge = np.diff(is_letter, prepend=False)
    if letters.max() < _FIRST_UNSPACED:
        edges = np.flatnonzero(is_edge)
        starts, ends = edges[::2], edges[1::2]
    else:
        is_unspaced = letters >= _FIRST_UNSPACED
        is_edge |= is_unspaced | np.roll(is_unspaced, 1)
        starts, ends = np.flatnonzero(is_edge & is_letter), np.flatnonzero(is_edge & np.roll(is_letter, 1))
    lengths = ends - starts
    # This view reads the eight bytes from each offset as one integer, without copying them.
    prefixes = np.ndarray(len(letters) - 7, "<u8", letters, strides=1)
    hashes = prefixes[starts] & _PREFIX_MASKS.take(lengths, mode="clip")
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
    """Say whether a character is invisible or combines with the letter before it."""
    return _class_of(character) == _MARK


def _class_of(character: str) -> int:
    """Map a character to a byte: a separator, a mark, or a hash of the letter without case or accents."""
    base = fold(unicodedata.normalize("NFD", character))[0]
    # Korean syllables decompose into a consonant and these letters, as é does into e and an accent.
    if unicodedata.category(base).startswith("M") or "\u1160" <= base <= "\u11ff" or INVISIBLE.match(base):
        return _MARK
    low, high = (_FIRST_UNSPACED, _UNKNOWN) if UNSPACED.match(base) else (_FIRST_LETTER, _FIRST_UNSPACED)
    return low + ord(base) % (high - low) if base.isalnum() else _SEPARATOR
