"""What a caller can give as an input: a path, or a table in memory."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from ncdb.errors import NcdbError

if TYPE_CHECKING:
    import pyarrow as pa


class Frame(Protocol):
    """An Arrow table, or a pandas or Polars data frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


@dataclass(frozen=True, eq=False)
class MemoryTable:
    """An Arrow table that the readers accept in place of a file. Messages call it by its `name`."""

    name: str
    table: "pa.Table" = field(repr=False)

    def __str__(self) -> str:
        return f'the table "{self.name}"'

    def sha256(self) -> str:
        """Return the checksum of the table as a Parquet file, which is what a run's signature stores."""
        import pyarrow as pa
        from pyarrow.parquet import write_table

        parquet = pa.BufferOutputStream()
        try:
            write_table(self.table, parquet)
        except (pa.ArrowException, ValueError, TypeError) as error:
            raise NcdbError(f"{self} cannot be read: {error}") from None
        return hashlib.sha256(parquet.getvalue()).hexdigest()


SAMPLE_FOLDER = Path(__file__).resolve().parents[1] / "sample"

Place = str | os.PathLike[str]
Source = Place | Frame
Sources = Source | Iterable[Source]
Readable = Path | MemoryTable


def is_table(source: object) -> bool:
    # A single column has an Arrow stream too, but it is a list of compounds or paths.
    return hasattr(source, "__arrow_c_stream__") and (hasattr(source, "columns") or hasattr(source, "schema"))


def several(given: Any) -> list[Any]:
    """Return a list, whether the caller gave None, one path or table, or an iterable of them."""
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike) or is_table(given) else list(given)


def as_readable(source: Source, name: str) -> Readable:
    """Check a path or a data frame and convert it for the readers. `name` is what messages call it."""
    if isinstance(source, str | os.PathLike):
        if not os.fspath(source):
            raise NcdbError(f"{name}: the path is empty.")
        path = Path(source)
        # The manual's examples read ncdb/sample/FILE. Outside a clone, that means the installed sample.
        is_bundled = path.parent == Path("ncdb/sample") and not path.parent.exists()
        return SAMPLE_FOLDER / path.name if is_bundled else path
    if not is_table(source):
        raise NcdbError(f"{name}: give a path, or an Arrow, pandas or Polars table, not {source!r:.60}.")
    import pyarrow as pa

    try:
        return MemoryTable(name, pa.table(source))
    except (pa.ArrowException, ValueError, TypeError) as error:
        raise NcdbError(f'the table "{name}" cannot be read: {error}') from None


def without_empty_cells(column: Iterable[Any]) -> list[Any]:
    """Leave out None and NaN, which a data frame's column of text has where a cell is empty."""
    return [cell for cell in column if not isinstance(cell, float | None)]


def as_compound_list(given: Source | Iterable[str]) -> Readable:
    """Convert a path or a data frame, or make a table from a list or a column of compounds."""
    if isinstance(given, str) and re.fullmatch(r"[^./\\]+", given) and not os.path.exists(given):  # noqa: PTH110
        raise NcdbError(f'There is no file "{given}". If it is a compound, put it in a list: ["{given}"].')
    if isinstance(given, Iterable) and not (isinstance(given, str | os.PathLike) or is_table(given)):
        import pyarrow as pa

        given = pa.table({"compound": list(map(str, without_empty_cells(given)))})
    return as_readable(cast(Source, given), "compounds")


def as_readables(sources: Sources | None, name: str) -> list[Readable]:
    return [as_readable(source, name) for source in several(sources)]


def nominal_path(source: Readable) -> Path:
    """Return the path from which rating sets and groups get their names.

    Warehouses store those names, so a table in memory is always called "table", whatever its `name`.
    """
    return Path("table.parquet") if isinstance(source, MemoryTable) else source


def position(source: Readable, number: int) -> str:
    """Return "line 3" for a file, or "row 3" for a table in memory."""
    return f"{'row' if isinstance(source, MemoryTable) else 'line'} {number}"


def error_at(source: Readable, number: int, problem: str) -> NcdbError:
    return NcdbError(f"{source}, {position(source, number)}: {problem}")
