"""Reads the values of --group-by as numbers or dates, to put them into bins and into order."""

import math
import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from ncdb.errors import NcdbError
from ncdb.inputs.sources import Readable, error_at
from ncdb.inputs.tables.reader import is_missing
from ncdb.inputs.text import shorten

_NUMBER = re.compile(r"[-+]?\d{1,20}(\.\d*|,\d\d?)?")
_TIME = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[-+]\d\d:?\d\d)?")
_MONTH, _DAY = "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
_ISO = re.compile(rf"(\d{{4}})-({_MONTH})(?:-({_DAY}))?(?:[T ].*)?")
_YEAR = re.compile(
    rf"""(?<!\d)(?P<year>1\d{{3}}|20\d\d)
    (?: {_MONTH}{_DAY}(?:T?\d{{6}})?                             # 19870304
      | (?<=0)(?P<decade>['’]?s|er)                              # 1980s
      | [-–/](?!{_MONTH})(?P<until>\d\d)(?![-/.]\d)              # 1987-89
    )?(?!\d)""",
    re.VERBOSE,
)
_BEFORE_THE_ERA = re.compile(r"\bB\.? ?C(\b|E)|\bv\. ?(Chr|u)\b|\bav\. ?J|\ba\. ?C\b", re.IGNORECASE)
_WIDEST_BIN_OF_YEARS = 100


def bin_of_cell(cell: str, column: str, width: int, file: Readable, line: int) -> str:
    """Return the name of a cell's bin, which is its lowest number, or "" for an empty cell or NA."""
    try:
        return "" if is_missing(cell) else _bin(cell, width)
    except ValueError as cause:
        problem = f"{shorten(cell)} in column {shorten(column)} {cause}"
        raise error_at(file, line, f"{problem} Correct it or leave the cell empty.") from None


def bin_of_path(path: str, width: int) -> str:
    """Return the bin of the innermost name in a path that has a year, or else of its last name."""
    names = path.split("/")
    try:
        return _bin(next((name for name in reversed(names) if _YEAR.search(name)), names[-1]), width)
    except ValueError as cause:
        raise NcdbError(
            f"The name {shorten(path, 200)} {cause} Rename it, or leave it out of --corpus."
        ) from None


@lru_cache(maxsize=4096)
def _bin(text: str, width: int) -> str:
    """Raise ValueError, with a sentence that lacks its subject, unless the text falls into one bin."""
    if re.fullmatch(r"(1[.,]\d|2[.,]0)\d\d", text):
        raise ValueError(f"may be the year {text[0]}{text[2:]} or a number with three decimals.")
    number = _number(text)
    if number is not None and (abs(number) < 10_000 or width > _WIDEST_BIN_OF_YEARS):
        return str(math.floor(number / width) * width)
    years = _years(text)
    if len(bins := {year // width * width for year in years}) == 1:
        return str(bins.pop())
    if bins:
        raise ValueError(
            f"may be {min(years)} or {max(years)}, which --bin {width} puts into different bins."
        )
    if number is not None:
        raise ValueError("is too large for a year. If it counts days or seconds, convert it to a date.")
    if re.search(r"\b\d\d?[-/. ]+\w+[-/., ]+\d\d?\b", _TIME.sub("", text)):
        raise ValueError("has no year of four digits, so its century is unclear.")
    raise ValueError("is neither a plain number nor a date, such as 1987, -44 or 1987-03-04.")


def _number(text: str) -> float | None:
    text = text.replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _years(text: str) -> list[int]:
    """Return every year that the text names. A decade or a range gives its first year and its last."""
    if iso := _ISO.fullmatch(text):
        return [int(iso[1])]
    years: list[int] = []
    for found in () if _BEFORE_THE_ERA.search(text) else _YEAR.finditer(_TIME.sub("", text)):
        years.append(year := int(found["year"]))
        if found["decade"] or found["until"]:
            years.append(year + (int(found["until"] or year + 9) - year) % 100)
    return years


def place_of(group: str) -> float | None:
    """Return a group's number, or its date in years. A decade or a range is placed at its start."""
    years, number = _years(group), _number(group)
    if day := _ISO.fullmatch(group) or re.fullmatch(rf"(1\d{{3}}|20\d\d)({_MONTH})({_DAY})", group):
        days = date(2000, int(day[2]), 1).timetuple().tm_yday + int(day[3] or 1) - 2
        return int(day[1]) + days / 366
    return years[0] if number is None and years else number


def places_of(groups: Iterable[str]) -> dict[str, float]:
    """Return each group's place, in rising order. The result is empty unless each has a place of its own."""
    names = set(groups)
    places = {place: name for name in names if (place := place_of(name)) is not None}
    return {places[place]: place for place in sorted(places)} if len(places) == len(names) else {}


def in_group_order(groups: Iterable[str]) -> list[str]:
    """Sort the names of groups by their places. Without those, numbers come first and then the alphabet."""
    names = set(groups)
    return list(places_of(names)) or sorted(
        names, key=lambda name: (math.inf if (number := _number(name)) is None else number, name)
    )
