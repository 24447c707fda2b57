"""Parts of speech, from a corpus's own tags or from a tagger, in one coarse set."""

import logging
import pickle
import re
from collections.abc import Sequence
from enum import Enum
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

from ncdb.errors import NcdbError
from ncdb.finding.tokens import BOUNDARY, JOINT, Token

log = logging.getLogger(__name__)


class Kind(Enum):
    """Each with its tags in Universal Dependencies, Penn, Brown, CLAWS, STTS, EAGLES and TreeTagger."""

    NAME = r"PROPN|NNP|NP|NE$|NAM"
    NOUN = r"NOUN|NN|NOM|NC|N$|SUBST"
    ADJECTIVE = r"ADJ|JJ|AJ|A[QO]|A$"
    VERB = r"VERB|VER|V[BVM]|VP|VINF|V$"
    DETERMINER = r"DET|DT$|AT[01]?$|ART|DPS|P(RP|P)\$|APPGE|APPRART|P(POS|D|I)AT"
    OTHER = ""


_HANTA_MODELS = {"en": "morphmodel_en.pgz", "de": "morphmodel_ger.pgz"}
# Treebanks take these apart, so that a tagger trained on one has never seen them.
_CONTRACTIONS = {
    "fr": re.compile(r"aux?|du"),
    "pt": re.compile(r"(d|n|pel)[ao]s?|aos?|às?|[dn](um|est[ae]|ess[ae]|aquel[ae]|el[ae]|is[st]o)a?s?"),
}


@cache
def kind_of(tag: str) -> Kind:
    return next(kind for kind in Kind if re.match(kind.value, tag.upper()))


class Tagger:
    def __init__(self, language: str, vocabulary: Sequence[Token]) -> None:
        self._language = language
        tags = {token.tag for token in vocabulary} - {""}
        self._trusts_tags = Kind.NOUN in map(kind_of, tags)
        if tags and not self._trusts_tags:
            log.warning(
                "None of the corpus's tags is one that ncdb knows for a noun, so it tags the text itself."
            )
        self.possible = cache(self._possible)

    def in_context(self, tokens: Sequence[Token], first: int, last: int) -> list[Kind]:
        """For each token, though only those from `first` to `last` need be right."""
        if self._trusts_tags and tokens[first].tag and tokens[last].tag:
            return [kind_of(token.tag) for token in tokens]
        # A hyphen would only confuse the tagger.
        places = [at for at, token in enumerate(tokens) if token.word not in (BOUNDARY, JOINT, "")]
        tags = dict(zip(places, self._tag([tokens[at].word.strip(JOINT) for at in places]), strict=True))
        return [kind_of(tags.get(at, "")) for at in range(len(tokens))]

    def _possible(self, token: Token) -> tuple[Kind, ...]:
        """What the token may be out of context, the likeliest first."""
        if self._trusts_tags and token.tag:
            return (kind_of(token.tag),)
        if not token.word.isalpha():
            return (Kind.OTHER,)
        if self._language in _HANTA_MODELS:
            tags = [tag for tag, _ in self._model.tag_word(token.word)]
        else:
            tags = self._tag([token.word])
        return tuple(map(kind_of, tags or [""]))

    def _tag(self, words: list[str]) -> list[str]:
        if self._language in _HANTA_MODELS:
            return list(self._model.tag_sent(words, taglevel=0))
        is_contraction = _CONTRACTIONS[self._language].fullmatch
        return [tag for _, tag in self._model.tag(["de" if is_contraction(w.lower()) else w for w in words])]

    @property
    def _model(self) -> Any:
        return load_tagger(self._language)


@cache
def load_tagger(language: str) -> Any:
    try:
        if language in _HANTA_MODELS:
            # By its whole path, or HanTa would first look in the working folder.
            path = str(files("HanTa") / _HANTA_MODELS[language])
            return import_module("HanTa.HanoverTagger").HanoverTagger(path)
        # The package's own file. Its loader would also fetch a tokeniser, which is not needed.
        name = import_module("brill_postaggers").BrillPostagger.MODELS[language]
        return pickle.loads((files("brill_postaggers") / f"{name}.pkl").read_bytes())
    except ImportError:
        raise NcdbError(
            "Text without tags needs a tagger, and none is installed. Run pip install '.[find]' in ncdb's "
            "folder, or give a tagged corpus (CoNLL-U or vertical)."
        ) from None
