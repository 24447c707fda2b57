"""Splits delimited text into cells, in the dialects of CSV and TSV that common tools write."""

# This does not use a sniffer. Of 62 delimited files from the tests, DuckDB 2.0 misreads 9 and CleverCSV 0.8
# misreads 10. Both fail on Reddy et al.'s ratings and on direct speech in TSV, DuckDB also on R's
# write.table, and CleverCSV splits a plain list of compounds at its spaces.

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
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
_BACKSLASHED = re.compile(r'\s*"((?:[^"\\]++|\\.)*+)"\s*')
_ESCAPE = re.compile(r'\\([\\"])')
_QUOTED_WORDS = re.compile(r'"[^"\t]{0,60}+"(?: +"[^"\t]{0,60}+")*+ *')
_CELL = r'(?: *"(?:[^"]++|"")*+" *|[^"\t\n]*+)'
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\n])')
_QUOTED_ROWS = re.compile(rf'(?:{_CELL}[\t\n])*+(?:"(?:[^"]++|"")*+)?')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    then_spaces: bool = False
    """Whether a tab follows the first cell and spaces separate the rest, as in Reddy et al.'s ratings."""

    def records(self, path: Path, lines: Lines) -> Iterator[Record]:
        if self.then_spaces:
            parts = ((number, line.partition("\t")) for number, line in lines)
            return ((number, [first, *others.split()]) for number, (first, _, others) in parts)
        if self.delimiter == "\t":
            return self._tab_records(path, iter(lines))
        if self.delimiter == " ":
            return self._spaced_records(path, lines)
        return self._quoted_records(path, iter(lines))

    def _spaced_records(self, path: Path, lines: Lines) -> Iterator[Record]:
        """Read space-separated cells as R's write.table writes them, with no header over the row names."""
        records = self._quoted_records(path, ((n, text) for n, line in lines if (text := line.strip())))
        first = list(islice(records, 2))
        if len(first) == 2 and len(first[1][1]) == len(first[0][1]) + 1:
            first[0][1].insert(0, "")
        yield from chain(first, records)

    def _quoted_records(self, path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        has_backslashes = False

        def standardised(line: str, opening: str) -> str:
            nonlocal has_backslashes
            if "\\" in line:
                has_backslashes = has_backslashes or self._needs_backslashes(opening + line)
            return (_double_quotes(line) if has_backslashes else line) + "\n"

        for number, line in lines:
            if self.quote not in line:
                yield number, line.split(None if self.delimiter == " " else self.delimiter)
                continue
            if line.endswith(" ") and line.count(self.quote) % 2 == 0:
                line = line.rstrip(" ")  # csv.reader rejects spaces after a closing quote.
            try:
                # csv.reader consumes further lines only while a quoted cell is open.
                following = (standardised(text, '"') for _, text in lines)
                yield number, self._cells(chain([standardised(line, "")], following))
            except csv.Error as error:
                advice = "Close the quote, and write each quote inside such a cell twice."
                if "limit" in str(error):
                    raise too_long(path, number, "a quoted cell", advice) from error
                problem = f"a cell opens with {self.quote} and does not end with one"
                raise NcdbError(f"{path}, line {number}: {problem}. {advice}") from error

    def _cells(self, lines: Iterable[str]) -> list[str]:
        return next(
            csv.reader(
                lines, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True, strict=True
            )
        )

    def _needs_backslashes(self, line: str) -> bool:
        r"""Say whether the line parses better with \" as an escaped quote, as R, Spark and MySQL write it."""

        def badness(text: str) -> tuple[int, int]:
            for n_open, source in enumerate([[text], [text, '"']]):
                with suppress(csv.Error):
                    return n_open, len(self._cells(source))
            return 2, 0

        return self.quote == '"' and '\\"' in line and badness(_double_quotes(line)) < badness(line)

    def _tab_records(self, path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[Record]:
        """Read TSV, deciding from the lines after a quote whether the file quotes its cells.

        Most TSV has no quoting, so a quote is part of the sentence. R, pandas and Excel do quote cells.
        """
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
    if '"' not in cell:
        return cell
    if quoted := _QUOTED.fullmatch(cell):
        return quoted[1].replace('""', '"')
    return _ESCAPE.sub(r"\1", quoted[1]) if (quoted := _BACKSLASHED.fullmatch(cell)) else cell


def _double_quotes(line: str) -> str:
    """Rewrite quotes that are escaped with a backslash as the doubled quotes of standard CSV."""
    return _ESCAPE.sub(lambda escape: escape[1].replace('"', '""'), line)


def starts_with_quoted_words(lines: Lines) -> bool:
    first, second, *_ = *islice((line for _, line in lines if line.strip()), 2), "", ""
    return bool(_QUOTED_WORDS.fullmatch(first)) and '" "' in f"{first}\n{second}"


def _is_quoted_header(line: str) -> bool:
    return all(_QUOTED.fullmatch(cell) and len(cell.split()) <= 3 for cell in line.split("\t") if cell)


def _shows_quoting(lines: list[str], width: int) -> bool:
    """Say whether the quotes in these lines were added by a program, and are not direct speech."""
    text = "\n".join(lines)
    quoted = [cell[1:-1] for cell in _QUOTED_CELL.findall(text)]
    is_ragged = any(line.count("\t") + 1 != width for line in lines if line)
    if any('""' in cell or (is_ragged and ("\n" in cell or "\t" in cell)) for cell in quoted):
        return True
    if "\t" in text and len(lines) > 1 and not _QUOTED_CELL.sub("", text).strip():
        return True
    # Excel quotes just the cells that hold a comma.
    return len(quoted) > 1 and all("," in cell for cell in quoted) and "," not in _QUOTED_CELL.sub("", text)


def dialects(ending: str) -> list[Dialect]:
    """Return the dialects to try, starting with the likeliest for this file ending."""
    quoted = [Dialect(delimiter, quote) for quote in "\"'" for delimiter in ",;|"]
    tabs = Dialect("\t")
    others = [Dialect("\t", then_spaces=True), Dialect(" ")]
    return [*([*quoted, tabs] if ending == ".csv" else [tabs, *quoted]), *others]
