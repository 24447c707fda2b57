"""Writes a result as an Excel workbook."""

import logging
import math
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ncdb.errors import NcdbError
from ncdb.inputs.text import counted
from ncdb.reporting.output import NOT_IN_XML, is_share

log = logging.getLogger(__name__)

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767  # Excel counts UTF-16 units, so an emoji counts twice.
_MAX_EXACT_INTEGER = 10**15


class Choices(NamedTuple):
    """A drop-down list in each cell of a column. Other values can still be typed."""

    column: str
    values: Sequence[str]
    instructions: str
    """Shown beside the selected cell."""


def write_sheet(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    path: Path | BinaryIO,
    choices: Choices | None = None,
) -> None:
    """Write an .xlsx file in which text is never taken for a formula."""
    rows = list(islice(rows, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS or len(header) > MAX_COLUMNS:
        raise NcdbError(
            f"A sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Use CSV or Parquet."
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    if choices and rows:
        letter = get_column_letter(header.index(choices.column) + 1)
        sheet.data_validations.append(
            DataValidation(
                type="list",
                formula1=f'"{",".join(choices.values)}"',
                sqref=f"{letter}2:{letter}{len(rows) + 1}",
                prompt=choices.instructions,
                showInputMessage=True,
            )
        )
    cut = []

    def cell(value: object, line: int, column: str) -> object:
        if isinstance(value, float) and is_share(column):
            (share := WriteOnlyCell(sheet, value)).number_format = "0%"
            return share
        if value is None or _is_exact_in_a_sheet(value):
            return value
        units = NOT_IN_XML.sub("\ufffd", str(value)).encode("utf-16-le")
        if len(units) > 2 * MAX_CELL_LENGTH:
            cut.append(f'row {line:,}, column "{column}"')
        text = WriteOnlyCell(sheet, units[: 2 * MAX_CELL_LENGTH].decode("utf-16-le", "ignore"))
        text.data_type = "s"
        return text

    for line, row in enumerate([header, *rows], 1):
        sheet.append([cell(value, line, column) for value, column in zip(row, header, strict=True)])
    workbook.save(path)
    if cut:
        log.warning(
            f"Cut {counted(len(cut), 'cell')} at a sheet's limit of {MAX_CELL_LENGTH:,} characters, "
            f"the first in {cut[0]}. CSV and Parquet keep all."
        )


def _is_exact_in_a_sheet(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < _MAX_EXACT_INTEGER
    return isinstance(value, float) and not math.isinf(value)
