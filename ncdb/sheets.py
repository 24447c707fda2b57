"""Spreadsheets for people to open."""

from pathlib import Path

import pyarrow as pa
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from ncdb.errors import NcdbError

MAX_ROWS = 1_048_575


def write_sheet(table: pa.Table, path: Path) -> None:
    """Write an .xlsx file in which text is never taken for a formula."""
    if table.num_rows > MAX_ROWS:
        raise NcdbError(f"{path}: a sheet holds {MAX_ROWS:,} rows, not {table.num_rows:,}. Use Parquet.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    sheet.append([cell(name) for name in table.column_names])
    for row in zip(*(column.to_pylist() for column in table.columns), strict=True):
        sheet.append([cell(value) for value in row])
    workbook.save(path)
