"""The one place that opens people's files, compressed or not, and turns their bytes into text."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.archives import decompressed, is_archive, members, on_disk, open_stored
from ncdb.inputs.sources import Readable, error_at

MAX_LINE = 10_000_000
"""Characters in a line or a cell: about three long novels."""

MAX_UNPACKED = 2_000_000_000
"""Bytes, for the formats that can't be streamed."""

BLOCK_BYTES = 1 << 16
"""Small enough for the processor's cache. Larger blocks also fragment the heap."""

_Source = TypeVar("_Source", bound=Readable)

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_HIDDEN = (".", "~$", "__MACOSX")
# Also what Spark, Hugging Face's datasets and the Leipzig corpora keep beside their text.
_ABOUT_DATA = re.compile(
    r"(licen[sc]e|copying|credits|changelog|sha256sums)(\.\w+)?|readme([-_.].*)?|_(common_)?metadata"
    r"|(dataset_infos?|dataset_dict|state|metadata)\.json|cache-[0-9a-f]{16}\w*\.arrow"
    r"|.*_\d+[km]-(words|sources|co_[ns]|inv_so|inv_w|meta)\.txt"
)
_UNREADABLE = {
    **dict.fromkeys([".pkl", ".pickle", ".p", ".joblib"], "a pickle, which can run code. Save it as text"),
    **dict.fromkeys(
        [".xls", ".ods", ".numbers"], "a kind of sheet that is not read. Save it as .xlsx or .csv"
    ),
    **dict.fromkeys([".7z", ".rar"], "a kind of archive that is not read. Unpack it first"),
    **dict.fromkeys([".pdf", ".doc", ".docx", ".odt", ".rtf"], "a formatted document. Save it as plain text"),
}


def plain_name(path: Path) -> Path:
    """The path without a compression's ending: news.txt for news.txt.gz."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def ending(path: Path) -> str:
    """The ending that names the format: ".txt" for NEWS.TXT.gz."""
    return plain_name(path).suffix.lower()


def readable(path: Readable | str) -> str:
    """A path as text that can be stored, even if its bytes are not UTF-8."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")


