"""Works out what a column of ratings or scores is for, where its header does not say."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from ncdb.errors import NcdbError
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.answers import is_number, is_numeric
from ncdb.inputs.tables.reader import Roles, Row, Table, header_key, is_missing, read_table

log = logging.getLogger(__name__)

_ID = re.compile(r"(?i:(context|sentence|sent|data|item|.*[\W_])?id)|.*[a-z]I[Dd]")
_INDEX = re.compile(r"column1|unnamed0|index|idx|indexlevel0|row|line|no|nr|#")
_N_INSPECTED = 200
_MAX_WORDS = 4


def is_id(header: str) -> bool:
    return bool(_ID.fullmatch(header))


def peek(table: Table) -> tuple[Table, list[Row]]:
    """Return the table with all of its rows still to be read, and its first rows."""
    head = list(islice(table.rows, _N_INSPECTED))
    return replace(table, rows=chain(head, table.rows)), head


def with_columns(table: Table, columns: Mapping[str, str]) -> Table:
    """Return the table with other roles for its columns."""
    if columns == table.columns:
        return table
    return replace(table, columns=columns, rows=(replace(row, columns=columns) for row in table.rows))


def measurements(table: Table, head: Sequence[Row], *, or_words: bool = False) -> list[str]:
    """Return the headers of the numeric columns that have no role, and are neither ids nor row numbers."""

    def numbers_rows(header: str) -> bool:
        cells = (row.cells.get(header, "") for row in head)
        return bool(_INDEX.fullmatch(header_key(header))) and all(map(str.isdecimal, filter(None, cells)))

    free = (header for header in table.headers if header not in table.columns.values())
    return [h for h in free if is_numeric(head, h, or_words=or_words) and not (is_id(h) or numbers_rows(h))]


def read_named_numbers(
    path: Readable, roles: Roles, columns: Mapping[str, str], encoding: str, number_role: str
) -> Table:
    """Open a table of compounds and numbers, which may lack a header.

    Without a header, the only column that can hold the compounds is theirs, and the only column of numbers
    gets `number_role`.
    """
    table = read_table(path, roles, columns=columns, encoding=encoding)
    if "compound" in table.columns and not any(map(str.isdecimal, columns.values())):
        return table
    table, head = peek(table)
    lines = (
        [table.headers[0], *(row.cells.get(table.headers[0], "") for row in head)]
        if len(table.headers) == 1
        else []
    )
    if not table.columns and sum(map(_ends_with_number, lines)) > len(lines) / 2:
        table, head = peek(_split_at_last_space(read_table(path, roles, encoding=encoding, has_header=False)))
    elif not table.columns and _is_data(table.headers, head):
        table, head = peek(read_table(path, roles, encoding=encoding, has_header=False))
    if not all(header.startswith("column_") for header in table.headers):
        return table
    found, numbers = dict(table.columns), measurements(table, head, or_words=True)
    names = [h for h in table.headers if h not in found.values() and _could_be_names(head, h)]
    if len(names) == 1 and found.keys().isdisjoint(["modifier", "head"]):
        found.setdefault("compound", names[0])
    if columns or not head:
        return with_columns(table, found)
    if not found or len(numbers) != 1:
        raise NcdbError(
            f"{path} has no header, and its columns cannot be told apart. Add a header, or give their "
            f"numbers, as in --column compound=1 --column {number_role}=2."
        )
    found[number_role] = numbers[0]
    places = (f"{role}={table.headers.index(header) + 1}" for role, header in found.items())
    log.info("%s has no header, and is read as with --column %s.", path, " --column ".join(places))
    return with_columns(table, found)


def _ends_with_number(line: str) -> bool:
    return " " in line and is_number(line.rpartition(" ")[2])


def _split_at_last_space(table: Table) -> Table:
    """Return a table of one column, with lines such as "flea market 1.5", as a table of two."""
    headers = ("column_1", "column_2")

    def split(row: Row) -> Row:
        if not _ends_with_number(line := row.cells.get(headers[0], "")):
            raise row.error("this line does not end with a number, as the others do. Correct or remove it.")
        return replace(row, cells=dict(zip(headers, line.rsplit(maxsplit=1), strict=True)))

    return replace(table, headers=headers, rows=map(split, table.rows))


def _is_data(headers: Sequence[str], head: Sequence[Row]) -> bool:
    """Say whether the line that was taken for the header is like the rows below it."""
    numeric = [header for header in headers if is_numeric(head, header)] if head else headers[1:]
    # A repeated header has its column's number after it.
    cells = [re.sub(r" \(\d+\)$", "", header) for header in numeric]
    return any(is_number(cell) or is_missing(cell) for cell in cells) and not all(map(is_number, headers))


def _could_be_names(head: Sequence[Row], header: str) -> bool:
    """Say whether a column has short texts that mostly differ, unlike numbers, sentences and categories."""
    cells = {cell for row in head if 0 < len((cell := row.cells.get(header, "")).split()) <= _MAX_WORDS}
    return len(cells) > len(head) / 2 and not is_numeric(head, header, or_words=True)


def share_columns(
    columns: Mapping[str, str], files: Sequence[tuple[Readable, Roles]], encoding: str
) -> list[dict[str, str]]:
    """Divide the user's choices of --column among several files, and return those for each file.

    A header is for every file that has it, and a column's number is for every file without a known header.
    A choice that suits no file goes to the first one with that role, whose reader then reports it.
    """
    known = dict.fromkeys(role for _, roles in files for role in roles)
    if unknown := [role for role in columns if role not in known]:
        raise NcdbError(f"--column {unknown[0]}=…: no such role. The roles are {', '.join(known)}.")
    shares: list[dict[str, str]] = [{} for _ in files]
    for (path, roles), share in zip(files, shares, strict=True) if columns and files[1:] else ():
        own = {role: header for role, header in columns.items() if role in roles}
        named = {role: [header] for role, header in own.items() if not header.isdecimal()}
        table = read_table(path, {**roles, **{f"chosen {r}": h for r, h in named.items()}}, encoding=encoding)
        headers = set(map(header_key, table.headers))
        for role, header in own.items():
            if not table.columns if header.isdecimal() else header_key(header) in headers:
                share[role] = header
    for role, header in columns.items():
        if not any(role in share for share in shares):
            shares[next(i for i, (_, roles) in enumerate(files) if role in roles)][role] = header
    return shares
