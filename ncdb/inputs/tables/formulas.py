"""Keep a spreadsheet from running the text in a CSV or TSV file as a formula.

A spreadsheet takes a cell that starts with `=`, `+`, `-` or `@` for a formula, unless an apostrophe
comes first. ncdb adds that apostrophe when it writes a table and removes it when it reads one.
"""

from __future__ import annotations

import re

# Apostrophes that are already there count too, so that `unguard` restores every text exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def guard(text: str) -> str:
    """Return the text, with an apostrophe in front if a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """Return the text as it was before `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
