"""Counts the frequency and productivity of heads, in one pass over a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from ncdb.inputs.compounds import fold, word_spans
from ncdb.inputs.records import Compound, Sentence
from ncdb.labels.lexicon.wordnet import is_noun
from ncdb.languages import get_language

Shape = Literal["open", "closed", "head first"]

# Punctuation is a token too, so that the words on either side of a comma don't count as a pair.
_TOKEN = re.compile(r"\w+(?:-\w+)*|[^\w\s]")
# Common nouns in Universal Dependencies, Penn, CLAWS, STTS and the Romance TreeTagger sets.
_NOUN_TAG = re.compile(r"NOUN|NN[S012]?|NOM|NC|N", re.IGNORECASE)
_PREPOSITION_TAG = re.compile(r"ADP|PRE?P\S*|IN", re.IGNORECASE)
_MIN_MODIFIER_LETTERS = 3


def usual_shape(compounds: Sequence[Compound]) -> Shape:
    """Return how most of the compounds are written: as two words, as one, or with the head first."""

    def shape(compound: Compound) -> Shape:
        modifier, head = word_spans(compound)
        return "head first" if head < modifier else "closed" if modifier[1] == head[0] else "open"

    return Counter(map(shape, compounds)).most_common(1)[0][0]


class HeadCounter:
    """Counts how often each head occurs, and which nouns modify it. Heads are keyed in lower case."""

    def __init__(self, compounds: Sequence[Compound]) -> None:
        self.heads = {head for compound in compounds if _TOKEN.fullmatch(head := fold(compound.head))}
        self.frequencies: Counter[str] = Counter()
        self.n_words = self.n_tagged = self.n_untagged = 0
        self._shape = usual_shape(compounds)
        self._head_lengths = sorted({len(head) for head in self.heads})
        self._tagged_modifiers: defaultdict[str, set[str]] = defaultdict(set)
        self._neighbours: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, sentence: Sentence) -> None:
        if tokens := sentence.tokens:
            words = [fold(word) for word in tokens.words]
            lemmas = [fold(lemma) for lemma in tokens.lemmas] or words
            # A head that is listed in the plural is counted as written.
            forms = [
                word if word in self.heads or lemma in ("_", "(unknown)", "<unknown>") else lemma
                for word, lemma in zip(words, lemmas, strict=True)
            ]
            tags = tokens.tags
        else:
            forms, tags = _TOKEN.findall(fold(sentence.text)), []
        self.n_words += len(sentence.text.split())
        self.n_tagged += bool(tags)
        self.n_untagged += not tags
        positions = [position for position, form in enumerate(forms) if form in self.heads]
        self.frequencies.update(forms[position] for position in positions)
        for head, modifier, nouns in self._pairs(forms, tags, positions):
            if not tags:
                self._neighbours[head].add(modifier)
            elif all(_NOUN_TAG.fullmatch(tags[position]) for position in nouns):
                self._tagged_modifiers[head].add(modifier)

    def productivity(self, head: str) -> int:
        """Count the different nouns that modify the head. This needs WordNet if any sentence had no tags."""
        nouns = {word for word in self._neighbours[head] if _is_english_noun(word)}
        return len(nouns | self._tagged_modifiers[head])

    def _pairs(
        self, forms: list[str], tags: list[str], positions: list[int]
    ) -> Iterator[tuple[str, str, tuple[int, ...]]]:
        """Yield each head with a possible modifier, and the positions of the words that must be nouns."""
        if self._shape == "closed":
            for position, form in enumerate(forms):
                for length in self._head_lengths:
                    if len(form) - length < _MIN_MODIFIER_LETTERS:
                        break
                    if form[-length:] in self.heads:
                        yield form[-length:], form[:-length].rstrip("-"), (position,)
            return
        for position in positions:
            other = position - 1 if self._shape == "open" else position + 1
            if position < other < len(tags) and _PREPOSITION_TAG.fullmatch(tags[other]):
                other += 1
            if 0 <= other < len(forms):
                yield forms[position], forms[other], (position, other)


def _is_english_noun(word: str) -> bool:
    is_word = len(word) >= _MIN_MODIFIER_LETTERS and word[0].isalpha()
    return is_word and word not in get_language("en").false_wordnet_nouns and is_noun(word)
