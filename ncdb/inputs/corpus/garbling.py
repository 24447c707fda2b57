"""Notices UTF-8 that was read in another encoding, as in "KÃ¼hlschrank". No encoding is guessed."""

import logging
import re
from collections.abc import Iterable

from ncdb.errors import NcdbError
from ncdb.inputs.sources import Readable
from ncdb.inputs.text import shorten

log = logging.getLogger(__name__)

_SUSPECT = re.compile("[Â-ð][\x80-¿Œ-ƒˆ˜–-™]")
"""The first two bytes of a character in UTF-8, as cp1252 or Latin-1 shows them."""


def first_garbled(text: str) -> str | None:
    return next(filter(_is_garbled, _words_beyond_ascii(text)), None) if _SUSPECT.search(text) else None


def report_garbling(file: Readable, word: str, texts: Iterable[str], encoding: str) -> None:
    """Warn of a file's garbled word, or stop if most of the texts' words beyond ASCII are garbled."""
    are_garbled = [_is_garbled(word) for text in texts for word in _words_beyond_ascii(text)]
    problem = f"{file} has garbled words, such as {shorten(word)}: it was saved in the wrong encoding"
    if encoding != "utf-8":
        problem += f", or is not in {encoding}. --corpus-encoding names the encoding of the corpus alone"
    if sum(are_garbled) > len(are_garbled) / 2:
        raise NcdbError(f"{problem}. Export it again as UTF-8, or repair it with the program ftfy.")
    log.warning("%s. No compound is found in such words.", problem)


def _words_beyond_ascii(text: str) -> list[str]:
    # str.split would cut a garbled "à" in two, at its no-break space.
    return [] if text.isascii() else [word for word in re.split('[ \t\n\r",;]', text) if not word.isascii()]


def _is_garbled(word: str) -> bool:
    # Portuguese in capitals, as in «IRMÃ», only looks garbled.
    if not _SUSPECT.search(word.rstrip("”»’…\xa0.!?") if word.isupper() else word):
        return False
    from ftfy import fix_encoding

    return fix_encoding(word) != word
