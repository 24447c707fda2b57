"""The leading adjectives of the languages whose heads come first. Prefer `Language.head_first`."""

from ncdb.languages import LANGUAGES

LEADING_ADJECTIVES = {code: known.leading_adjectives for code, known in LANGUAGES.items() if known.head_first}
