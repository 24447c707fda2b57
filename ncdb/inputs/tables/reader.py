"""Reads tables from CSV, TSV, xlsx, JSON Lines, Parquet, Arrow or memory.

A role is what a column means to the caller, whichever header it has in the file. For example:

    table = read_table(path, {"head": ["noun"], "frequency": ["freq", "count"]}, required=["head"])
    for row in table.rows:
        row.line, row.text("head"), row.count("frequency"), row.others
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.sources import MemoryTable, Readable, error_at, nominal_path
from ncdb.inputs.tables.dialects import Dialect, Lines, Record, dialects, starts_with_quoted_words, unquote
from ncdb.inputs.tables.formulas import unguard
from ncdb.inputs.tables.typed import column_records, json_rows, sheet_records
from ncdb.inputs.text import ending, one_file, read_lines, shorten

log = logging.getLogger(__name__)

Roles = Mapping[str, Sequence[str]]
"""For each role, the headers that it may have besides its own name, in order of preference."""

FORMAT_ENDINGS = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "xlsx": (".xlsx", ".xlsm"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather"),
}

MAX_NUMBER = 1e30
"""The largest number accepted: far above any rating or count, but with finite sums and squares."""

_HEAD_ROWS = 60
_HEAD_CHARACTERS = 1_000_000
_MISSING = {"", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "-", "–", "—", "."}
_PLAIN = re.compile(r"-?\d{1,20}(\.\d+)?")
_DECIMAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[;|\t ]-?\d+,\d+ *([;|\t]|$)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*(?P<fraction>[.,]\d+)?")


@dataclass(frozen=True, slots=True)
class Row:
    path: Readable
    line: int
    cells: Mapping[str, str]
    """Every cell by its header, without the spaces around it."""
    columns: Mapping[str, str]
    """The header of each role that the table has."""

    def text(self, role: str) -> str:
        """Return the cell that has this role, or an empty string if the table has no such column."""
        return self.cells.get(self.columns[role], "") if role in self.columns else ""

    def number(self, role: str) -> float | None:
        """Parse a measurement, reading a single comma as a decimal comma. Return None if empty or NA."""
        return self._parse(role, is_count=False)

    def count(self, role: str) -> float | None:
        """Parse a count, reading the mark in 1,234 or 1.234 as a thousands separator."""
        return self._parse(role, is_count=True)

    @property
    def others(self) -> dict[str, str]:
        """Return the non-empty cells that have no role."""
        taken = self.columns.values()
        return {header: cell for header, cell in self.cells.items() if cell and header not in taken}

    def error(self, problem: str) -> NcdbError:
        return error_at(self.path, self.line, problem)

    def _parse(self, role: str, is_count: bool) -> float | None:
        text = self.text(role)
        if not is_count and _PLAIN.fullmatch(text):  # Most cells take this path, which is 3 times as fast.
            return float(text)
        text = unquote(text)
        if is_missing(text):
            return None
        text = text.replace("−", "-").removeprefix("'").removesuffix("%").strip()
        if (grouped := _GROUPED.fullmatch(text)) and (is_count or not _DECIMAL.fullmatch(text)):
            is_consistent = not (grouped["fraction"] or "").startswith(grouped["mark"])
            text = text.replace(grouped["mark"], "") if is_consistent else text
        is_number = _DECIMAL.fullmatch(text)
        if is_number and abs(value := float(text.replace(",", "."))) <= MAX_NUMBER:
            return value
        problem = f"is beyond the limit of ±{MAX_NUMBER:g}" if is_number else "is not a number"
        raise self.error(
            f"{shorten(self.text(role))} in column {shorten(self.columns[role])} {problem}. "
            "Correct it or leave the cell empty."
        )


@dataclass(frozen=True)
class Table:
    path: Readable
    headers: tuple[str, ...]
    columns: Mapping[str, str]
    """The header of each role that was found."""
    rows: Iterator[Row] = field(repr=False)
    """The non-empty rows. They are read lazily, and can be iterated only once."""

    def lacks(self, what: str, advice: str) -> NcdbError:
        """Return the error for a missing column, with a list of the table's headers."""
        found = ", ".join(shorten(header, 40) for header in self.headers[:100])
        if not found:
            return NcdbError(f"{self.path} is empty.")
        return NcdbError(f"{self.path}: no column for {what}. The headers are {found}. {advice}")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def header_key(header: str) -> str:
    """Normalise a header for comparison, ignoring case, spaces and punctuation."""
    return "".join(filter(str.isalnum, header.casefold())) or header.strip()


