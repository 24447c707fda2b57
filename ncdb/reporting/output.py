"""Prints a result as a table, CSV, TSV or JSON, or saves it to a file."""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import pyarrow as pa

from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError

FORMATS = ("table", "csv", "tsv", "json", "parquet", "xlsx")
MAX_TABLE_ROWS = 1000
_MAX_LIST_ITEMS = 6
VISIBLE_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


def write_result(
    result: pa.Table | pa.RecordBatchReader, output_format: str | None = None, out: Path | None = None
) -> None:
    batches = result.to_reader() if isinstance(result, pa.Table) else result
    output_format = choose_format(output_format, out)
    with atomic_write(out) if out else nullcontext() as draft:
        _write(batches, output_format, draft)


def choose_format(asked: str | None, out: Path | None) -> str:
    if out is None:
        if asked == "xlsx" or (asked == "parquet" and sys.stdout.isatty()):
            raise NcdbError(f"--format {asked} is not text. Name a file with --out.")
        return asked or "table"
    if out.is_dir():
        raise NcdbError(f"{out} is a folder. Name a file for the result.")
    ending = out.suffix.lower().removeprefix(".")
    if not asked and out.exists() and not out.is_file():
        return "csv"  # A pipe or a device, such as /dev/stdout, has no ending to go by.
    if not asked and ending not in FORMATS[1:]:
        raise NcdbError(
            f"{out}: the name does not say which format to write. "
            f"End the name with .{', .'.join(FORMATS[1:])}, or give --format."
            + (" `ncdb report` writes its tables as LaTeX." if ending == "tex" else "")
        )
    return asked or ending


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _write(batches: pa.RecordBatchReader, output_format: str, out: Path | None) -> None:
    if output_format in _TEXT_WRITERS:
        with out.open("w", encoding="utf-8", newline="") if out else nullcontext(sys.stdout) as stream:
            _TEXT_WRITERS[output_format](batches, stream)
    elif output_format == "xlsx" and out:
        from ncdb.reporting.sheets import write_sheet

        write_sheet(batches.schema.names, _rows(batches), out)
    else:
        from pyarrow.parquet import ParquetWriter

        with ParquetWriter(out or sys.stdout.buffer, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)


def _rows(batches: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):
        # By way of text, so that 0.1 does not print as 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_decimal(column.type):
        # DuckDB's sums of integers arrive as decimals.
        convert = float if column.type.scale else int
        return [None if value is None else convert(value) for value in column.to_pylist()]
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def _write_table(batches: pa.RecordBatchReader, stream: TextIO) -> None:
    from tabulate import tabulate

    shown: list[list[str]] = []
    for row in _rows(batches):
        if len(shown) == MAX_TABLE_ROWS:
            print(
                f"Only the first {MAX_TABLE_ROWS:,} rows are shown; --format csv gives all.", file=sys.stderr
            )
            break
        shown.append([_table_cell(value) for value in row])
    alignment = ["right" if is_number(field.type) else "left" for field in batches.schema]
    table = tabulate(
        shown, batches.schema.names, disable_numparse=True, colalign=alignment if shown else None
    )
    print(table, file=stream)


def _table_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"
    if isinstance(value, list) and len(value) > _MAX_LIST_ITEMS:
        return f"[{', '.join(map(_table_cell, value[:_MAX_LIST_ITEMS]))}, … {len(value)} in all]"
    # A corpus's control characters must not reach the terminal.
    return str(value).translate(VISIBLE_CONTROLS)


def _write_delimited(delimiter: str, batches: pa.RecordBatchReader, stream: TextIO) -> None:
    # Python 3.11 quotes a carriage return only if lines end with one, so that one is taken off afterwards.
    lines = SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n"))
    writer = csv.writer(lines, delimiter=delimiter)
    writer.writerow(batches.schema.names)
    writer.writerows(_rows(batches))


def _write_json(batches: pa.RecordBatchReader, stream: TextIO) -> None:
    names = batches.schema.names
    if repeated := [name for name in names if names.count(name) > 1]:
        raise NcdbError(
            f'Two columns are named "{repeated[0]}", and JSON would keep one. Rename one with AS.'
        )
    stream.write("[")
    for index, row in enumerate(_rows(batches)):
        record = _json_value(dict(zip(names, row, strict=True)))
        stream.write((",\n " if index else "") + json.dumps(record, ensure_ascii=False, default=str))
    stream.write("]\n")


def _json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_json_value(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value


_TEXT_WRITERS: dict[str, Callable[[pa.RecordBatchReader, TextIO], None]] = {
    "table": _write_table,
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "json": _write_json,
}
