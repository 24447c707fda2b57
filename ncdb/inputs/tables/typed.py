"""Rows of text from the formats whose cells have types: xlsx, JSON Lines and Parquet."""

import datetime
import io
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ncdb.errors import NcdbError
from ncdb.inputs.tables.dialects import Record
from ncdb.inputs.text import MAX_LINE, open_bytes, plain_name, read_lines, too_long

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def sheet_records(path: Path) -> list[Iterator[Record]]:
    """The rows of each visible sheet."""
    from openpyxl import load_workbook

    def unreadable(error: Exception) -> NcdbError:
        return NcdbError(f"{path} is not a readable .xlsx file ({error}). Save it again as .xlsx or .csv.")

    def records(sheet: Any) -> Iterator[Record]:
        sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
        try:
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, [_as_text(value, path, number) for value in values]
        except NcdbError:
            raise
        except Exception as error:
            raise unreadable(error) from error

    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            workbook = load_workbook(content, read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise unreadable(error) from error
    return [records(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def json_rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in read_lines(path, encoding):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise NcdbError(f'{path}, line {number}: not a JSON object. Write one a line: {{"text": "…"}}')
        cells = {key: _as_text(cell, path, number) for key, cell in value.items()}
        if "\\ud" in line or "\\uD" in line:
            # Half an emoji, as in tweets that were cut to length, is no character and cannot be stored.
            cells = {_whole(key): _whole(cell) for key, cell in cells.items()}
        yield number, cells


def parquet_records(path: Path) -> Iterator[Record]:
    """The column names as row 0, then the rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with open_bytes(path) as stream:
        # Parquet is read from its end, and compressed streams seek slowly.
        source: IO[bytes] = stream if plain_name(path) == path else io.BytesIO(stream.read())
        try:
            file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            yield 0, file.schema_arrow.names
            batches = file.iter_batches(batch_size=1024, use_threads=False)
            rows = (row for batch in batches for row in zip(*(c.to_pylist() for c in batch), strict=True))
            for number, row in enumerate(rows, 1):
                yield number, [_as_text(value, path, number) for value in row]
        except (pa.ArrowException, OSError, ValueError) as error:
            raise NcdbError(f"{path} is not a readable Parquet file ({error}). Write it again.") from error


def _whole(text: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", text)


def _as_text(value: object, path: Path, line: int) -> str:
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
        raise too_long(path, line, "a cell", "Split it over several rows.")
    return text