def read_table(
    path: Readable,
    roles: Roles,
    *,
    required: Sequence[str] = (),
    columns: Mapping[str, str] = {},
    encoding: str = "utf-8",
    format: str | None = None,
    has_header: bool = True,
) -> Table:
    """Open a table and find the column for each role.

    The header is whichever of the first rows names the most roles. `columns` has the user's choice of column
    for some roles, as a header or as a column number. Columns without a header are called column_1, column_2
    and so on.
    """
    if unknown := [role for role in columns if role not in roles]:
        raise NcdbError(f"--column {unknown[0]}=…: no such role. The roles are {', '.join(roles)}.")
    path = one_file(path)
    names = _names(roles, columns)
    headers, cells = _read_cells(path, format, encoding, names, has_header)
    if any(name.isdecimal() and name not in headers for name in columns.values()):
        headers, cells = _read_cells(path, format, encoding, names, has_header=False)
    found = find_columns(path, headers, roles, columns)
    table = Table(path, headers, found, (Row(path, line, row, found) for line, row in cells))
    for role in columns:
        if role not in found:
            raise table.lacks(shorten(columns[role]), f"Name one of them for the {role}.")
    for role in required:
        if role not in found:
            raise table.lacks(f"the {role}", f'Call one of them "{role}".')
    return table


def _names(roles: Roles, chosen: Mapping[str, str]) -> Roles:
    return {role: [chosen[role]] if role in chosen else [role, *roles[role]] for role in roles}


def _read_cells(
    path: Readable, format: str | None, encoding: str, names: Roles, has_header: bool
) -> tuple[tuple[str, ...], Iterator[tuple[int, dict[str, str]]]]:
    """Return the headers, and each row's line and cells."""
    suffix = ending(nominal_path(path))
    format = format or next((name for name, ends in FORMAT_ENDINGS.items() if suffix in ends), "tsv")
    if isinstance(path, MemoryTable) or format in ("parquet", "arrow"):
        records = column_records(path, format)
        headers = _unique_headers(next(records)[1])
        return headers, ((line, dict(zip(headers, cells, strict=True))) for line, cells in records)
    if format == "jsonl":
        objects = json_rows(path, encoding)
        first = list(islice(objects, _HEAD_ROWS))
        return tuple(dict.fromkeys(key for _, cells in first for key in cells)), chain(first, objects)

    keys = {header_key(name): role for role in names for name in names[role] if has_header}
    records = _best_sheet(path, keys) if format == "xlsx" else _best_dialect(path, format, encoding, keys)
    head = list(islice(records, _HEAD_ROWS))
    if not head:
        return (), iter(())
    if not has_header:
        headers = _unique_headers([""] * max(len(cells) for _, cells in head))
        return headers, _cells_by_header(path, chain(head, records), headers, [])
    _, index = _find_header(head, keys)
    header, body = head[index][1], head[index + 1 :]
    if body and all(len(cells) == len(header) + 1 and cells[0].isdecimal() for _, cells in body):
        header = ["", *header]  # R gives its row names no header.
    headers = _unique_headers(header)
    return headers, _cells_by_header(path, chain(body, records), headers, header)


def _nonempty(records: Iterable[Record]) -> Iterator[Record]:
    for line, raw in records:
        if any(cells := [cell.strip() for cell in raw]):
            yield line, cells


def _best_sheet(path: Path, keys: Mapping[str, str]) -> Iterator[Record]:
    """Return the rows of the sheet whose header names the most roles."""
    sheets = [(list(islice(rows, _HEAD_ROWS)), rows) for rows in map(_nonempty, sheet_records(path))]
    sheets = [sheet for sheet in sheets if sheet[0]]
    if not sheets:
        return iter(())
    n_roles = [_find_header(head, keys)[0] for head, _ in sheets]
    head, rest = sheets[n_roles.index(max(n_roles))]
    if n_roles.count(max(n_roles)) > 1:
        log.warning("%s: several sheets could be meant, and only the first of them is read.", path)
    # A sheet leaves out the empty cells at a row's end.
    width = max(len(cells) for _, cells in head)
    return ((line, cells + [""] * (width - len(cells))) for line, cells in chain(head, rest))


def _best_dialect(path: Path, format: str, encoding: str, keys: Mapping[str, str]) -> Iterator[Record]:
    """Return the rows of a delimited file, in the dialect that reads its first lines best."""
    lines = read_lines(path, encoding)
    first, size = [], 0
    for number, line in lines:
        first.append((number, line))
        size += len(line)
        if len(first) >= 5 * _HEAD_ROWS or size > _HEAD_CHARACTERS:
            break
    best = max(dialects(f".{format}"), key=lambda dialect: _dialect_score(dialect, path, first, keys))
    return _unguarded(best.records(path, chain(first, lines)))


def _unguarded(records: Iterable[Record]) -> Iterator[Record]:
    """Do what `_nonempty` does, and remove the apostrophes that keep a spreadsheet from running a cell."""
    for line, raw in records:
        if any(cells := [(unguard(cell) if cell[:1] == "'" else cell).strip() for cell in raw]):
            yield line, cells


