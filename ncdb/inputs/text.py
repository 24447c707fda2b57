"""The one place that opens people's files, compressed or not, and turns their bytes into text."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ncdb.errors import NcdbError

MAX_LINE = 10_000_000
"""Characters in a line or a cell: about three long novels."""

BLOCK_BYTES = 1 << 16
"""Small enough for the processor's cache. Larger blocks also fragment the heap."""

_COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNREADABLE = {
    **dict.fromkeys([".pkl", ".pickle", ".p", ".joblib"], "a pickle, which can run code. Save it as text"),
    **dict.fromkeys(
        [".xls", ".ods", ".numbers"], "a kind of sheet that is not read. Save it as .xlsx or .csv"
    ),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"], "an archive. Unpack it first"),
    **dict.fromkeys([".pdf", ".doc", ".docx", ".odt", ".rtf"], "a formatted document. Save it as plain text"),
}


def plain_name(path: Path) -> Path:
    """The path without a compression's ending: news.txt for news.txt.gz."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def ending(path: Path) -> str:
    """The ending that names the format: ".txt" for NEWS.TXT.gz."""
    return plain_name(path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its ending says."""
    if reason := _UNREADABLE.get(ending(path)):
        raise NcdbError(f"{path} is {reason}.")
    try:
        with _COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise NcdbError(f"{path}: {error.strerror}.") from error
        raise NcdbError(
            f"{path} is cut off, damaged or not a {path.suffix} file ({error}). Get it again, or rename it."
        ) from error


def read_blocks(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of its first line. Every line ends in "\\n"."""
    decoder = io.IncrementalNewlineDecoder(_decoder(encoding), translate=True)
    line, rest = 1, ""
    with open_bytes(path) as stream:
        while True:
            data = stream.read(BLOCK_BYTES + min(len(rest), 1 << 20))
            try:
                text = rest + decoder.decode(data, final=not data)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise _not_text(path, line, encoding) from error
            if "\0" in text:
                # UTF-16 and binary files are full of NULs, while a crawl has the odd one.
                if line == 1 and text.count("\0") > 1 + len(text) // 100:
                    raise _not_text(path, line, encoding)
                text = text.replace("\0", " ")
            if len(text) > MAX_LINE and text.find("\n", 0, MAX_LINE + 1) < 0:
                raise too_long(path, line, "the line", "Put each sentence or paragraph on a line of its own.")
            if not data and text and not text.endswith("\n"):
                text += "\n"
            end = text.rfind("\n") + 1
            block, rest = text[:end], text[end:]
            if block:
                yield line, block
                line += block.count("\n")
            if not data:
                return


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its line end."""
    for first, block in read_blocks(path, encoding):
        yield from enumerate(block[:-1].split("\n"), first)


def too_long(path: Path, line: int, what: str, advice: str) -> NcdbError:
    return NcdbError(f"{path}, line {line}: {what} is over the limit of {MAX_LINE:,} characters. {advice}")


def shorten(text: str, width: int = 60) -> str:
    """A user's text in quotes, short enough for a message."""
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def list_some(names: list[str], most: int = 5) -> str:
    """The first few names, for a note."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Unlike a look-up, this refuses codecs such as base64.
    except (LookupError, UnicodeError) as error:
        raise NcdbError(f"--encoding {encoding} is unknown. Try utf-8, cp1252, latin-1 or utf-16.") from error
    name = codecs.lookup(encoding).name
    return codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)()


def _not_text(path: Path, line: int, encoding: str) -> NcdbError:
    return NcdbError(
        f"{path}, line {line}: not {encoding} text. If it is text at all, name its encoding, "
        "as in --encoding cp1252 or --encoding utf-16, or save it as UTF-8."
    )
