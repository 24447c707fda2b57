"""The codes of the languages that have plural rules. Prefer `Language.has_plurals`."""

from ncdb import languages

LANGUAGES = tuple(code for code, language in languages.LANGUAGES.items() if language.has_plurals)
