"""Reads the formats whose cells have types (xlsx, JSON Lines, Parquet and Arrow) as rows of text."""

import datetime
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from ncdb.errors import NcdbError
from ncdb.inputs.sources import MemoryTable, Readable
from ncdb.inputs.tables.dialects import Record
from ncdb.inputs.text import (
    BLOCK_BYTES,
    MAX_LINE,
    MAX_UNPACKED,
    counted,
    open_seekable,
    read_lines,
    shorten,
    too_large,
    too_long,
)

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_EXCEL_CONTROL = re.compile(r"_x000D_\r?\n?|_x00[01][0-9A-F]_", re.IGNORECASE)
_MAX_CELL_BYTES = 4 * MAX_LINE
_BATCH_ROWS = 1024
_SPLIT_IT = "Split it over several rows."


def sheet_records(path: Path) -> list[Iterator[Record]]:
    """Return an iterator over the rows of each visible sheet."""
    from openpyxl import load_workbook

    def unreadable(error: Exception) -> NcdbError:
        return NcdbError(f"{path} is not a readable .xlsx file ({error}). Save it again as .xlsx or .csv.")

    def records(sheet: Any) -> Iterator[Record]:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        try:
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [_unescaped(_as_text(value, path, number)) for value in values]
        except NcdbError:
            raise
        except Exception as error:
            raise unreadable(error) from error

    try:
        with open_seekable(path) as stream:
            _check_unpacked_sheets(path, stream)
            stream.seek(0)
            content = BytesIO(stream.read())
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles, which are not read.
            workbook = load_workbook(content, read_only=True, data_only=True)
    except NcdbError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise unreadable(error) from error
    return [records(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _check_unpacked_sheets(path: Path, stream: IO[bytes]) -> None:
    """Reject huge sheets and cells first, because openpyxl holds several copies of a cell in memory."""
    with zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise too_large(path, "Save it as .csv.")
        for part in archive.infolist():
            if part.file_size > _MAX_CELL_BYTES and part.filename.endswith(".xml"):
                with archive.open(part) as xml:
                    since_cell = 0
                    while data := xml.read(BLOCK_BYTES):
                        has_end = re.search(rb"[/:](c|si)>|<(\w+:)?c ", data)
                        if (since_cell := 0 if has_end else since_cell + len(data)) > _MAX_CELL_BYTES:
                            raise NcdbError(
                                f"{path}: a cell is over the limit of {MAX_LINE:,} characters. {_SPLIT_IT}"
                            )


def _unescaped(text: str) -> str:
    """Replace Excel's escapes for control characters, such as _x000D_, with a line break or a space."""
    if "_x" not in text:
        return text
    return _EXCEL_CONTROL.sub(lambda code: "\n" if code[0][5] in "aAdD" else " ", text)


def json_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line and the cells of each object in JSON Lines, or in a JSON array of objects."""
    for number, text in _json_texts(path, encoding):
        try:
            values = json.loads(f"[{text}]")
        except (ValueError, RecursionError):
            values = [None]
        for value in values:
            if not isinstance(value, dict):
                raise NcdbError(
                    f'{path}, line {number}: not a JSON object. Write one on each line: {{"text": "…"}}'
                )
            cells = {key: _as_text(cell, path, number) for key, cell in value.items()}
            if "\\ud" in text or "\\uD" in text:
                # A lone surrogate, such as half an emoji in a truncated tweet, cannot be stored as UTF-8.
                cells = {_without_surrogates(key): _without_surrogates(cell) for key, cell in cells.items()}
            yield number, cells


def _json_texts(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield each line without an array's brackets and commas, joining the lines of an indented object."""
    lines = read_lines(path, encoding)
    for number, line in lines:
        parts, size = [line.strip().strip("[],")], 0
        if parts[0] == "{":
            end = line[: len(line) - len(line.lstrip())] + "}"
            for _, part in lines:
                if (size := size + len(part) + 1) > MAX_LINE:
                    raise too_long(path, number, "the object", 'Write one on each line: {"text": "…"}')
                parts.append(part.rstrip("], ") if part.startswith(end) else part)
                if part.startswith(end):
                    break
        if parts[0]:
            yield number, "".join(parts)


def column_records(path: Readable, format: str) -> Iterator[Record]:
    """Yield the column names as row 0, then the rows, from Parquet, Arrow or a table in memory."""
    import pyarrow as pa

    with ExitStack() as stack:
        try:
            if isinstance(path, MemoryTable):
                names, batches = path.table.schema.names, path.table.to_batches(_BATCH_ROWS)
            elif format == "parquet":
                names, batches = _parquet_batches(path, stack.enter_context(open_seekable(path)))
            else:
                names, batches = _arrow_batches(stack.enter_context(open_seekable(path)))
            yield 0, names
            rows = (row for batch in batches for row in zip(*map(_python_values, batch), strict=True))
            for number, row in enumerate(rows, 1):
                yield number, [_as_text(value, path, number) for value in row]
        except (pa.ArrowException, OSError, ValueError, OverflowError, MemoryError) as error:
            if isinstance(path, MemoryTable):
                raise NcdbError(f"{path} cannot be read: {error}") from error
            raise NcdbError(
                f"{path} is not a readable {format.title()} file ({error}). Write it again."
            ) from error


def _parquet_batches(path: Path, stream: IO[bytes]) -> tuple[list[str], Iterator[Any]]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    line, batch_size = 1, _BATCH_ROWS
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            size = column.total_uncompressed_size
            mean = size / max(1, column.num_values)
            # Parquet records the size of a column chunk, but not of a cell. Real text compresses less than
            # tenfold, so a chunk that compresses much better may hide one huge cell.
            if mean > 1000 and size > max(1 << 20, 15 * column.total_compressed_size):
                batch_size = 8
                mean = size if size > 3 * _MAX_CELL_BYTES else mean
            if mean > _MAX_CELL_BYTES:
                raise NcdbError(
                    f"{path}, line {line} on: column {shorten(column.path_in_schema)} unpacks to {size:,} "
                    f"bytes in {counted(group.num_rows, 'row')}, and a cell has a limit of {MAX_LINE:,} "
                    "characters. Split long cells over several rows, or write smaller row groups."
                )
        line += group.num_rows
    return file.schema_arrow.names, file.iter_batches(batch_size, use_threads=False)


def _arrow_batches(stream: IO[bytes]) -> tuple[list[str], Iterator[Any]]:
    from pyarrow import ipc

    is_stream = stream.read(6) != b"ARROW1"
    stream.seek(0)
    reader = ipc.open_stream(stream) if is_stream else ipc.open_file(stream)
    batches = reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))

    def slices() -> Iterator[Any]:
        for batch in batches:
            batch.validate(full=True)  # Arrow trusts a file's offsets, and would crash on damaged ones.
            yield from (batch.slice(start, _BATCH_ROWS) for start in range(0, len(batch), _BATCH_ROWS))

    return reader.schema.names, slices()


