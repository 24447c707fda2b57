"""Keeps compounds that would only clutter the list of the least literal from being scored."""

import re
from collections.abc import Sequence

from ncdb.finding.uses import Rejection, Use
from ncdb.finding.windows import FIRST
from ncdb.finding.words import language_and_rules
from ncdb.inputs.compounds import fold
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound

_MIN_LOWER_CASE_SHARE = 0.25
"""Below this, the compound's score would be that of a name, and names look idiomatic."""


def entry_forms(
    compound: Compound, uses: Sequence[Use], code: str, matching: Matching
) -> set[str] | Rejection:
    """Return the forms that mark later candidates as variants of this one, or the reason to reject it."""
    language, rules = language_and_rules(code)
    n_lower_case = sum(use.words[1].islower() for use in uses)
    if not language.capitalises_nouns and n_lower_case < _MIN_LOWER_CASE_SHARE * len(uses):
        return Rejection.CLUTTER
    name = fold(compound.name)
    if " " in name and any(_follows_degree_word(use, rules.degree_words) for use in uses):
        return Rejection.CLUTTER
    forms = {re.sub("[ -]", "", name) if matching.spellings else name}
    # Only a closed compound is derived as a whole: a police officer is no form of a police office.
    if name.isalpha() and matching.plurals:
        forms.add(re.sub(f"(?:{rules.derived_endings})$", "", name))
    return forms


def _follows_degree_word(use: Use, degree_words: str) -> bool:
    """Say whether a word such as "very" comes first. That fits "small number", but not "hot dog"."""
    before = " ".join(token.word.lower() for token in use.tokens[:FIRST])
    return bool(degree_words and re.search(rf"\b(?:{degree_words})$", before))
