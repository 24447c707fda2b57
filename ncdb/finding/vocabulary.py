"""Which of a corpus's tokens are forms of one word."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ncdb.finding.languages import Language
from ncdb.finding.tokens import JOINT, TokenStream
from ncdb.inputs.compounds import fold
from ncdb.inputs.matching.plurals import plurals
from ncdb.inputs.splitting import LONGEST_WORD, lemma_of


class Vocabulary:
    """Arrays by token number. A word is a folded spelling, known by its place in `words`; 0 is no word."""

    def __init__(self, stream: TokenStream, language: Language) -> None:
        tokens = stream.tokens
        spelled = [
            fold(token.word) if len(token.word) > 1 and token.word.isalpha() else "" for token in tokens
        ]
        singulars = _singulars(set(spelled), language)
        bases = [
            word and (fold(token.lemma) or singulars.get(word, word))
            for word, token in zip(spelled, tokens, strict=True)
        ]
        self.words = list(dict.fromkeys(["", *spelled, *bases]))
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.base = self._numbered(bases)
        self.as_first = self.base if language.is_head_first else self._numbered(spelled)
        """An English modifier keeps its form: a sports car is no sport car."""
        self.is_joint = np.array([token.word.startswith(JOINT) for token in tokens])
        links = {link: number for number, link in enumerate(language.links, 1)}
        self.link = np.array([links.get(token.word.strip(JOINT), 0) for token in tokens], np.int64)
        self.base_counts = self._totals(self.base, stream)
        self.first_counts = self._totals(self.as_first, stream)
        self.n_words = int(self.base_counts[1:].sum())

    def count(self, word: str) -> int:
        """With its inflected forms."""
        return int(self.base_counts[self.numbers[word]]) if word in self.numbers else 0

    def _numbered(self, words: list[str]) -> NDArray[np.int64]:
        return np.array([self.numbers[word] for word in words], np.int64)

    def _totals(self, words: NDArray[np.int64], stream: TokenStream) -> NDArray[np.int64]:
        return np.bincount(words, stream.counts, len(self.words)).astype(np.int64)


def _singulars(words: set[str], language: Language) -> dict[str, str]:
    """For each plural. A lemma alone would not do: it makes one of talks and talking, or of ami and amie."""
    if language.capitalises_nouns:
        return {word: _noun_lemma(word, language.code) for word in words}
    families = defaultdict(set)
    singulars: dict[str, str] = {}
    for word in words:
        if (
            (lemma := fold(lemma_of(word, language.code))) != word
            and word.endswith("s")
            and word[:-1] in words
        ):
            singulars[word] = word[:-1]
        elif lemma:
            families[lemma].add(word)
    for lemma, family in families.items():
        if family != {lemma}:
            # The lemma comes last, and so wins.
            for word in [*sorted(family - {lemma}), lemma]:
                singulars |= dict.fromkeys(family.intersection(plurals(word, language.code)) - {lemma}, word)
    return singulars


def _noun_lemma(word: str, language: str) -> str:
    """A compound that the dictionary lacks inflects like its longest known end."""
    for start in (0, *range(3, min(len(word), LONGEST_WORD) - 3)):
        if lemma := lemma_of(word[start:], language):
            return word[:start] + fold(lemma) if lemma.istitle() else word
    return word