def _dialect_score(dialect: Dialect, path: Path, lines: Lines, keys: Mapping[str, str]) -> tuple[int, ...]:
    """Score how well a dialect reads the first lines: by the number of roles found, then tie-breakers."""
    head: list[Record] = []
    try:
        head.extend(islice(_nonempty(dialect.records(path, lines)), _HEAD_ROWS))
    except NcdbError:
        # With the standard quote character, the error is in the file, and reading the rows will report it.
        head = head if dialect.quote == '"' else []
    if not head:
        return (-1,)
    n_roles, index = _find_header(head, keys)
    width, *widths = (len(cells) for _, cells in head[index:])
    if width == 1 and re.search(r"[,;|\t]", head[index][1][0]):
        n_roles = 0  # Left in one piece, "compound,mean" would pass for the header compound_mean.
    is_even = width > 1 and widths.count(width) >= len(widths) / 2 and not dialect.then_spaces
    all_fit = not any(any(cells[width:]) for _, cells in head[index:])
    # Any list can be split at spaces, so this needs more evidence: "head hunter" is not a header.
    if dialect.delimiter == " " and not starts_with_quoted_words(lines):
        is_header = n_roles > 1 and not index and not any("\t" in cell for cell in head[0][1])
        return (n_roles if is_header and is_even and all_fit else -1,)
    leaves_quotes = any(unguard(cell).startswith("'") for cell in head[index][1])
    is_from_r = dialect.delimiter == " " and is_even
    # In a file without a header, "flea market;1,5" also has two cells if it is split at the comma.
    if dialect.delimiter == "," and not n_roles:
        is_even &= sum(bool(_DECIMAL_COMMA.search(line)) for _, line in lines) <= len(head) / 2
    return n_roles, is_even and not n_roles, all_fit, not leaves_quotes, is_from_r


def _find_header(head: Sequence[Record], keys: Mapping[str, str]) -> tuple[int, int]:
    """Return the number of roles that the header names, and the index of the header row."""
    counts = [
        len({keys.get(header_key(cell)) for cell in cells if len(cell) < 200} - {None}) for _, cells in head
    ]
    widths = [sum(map(bool, cells)) for _, cells in head]
    usual = Counter(widths).most_common(1)[0][0]
    # A title is narrower than the table.
    is_wide = [width >= min(usual, 2) for width in widths]
    for index in range(is_wide.index(True) + 1, len(head)):
        # A cell such as "head" or "text" is data if it is beside a number, or far down a list.
        is_entry = any(map(_DECIMAL.fullmatch, head[index][1])) or (widths[index] == 1 and index >= 5)
        if is_entry and counts[index] < 3:
            counts[index] = 0
    index = max(range(len(head)), key=lambda index: (counts[index], is_wide[index], -index))
    return counts[index], index


def _unique_headers(header: Sequence[str]) -> tuple[str, ...]:
    headers: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell or f"column_{number}"
        headers[f"{name} ({number})" if name in headers else name] = None
    return tuple(headers)


def _cells_by_header(
    path: Path, records: Iterable[Record], headers: tuple[str, ...], header: list[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    width = len(headers)
    for line, cells in records:
        if len(cells) != width:
            if any(cells[width:]):
                raise NcdbError(
                    f"{path}, line {line}: found {len(cells)} cells in a table of {width} columns. "
                    "Put a cell that holds the separator in double quotes."
                )
            cells = (cells + [""] * width)[:width]
        if cells != header:  # Concatenated files repeat the header.
            yield line, dict(zip(headers, cells, strict=True))


def find_columns(
    path: Readable, headers: Sequence[str], roles: Roles, chosen: Mapping[str, str] = {}
) -> dict[str, str]:
    """Return the header of each role that has a column. The user's choices take precedence."""
    names = _names(roles, chosen)
    found: dict[str, str] = {}
    by_key: dict[str, list[str]] = defaultdict(list)
    for header in headers:
        by_key[header_key(header)].append(header)
    for role in sorted(names, key=lambda role: role not in chosen):
        for name in names[role]:
            free = [h for h in by_key[header_key(name)] if role in chosen or h not in found.values()]
            same = [name] if name in free else free
            if same and any(re.fullmatch(rf"{re.escape(same[0])} \(\d+\)", header) for header in headers):
                same.append(same[0])
            if len(same) > 1:
                raise NcdbError(f"{path}: two columns are called {shorten(same[0])}. Rename one of them.")
            if same:
                found[role] = same[0]
                break
        number = chosen.get(role, "")
        if role not in found and number.isdecimal() and 0 < int(number) <= len(headers):
            found[role] = headers[int(number) - 1]
    return found
