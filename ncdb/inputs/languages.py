"""One code for each language."""

import re

from ncdb.errors import NcdbError


def language_code(text: str) -> str:
    """de, for DE, de-AT, deu and ger."""
    if not (code := re.fullmatch(r"([a-z]{2,3})([-_.]\w+)*", text.lower())):
        raise NcdbError(f"{text!r} is not a language code, such as en, de or pt")
    if len(code[1]) == 2:
        return code[1]
    from langcodes import standardize_tag

    return standardize_tag(code[1], macro=True).partition("-")[0]
