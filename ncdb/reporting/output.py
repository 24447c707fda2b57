"""Writes a result to standard output or to a file, in any of the `FORMATS`."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import pyarrow as pa

from ncdb.drafts import atomic_write, is_stream
from ncdb.errors import NcdbError
from ncdb.inputs.tables.formulas import guard

FORMATS = ("table", "csv", "tsv", "json", "parquet", "xlsx")
BENCHMARK_FORMATS = (*FORMATS, "tex", "md", "html")
FIGURE_FORMATS = ("pdf", "svg", "png")
MAX_TABLE_ROWS = 1000
_MAX_LIST_ITEMS = 6
_DELIMITERS = {"csv": ",", "tsv": "\t"}
CONTROL_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_result(
    result: pa.Table | pa.RecordBatchReader, output_format: str | None = None, out: Path | None = None
) -> None:
    batches = result.to_reader() if isinstance(result, pa.Table) else result
    output_format = choose_format(output_format, out)
    with atomic_write(out) if out else nullcontext() as draft:
        if output_format == "xlsx" and draft:
            from ncdb.reporting.sheets import write_sheet

            write_sheet(batches.schema.names, rows_of(batches), draft)
        elif output_format == "parquet":
            from pyarrow.parquet import ParquetWriter

            with ParquetWriter(draft or sys.stdout.buffer, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        else:
            _write_text(batches, output_format, draft)


def choose_format(asked: str | None, out: Path | None, formats: Sequence[str] = FORMATS) -> str:
    if out is None:
        if asked == "xlsx" or (asked == "parquet" and sys.stdout.isatty()):
            raise NcdbError(f"--format {asked} is not text. Name a file with --out.")
        return asked or "table"
    if out.is_dir():
        raise NcdbError(f"{out} is a folder. Name a file for the result.")
    if asked:
        return asked
    if is_stream(out):
        return "csv"
    if (ending := out.suffix.lower().removeprefix(".")) not in formats[1:]:
        figures = ", ".join(FIGURE_FORMATS)
        is_image = ending in (*FIGURE_FORMATS, "jpg", "jpeg", "eps", "tiff")
        raise NcdbError(
            f"{out}: the name does not say which format to write. "
            f"End the name with .{', .'.join(formats[1:])}, or give --format."
            + (" `ncdb benchmark` and `ncdb report` write LaTeX." if ending == "tex" else "")
            + (f" `ncdb score` and `ncdb find --score` draw figures: {figures}." if is_image else "")
        )
    return ending


def is_figure(out: Path) -> bool:
    return out.suffix.lower().removeprefix(".") in FIGURE_FORMATS and not out.is_dir()


def is_share(column: str) -> bool:
    return column.endswith("_share")


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _write_text(batches: pa.RecordBatchReader, output_format: str, out: Path | None) -> None:
    with out.open("w", encoding="utf-8", newline="") if out else nullcontext(sys.stdout) as stream:
        if output_format == "table":
            write_table(batches, stream)
        elif output_format == "json":
            _write_json(batches, stream)
        else:
            is_file = out is not None and not is_stream(out)
            write_delimited(batches, stream, _DELIMITERS[output_format], is_file=is_file)


def rows_of(batches: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):
        # Convert through text, so that 0.1 does not print as 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_decimal(column.type):
        # DuckDB's sums of integers arrive as decimals.
        convert = float if column.type.scale else int
        return [None if value is None else convert(value) for value in column.to_pylist()]
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def write_table(batches: pa.RecordBatchReader, stream: TextIO) -> None:
    rows = rows_of(batches)
    shown = list(islice(rows, MAX_TABLE_ROWS))
    if next(rows, None):
        print(f"Only the first {MAX_TABLE_ROWS:,} rows are shown; --format csv gives all.", file=sys.stderr)
    print(_tabulated(shown, batches.schema, "simple"), file=stream)


def as_html(table: pa.Table) -> str:
    """Return the terminal's table as HTML, with its text escaped."""
    return _tabulated(rows_of(table.to_reader()), table.schema, "html")


def _tabulated(rows: Iterable[Iterable[Any]], schema: pa.Schema, style: str) -> str:
    from tabulate import tabulate

    cells = [list(map(_table_cell, row)) for row in rows]
    alignment = ["right" if is_number(field.type) else "left" for field in schema] if cells else None
    headings = list(map(_table_cell, schema.names))
    return str(tabulate(cells, headings, style, disable_numparse=True, colalign=alignment))


def without_controls(note: str) -> str:
    """Escape a note's control characters. Those that it quotes from a file must not reach a terminal."""
    return "\n".join(line.translate(CONTROL_ESCAPES) for line in note.split("\n"))


def _table_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"
    if isinstance(value, list) and len(value) > _MAX_LIST_ITEMS:
        return f"[{', '.join(map(_table_cell, value[:_MAX_LIST_ITEMS]))}, … {len(value)} in all]"
    # A corpus's control characters must not reach the terminal.
    return str(value).translate(CONTROL_ESCAPES)


def write_delimited(
    batches: pa.RecordBatchReader, stream: TextIO, delimiter: str = ",", *, is_file: bool = True
) -> None:
    """Write CSV or TSV. A file may be opened in a spreadsheet, so its text is guarded against being run."""
    rows: Iterable[Iterable[Any]] = chain([batches.schema.names], rows_of(batches))
    if is_file:
        rows = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Python 3.11 quotes a carriage return only if the line ending has one. So write \r\n, and replace it.
    lines = SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n"))
    csv.writer(lines, delimiter=delimiter).writerows(rows)


def _write_json(batches: pa.RecordBatchReader, stream: TextIO) -> None:
    names = batches.schema.names
    if repeated := [name for name in names if names.count(name) > 1]:
        raise NcdbError(
            f'Two columns are named "{repeated[0]}", and JSON would keep one. Rename one with AS.'
        )
    stream.write("[")
    for index, row in enumerate(rows_of(batches)):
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
