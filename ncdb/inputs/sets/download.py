"""Downloads files whose size and checksum are known."""

# This does not use pooch, which refuses file:// mirrors and writes a reply to disk however large it is.

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError
from ncdb.progress import progress

ADDRESS = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Source:
    path: str
    """The path relative to the base address, and also to the local folder."""
    size: int
    sha256: str

    def is_sound(self, content: bytes) -> bool:
        return sha256(content).hexdigest() == self.sha256

    def read_from(self, folders: Sequence[Path]) -> bytes | None:
        """Return the file's content, if one of these folders has a sound copy."""
        for folder in folders:
            with suppress(OSError):
                if self.is_sound(content := (folder / self.path).read_bytes()):
                    return content
        return None


def fetch(sources: Sequence[Source], address: str, folder: Path, others: Sequence[Path] = ()) -> list[Path]:
    """Download the files that are missing or damaged, verify them, and return all the local paths.

    A file that one of the `others` folders holds is copied from there instead.
    """
    if not address.lower().startswith(("https://", "http://", "file://")):
        raise NcdbError(f"--mirror {address} is not an address. Start it with https://, http:// or file://.")
    files = [folder / source.path for source in sources]
    total = sum(source.size for source in sources)
    with progress("Downloading", "B", total=total) as bar:
        for source, file in zip(sources, files, strict=True):
            if not source.read_from([folder]):
                content = source.read_from(others) or _get(source, f"{address.rstrip('/')}/{source.path}")
                with atomic_write(file) as draft:
                    draft.write_bytes(content)
            bar.update(source.size)
    return files


def _get(source: Source, url: str) -> bytes:
    again = "Run the command again, which keeps what has arrived, or name another base address with --mirror."
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
            # One extra byte is enough to detect a reply that is too long.
            content: bytes = reply.read(source.size + 1)
            promised = reply.headers.get("Content-Length")
    except HTTPError as error:
        raise NcdbError(f"{url}: the server answered {error.code} {error.reason}. {again}") from error
    except (OSError, HTTPException, ValueError) as error:
        reason = error.reason if isinstance(error, URLError) else error
        raise NcdbError(f"{url} could not be fetched ({reason}). Check the network. {again}") from error
    if len(content) < source.size and promised in (None, str(source.size)):
        raise NcdbError(
            f"{url}: the reply was cut off after {len(content):,} of {source.size:,} bytes. {again}"
        )
    if not source.is_sound(content):
        raise NcdbError(
            f"{url}: its SHA-256 checksum is not the expected {source.sha256}, so it was not kept. {again}"
        )
    return content
