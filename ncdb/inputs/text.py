"""Opens input files, compressed or not, and decodes their text. Every reader goes through this module."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, TypeVar

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.archives import decompressed, is_archive, members, on_disk, open_stored
from ncdb.inputs.sources import Readable, error_at

MAX_LINE = 10_000_000
"""The most characters that a line or a cell may have. This is about three long novels."""

MAX_UNPACKED = 2_000_000_000
"""The most bytes that a file may unpack to, if its format can't be streamed."""

BLOCK_BYTES = 1 << 16
"""The size of one read. Larger blocks would not fit in the processor's cache, and would fragment the heap."""

_Source = TypeVar("_Source", bound=Readable)

if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # Path itself can be subclassed only from Python 3.12.

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zstd")
_HIDDEN = (".", "~$", "__MACOSX")
# READMEs, licences, and the metadata files of Spark, Hugging Face datasets and the Leipzig corpora.
_METADATA_FILE = re.compile(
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


class LoadedFile(_SystemPath):
    """A file's path with its unpacked content, so that a process that can't see the file can read it."""

    content: bytes


def plain_name(path: Path) -> Path:
    """Remove a compression suffix: news.txt.gz becomes news.txt."""
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def ending(path: Path) -> str:
    """Return the suffix that names the format, in lower case: ".txt" for NEWS.TXT.gz."""
    return plain_name(path).suffix.lower()


def readable(path: Readable | str) -> str:
    """Return a file's path or a table's description as text, with any non-UTF-8 bytes escaped."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")


def data_files(place: Path) -> list[Path]:
    """List the files in a folder or an archive recursively, skipping hidden files and metadata."""

    def refuse(error: OSError) -> None:
        raise NcdbError(f"{error.filename}: {error.strerror}.")

    if is_archive(place):
        with _as_user_error(place):
            files = members(place)
        files = [f for f in files if not any(p.startswith(_HIDDEN) for p in f.relative_to(place).parts)]
    else:
        files = []
        for folder, folders, names in os.walk(place, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
            files += [Path(folder, name) for name in names if not name.startswith(_HIDDEN)]
        files = sorted(filter(Path.is_file, files))
    return [file for file in files if not _METADATA_FILE.fullmatch(plain_name(file).name.lower())]


def one_file(path: _Source) -> _Source | Path:
    """Return the only file in an archive. Anything other than an archive is returned unchanged."""
    if not isinstance(path, Path) or not is_archive(path):
        return path
    if len(files := data_files(path)) == 1:
        return files[0]
    advice = f"Name one, as in {files[0]}" if files else "Check the path"
    raise NcdbError(f"{path} is an archive of {len(files):,} files. {advice}.")


@contextmanager
def open_bytes(path: Path, *, decompress: bool = True) -> Iterator[IO[bytes]]:
    """Open a file on disk or in an archive as a binary stream."""
    if isinstance(path, LoadedFile):
        yield io.BytesIO(path.content)
        return
    if reason := _UNREADABLE.get(ending(path)):
        raise NcdbError(f"{path} is {reason}.")
    with ExitStack() as stack:
        with _as_user_error(path):
            stream = stack.enter_context(open_stored(path))
            stream = stack.enter_context(decompressed(stream)) if decompress else stream
        is_plain_file = isinstance(getattr(stream, "raw", None), io.FileIO)
        yield stream if is_plain_file else io.BufferedReader(_UnpackedStream(path, stream))


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for random access, unpacking it to a temporary file if necessary."""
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


class _UnpackedStream(io.RawIOBase):
    """Wraps a decompressor, so that an error while reading becomes a message that names the file."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _as_user_error(self._path):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _as_user_error(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decompressor raises its own exception types.
        if isinstance(error, OSError) and error.strerror:
            raise NcdbError(f"{path}: {error.strerror}.") from error
        raise NcdbError(
            f"{path} is cut off, damaged, encrypted or not a {on_disk(path).suffix} file ({error}). "
            "Get it again, or rename it."
        ) from error


def read_blocks(path: Path, encoding: str = "utf-8", errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield blocks of whole lines, each with the number of its first line. Every line ends in "\\n"."""
    for line, block in read_utf8_blocks(path, encoding, errors):
        yield line, decoded(block, path, line, errors)


def read_utf8_blocks(
    path: Path, encoding: str, errors: str = "strict", scale: int = 1
) -> Iterator[tuple[int, bytes]]:
    """Yield the blocks of `read_blocks` as UTF-8 bytes, for a caller that decodes only some lines.

    The bytes are not validated, so the caller must do that. `scale` multiplies the block size.
    """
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
                # A final "\r" may be the first half of a "\r\n" that the next read completes.
                end = len(text) - bool(data and text.endswith(b"\r"))
                text = text[:end].replace(b"\r\n", b"\n").replace(b"\r", b"\n") + text[end:]
            if b"\0" in text:
                # UTF-16 and binary files are full of NULs, while crawled text has only a few.
                if line == 1 and text.count(b"\0") > 1 + len(text) // 100:
                    raise not_text(path, line, encoding)
                text = text.replace(b"\0", b" ")
            if len(text) > MAX_LINE and _first_line_length(text) > MAX_LINE:
                raise too_long(path, line, "the line", "Put each sentence or paragraph on a line of its own.")
            if not data and text and not text.endswith(b"\n"):
                text += b"\n"
            end = text.rfind(b"\n") + 1
            block, rest = text[:end], text[end:]
            if block:
                yield line, block
                # NumPy counts the lines four times as fast as block.count does.
                line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if not data:
                return


def _first_line_length(text: bytes) -> int:
    return len(text.partition(b"\n")[0].rstrip(b"\r").decode(errors="replace"))


def decoded(block: bytes, path: Path, line: int, errors: str = "strict") -> str:
    """Decode a block of UTF-8 that starts on `line`, or raise an error that names the faulty line."""
    try:
        return block.decode(errors=errors)
    except UnicodeDecodeError as error:
        raise not_text(path, line + block.count(b"\n", 0, error.start), "utf-8") from error


def read_lines(path: Path, encoding: str = "utf-8", errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line break."""
    for first, block in read_blocks(path, encoding, errors):
        yield from lines_of(first, block)


def lines_of(first: int, block: str) -> Iterator[tuple[int, str]]:
    return enumerate(block[:-1].split("\n"), first)


def too_long(path: Readable, line: int, what: str, advice: str) -> NcdbError:
    return error_at(path, line, f"{what} is over the limit of {MAX_LINE:,} characters. {advice}")


def too_large(path: Path, advice: str) -> NcdbError:
    return NcdbError(f"{path} unpacks to more than the limit of {MAX_UNPACKED:,} bytes. {advice}")


def shorten(text: str, width: int = 60) -> str:
    """Quote a user's text for a message, truncating it to `width` characters."""
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def list_some(names: list[str], most: int = 5) -> str:
    """Join the first few names for a message, as in "a, b, c and 7 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def decoder_for(encoding: str, errors: str = "strict") -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Unlike codecs.lookup, this rejects non-text codecs such as base64.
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
