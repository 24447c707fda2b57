"""Declares an option once, for both a Python keyword and its flag on the command line.

An option is a parameter or a dataclass field that is annotated with an `Option`:

    seed: Annotated[int, Option("Set the random seed.", "N", parse=whole_number(0))] = 0
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ncdb.errors import NcdbError


@dataclass(frozen=True)
class Option:
    help: str
    """Whole sentences, starting with a verb. The command line adds one that gives the default value."""
    metavar: str | None = None
    choices: Collection[str] = ()
    parse: Callable[[Any], Any] | None = None
    """Checks a value and returns its standard form. It takes a flag's text, and also its own result."""
    group: str | None = None
    """The heading under which --help lists the flag."""
    flag: str | None = None
    """The name on the command line, if that is not the keyword's. Without dashes, it is positional."""
    is_repeatable: bool = False
    """Whether the flag takes several values. With a metavar such as NAME=FILE, the keyword is a dict."""

    def check(self, keyword: str, value: Any) -> Any:
        """Return the standard form of a keyword's value, or raise an error that names the keyword."""
        if self.choices:
            is_list = self.is_repeatable and isinstance(value, Iterable) and not isinstance(value, str)
            value = list(value) if is_list else value
            for item in value if is_list else [value]:
                if item not in list(self.choices):
                    raise NcdbError(f"{keyword} is {item!r}. Make it one of {', '.join(self.choices)}.")
        try:
            return self.parse(value) if self.parse else value
        except NcdbError as error:
            raise NcdbError(f"{keyword}: {error}") from None


def option_of(parameter: inspect.Parameter) -> Option | None:
    notes = getattr(parameter.annotation, "__metadata__", ())
    return next((note for note in notes if isinstance(note, Option)), None)


def whole_number(lowest: int, highest: int = 2**31 - 1) -> Callable[[Any], int]:
    """Return a parser for whole numbers in this range."""

    def parse(value: Any) -> int:
        text = str(value)
        if not (text.isdecimal() and len(text) < 30 and lowest <= int(text) <= highest):
            raise NcdbError(f"{value!r} is not a whole number from {lowest} to {highest:,}")
        return int(text)

    return parse
