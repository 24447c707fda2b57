"""The part-of-speech taggers that a language can choose from. Each loads its model on first use."""

import pickle
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any, Protocol

from ncdb.languages.dictionaries import zipf_frequency

_FUNCTION_WORD_FREQUENCY = 5.0


class Tagger(Protocol):
    def tag(self, words: Sequence[str]) -> list[str]:
        """Return a tag for each word of a sentence, or of part of a sentence."""

    def possible_tags(self, word: str) -> list[str]:
        """Return the tags that a word can have out of context, the likeliest first."""


@dataclass
class HanoverTagger:
    """One of the models that ship with HanTa."""

    model_file: str

    def tag(self, words: Sequence[str]) -> list[str]:
        return list(map(_unless_false_name, words, self._model.tag(words)))

    def possible_tags(self, word: str) -> list[str]:
        return [_unless_false_name(word, tag) for tag, _ in self._model.tag_word(word)]

    def tags_in_any_context(self, word: str) -> list[str]:
        return [_unless_false_name(word, tag) for tag in self._model.tags_in_any_context(word)]

    @cached_property
    def _model(self) -> Any:
        from ncdb.languages.hanover import QuickTagger

        # Given a bare file name, HanTa would first look in the working folder.
        return QuickTagger(str(files("HanTa") / self.model_file))


def _unless_false_name(word: str, tag: str) -> str:
    """Correct the Dutch model, which takes zonnebloem for a name because it has seen only Zonnebloem."""
    # The days of the week are the names that Dutch writes in lower case.
    return tag.replace("N(eigen", "N(soort") if word.islower() and not word.endswith("dag") else tag


@dataclass
class BrillTagger:
    """One of the models that ship with brill-postagger, which were trained on Universal Dependencies."""

    code: str
    contractions: str
    """A pattern for contractions such as "du". The treebanks split them, so the model has never seen one."""
    preposition: str
    """The word that the model is shown in place of a contraction."""

    def tag(self, words: Sequence[str]) -> list[str]:
        shown = [
            self.preposition if re.fullmatch(self.contractions, word.lower()) else word for word in words
        ]
        return ["NOUN" if self._is_bad_guess(word, tag) else tag for word, tag in self._model.tag(shown)]

    def possible_tags(self, word: str) -> list[str]:
        return self.tag([word])

    def _is_bad_guess(self, word: str, tag: str) -> bool:
        """Say whether a rare word was taken for a name or a function word because of its last letters.

        The model tags diamante as an adverb and callejón as a name. Real adverbs end in -ment or -mente.
        """
        return (
            tag not in ("NOUN", "ADJ", "VERB", "AUX", "NUM")
            and word.islower()
            and not word.endswith(("ment", "mente"))
            and word not in self._lexicon
            and zipf_frequency(word, self.code) < _FUNCTION_WORD_FREQUENCY
        )

    @cached_property
    def _lexicon(self) -> Any:
        """The words whose tag the model does not guess from their last letters."""
        from nltk.tag import UnigramTagger

        taggers = self._model._initial_tagger._taggers
        return next(each for each in taggers if isinstance(each, UnigramTagger))._context_to_tag

    @cached_property
    def _model(self) -> Any:
        from brill_postaggers import BrillPostagger

        # The package's own loader would also download a tokeniser, which is not needed.
        return pickle.loads(
            (files("brill_postaggers") / f"{BrillPostagger.MODELS[self.code]}.pkl").read_bytes()
        )