def data_files(place: Path) -> list[Path]:
    """The files in a folder or an archive, at any depth, without hidden ones, READMEs and the like."""

    def refuse(error: OSError) -> None:
        raise NcdbError(f"{error.filename}: {error.strerror}.")

    if is_archive(place):
        with _failures_named(place):
            files = members(place)
        files = [f for f in files if not any(p.startswith(_HIDDEN) for p in f.relative_to(place).parts)]
    else:
        files = []
        for folder, folders, names in os.walk(place, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
            files += [Path(folder, name) for name in names if not name.startswith(_HIDDEN)]
        files = sorted(filter(Path.is_file, files))
    return [file for file in files if not _ABOUT_DATA.fullmatch(plain_name(file).name.lower())]


def one_file(path: _Source) -> _Source | Path:
    """The file itself, or the only one in an archive."""
    if not isinstance(path, Path) or not is_archive(path):
        return path
    if len(files := data_files(path)) == 1:
        return files[0]
    advice = f"Name one, as in {files[0]}" if files else "Check the path"
    raise NcdbError(f"{path} is an archive of {len(files):,} files. {advice}.")


@contextmanager
def open_bytes(path: Path, *, decompress: bool = True) -> Iterator[IO[bytes]]:
    """The bytes of a file on disk or in an archive."""
    if reason := _UNREADABLE.get(ending(path)):
        raise NcdbError(f"{path} is {reason}.")
    with ExitStack() as stack:
        with _failures_named(path):
            stream = stack.enter_context(open_stored(path))
            stream = stack.enter_context(decompressed(stream)) if decompress else stream
        is_plain_file = isinstance(getattr(stream, "raw", None), io.FileIO)
        yield stream if is_plain_file else io.BufferedReader(_Unpacking(path, stream))


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """For the formats that are read from their end."""
    with open_bytes(path) as stream:
        if stream.seekable():
            yield stream
            return
        with TemporaryFile() as copy:
            while data := stream.read(BLOCK_BYTES):
                if copy.write(data) and copy.tell() > MAX_UNPACKED:
                    raise too_large(path, "Unpack it first.")
            copy.seek(0)
            yield copy


class _Unpacking(io.RawIOBase):
    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _failures_named(self._path):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _failures_named(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor has errors of its own.
        if isinstance(error, OSError) and error.strerror:
            raise NcdbError(f"{path}: {error.strerror}.") from error
        raise NcdbError(
            f"{path} is cut off, damaged, encrypted or not a {on_disk(path).suffix} file ({error}). "
            "Get it again, or rename it."
        ) from error


def read_blocks(path: Path, encoding: str = "utf-8", errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of its first line. Every line ends in "\\n"."""
    for line, block in read_utf8_blocks(path, encoding, errors):
        yield line, decoded(block, path, line, errors)


def read_utf8_blocks(
    path: Path, encoding: str, errors: str = "strict", scale: int = 1
) -> Iterator[tuple[int, bytes]]:
    """Like `read_blocks`, for a caller that needs only some lines as text. It must check the UTF-8 itself."""
    decoder = decoder_for(encoding, errors)
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    line, rest = 1, b""
    with open_bytes(path) as stream:
        while True:
            data = stream.read(scale * BLOCK_BYTES + min(len(rest), 1 << 20))
            try:
                text = rest + (data if is_utf8 else decoder.decode(data, not data).encode(errors=errors))
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise not_text(path, line, encoding) from error
            if line == 1:
                text = text.removeprefix(codecs.BOM_UTF8)
            if b"\r" in text:
                # A last one may be half of a line end.
                end = len(text) - bool(data and text.endswith(b"\r"))
                text = text[:end].replace(b"\r\n", b"\n").replace(b"\r", b"\n") + text[end:]
            if b"\0" in text:
                # UTF-16 and binary files are full of NULs, while a crawl has the odd one.
                if line == 1 and text.count(b"\0") > 1 + len(text) // 100:
                    raise not_text(path, line, encoding)
                text = text.replace(b"\0", b" ")
            if len(text) > MAX_LINE and _n_characters(text.partition(b"\n")[0].rstrip(b"\r")) > MAX_LINE:
                raise too_long(path, line, "the line", "Put each sentence or paragraph on a line of its own.")
            if not data and text and not text.endswith(b"\n"):
                text += b"\n"
            end = text.rfind(b"\n") + 1
            block, rest = text[:end], text[end:]
            if block:
                yield line, block
                # Four times as fast as block.count.
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not data:
                return


def _n_characters(text: bytes) -> int:
    return len(text.decode(errors="replace"))


def decoded(block: bytes, path: Path, line: int, errors: str = "strict") -> str:
    try:
        return block.decode(errors=errors)
    except UnicodeDecodeError as error:
        raise not_text(path, line + block.count(b"\n", 0, error.start), "utf-8") from error


def read_lines(path: Path, encoding: str = "utf-8", errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its line end."""
    for first, block in read_blocks(path, encoding, errors):
        yield from enumerate(block[:-1].split("\n"), first)


def too_long(path: Readable, line: int, what: str, advice: str) -> NcdbError:
    return error_at(path, line, f"{what} is over the limit of {MAX_LINE:,} characters. {advice}")


def too_large(path: Path, advice: str) -> NcdbError:
    return NcdbError(f"{path} unpacks to more than the limit of {MAX_UNPACKED:,} bytes. {advice}")


def shorten(text: str, width: int = 60) -> str:
    """A user's text in quotes, short enough for a message."""
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def list_some(names: list[str], most: int = 5) -> str:
    """The first few names, for a note."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def decoder_for(encoding: str, errors: str = "strict") -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Unlike a look-up, this refuses codecs such as base64.
    except (LookupError, UnicodeError) as error:
        raise NcdbError(f"--encoding {encoding} is unknown. Try utf-8, cp1252, latin-1 or utf-16.") from error
    name = codecs.lookup(encoding).name
    return codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)(errors)


def not_text(path: Path, line: int, encoding: str) -> NcdbError:
    return NcdbError(
        f"{path}, line {line}: not {encoding} text. If it is text at all, name its encoding, "
        "as in --encoding cp1252 or --encoding utf-16 (--corpus-encoding for a corpus alone), "
        "or save it as UTF-8."
    )
