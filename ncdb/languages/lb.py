"""Luxembourgish."""

from ncdb.languages.base import Language

LANGUAGE = Language(code="lb", name="Luxembourgish", capitalises_nouns=True, closes_compounds=True)
