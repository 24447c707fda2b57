"""Lays a table out for LaTeX, so that it fits a page with no package but booktabs."""

import re
import textwrap
import unicodedata

Row = list[str]

# Methods' names often have these. Unicode spells lambda without its b.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # After \\ they would be its arguments.
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    | dict.fromkeys(map(chr, range(32)), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "−": "$-$",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
    }
)
_LINES_PER_PAGE = 30
# This includes the gaps between columns. The template chooses the largest font in which a line fits.
_CHARACTERS_PER_LINE = 88
_NARROWEST_TEXT = 12
_EM_PER_CHARACTER = 0.55


def escape(text: str, unbroken: int = 14) -> str:
    """Escape text for LaTeX. A line may break after a |, and inside a word after `unbroken` characters."""
    chunks = re.sub(rf"\||[^\s|]{{{unbroken}}}(?=\S{{4}})", "\\g<0>\0", text.replace("\0", " ")).split("\0")
    return r"\allowbreak{}".join(chunk.translate(_ESCAPES) for chunk in chunks)


def lay_out(headings: Row, rows: list[Row], is_number: list[bool]) -> tuple[Row, list[list[Row]]]:
    """Return the headings and the rows of each page. The widest columns of text are wrapped to fit a line."""
    longest = [
        max(map(len, [*heading.split(), *(row[place] for row in rows), ""]))
        for place, heading in enumerate(headings)
    ]

    def widths_within(limit: int) -> list[int]:
        return [
            width if number else min(width, limit) for width, number in zip(longest, is_number, strict=True)
        ]

    room = _CHARACTERS_PER_LINE - 2 * len(headings)
    fitting = (limit for limit in range(room, _NARROWEST_TEXT, -1) if sum(widths_within(limit)) <= room)
    widths = widths_within(next(fitting, _NARROWEST_TEXT))
    pages: list[list[Row]] = [[]]
    n_lines = 0
    for row in rows:
        height = max(len(textwrap.wrap(text, width)) or 1 for text, width in zip(row, widths, strict=True))
        if (n_lines := n_lines + height) > _LINES_PER_PAGE and pages[-1]:
            pages.append([])
            n_lines = height
        pages[-1].append(list(map(_cell, row, widths)))
    return list(map(_heading, headings, widths, is_number)), pages


def _cell(text: str, width: int) -> str:
    if len(text) <= width:
        return text.translate(_ESCAPES)
    return rf"\parbox[t]{{{width * _EM_PER_CHARACTER:.1f}em}}{{\raggedright {escape(text)}\strut}}"


def _heading(text: str, width: int, is_number: bool) -> str:
    lines = [line.translate(_ESCAPES) for line in textwrap.wrap(text, max(width, 6), break_long_words=False)]
    if len(lines) < 2:
        return "".join(lines)
    return rf"\shortstack[{'r' if is_number else 'l'}]{{" + r"\\".join(lines) + "}"
