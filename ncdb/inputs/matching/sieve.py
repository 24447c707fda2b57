"""A prefilter that drops most lines of plain text before they are decoded.

In most lines, a compound can only occur as its exact bytes, apart from the bit that marks a letter's case. So
it is enough to look up a window of up to eight bytes at every second offset. A line is always kept if it has
a special character, such as a soft hyphen, that could hide a compound from this test.
"""

# No library is used because, on the corpus of benchmarks/scanning.py, ahocorasick-rs takes over three times
# as long. Hyperscan is about as fast as this, but needs a second to compile 10,000 compounds.

import sys
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ncdb.inputs.compounds import fold
from ncdb.inputs.matching.search import MIXER, KeySet, code_points, is_mark

_MAX_SPELLINGS = {8: 10_000, 7: 4000, 6: 1000}
"""The limit for each window width. With more spellings, so many lines are kept that no time is saved."""
_CASE_BIT = 32
_DELIMITERS = sorted({bytes([code | _CASE_BIT]) for code in range(256) if not bytes([code]).isalnum()})
"""The bytes that can come just before or after a word, with the case bit set."""
_UNKNOWN, _PLAIN, _SPECIAL = range(3)


class Sieve:
    def __init__(self, forms: Iterable[str]) -> None:
        spellings = {form.replace(" ", mark).encode() for form in forms for mark in " _-"}
        width = min(8, min(map(len, spellings), default=0) + 1)
        self.is_useful = 0 < len(spellings) <= _MAX_SPELLINGS.get(width, 0)
        if self.is_useful:
            # The shift makes the hash ignore the bytes beyond the window.
            self._mixer = MIXER << np.uint64(8 * (8 - width))
            windows = b"".join(window.ljust(8) for text in spellings for window in _windows(text, width))
            self._keys = KeySet((np.frombuffer(windows, np.uint8) | _CASE_BIT).view("<u8") * self._mixer)
            self._alphabet = set(b"".join(spellings).decode())
            self._kinds = np.zeros(sys.maxunicode + 1, np.uint8)

    def lines(self, block: bytes) -> tuple[list[int], bytes] | None:
        """Return the indices and bytes of the lines that may contain a compound, or None to keep every line.

        Only valid UTF-8 is dropped, so the caller still sees every decoding error.
        """
        if not self.is_useful:
            return None
        padded = np.frombuffer(b"".join([b"\n", block, b"." * 16]), np.uint8)
        signed, is_space = padded.view(np.int8), padded == ord(" ")
        # Read as signed bytes, control characters and everything beyond ASCII are less than a space.
        is_rare = signed < ord(" ")
        is_rare[1:] |= is_space[1:] & is_space[:-1]
        rare = is_rare.nonzero()[0]
        if len(rare) > len(block) / 8:
            return None
        found = signed[rare]
        if (special := self._special_characters(padded, rare[found < 0])) is None:
            return None
        breaks = rare[found == ord("\n")]
        places = [special, rare[(found >= 0) & (found != ord("\n"))]]
        lower, n_windows = padded | _CASE_BIT, len(block) // 8 + 1
        for offset in range(0, 8, 2):
            keys = np.frombuffer(lower, "<u8", n_windows, offset) * self._mixer
            # A window's third byte is always inside the compound, and so on its line.
            places.append(self._keys.find(keys) * 8 + offset + 2)
        is_kept = np.zeros(len(breaks) + 1, np.bool_)
        is_kept[breaks.searchsorted(np.concatenate(places))] = True
        kept = is_kept[1:-1].nonzero()[0]
        spans = zip(breaks[kept].tolist(), breaks[kept + 1].tolist(), strict=True)
        return kept.tolist(), b"".join([block[start:end] for start, end in spans])

    def _special_characters(
        self, text: NDArray[np.uint8], beyond_ascii: NDArray[np.intp]
    ) -> NDArray[np.intp] | None:
        """Return the offsets of the special characters, or None if the text is not valid UTF-8."""
        values = text[beyond_ascii]
        is_first = values >= 0xC0
        if not (is_first | (text[beyond_ascii - 1] >= 0x80)).all():
            return None
        try:
            codes = code_points(values.tobytes().decode())
        except UnicodeDecodeError:
            return None
        for code in set(codes[self._kinds[codes] == _UNKNOWN].tolist()):
            self._kinds[code] = _SPECIAL if self._is_special(chr(code)) else _PLAIN
        special: NDArray[np.intp] = beyond_ascii[is_first][self._kinds[codes] == _SPECIAL]
        return special

    def _is_special(self, character: str) -> bool:
        """Say whether a character could be part of a match although its bytes differ from the compound's."""
        matched = fold(unicodedata.normalize("NFC", character))
        own, wanted = ([byte | _CASE_BIT for byte in text.encode()] for text in (character, matched))
        return (
            character.isspace() or is_mark(character) or (own != wanted and bool(self._alphabet & {*matched}))
        )


def _windows(form: bytes, width: int) -> Iterator[bytes]:
    """Yield the windows by which a form is recognised.

    They start one byte apart, since only every second offset is looked up. They span the form's first space
    if it has one, because byte sequences across two words are rarer than those within a word.
    """
    if len(form) < width:
        yield from (window for delimiter in _DELIMITERS for window in (delimiter + form, form + delimiter))
    elif len(form) == width:
        yield from (form, *(delimiter + form[:-1] for delimiter in _DELIMITERS))
    else:
        middle = form.find(b" ") if b" " in form else len(form) // 2
        start = min(max(middle - width // 2, 0), len(form) - width - 1)
        yield from (form[start + shift : start + shift + width] for shift in (0, 1))
