"""Keeps compounds that would only clutter the list of the least literal from being scored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ncdb.finding.counting import FIRST
from ncdb.finding.uses import Rejection, Use
from ncdb.inputs.compounds import fold
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound
from ncdb.languages import Language
from ncdb.languages.base import FindingRules

_MIN_LOWER_CASE_SHARE = 0.25
"""Below this, the compound's score would be that of a name, and names look idiomatic."""


@dataclass(frozen=True)
class EntryJudge:
    """Judges compounds in turn. Of the forms of one word, it keeps the first."""

    language: Language
    rules: FindingRules
    matching: Matching
    _seen: set[str] = field(default_factory=set)

    def judge(self, compound: Compound, uses: Sequence[Use]) -> Compound | Rejection:
        n_lower_case = sum(use.words[1].islower() for use in uses)
        if not self.language.capitalises_nouns and n_lower_case < _MIN_LOWER_CASE_SHARE * len(uses):
            return Rejection.CLUTTER
        name = fold(compound.name)
        if " " in name and any(map(self._follows_degree_word, uses)):
            return Rejection.CLUTTER
        forms = {re.sub("[ -]", "", name) if self.matching.spellings else name}
        # Only a closed compound is derived as a whole: a police officer is no form of a police office.
        if name.isalpha() and self.matching.plurals:
            forms.add(re.sub(f"(?:{self.rules.derived_endings})$", "", name))
        if forms & self._seen:
            return Rejection.CLUTTER
        self._seen.update(forms)
        return compound

    def _follows_degree_word(self, use: Use) -> bool:
        """Only a free phrase can be graded: a very small number, but not a very hot dog."""
        before = " ".join(token.word.lower() for token in use.tokens[:FIRST])
        return bool(self.rules.degree_words and re.search(rf"\b(?:{self.rules.degree_words})$", before))
