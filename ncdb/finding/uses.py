"""Defines a use of a candidate compound, and the reasons for which a candidate can be rejected."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ncdb.finding.tokens import HYPHEN, UNDERSCORE, Token
from ncdb.finding.windows import FIRST
from ncdb.inputs.compounds import compound_name
from ncdb.languages import Language

_MIN_COMMON_NOUN_SHARE = 0.1
_MIN_WORDS_IN_CAPITALS = 4


class Rejection(Enum):
    """Why a candidate is not listed."""

    NAME = auto()
    FRAGMENT = auto()
    CLUTTER = auto()
    OTHER = auto()


class Use(NamedTuple):
    """One occurrence of a candidate in a window of tokens. The candidate runs from `FIRST` to `last`."""

    tokens: tuple[Token, ...]
    last: int

    @property
    def words(self) -> tuple[str, str]:
        """The candidate's first and last word."""
        return self.tokens[FIRST].word, self.tokens[self.last].word

    @property
    def spelling(self) -> str:
        """The whole candidate in lower case, with any hyphen or preposition."""
        return _spelling(self.tokens[FIRST : self.last + 1])

    @property
    def starts_sentence(self) -> bool:
        before = self.tokens[FIRST - 1].word
        return not before.isalpha() and before != ","

    @property
    def is_in_capitals(self) -> bool:
        """Whether the candidate and several words around it are all in capitals."""
        words = [token.word for token in self.tokens if token.word.isalpha()]
        return len(words) >= _MIN_WORDS_IN_CAPITALS and all(map(str.isupper, words))

    def in_usual_case(self, language: Language) -> "Use":
        """Return the use with capitals only where the dictionary has them."""

        def recased(word: str) -> str:
            lemma = language.lemma(word.lower())
            has_capital = lemma.istitle() if lemma else language.capitalises_nouns
            return word.title() if has_capital else word.lower()

        return Use(tuple(token._replace(word=recased(token.word)) for token in self.tokens), self.last)


@lru_cache(maxsize=64)
def _spelling(tokens: tuple[Token, ...]) -> str:
    text = " ".join(token.word for token in tokens)
    hyphen = " " if tokens[1].lemma == UNDERSCORE else "-"
    return compound_name(re.sub(f" ?{HYPHEN} ?", hyphen, text).replace("' ", "'").lower())


def is_mostly_name(common_uses: Sequence[Use], uses: Sequence[Use]) -> bool:
    """Say whether too few of a candidate's uses are written as a common noun, rather than as a name."""
    return len(common_uses) <= _MIN_COMMON_NOUN_SHARE * len(uses)