def _python_values(column: Any) -> list[Any]:
    """Convert a column to Python values. Times that Python cannot represent become strings."""
    if "[ns" not in str(column.type):
        try:
            return list(column.to_pylist())
        except OverflowError:  # Python's dates end with the year 9999.
            return list(column.cast("string").to_pylist())
    if hasattr(column, "dictionary_decode"):
        column = column.dictionary_decode()
    # Python's times have no nanoseconds.
    coarse = column.cast(_in_microseconds(column.type), safe=False)
    if column.type.num_fields:
        return list(coarse.to_pylist())
    is_whole = (a == b for a, b in zip(coarse.cast(column.type), column, strict=True))
    both = zip(is_whole, coarse.to_pylist(), column.cast("string").to_pylist(), strict=True)
    return [value if whole else text for whole, value, text in both]


def _in_microseconds(kind: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_in_microseconds(kind.value_type))
    return {pa.time64("ns"): pa.time64("us"), pa.duration("ns"): pa.duration("us")}.get(kind, kind)


def _without_surrogates(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)


def _as_text(value: object, path: Readable, line: int) -> str:
    match value:
        case str():
            text = value.strip()
        case None:
            return ""
        case float():
            return str(value).removesuffix(".0")
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case list() | dict() | bool():
            text = json.dumps(value, ensure_ascii=False, default=str)
        case bytes():
            text = value.decode(errors="backslashreplace")
        case _:
            return str(value)
    if len(text) > MAX_LINE:
        raise too_long(path, line, "a cell", _SPLIT_IT)
    return text
