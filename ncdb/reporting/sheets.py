"""Spreadsheets for people to open."""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from ncdb.errors import NcdbError

MAX_ROWS = 1_048_575


def write_sheet(rows: pa.Table | pa.RecordBatchReader, path: Path) -> None:
    """Write an .xlsx file in which text is never taken for a formula."""
    batches = []
    n_rows = 0
    for batch in rows.to_reader() if isinstance(rows, pa.Table) else rows:
        n_rows += batch.num_rows
        if n_rows > MAX_ROWS:
            raise NcdbError(f"A sheet holds at most {MAX_ROWS:,} rows. Use CSV or Parquet.")
        batches.append(batch)
    table = pa.Table.from_batches(batches, rows.schema)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float | Decimal):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    sheet.append([cell(name) for name in table.column_names])
    for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
        sheet.append([cell(value) for value in row])
    workbook.save(path)
