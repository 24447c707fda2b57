"""Finds, for all compounds at once, the few lines of a large block that may hold one.

Text and compounds are both reduced to a skeleton of one byte a character, without case or accents, in which
everything between words is a space. One Aho-Corasick automaton searches that; `matching` has the last word.
"""

import sys
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from ncdb.inputs.compounds import fold
from ncdb.inputs.matching import Form

_UNKNOWN, _MARK, _SPACE, _PUNCTUATION, _FIRST_LETTER = range(5)
# Few classes keep the automaton small. Letters that share one only cost a needless check.
_N_LETTERS = 26
_MAX_DFA_BYTES = 2_000_000
"""Beyond this many bytes of patterns, the fastest automaton would take over 250 MB."""

_classes = np.zeros(sys.maxunicode + 1, np.uint8)
"""Each character's class, filled in when it is first seen."""


class Search:
    def __init__(self, forms: Sequence[Sequence[Form]]) -> None:
        """`forms` has a list for each compound."""
        owners: dict[bytes, list[int]] = {}
        texts = [f" {form.text} " for compound in forms for form in compound]
        patterns = iter(_skeletons(texts))
        for index, compound in enumerate(forms):
            for pattern in dict.fromkeys(next(patterns) for _ in compound):
                owners.setdefault(pattern, []).append(index)
        self._owners = list(owners.values())
        is_small = sum(map(len, owners)) < _MAX_DFA_BYTES
        self._automaton = BytesAhoCorasick(
            list(owners), implementation=Implementation.DFA if is_small else Implementation.ContiguousNFA
        )

    def candidates(self, block: str) -> Iterator[tuple[int, str, set[int]]]:
        """For each line that may hold compounds: its place in the block from 0, its text, and theirs."""
        padded = f"\n{block}\n"
        codes = _code_points(padded)
        skeleton, dropped = _skeleton(codes)
        hits = self._automaton.find_matches_as_indexes(skeleton, overlapping=True)
        if not hits:
            return
        places = np.array([start for _, start, _ in hits]) + 1
        places += np.searchsorted(dropped - np.arange(len(dropped)), places, side="right")
        breaks = np.flatnonzero(codes == ord("\n"))
        lines: dict[int, set[int]] = {}
        for index, (pattern, _, _) in zip(np.searchsorted(breaks, places).tolist(), hits, strict=True):
            lines.setdefault(index, set()).update(self._owners[pattern])
        ends = breaks.tolist()
        for index in sorted(lines):
            yield index - 1, padded[ends[index - 1] + 1 : ends[index]], lines[index]


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.dtype("<u4"))


def _skeletons(texts: Sequence[str]) -> list[bytes]:
    """As `_skeleton` of each, in one pass: there may be a million."""
    skeleton, dropped = _skeleton(_code_points("".join(f"{text}." for text in texts)))
    ends = np.cumsum([0, *(len(text) + 1 for text in texts)])
    ends -= np.searchsorted(dropped, ends)
    return [
        skeleton[start : end - 1] for start, end in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)
    ]


def _skeleton(codes: NDArray[np.uint32]) -> tuple[bytes, NDArray[np.intp]]:
    """The skeleton, and the places of the characters that it leaves out: accents and repeated spaces."""
    classes = _classes.take(codes, mode="clip")
    if not classes.all():
        for code in np.unique(codes[classes == _UNKNOWN]).tolist():
            _classes[code] = _classify(chr(code))
        classes = _classes.take(codes)
    is_space = classes == _SPACE
    is_dropped = classes == _MARK
    is_dropped[1:] |= is_space[1:] & is_space[:-1]
    dropped = np.flatnonzero(is_dropped)
    if len(dropped):
        classes = classes[~is_dropped]
    return (classes + (classes == _SPACE)).tobytes(), dropped


def _classify(character: str) -> int:
    base = fold(unicodedata.normalize("NFD", character))[0]
    # Korean syllables decompose into a consonant and these letters, as é does into e and an accent.
    if unicodedata.category(base).startswith("M") or "\u1160" <= base <= "\u11ff":
        return _MARK
    if base.isalnum():
        return _FIRST_LETTER + ord(base) % _N_LETTERS
    return _SPACE if base.isspace() else _PUNCTUATION
