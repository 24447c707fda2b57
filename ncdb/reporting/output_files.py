"""Keeps an output file from taking the place of a warehouse or an input."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ncdb.drafts import require_writable
from ncdb.errors import NcdbError
from ncdb.inputs.archives import on_disk

_DUCKDB_MAGIC = slice(8, 12)


def refuse_to_replace(out: Path, inputs: Iterable[Path]) -> None:
    """Raise if `out` is a warehouse, an input file, a file in an input folder, or can't be written."""
    if out.exists() and not out.is_file():
        return
    if _is_warehouse(out):
        raise NcdbError(f"{out}: the result would replace a warehouse. Name another file.")
    for given in inputs:
        if any(_is_same_file(out, file) for file in _files_of(given.expanduser(), look_inside=out.exists())):
            raise NcdbError(
                f"{out}: the result would replace a file that this command uses ({given}). Name another file."
            )
    require_writable(out)


def _is_warehouse(path: Path) -> bool:
    if path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as stream:
            if stream.read(_DUCKDB_MAGIC.stop)[_DUCKDB_MAGIC] == b"DUCK":
                return True
    # The write-ahead log counts too, since it holds a warehouse's latest writes.
    return path.suffix == ".duckdb" or (path.suffix == ".wal" and _is_warehouse(path.with_suffix("")))


def _files_of(given: Path, *, look_inside: bool) -> Iterator[Path]:
    yield on_disk(given)
    # Any file in an input folder may be a link to the output.
    for folder, _, names in os.walk(given) if look_inside else ():
        yield from (Path(folder, name) for name in names)


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        # One of them does not exist yet, such as a new warehouse.
        return os.path.realpath(first) == os.path.realpath(second)
