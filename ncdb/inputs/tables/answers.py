"""Reads ratings and scores as people and language models give them: 4.5/5, "Score: 3" or "literal"."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ncdb.errors import NcdbError
from ncdb.inputs.sources import position
from ncdb.inputs.tables.reader import Row, header_key, is_missing
from ncdb.inputs.text import list_some, shorten

log = logging.getLogger(__name__)

_WORDS = {
    **dict.fromkeys(["literal", "compositional", "nonidiomatic", "true", "yes"], "1"),
    **dict.fromkeys(["idiomatic", "figurative", "nonliteral", "noncompositional", "false", "no"], "0"),
}
_MARKS = str.maketrans("*_`\"'“”{}[]\n", " " * 12)
_NUMBER = r"\d{1,20}(?:[.,]\d+)?"
_ANSWER = re.compile(
    r"(?:(?:[a-z]+ ){0,2}(?:score|rating|answer|label|compositionality|literalness) ?[:=] ?)?"
    rf"(?P<number>[-+]?{_NUMBER})(?: ?(?:/|out of) ?(?P<top>{_NUMBER}))?"
    # A survey tool writes a point of the scale with its caption: 5 (very literal), or 1 - not at all.
    r"(?: ?\([a-z ]{1,40}\)| [-–=] [a-z ]{1,40})? ?\.?",
    re.IGNORECASE,
)
_CODE = re.compile(r"(-9|-?(?:9{2,}[78]?|9[78]|7{2,}|8{2,}))(?:[.,]0+)?")
_MIN_PROSE_WORDS = 3


def is_numeric(rows: Sequence[Row], header: str, *, or_words: bool = False) -> bool:
    """Say whether most of a column's values are numbers, or with `or_words`, words such as "literal"."""
    cells = [cell for row in rows if not is_missing(cell := row.cells.get(header, ""))]
    return (
        sum(is_number(cell) or (or_words and header_key(cell) in _WORDS) for cell in cells) > len(cells) / 2
    )


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?", cell) or _match(cell))


def plain_numbers(rows: Iterable[Row], roles: Collection[str]) -> Iterator[Row]:
    """Yield the rows, with a plain number or an empty cell for each of these roles.

    Each column is checked as a whole after the last row, so the caller must read to the end.
    """
    columns = {role: _Column(role) for role in roles}
    for row in rows:
        changed = {row.columns[role]: text for role in roles if (text := columns[role].read(row)) is not None}
        yield replace(row, cells={**row.cells, **changed}) if changed else row
    for column in columns.values():
        column.check()


def _match(cell: str) -> re.Match[str] | None:
    return _ANSWER.fullmatch(" ".join(cell.translate(_MARKS).split()))


@dataclass
class _Column:
    """Remembers enough of a column's answers to tell whether they are on one scale."""

    role: str
    values: set[float] = field(default_factory=set)
    codes: dict[float, Row] = field(default_factory=dict)
    """The first row with each number that surveys use for a missing answer."""
    top: tuple[float, Row] | None = None
    """The 5 of 4/5, and the first row that has it."""
    first_word: Row | None = None
    prose: list[Row] = field(default_factory=list)

    def read(self, row: Row) -> str | None:
        """Return the text that is to replace the row's cell, or None if the cell can stay."""
        text, plain = row.text(self.role), None
        try:
            value = row.number(self.role)
        except NcdbError:
            if (plain := self._plain(row)) is None:
                raise
            value = float(plain) if plain else None
        if value is not None and _CODE.fullmatch(text.replace("−", "-")):
            self.codes.setdefault(value, row)
        elif value is not None:
            self.values.add(value)
        return plain

    def _plain(self, row: Row) -> str | None:
        text = row.text(self.role)
        if word := _WORDS.get(header_key(text)):
            self.first_word = self.first_word or row
            return word
        if answer := _match(text):
            if answer["top"]:
                top = float(answer["top"].replace(",", "."))
                self.top = self.top or (top, row)
                if top != self.top[0]:
                    earlier = f"{position(row.path, self.top[1].line)} is out of {self.top[0]:g}"
                    raise self._error(row, f"is out of {top:g}, but {earlier}. Use one scale.")
            return answer["number"].replace(",", ".")
        if len(re.findall(r"[^\W\d]+", text)) >= _MIN_PROSE_WORDS:
            self.prose.append(row)
            return ""
        return None

    def check(self) -> None:
        if self.first_word and not {*self.values, *self.codes} <= {0, 1}:
            raise self._error(self.first_word, "is not a number, unlike other cells. Correct it.")
        for code, row in self.codes.items() if self.values else ():
            low, high = min(self.values), max(self.values)
            if code < 0 <= low or abs(code) > 5 * max(-low, high, 1):
                raise self._error(
                    row,
                    f"is far outside the other values ({low:g} to {high:g}). "
                    "If it stands for no answer, leave such cells empty.",
                )
        if self.prose:
            first = self.prose[0]
            if not (self.values or self.codes):
                raise self._error(
                    first,
                    "is not a number. "
                    "Write the number alone, since ncdb does not pick one out of a sentence.",
                )
            log.warning(
                "%s: no value is read from %s, where column %s has a sentence instead of a number.",
                first.path,
                list_some([position(row.path, row.line) for row in self.prose], 10),
                shorten(first.columns[self.role]),
            )

    def _error(self, row: Row, problem: str) -> NcdbError:
        cell, header = shorten(row.text(self.role)), shorten(row.columns[self.role])
        return row.error(f"{cell} in column {header} {problem}")
