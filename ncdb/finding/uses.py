"""Defines a use of a candidate compound, and the reasons for which a candidate can be rejected."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ncdb.finding.counting import FIRST
from ncdb.finding.tokens import HYPHEN, Token
from ncdb.inputs.compounds import compound_name

_MIN_COMMON_NOUN_SHARE = 0.1


class Rejection(Enum):
    """Why a candidate is not listed."""

    NAME = auto()
    FRAGMENT = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Use:
    """One occurrence of a candidate in a window of tokens. The candidate runs from `FIRST` to `last`."""

    tokens: Sequence[Token]
    last: int

    @property
    def words(self) -> tuple[str, str]:
        """The candidate's first and last word."""
        return self.tokens[FIRST].word, self.tokens[self.last].word

    @property
    def spelling(self) -> str:
        """The whole candidate in lower case, with any hyphen or preposition."""
        text = " ".join(token.word for token in self.tokens[FIRST : self.last + 1])
        return compound_name(re.sub(f" ?{HYPHEN} ?", "-", text).replace("' ", "'").lower())

    @property
    def starts_sentence(self) -> bool:
        before = self.tokens[FIRST - 1].word
        return not before.isalpha() and before != ","


def is_mostly_name(common_uses: Sequence[Use], uses: Sequence[Use]) -> bool:
    """Say whether too few of a candidate's uses are written as a common noun, rather than as a name."""
    return len(common_uses) <= _MIN_COMMON_NOUN_SHARE * len(uses)
