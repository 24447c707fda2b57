"""Reads the files in zip and tar archives, by paths such as corpus.zip/news/a.txt.

Nothing is unpacked to disk.
"""

import errno
import re
import tarfile
import threading
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Self, TypeVar

_ARCHIVE = re.compile(r"\.(zip|tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2?|txz|tzst)$", re.IGNORECASE)
_MAX_IDLE = 8

_Info = TypeVar("_Info", zipfile.ZipInfo, tarfile.TarInfo)


def is_archive(path: Path) -> bool:
    return bool(_ARCHIVE.search(path.name)) and path.is_file()


def on_disk(path: Path) -> Path:
    """Return the archive that contains this path, or the path itself if it is in no archive."""
    return next(filter(is_archive, path.parents), path)


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """Wrap a stream in the decompressor that its name or its first bytes call for, if any."""
    from xopen import xopen

    return xopen(stream, "rb", threads=0)


def members(archive: Path) -> list[Path]:
    """List an archive's files, in the order in which they are fastest to read."""
    return [archive / name for name in _opened(archive).members]


@contextmanager
def open_stored(path: Path) -> Iterator[IO[bytes]]:
    """Open a file on disk or in an archive, without undoing its own compression."""
    if (archive := on_disk(path)) == path:
        with path.open("rb") as stream:
            yield stream
        return
    opened, name = _opened(archive), _member_path(str(path.relative_to(archive)))
    if name not in opened.members:
        raise FileNotFoundError(errno.ENOENT, "No such file in the archive")
    with opened.open(name) as stream:
        yield stream


def _member_path(name: str) -> Path:
    # macOS stores "é" as "e" and an accent, but people type it as one character.
    return Path(*(part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name)) if part != ".."))


def _by_path(files: Iterable[tuple[str, _Info]]) -> dict[Path, _Info]:
    """Index an archive's files by their paths. Two with one path are refused, since one would be lost."""
    found: dict[Path, _Info] = {}
    for name, info in files:
        if found.setdefault(_member_path(name), info) is not info:
            advice = "Unpack it first, and rename or delete one"
            raise OSError(errno.EEXIST, f'the archive has two files named "{name}". {advice}')
    return found


class _Zip:
    def __init__(self, path: Path) -> None:
        try:
            # macOS writes names in UTF-8 without the flag that says so.
            self._zip = zipfile.ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            self._zip = zipfile.ZipFile(path)
        files = _by_path((info.filename, info) for info in self._zip.infolist() if not info.is_dir())
        self.members = dict(sorted(files.items()))

    def open(self, name: Path) -> IO[bytes]:
        try:
            return self._zip.open(self.members[name])
        except NotImplementedError:
            problem = "the archive is packed by a method that ncdb can't read, such as Deflate64"
            raise OSError(errno.ENOTSUP, f"{problem}. Unpack it first") from None


class _StrictHeader(tarfile.TarInfo):
    """A tar header that raises an error if it is damaged or cut. tarfile would take it for the end."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(tar)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from None


class _Tar:
    """A tar archive, with a pool of open streams.

    A compressed stream can only seek forward, and each member is opened more than once. With a single stream,
    the archive would be decompressed from its start for every member.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self._idle: list[tuple[tarfile.TarFile, IO[bytes]]] = []
        with path.open("rb") as raw, decompressed(raw) as stream:
            with tarfile.open(None, "r:", stream, tarinfo=_StrictHeader) as tar:
                self.members = _by_path((info.name, info) for info in tar if info.isfile())
            # A wiped header looks like the end. Reading on also makes the decompressor test its checksum.
            while rest := stream.read(tarfile.RECORDSIZE):
                if rest.strip(b"\0"):
                    raise tarfile.ReadError("data follows the end of the archive")

    @contextmanager
    def open(self, name: Path) -> Iterator[IO[bytes]]:
        info = self.members[name]
        with self._lock:
            self._idle.sort(key=lambda pair: pair[0].fileobj.tell())
            before = [pair for pair in self._idle if pair[0].fileobj.tell() <= info.offset_data]
            pair = self._idle.pop(len(before) - 1) if before else self._start()
        try:
            stream = pair[0].extractfile(info)
            assert stream, "only files are listed"
            yield stream
        finally:
            with self._lock:
                self._idle.append(pair)
                if len(self._idle) > _MAX_IDLE:
                    self._idle.pop(-2)[1].close()

    def _start(self) -> tuple[tarfile.TarFile, IO[bytes]]:
        raw = self._path.open("rb")
        return tarfile.open(None, "r:", decompressed(raw)), raw

    def __del__(self) -> None:
        for _, raw in self._idle:
            raw.close()


def _opened(archive: Path) -> _Zip | _Tar:
    status = archive.stat()
    return _open_version(archive, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=4)
def _open_version(archive: Path, _version: object) -> _Zip | _Tar:
    """Open an archive. `_version` is only a cache key, so that a changed archive is opened again."""
    return _Zip(archive) if archive.suffix.lower() == ".zip" else _Tar(archive)
