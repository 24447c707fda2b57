"""Gives tokens a coarse part of speech, from the corpus's own tags or from the language's tagger."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from functools import cache, lru_cache

from ncdb.finding.tokens import BOUNDARY, HYPHEN, Token
from ncdb.inputs.splitting import MAX_WORD_LENGTH
from ncdb.languages.taggers import HanoverTagger, Tagger

log = logging.getLogger(__name__)


class Pos(Enum):
    """A part of speech.

    Its value matches its tags in Universal Dependencies, Penn, Brown, CLAWS, STTS, CGN, EAGLES, MULTEXT
    and TreeTagger.
    """

    NAME = r"PROPN|NNP|NP|NE$|NAM|N\(EIGEN|SPEC\(DEELEIGEN"
    NOUN = r"NOUN|NN|NOM|NC|N$|N\(|SUBST"
    ADJECTIVE = r"ADJ|JJ|AJ|A[FGQO]|A$"
    VERB = r"VERB|VER|V[BVM]|VP|VINF|V$|WW"
    DETERMINER = (
        r"DET|DT$|AT[01]?$|ART|DPS|D[ADIS][-\dMF]|P(RP|P)\$|APPGE|APPRART|P(POS|D|I)AT|LID|VNW\(\w+,DET"
    )
    OTHER = ""


@cache
def _pos_of(tag: str) -> Pos:
    return next(pos for pos in Pos if re.match(pos.value, tag.upper()))


class CoarseTagger:
    """Uses a corpus's own tags if they are trusted, and otherwise runs a tagger."""

    def __init__(self, tagger: Tagger, trusts_tags: bool = False) -> None:
        self._tagger, self._trusts_tags = tagger, trusts_tags
        self.possible = lru_cache(maxsize=1 << 16)(self._possible)
        self.in_any_context = lru_cache(maxsize=1 << 16)(self._in_any_context)

    def parts_of_speech(self, tokens: Sequence[Token], first: int, last: int) -> list[Pos]:
        """Return each token's part of speech. The candidate compound runs from `first` to `last`."""
        if self._trusts_tags and tokens[first].tag and tokens[last].tag:
            return [_pos_of(token.tag) for token in tokens]
        # Hyphens would confuse the tagger, and its time grows with the square of a word's length.
        places = [
            at
            for at, token in enumerate(tokens)
            if token.word not in (BOUNDARY, HYPHEN, "") and len(token.word) <= MAX_WORD_LENGTH
        ]
        words = [tokens[at].word.strip(HYPHEN) for at in places]
        tags = dict(zip(places, self._tagger.tag(words), strict=True))
        return [_pos_of(tags.get(at, "")) for at in range(len(tokens))]

    def _possible(self, token: Token) -> tuple[Pos, ...]:
        """Return the parts of speech that a token can have out of context, the likeliest first."""
        if self._trusts_tags and token.tag:
            return (_pos_of(token.tag),)
        return self._guess(token.word)

    def _in_any_context(self, word: str) -> tuple[Pos, ...]:
        """Return every part of speech that tagging could give a word, or none if that is not known."""
        is_tagged = word.isalpha() and len(word) <= MAX_WORD_LENGTH and not self._trusts_tags
        if is_tagged and isinstance(self._tagger, HanoverTagger):
            return tuple(set(map(_pos_of, self._tagger.tags_in_any_context(word))))
        return ()

    def _guess(self, word: str) -> tuple[Pos, ...]:
        if not word.isalpha() or len(word) > MAX_WORD_LENGTH:
            return (Pos.OTHER,)
        return tuple(map(_pos_of, self._tagger.possible_tags(word) or [""]))

    def recognises(self, tagged: Sequence[Token]) -> bool:
        """Say whether a corpus's tags for both nouns and adjectives are known, from some tokens of each."""
        is_known = self._knows_tags(tagged)
        if tagged and not is_known:
            log.info(
                "ncdb does not know this corpus's tags for nouns and adjectives, so it tags the text itself."
            )
        return is_known

    def _knows_tags(self, tagged: Sequence[Token]) -> bool:
        words_by_tag = defaultdict(list)
        for token in tagged:
            words_by_tag[token.tag].append(token.word)
        known = set(map(_pos_of, words_by_tag))
        if Pos.NOUN not in known or Pos.ADJECTIVE in known:
            return Pos.NOUN in known
        # No tag is known as the adjective's. That is fine in a small corpus without adjectives, but not
        # if most words of some unknown tag are adjectives.
        unknown = (words for tag, words in words_by_tag.items() if _pos_of(tag) is Pos.OTHER)
        return not any(
            sum(self._guess(word)[0] is Pos.ADJECTIVE for word in words) >= len(words) / 2
            for words in unknown
        )
