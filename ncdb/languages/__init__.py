"""What ncdb knows about each language.

To add a language, write a file that is named after its code and defines `LANGUAGE`, and list the code below.
Every command imports this package, so dictionaries and taggers load only on first use.
"""

import re
from importlib import import_module

from ncdb.errors import NcdbError
from ncdb.languages.base import Language

__all__ = ["DEFAULT_LANGUAGE", "LANGUAGES", "Language", "get_language", "language_code"]

_CODES = ("en", "de", "es", "fr", "it", "lb", "nl", "pt")

LANGUAGES: dict[str, Language] = {code: import_module(f"{__name__}.{code}").LANGUAGE for code in _CODES}
"""The languages by code. Where several are tried in turn, they are tried in this order."""

DEFAULT_LANGUAGE = "en"
"""The code that is assumed without --language, where there is no text to identify."""


def get_language(code: str) -> Language:
    """Return the language with this standard code, or a record of defaults if it has no file."""
    return LANGUAGES.get(code) or Language(code=code, name=code)


def language_code(text: str) -> str:
    """Return the standard form of a language code: "de" for DE, de-AT, deu and ger."""
    if not (code := re.fullmatch(r"([a-z]{2,3})([-_.]\w+)*", text.lower())):
        raise NcdbError(f"{text!r} is not a language code, such as en, de or pt")
    if len(code[1]) == 2:
        return code[1]
    from langcodes import standardize_tag

    return standardize_tag(code[1], macro=True).partition("-")[0]
