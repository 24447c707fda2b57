"""Decides whether a frequent word is a closed noun compound.

The splitter assumes that its word is a compound. Most words in a corpus are not, so stricter tests are added.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ncdb.finding.accidents import plausibility
from ncdb.finding.tagging import CoarseTagger, Pos
from ncdb.finding.uses import Rejection, Use, is_mostly_name
from ncdb.finding.windows import FIRST
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import Compound
from ncdb.inputs.splitting import Split, split_word
from ncdb.languages import Language
from ncdb.languages.base import FindingRules

_MIN_WORD_LENGTH = 6
_MAX_TAGGED_USES = 3
_APART_BONUS = 3.0
"""What a split gains in plausibility if the corpus also writes the word apart or with a hyphen: web site."""


@dataclass(frozen=True)
class ClosedJudge:
    language: Language
    rules: FindingRules
    tagger: CoarseTagger

    def split(self, word: str, is_also_apart: bool = False) -> Split | None:
        """Return the word's split, unless it looks like a derivation or an accident."""
        split, bonus = self.candidate_split(word), _APART_BONUS * is_also_apart
        return split if split and plausibility(word, split, self.language) + bonus >= 0 else None

    def candidate_split(self, word: str) -> Split | None:
        """Return the word's split, unless it looks like a derivation."""
        language, rules = self.language, self.rules
        if len(word) < _MIN_WORD_LENGTH or not (split := split_word(word, language)):
            return None
        start, end = word[: -len(split.head)], split.head.lower()
        if re.fullmatch(rules.prefixes, start) or re.fullmatch(rules.suffixes, end):
            return None
        # An adjective that is used as a noun has a lower-case lemma in its bare form: arbeitslos.
        ending = re.fullmatch(rules.adjective_endings, end)
        return None if ending and language.lemma(start + ending[1]).islower() else split

    def judge(self, uses: Sequence[Use], word: str, is_also_apart: bool) -> Compound | Rejection:
        """Return the word as a compound, or the reason to reject it."""
        if not (split := self.split(word, is_also_apart)):
            return Rejection.OTHER
        capitalises_nouns = self.language.capitalises_nouns
        common = [use for use in uses if capitalises_nouns or use.words[0].islower()]
        if is_mostly_name(common, uses) or (capitalises_nouns and self._behaves_like_name(uses, word)):
            return Rejection.NAME
        tags = [
            self.tagger.parts_of_speech(use.tokens[: FIRST + 3], FIRST, FIRST)[FIRST]
            for use in common[:_MAX_TAGGED_USES]
        ]
        if tags.count(Pos.NOUN) <= len(tags) / 2:
            return Rejection.NAME if Pos.NAME in tags else Rejection.OTHER
        return Compound(word.title() if capitalises_nouns else word, split.modifier, split.head)

    def _behaves_like_name(self, uses: Sequence[Use], word: str) -> bool:
        """Say whether the word is unknown, never inflected, and never follows a determiner or adjective."""
        if self.language.lemma(word):
            return False
        is_inflected = any(fold(use.words[0]) not in (word, word + self.rules.name_suffix) for use in uses)
        before = {self.tagger.possible(use.tokens[FIRST - 1])[0] for use in uses}
        return not is_inflected and before.isdisjoint((Pos.DETERMINER, Pos.ADJECTIVE))
