"""The record of one public set, which can build the set's files in a folder."""

import gzip
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from ncdb.drafts import write_files
from ncdb.errors import NcdbError
from ncdb.inputs.sets.download import ADDRESS, Source, fetch
from ncdb.inputs.text import open_bytes

log = logging.getLogger(__name__)

Rows = list[dict[str, str]]
"""A table to write, with each cell under its header."""

_UPSTREAM = "upstream"


@dataclass(frozen=True, kw_only=True)
class PublicSet:
    name: str
    language: str
    description: str
    credit: str
    terms: str
    sources: tuple[Source, ...]
    build: Callable[[Sequence[Path], str], Sequence[Rows]]
    """Takes the downloaded `sources` and the language, and returns a table for each of `files`."""
    sentences: Literal["corpus", "rated"] | None
    """Whether sentences.tsv.gz is a corpus, or only repeats the rated sentences, or is not written."""
    version: str
    """A short checksum of the built files. A test fails, and gives the new one, when they change."""

    def files(self, folder: Path) -> list[Path]:
        return [folder / "ratings.tsv", *([folder / "sentences.tsv.gz"] if self.sentences else [])]

    def corpus(self, folder: Path) -> Path | None:
        """Return the file to give as --corpus. Rated sentences need none, since they are their own corpus."""
        return self.files(folder)[1] if self.sentences == "corpus" else None

    def fetch(self, folder: Path, mirror: str | None = None) -> Path:
        """Build the set's files in a folder, unless they are there already, and return the ratings' path."""
        files = self.files(folder)
        found = {file: _read(file) for file in files if file.exists()}
        if _checksum(found.values()) == self.version:
            return files[0]
        # Sets share some published files, so in a folder of sets the neighbours may save a download.
        others = list(folder.parent.glob(f"*/{_UPSTREAM}")) if folder.name == self.name else []
        tables = self.build(fetch(self.sources, mirror or ADDRESS, folder / _UPSTREAM, others), self.language)
        built = dict(zip(files, map(_as_tsv, tables), strict=True))
        if changed := [file for file in found if found[file] != built[file]]:
            raise NcdbError(
                f"{changed[0]} is there already, with other contents than {self.name}'s. "
                "Move it away, and run the command again."
            )
        if (version := _checksum(built.values())) != self.version:
            log.warning("%s was built as version %s, and not the usual %s.", self.name, version, self.version)
        # The ratings come last, so that a folder that has them is complete.
        write_files({file: _packed(file, built[file]) for file in reversed(files) if file not in found})
        return files[0]


def _as_tsv(rows: Rows) -> bytes:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    return "".join("\t".join(cells) + "\n" for cells in lines).encode()


def _packed(file: Path, content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0) if file.suffix == ".gz" else content


def _read(file: Path) -> bytes:
    """Return a file's unpacked content, which is empty if it is damaged."""
    try:
        with open_bytes(file) as stream:
            return stream.read()
    except NcdbError:
        return b""


def _checksum(contents: Iterable[bytes]) -> str:
    return sha256(b"\0".join(contents)).hexdigest()[:8]
