"""Splits delimited text into cells, in each of the ways that people's files are written."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.text import MAX_LINE, too_long

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

Lines = Iterable[tuple[int, str]]

_LOOK_AHEAD = 200
_QUOTED = re.compile(r'\s*"((?:[^"]++|"")*+)"\s*')
_CELL = r'(?: *"(?:[^"]++|"")*+" *|[^"\t\n]*+)'
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\n])')
_QUOTED_ROWS = re.compile(rf'(?:{_CELL}[\t\n])*+(?:"(?:[^"]++|"")*+)?')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    then_spaces: bool = False
    """A tab after the first cell and spaces between the others, as in Reddy et al.'s ratings."""

    def records(self, path: Path, lines: Lines) -> Iterator[Record]:
        if self.then_spaces:
            parts = ((number, line.partition("\t")) for number, line in lines)
            return ((number, [first, *others.split()]) for number, (first, _, others) in parts)
        if self.delimiter == "\t":
            return self._tab_records(path, iter(lines))
        return self._quoted_records(path, iter(lines))

    def _quoted_records(self, path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        for number, line in lines:
            if self.quote not in line:
                yield number, line.split(self.delimiter)
                continue
            if line.endswith(" ") and line.count(self.quote) % 2 == 0:
                line = line.rstrip(" ")  # The reader refuses spaces after a closing quote.
            # The reader draws further lines only while a quoted cell is open.
            source = (text + "\n" for _, text in chain([(number, line)], lines))
            reader = csv.reader(
                source, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True, strict=True
            )
            try:
                yield number, next(reader)
            except csv.Error as error:
                advice = "Close the quote, and write each quote inside such a cell twice."
                if "limit" in str(error):
                    raise too_long(path, number, "a quoted cell", advice) from error
                problem = f"a cell opens with {self.quote} and does not end with one"
                raise NcdbError(f"{path}, line {number}: {problem}. {advice}") from error

    def _tab_records(self, path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[Record]:
        """Most TSV has no quoting, so that a quote is part of the sentence; R, pandas and Excel do quote."""
        width = 0
        for number, line in lines:
            if '"' not in line:
                cells = line.split("\t")
                width = max(width, len(cells))
                yield number, cells
                continue
            ahead = [(number, line), *islice(lines, _LOOK_AHEAD)]
            texts = [text for _, text in ahead]
            is_header = width < min(2, line.count("\t") + 1) and _is_quoted_header(line)
            if not _QUOTED_ROWS.fullmatch("\n".join(texts) + "\n"):
                for number, line in chain(ahead, lines):
                    cells = line.split("\t")
                    yield number, [unquote(cell) for cell in cells] if is_header else cells
            elif is_header or _shows_quoting(texts, width):
                yield from self._quoted_records(path, chain(ahead, lines))
            else:
                yield from ((number, line.split("\t")) for number, line in ahead)


def unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _is_quoted_header(line: str) -> bool:
    return all(_QUOTED.fullmatch(cell) and len(cell.split()) <= 3 for cell in line.split("\t") if cell)


def _shows_quoting(lines: list[str], width: int) -> bool:
    """Whether quotes that all could be a program's are more than the odd sentence of direct speech."""
    text = "\n".join(lines)
    quoted = [cell[1:-1] for cell in _QUOTED_CELL.findall(text)]
    is_ragged = any(line.count("\t") + 1 != width for line in lines if line)
    if any('""' in cell or (is_ragged and ("\n" in cell or "\t" in cell)) for cell in quoted):
        return True
    # Excel quotes just the cells that hold a comma.
    return len(quoted) > 1 and all("," in cell for cell in quoted) and "," not in _QUOTED_CELL.sub("", text)


def dialects(ending: str) -> list[Dialect]:
    """The ways to try, the likeliest for this file ending first."""
    quoted = [Dialect(delimiter, quote) for quote in "\"'" for delimiter in ",;|"]
    tabs = Dialect("\t")
    return [*([*quoted, tabs] if ending == ".csv" else [tabs, *quoted]), Dialect("\t", then_spaces=True)]
