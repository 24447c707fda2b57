"""Groups a corpus's tokens into words, so that a singular and its plural are counted together."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ncdb.finding.tokens import HYPHEN, TokenStream
from ncdb.inputs.compounds import fold
from ncdb.inputs.splitting import MAX_WORD_LENGTH
from ncdb.languages import Language
from ncdb.languages.base import FindingRules


class Vocabulary:
    """Look-up tables from token ids to word ids, and from word ids to counts.

    A word is a folded spelling, and its id is its index in `words`. Tokens that are not words, such as
    punctuation, numbers and single letters, have the word id 0.
    """

    def __init__(self, stream: TokenStream, language: Language, rules: FindingRules) -> None:
        tokens = stream.tokens
        spelled = [
            fold(token.word) if len(token.word) > 1 and token.word.isalpha() else "" for token in tokens
        ]
        singulars = _singulars(set(spelled), language, rules.plural_suffix)
        bases = [
            word and (fold(token.lemma) or singulars.get(word, word))
            for word, token in zip(spelled, tokens, strict=True)
        ]
        self.words = list(dict.fromkeys(["", *spelled, *bases]))
        self.ids = {word: index for index, word in enumerate(self.words)}
        self.base = self._to_ids(bases)
        """For each token, the id of its uninflected form."""
        self.as_first = self.base if language.head_first else self._to_ids(spelled)
        """For each token, its id as the first word of a pair. A leading modifier keeps its inflection, so
        that "sports car" is not counted as "sport car"."""
        self.is_hyphen = np.array([token.word.startswith(HYPHEN) for token in tokens])
        prepositions = {word: number for number, word in enumerate(rules.prepositions, 1)}
        self.preposition = np.array(
            [prepositions.get(token.word.strip(HYPHEN), 0) for token in tokens], np.int64
        )
        """For each token, which of the language's prepositions it is, counting from 1, or else 0."""
        self.base_counts = self._totals(self.base, stream)
        self.first_counts = self._totals(self.as_first, stream)
        self.n_words = int(self.base_counts[1:].sum())

    def count(self, word: str) -> int:
        """Return how often a word occurs, including its inflected forms."""
        return int(self.base_counts[self.ids[word]]) if word in self.ids else 0

    def _to_ids(self, words: list[str]) -> NDArray[np.int64]:
        return np.array([self.ids[word] for word in words], np.int64)

    def _totals(self, words: NDArray[np.int64], stream: TokenStream) -> NDArray[np.int64]:
        return np.bincount(words, stream.counts, len(self.words)).astype(np.int64)


def _singulars(words: set[str], language: Language, plural_suffix: str) -> dict[str, str]:
    """Map each plural among the words to its singular.

    Mapping words to their lemmas would merge too much: talks with talking, and ami with amie.
    """
    if language.capitalises_nouns:
        return {word: _noun_lemma(word, language) for word in words}
    forms_by_lemma = defaultdict(set)
    singulars: dict[str, str] = {}
    for word in words:
        lemma, stem = fold(language.lemma(word)), word.removesuffix(plural_suffix)
        if lemma != word and stem != word and stem in words:
            singulars[word] = stem
        elif lemma:
            forms_by_lemma[lemma].add(word)
    for lemma, forms in forms_by_lemma.items():
        if forms != {lemma}:
            # The lemma comes last, so that it wins if a plural fits several singulars.
            for word in [*sorted(forms - {lemma}), lemma]:
                singulars |= dict.fromkeys(forms.intersection(language.plurals(word)) - {lemma}, word)
    return singulars


def _noun_lemma(word: str, language: Language) -> str:
    """Return a noun's lemma, or any other word unchanged, in a language that capitalises nouns.

    A compound that the dictionary lacks is taken to inflect like its longest known ending.
    """
    for start in (0, *range(3, min(len(word), MAX_WORD_LENGTH) - 3)):
        if lemma := language.lemma(word[start:]):
            return word[:start] + fold(lemma) if lemma.istitle() else word
    return word
