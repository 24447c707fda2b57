"""Judges whether a frequent pair of words is a noun compound, from a few of its uses."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ncdb.finding.counting import BEFORE
from ncdb.finding.languages import Language
from ncdb.finding.tagging import Kind, Tagger
from ncdb.finding.tokens import JOINT, Token
from ncdb.inputs.compounds import compound_name, fold
from ncdb.inputs.records import Compound

_LEAST_COMMON = 0.1
"""The share of its uses that must be in lower case, for a candidate to be more than a name."""
_NEARLY_ALL = 0.8
_N_TAGGED = 5
_N_AGREEING = 2
_LEAST_SINGULAR = 0.1


class Refusal(Enum):
    NAME = auto()
    FRAGMENT = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Use:
    """A window of tokens, with the candidate from `BEFORE` to `last`."""

    tokens: Sequence[Token]
    last: int

    @property
    def ends(self) -> tuple[Token, Token]:
        return self.tokens[BEFORE], self.tokens[self.last]

    @property
    def words(self) -> tuple[str, str]:
        return self.tokens[BEFORE].word, self.tokens[self.last].word

    @property
    def spelling(self) -> str:
        text = " ".join(token.word for token in self.tokens[BEFORE : self.last + 1])
        return compound_name(re.sub(f" ?{JOINT} ?", "-", text).replace("' ", "'").lower())

    @property
    def starts_sentence(self) -> bool:
        before = self.tokens[BEFORE - 1].word
        return not before.isalpha() and before != ","


def judge_phrase(
    uses: Sequence[Use], bases: tuple[str, str], language: Language, tagger: Tagger
) -> Compound | Refusal:
    """`bases` are the pair's two words without inflection."""
    common = [use for use in uses if not _is_name(use, tagger)]
    if is_mostly_name(common, uses):
        return Refusal.NAME
    if re.fullmatch(language.prefix, bases[0]) or not any(_may_fit(use, language, tagger) for use in common):
        return Refusal.OTHER
    is_head_first = _vote(common, language, tagger)
    if is_head_first is None:
        return Refusal.OTHER
    if _is_fragment(common, language, tagger):
        return Refusal.FRAGMENT
    use = _dictionary_form(common, bases, 0 if is_head_first else 1)
    first, last = (word.lower() for word in use.words)
    return Compound(use.spelling, *((last, first) if is_head_first else (first, last)))


def may_be_content(token: Token, tagger: Tagger) -> bool:
    kinds = tagger.possible(token._replace(word=token.word.lower()))
    return kinds[0] in (Kind.NOUN, Kind.ADJECTIVE, Kind.VERB) or (
        kinds[0] is Kind.NAME and Kind.NOUN in kinds
    )


def is_mostly_name(common: Sequence[Use], uses: Sequence[Use]) -> bool:
    return len(common) <= _LEAST_COMMON * len(uses)


def _may_fit(use: Use, language: Language, tagger: Tagger) -> bool:
    """By the words alone, which is far quicker than tagging them in context."""
    first, last = use.ends
    may_be_head = language.is_head_first or Kind.NOUN in tagger.possible(last)
    return may_be_head and may_be_content(first, tagger) and may_be_content(last, tagger)


def _is_name(use: Use, tagger: Tagger) -> bool:
    first, last = use.words
    if first.islower() or use.starts_sentence or tagger.possible(use.tokens[BEFORE])[0] is Kind.ADJECTIVE:
        return not last.islower()
    return True


def _vote(uses: Sequence[Use], language: Language, tagger: Tagger) -> bool | None:
    """Whether the head is first; None if the words' parts of speech make no compound."""
    votes: Counter[bool | None] = Counter()
    for use in uses[:_N_TAGGED]:
        kinds = tagger.in_context(use.tokens[: use.last + 3], BEFORE, use.last)
        votes[(_head_first_order if language.is_head_first else _head_last_order)(use, kinds, language)] += 1
        [(leader, n_votes)] = votes.most_common(1)
        if n_votes - (votes.total() - n_votes) >= _N_AGREEING:
            break
    return leader


def _head_last_order(use: Use, kinds: Sequence[Kind], language: Language) -> bool | None:
    first, last = kinds[BEFORE], kinds[use.last]
    # After an article, what looks like a verb is a modifier: a think tank, the smoking gun.
    is_modifier = first in (Kind.NOUN, Kind.ADJECTIVE) or (
        first is Kind.VERB and kinds[BEFORE - 1] in (Kind.DETERMINER, Kind.ADJECTIVE)
    )
    return False if is_modifier and last is Kind.NOUN else None


def _head_first_order(use: Use, kinds: Sequence[Kind], language: Language) -> bool | None:
    first, last = kinds[BEFORE], kinds[use.last]
    first_word, last_word = map(fold, use.words)
    if first is Kind.VERB and kinds[BEFORE - 1] is Kind.DETERMINER:
        first = Kind.NOUN
    if use.last > BEFORE + 1 and use.tokens[BEFORE + 1].word != JOINT:
        return True if first is last is Kind.NOUN else None
    if re.fullmatch(language.leading_adjective, first_word):
        return False if last in (Kind.NOUN, Kind.ADJECTIVE) and first is not Kind.OTHER else None
    if first is Kind.ADJECTIVE and last is Kind.NOUN:
        return False
    is_participle = last is Kind.VERB and re.fullmatch(language.participle, last_word)
    return True if first is Kind.NOUN and (last in (Kind.NOUN, Kind.ADJECTIVE) or is_participle) else None


def _is_fragment(uses: Sequence[Use], language: Language, tagger: Tagger) -> bool:
    """Like "gas emission", whose uses follow one word, or "long term", whose uses go on to some noun."""

    def is_usual(neighbours: Iterable[Token], kinds: tuple[Kind, ...], *, same: bool = True) -> bool:
        words = Counter(fold(token.word) for token in neighbours if tagger.possible(token)[0] in kinds)
        return (max(words.values(), default=0) if same else words.total()) >= _NEARLY_ALL * len(uses)

    # Repeats of one passage show nothing.
    if len(uses) < 3:
        return False
    before, after = [use.tokens[BEFORE - 1] for use in uses], [use.tokens[use.last + 1] for use in uses]
    content = (Kind.NOUN, Kind.NAME, Kind.ADJECTIVE)
    if not language.is_head_first:
        return is_usual(before, content) or is_usual(after, (Kind.NOUN,), same=False)
    linked_before = [use.tokens[BEFORE - 2] for use in uses if use.tokens[BEFORE - 1].word in language.links]
    linked_after = [
        use.tokens[use.last + 2] for use in uses if use.tokens[use.last + 1].word in language.links
    ]
    return any(is_usual(neighbours, content) for neighbours in (before, after, linked_before, linked_after))


def _dictionary_form(uses: Sequence[Use], bases: tuple[str, str], head: int) -> Use:
    """The commonest spelling of the singular, unless that is hardly used: human rights."""
    singulars = [use for use in uses if fold(use.words[head]) == bases[head]]
    chosen = singulars if len(singulars) >= _LEAST_SINGULAR * len(uses) else uses
    spellings = Counter(use.spelling for use in chosen)
    return min(chosen, key=lambda use: (-spellings[use.spelling], use.spelling))
