"""Holds encoded sentences that a warehouse could not take, because it was locked or its disk was full.

The next call takes them from here, and deletes them once the warehouse has them.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec

from ncdb.drafts import atomic_write
from ncdb.warehouse.runs import digest

Values = dict[str, list[float]]
"""The signals of each sentence, by a hash of the sentence."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()) / "ncdb"


def unstored_folders(db: Path) -> list[Path]:
    """Return the folder beside the warehouse, and one in the user's cache for when that disk is full."""
    return [db.with_name(f"{db.name}.unstored"), cache_folder() / f"{digest(str(db.resolve()), 8)}.unstored"]


class UnstoredWork:
    """The work for one warehouse. `key` stands for all else on which its values depend."""

    def __init__(self, db: Path, key: object) -> None:
        self._files = [folder / f"{digest(key, 8)}.signals" for folder in unstored_folders(db)]

    def signals(self) -> Values:
        values: Values = {}
        for file in self._files:
            # What can't be read is encoded again.
            with suppress(OSError, msgspec.DecodeError):
                values |= msgspec.msgpack.decode(file.read_bytes(), type=Values)
        return values

    def vectors(self) -> Path | None:
        return next(filter(Path.exists, (file.with_suffix(".vectors") for file in self._files)), None)

    def keep(self, values: Values, vectors: IO[bytes] | None) -> Path | None:
        """Add to what is kept, and return its folder. Return None if there is no room anywhere."""
        content = msgspec.msgpack.encode(self.signals() | values)
        for file in self._files:
            # The signals are moved into place last, so that they are never there without their vectors.
            with suppress(OSError), atomic_write(file) as draft:
                draft.write_bytes(content)
                if vectors:
                    vectors.seek(0)
                    with atomic_write(file.with_suffix(".vectors")) as copy, copy.open("wb") as stream:
                        shutil.copyfileobj(vectors, stream)
                return file.parent
            with suppress(OSError):
                file.parent.rmdir()
        return None

    def forget(self, stored: Iterable[str]) -> None:
        """Delete the sentences that the warehouse now has. Those of a call for other compounds stay."""
        if not (kept := self.signals()):
            return
        rest = {key: kept[key] for key in kept.keys() - stored}
        for file in self._files:
            with suppress(OSError):
                file.unlink()
                file.with_suffix(".vectors").unlink(missing_ok=True)
                file.parent.rmdir()
        if rest:
            self.keep(rest, None)
