"""Decides whether a frequent pair of words is an open noun compound, from a sample of its uses."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product, starmap

from ncdb.finding.tagging import CoarseTagger, Pos
from ncdb.finding.tokens import HYPHEN, Token
from ncdb.finding.uses import Rejection, Use, is_mostly_name
from ncdb.finding.windows import FIRST
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import Compound
from ncdb.languages import Language
from ncdb.languages.base import FindingRules

_MAX_TAGGED_USES = 5
_DECISIVE_LEAD = 2
"""Tagging stops early once one reading has this many more votes than all the others together."""
_FRAGMENT_SHARE = 0.8
"""A pair is a fragment if this share of its uses are inside a longer term."""
_MIN_SINGULAR_SHARE = 0.1


class _Order(Enum):
    HEAD_FIRST = auto()
    HEAD_LAST = auto()


@dataclass(frozen=True)
class OpenJudge:
    language: Language
    rules: FindingRules
    tagger: CoarseTagger

    def judge(self, uses: Sequence[Use], bases: tuple[str, str]) -> Compound | Rejection:
        """Return the pair as a compound, or the reason to reject it. `bases` are its words as counted."""
        common = [use for use in uses if not self._is_name(use)]
        if is_mostly_name(common, uses):
            return Rejection.NAME
        pairs = {(use.tokens[FIRST], use.tokens[use.last]) for use in common}
        if re.fullmatch(self.rules.prefixes, bases[0]) or not any(starmap(self._may_be_compound, pairs)):
            return Rejection.OTHER
        if not (order := self._majority_order(common)):
            return Rejection.OTHER
        if self._is_adjective(common):
            return Rejection.OTHER
        if self._is_fragment(common):
            return Rejection.FRAGMENT
        head, modifier = (0, 1) if order is _Order.HEAD_FIRST else (1, 0)
        use = _citation_form(common, bases, head)
        return Compound(use.spelling, use.words[modifier].lower(), use.words[head].lower())

    def may_be_content_word(self, token: Token) -> bool:
        if self.language.head_first and re.fullmatch(self.language.leading_adjectives, fold(token.word)):
            return True
        possible = self.tagger.possible(token._replace(word=token.word.lower()))
        return possible[0] in (Pos.NOUN, Pos.ADJECTIVE, Pos.VERB) or (
            possible[0] is Pos.NAME and Pos.NOUN in possible
        )

    def _may_be_compound(self, first: Token, last: Token) -> bool:
        """Check the two words out of context, which is far quicker than tagging the whole window."""
        may_have_head = self.language.head_first or Pos.NOUN in self.tagger.possible(last)
        return may_have_head and self.may_be_content_word(first) and self.may_be_content_word(last)

    def _is_name(self, use: Use) -> bool:
        first, last = use.words
        if first.islower() or not last.islower():
            return not last.islower()
        # A capital on the first word means nothing at the start of a sentence or in "French window".
        return not use.starts_sentence and self._likeliest_pos(use.tokens[FIRST]) is not Pos.ADJECTIVE

    def _majority_order(self, uses: Sequence[Use]) -> _Order | None:
        """Tag a few uses and return their commonest word order. None means that they are not compounds."""
        votes: Counter[_Order | None] = Counter()
        for use in uses[:_MAX_TAGGED_USES]:
            votes[self._order(use)] += 1
            [(leader, n_votes)] = votes.most_common(1)
            if n_votes - (votes.total() - n_votes) >= _DECISIVE_LEAD:
                break
        return leader

    def _order(self, use: Use) -> _Order | None:
        # Tagging is slow, and in a third of the uses, any tags that the words can have give the same order.
        first, last = map(self.tagger.in_any_context, use.words)
        before = self.tagger.in_any_context(use.tokens[FIRST - 1].word) if Pos.VERB in first else (Pos.OTHER,)
        orders = {self._order_if_head_last(use, *tags) for tags in product(before, first, last)}
        if len(orders) == 1 and not self.language.head_first:
            return orders.pop()
        tags = self.tagger.parts_of_speech(use.tokens[: use.last + 3], FIRST, use.last)
        if self.language.head_first:
            return self._order_if_head_first(use, tags)
        return self._order_if_head_last(use, tags[FIRST - 1], tags[FIRST], tags[use.last])

    def _order_if_head_first(self, use: Use, tags: Sequence[Pos]) -> _Order | None:
        """Match a tagged use against the patterns of a language whose heads usually come first."""
        first, last = tags[FIRST], tags[use.last]
        first_word, last_word = map(fold, use.words)
        if first is Pos.VERB and tags[FIRST - 1] is Pos.DETERMINER:
            first = Pos.NOUN
        has_preposition = use.last > FIRST + 1 and use.tokens[FIRST + 1].word != HYPHEN
        if has_preposition:
            # What looks like an adjective is a noun if there is no noun for it to describe: cabeza de turco.
            is_head = first is Pos.NOUN or (first is Pos.ADJECTIVE and tags[FIRST - 1] is Pos.DETERMINER)
            is_modifier = last is Pos.NOUN or (last is Pos.ADJECTIVE and tags[use.last + 1] is not Pos.NOUN)
            return _Order.HEAD_FIRST if is_head and is_modifier else None
        is_nominal = last in (Pos.NOUN, Pos.ADJECTIVE)
        if re.fullmatch(self.language.leading_adjectives, first_word):
            # An ordinal is often tagged as a number: la terza età.
            is_adjective = first is not Pos.OTHER or tags[FIRST - 1] is Pos.DETERMINER
            return _Order.HEAD_LAST if is_nominal and is_adjective else None
        if first is Pos.ADJECTIVE and last is Pos.NOUN:
            return _Order.HEAD_LAST
        is_participle = last is Pos.VERB and re.fullmatch(self.rules.participles, last_word)
        return _Order.HEAD_FIRST if first is Pos.NOUN and (is_nominal or is_participle) else None

    def _order_if_head_last(self, use: Use, before: Pos, first: Pos, last: Pos) -> _Order | None:
        """Match a tagged use against the patterns of a language whose heads come last."""
        # Where compounds are closed, two nouns with a space are a phrase: een kop koffie.
        is_noun = first is Pos.NOUN and (use.last > FIRST + 1 or not self.language.closes_compounds)
        # After an article, what looks like a verb is a modifier: a think tank, the smoking gun.
        is_verb = first is Pos.VERB and before in (Pos.DETERMINER, Pos.ADJECTIVE)
        is_modifier = is_noun or is_verb or first is Pos.ADJECTIVE
        return _Order.HEAD_LAST if is_modifier and last is Pos.NOUN else None

    def _is_adjective(self, uses: Sequence[Use]) -> bool:
        """Say whether the pair is mostly hyphenated and describes what follows: a high-profile court case."""
        n_attributive = sum(
            use.tokens[FIRST + 1].word == HYPHEN
            and self._likeliest_pos(use.tokens[FIRST]) is not Pos.NOUN
            and self._likeliest_pos(use.tokens[use.last + 1]) in (Pos.NOUN, Pos.NAME, Pos.ADJECTIVE)
            for use in uses
        )
        return not self.language.head_first and n_attributive > max(len(uses) / 2, 2)

    def _is_fragment(self, uses: Sequence[Use]) -> bool:
        """Say whether the pair is nearly always part of a longer term.

        "Gas emission" nearly always follows the same word, and "long term" nearly always precedes some noun.
        """
        # One or two distinct uses may be a single repeated passage, whose neighbours prove nothing.
        if len(uses) < 3:
            return False
        threshold = _FRAGMENT_SHARE * len(uses)

        def are_most(tokens: Sequence[Token], parts_of_speech: tuple[Pos, ...]) -> bool:
            # Tagging an unknown word is slow, so this stops once the answer is clear.
            n_possible = len(tokens)
            for token in tokens:
                if n_possible < threshold:
                    break
                n_possible -= self._likeliest_pos(token) not in parts_of_speech
            return n_possible >= threshold

        def is_one_content_word(neighbours: Sequence[Token]) -> bool:
            words = [fold(token.word) for token in neighbours]
            commonest = max(words, key=words.count, default="")
            same = [token for token, word in zip(neighbours, words, strict=True) if word == commonest]
            return are_most(same, (Pos.NOUN, Pos.NAME, Pos.ADJECTIVE))

        before, after = [use.tokens[FIRST - 1] for use in uses], [use.tokens[use.last + 1] for use in uses]
        if not self.language.head_first:
            return are_most(after, (Pos.NOUN,)) or is_one_content_word(before)
        prepositions = self.rules.prepositions
        linked_before = [use.tokens[FIRST - 2] for use in uses if use.tokens[FIRST - 1].word in prepositions]
        linked_after = [
            use.tokens[use.last + 2] for use in uses if use.tokens[use.last + 1].word in prepositions
        ]
        return any(map(is_one_content_word, (before, after, linked_before, linked_after)))

    def _likeliest_pos(self, token: Token) -> Pos:
        return self.tagger.possible(token)[0]


def _citation_form(uses: Sequence[Use], bases: tuple[str, str], head: int) -> Use:
    """Return a use with the commonest spelling. It is singular unless that is rare, as for "human rights"."""
    singulars = [use for use in uses if fold(use.words[head]) == bases[head]]
    chosen = singulars if len(singulars) >= _MIN_SINGULAR_SHARE * len(uses) else uses
    spellings = [use.spelling for use in chosen]
    # In a tie the shorter spelling wins, since substitutes are longer than their letters: oe for œ.
    best = min(set(spellings), key=lambda spelling: (-spellings.count(spelling), len(spelling), spelling))
    return chosen[spellings.index(best)]
