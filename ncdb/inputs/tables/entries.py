"""Tells the entries in a table of ratings or scores from the comments, rules and totals among them."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from ncdb.inputs.sources import position
from ncdb.inputs.tables.reader import Row, header_key
from ncdb.inputs.text import shorten

log = logging.getLogger(__name__)

_RULE = re.compile(r"[-*=_:+ ]{3,}|```\w*")
_NUMBER = re.compile(r"-?\d{1,20}(\.\d+)?")
_TOTALS = {
    *("total", "totals", "sum", "mean", "average", "avg", "median", "min", "max", "sd", "std", "stdev"),
    *("summe", "gesamt", "moyenne", "média", "media", "totale", "totaal"),
}
_TOTALS_OR_COMPOUNDS = {"grand total", "overall", "gesamtergebnis", "mittelwert", "durchschnitt"}
"""These count as a total only in the last row, and only if its number is one."""


def entries(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows that are about a compound."""
    held: Row | None = None
    last_cells = []
    for row in rows:
        cells = [cell for cell in row.cells.values() if cell] or ["# "]
        is_comment = cells[0].startswith("# ") or (cells[0].startswith("#") and not cells[1:])
        if is_comment or all(map(_RULE.fullmatch, cells)):
            continue
        label = row.text("compound") or ("" if row.text("modifier") and row.text("head") else cells[0])
        if header_key(label) in _TOTALS:
            _log_total(row, label)
            continue
        last_cells.append(cells[-1])
        if held:
            yield held
        if not (held := row if label.lower() in _TOTALS_OR_COMPOUNDS else None):
            yield row
    if held and _ends_with_total(last_cells):
        _log_total(held, next(filter(None, held.cells.values())))
    elif held:
        yield held


def _ends_with_total(cells: Sequence[str]) -> bool:
    """Say whether the last cell is the sum or the mean of those above it, as far as its digits show."""
    *above, last = (cell.replace(",", ".") for cell in cells)
    numbers = [float(cell) for cell in above if _NUMBER.fullmatch(cell)]
    if len(numbers) < 2 or not _NUMBER.fullmatch(last):
        return False
    rounding = max(0.5 * 0.1 ** len(last.partition(".")[2]), 1e-6)
    return any(abs(float(last) - total) <= rounding for total in (sum(numbers), fmean(numbers)))


def _log_total(row: Row, label: str) -> None:
    log.info(
        "%s, %s: left out %s as a row of totals.", row.path, position(row.path, row.line), shorten(label)
    )
