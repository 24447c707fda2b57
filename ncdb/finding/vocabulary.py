"""Groups a corpus's tokens into words, so that a singular and its plural are counted together."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from ncdb.finding.tokens import HYPHEN, UNDERSCORE, Token, TokenStream
from ncdb.inputs.compounds import fold
from ncdb.inputs.matching.forms import is_verb
from ncdb.inputs.options import Matching
from ncdb.inputs.splitting import MAX_WORD_LENGTH
from ncdb.languages import Language
from ncdb.languages.base import FindingRules

_MAX_LOWER_CASE_SHARE = 0.1
"""A corpus is in capitals or Title Case if a smaller share of its longer words are in lower case."""


class Vocabulary:
    """Look-up tables from token ids to word ids, and from word ids to counts.

    A word is a folded spelling, and its id is its index in `words`. Tokens that are not words, such as
    punctuation, numbers and single letters, have the word id 0.
    """

    def __init__(
        self, stream: TokenStream, language: Language, rules: FindingRules, matching: Matching
    ) -> None:
        tokens = stream.tokens
        spelled = [
            fold(token.word) if 1 < len(token.word) <= MAX_WORD_LENGTH and token.word.isalpha() else ""
            for token in tokens
        ]
        singulars = _singulars(set(spelled), language, rules.plural_suffix) if matching.plurals else {}
        lemmas = [
            word and ((matching.lemmas and _whole_lemma(token, language)) or word)
            for word, token in zip(spelled, tokens, strict=True)
        ]
        # This applies to a corpus's lemmas too, since a lemmatiser leaves a plural that it does not know.
        bases = [singulars.get(lemma, lemma) for lemma in lemmas]
        self.joins_spellings = bool(matching.spellings)
        """Whether a compound's hyphenated spelling is counted with its others."""
        if matching.spellings and language.substitutes:
            bases = _in_commonest_spelling(bases, stream.counts, language)
        firsts = bases if language.head_first else spelled
        if matching.plurals and rules.has_open_compounds and language.closes_compounds:
            firsts = [_undeclined(word, language) for word in spelled]
        self.words = list(dict.fromkeys(["", *spelled, *bases, *firsts]))
        self.ids = {word: index for index, word in enumerate(self.words)}
        self.spelled = self._to_ids(spelled)
        """For each token, the id of the word as it is spelled."""
        self.base = self._to_ids(bases)
        """For each token, the id of its uninflected form."""
        self.as_first = self._to_ids(firsts)
        """For each token, its id as the first word of a pair. A leading modifier keeps its plural, so
        that "sports car" is not counted as "sport car"."""
        is_long = np.array([len(word) > 3 for word in spelled])
        is_lower = np.array([token.word.islower() for token in tokens])
        self.is_capitalised = bool(
            stream.counts[is_long & is_lower].sum() < _MAX_LOWER_CASE_SHARE * stream.counts[is_long].sum()
        )
        """Whether the corpus is in capitals or Title Case, so that a capital is no sign of a name."""
        self.is_hyphen = np.array([token.word.startswith(HYPHEN) for token in tokens])
        self.is_underscore = self.is_hyphen & np.array([token.lemma == UNDERSCORE for token in tokens])
        prepositions = {word: number for number, word in enumerate(rules.prepositions, 1)}
        if matching.spellings:
            prepositions |= {short: prepositions[full] for full, short in language.elisions}
        # Elsewhere, a preposition with a capital is part of a name or starts a sentence.
        cased = (token.word.lower() if self.is_capitalised else token.word for token in tokens)
        self.preposition = np.array([prepositions.get(word.strip(HYPHEN), 0) for word in cased], np.int64)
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


def _whole_lemma(token: Token, language: Language) -> str:
    """Return the lemma that the corpus gives a token, or "" if it has none that is of use.

    Some corpora give a closed compound only its head's lemma: Saft for Apfelsäfte. The modifier is put back.
    """
    if not token.lemma.isalpha() or is_verb(token.tag):
        return ""
    word, lemma = fold(token.word), fold(token.lemma)
    if len(word) - len(lemma) < 2:
        return lemma
    endings = [form for form in (lemma, *language.plurals(lemma)) if word.endswith(form)]
    return word.removesuffix(max(endings, key=len)) + lemma if endings else lemma


def _undeclined(word: str, language: Language) -> str:
    """Return an adjective without its ending, as rood for rode, and any other word unchanged."""
    lemma = language.lemma(word)
    return lemma if word in language.modifier_forms(lemma, is_apart=True) else word


def _in_commonest_spelling(words: list[str], counts: NDArray[np.int64], language: Language) -> list[str]:
    """Replace each word by the commonest of those that differ from it only in substitutes: œil and oeil."""
    totals: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=True):
        totals[word] += count
    plain = {word: language.substituted_spellings(word)[-1] for word in totals}
    commonest = {plain[word]: word for word in sorted(totals, key=lambda word: (totals[word], word))}
    return [commonest[plain[word]] for word in words]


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
        if not lemma and language.closes_compounds:
            lemma = _noun_lemma(word, language)
        is_regular = lemma != word and stem != word and stem in words
        # The stem may be a word by chance: "parties" is not the plural of "partie".
        if is_regular and (stem == lemma or word not in language.plurals(lemma)):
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
    """Return a word's lemma. In a language that capitalises nouns, any other word stays as it is.

    A compound that the dictionary lacks is taken to inflect like its longest known ending.
    """
    for start in (0, *range(3, len(word) - 3)):
        if lemma := language.lemma(word[start:]):
            return word[:start] + fold(lemma) if lemma.istitle() or not language.capitalises_nouns else word
    return word
