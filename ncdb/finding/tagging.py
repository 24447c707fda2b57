"""Gives tokens a coarse part of speech, from the corpus's own tags or from the language's tagger."""

import logging
import re
from collections.abc import Sequence
from enum import Enum
from functools import cache

from ncdb.finding.tokens import BOUNDARY, HYPHEN, Token
from ncdb.languages.taggers import Tagger

log = logging.getLogger(__name__)


class Pos(Enum):
    """A part of speech.

    Its value matches its tags in Universal Dependencies, Penn, Brown, CLAWS, STTS, EAGLES and TreeTagger.
    """

    NAME = r"PROPN|NNP|NP|NE$|NAM"
    NOUN = r"NOUN|NN|NOM|NC|N$|SUBST"
    ADJECTIVE = r"ADJ|JJ|AJ|A[QO]|A$"
    VERB = r"VERB|VER|V[BVM]|VP|VINF|V$"
    DETERMINER = r"DET|DT$|AT[01]?$|ART|DPS|P(RP|P)\$|APPGE|APPRART|P(POS|D|I)AT"
    OTHER = ""


@cache
def _pos_of(tag: str) -> Pos:
    return next(pos for pos in Pos if re.match(pos.value, tag.upper()))


class CoarseTagger:
    """Uses a corpus's own tags if their tag set is recognised, and otherwise runs a tagger."""

    def __init__(self, tagger: Tagger, vocabulary: Sequence[Token]) -> None:
        self._tagger = tagger
        tags = {token.tag for token in vocabulary} - {""}
        self._trusts_tags = Pos.NOUN in map(_pos_of, tags)
        if tags and not self._trusts_tags:
            log.warning(
                "None of the corpus's tags is one that ncdb knows for a noun, so it tags the text itself."
            )
        self.possible = cache(self._possible)

    def embed_in_context(self, tokens: Sequence[Token], first: int, last: int) -> list[Pos]:
        """Return each token's part of speech. The candidate compound runs from `first` to `last`."""
        if self._trusts_tags and tokens[first].tag and tokens[last].tag:
            return [_pos_of(token.tag) for token in tokens]
        # Hyphens are left out because they would confuse the tagger.
        places = [at for at, token in enumerate(tokens) if token.word not in (BOUNDARY, HYPHEN, "")]
        words = [tokens[at].word.strip(HYPHEN) for at in places]
        tags = dict(zip(places, self._tagger.tag(words), strict=True))
        return [_pos_of(tags.get(at, "")) for at in range(len(tokens))]

    def _possible(self, token: Token) -> tuple[Pos, ...]:
        """Return the parts of speech that a token can have out of context, the likeliest first."""
        if self._trusts_tags and token.tag:
            return (_pos_of(token.tag),)
        if not token.word.isalpha():
            return (Pos.OTHER,)
        return tuple(map(_pos_of, self._tagger.possible_tags(token.word) or [""]))
