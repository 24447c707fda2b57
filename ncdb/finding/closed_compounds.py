"""Decides whether a frequent word is a closed noun compound.

The splitter assumes that its word is a compound. Most words in a corpus are not, so stricter tests are added.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ncdb.finding.counting import FIRST
from ncdb.finding.tagging import CoarseTagger, Pos
from ncdb.finding.uses import Rejection, Use, is_mostly_name
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import Compound
from ncdb.inputs.splitting import Split, possible_parts, split_word
from ncdb.languages import Language
from ncdb.languages.base import FindingRules

_MIN_WORD_LENGTH = 6
_MIN_REMAINDER_LENGTH = 4
_MAX_TAGGED_USES = 3
_MIN_COMPOUNDING_RATE = 0.15
"""The lowest product of the two parts' compounding rates."""


@dataclass(frozen=True)
class ClosedJudge:
    language: Language
    rules: FindingRules
    tagger: CoarseTagger

    def split(self, word: str) -> Split | None:
        """Return the word's split, unless it looks like a derivation or a coincidence."""
        language, rules = self.language, self.rules
        if len(word) < _MIN_WORD_LENGTH or not (split := split_word(word, language)):
            return None
        start, end = word[: -len(split.head)], split.head.lower()
        if re.fullmatch(rules.prefixes, start) or re.fullmatch(rules.suffixes, end):
            return None
        # An adjective that is used as a noun has a lower-case lemma in its bare form: arbeitslos.
        ending = re.fullmatch(rules.adjective_endings, end)
        if ending and language.lemma(start + ending[1]).islower():
            return None
        start, end = map(language.standard_spelling, (start, end))
        rate = _compounding_rate(start, language) * _compounding_rate(
            end, language, is_head=True, linking_letter=rules.linking_letter
        )
        return split if rate >= _MIN_COMPOUNDING_RATE else None

    def judge(self, uses: Sequence[Use], word: str) -> Compound | Rejection:
        """Return the word as a compound, or the reason to reject it."""
        if not (split := self.split(word)):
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


@cache
def _compounding_rate(
    part: str, language: Language, is_head: bool = False, linking_letter: str = ""
) -> float:
    """Among the words that start with a modifier or end in a head, return the share whose rest is a word.

    Most words that start with "air" are compounds, but few that start with "car", so car+pet is chance.
    """
    # Heads are looked up in a list of reversed words, where a common ending becomes a common prefix.
    step = -1 if is_head else 1
    words, prefix = _sorted_words(language, step), part[::step]
    family = words[bisect_left(words, prefix) : bisect_left(words, f"{prefix}\uffff")]
    rests = [word[len(part) :][::step] for word in family if len(word) - len(part) >= _MIN_REMAINDER_LENGTH]
    known = possible_parts(language)
    n_words = sum(rest in known or rest.removesuffix(linking_letter) in known for rest in rests)
    # Add-one smoothing gives a part that is in no other word a neutral rate of one half.
    return (n_words + 1) / (len(rests) + 2)


@cache
def _sorted_words(language: Language, step: int) -> list[str]:
    return sorted(word[::step] for word in possible_parts(language))
