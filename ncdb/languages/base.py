"""The records that a language's file fills in. A "pattern" is a regular expression for lower-case text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product

from ncdb.languages.dictionaries import lemma_dictionary, zipf_frequency
from ncdb.languages.taggers import Tagger

CLASSICAL_PREFIXES = (
    "anti|chemo|contra|epi|extra|homo|hydro|hyper|hypo|kilo|mega|meta|micro|mini|mono|multi|para|semi|super"
    "|tele|ultra"
)
"""A pattern for the Greek and Latin prefixes that many languages share."""

_MAX_RESTORED_SPELLINGS = 16
_compiled = cache(re.compile)


@dataclass(frozen=True, kw_only=True)
class SplittingRules:
    """How to split a closed compound. Splitting also needs wordfreq and simplemma to know the language."""

    affixes: str
    """A pattern that is searched for in "start+end". It rules out affixes that are spelled like words, as in
    Wissen+schaft and pass+ion."""
    short_words: tuple[str, ...] = ()
    """The two-letter words that can be part of a compound."""
    linking_elements: tuple[tuple[str, str], ...] = (("", ""),)
    """The letters that a modifier can gain and lose: ("s", "") in Esel+s+Brücke, ("", "e") in Schul+Bus."""
    unlinker: Callable[[str], str] | None = None
    """A function for linking elements that change the modifier's spelling. It returns schaap for the schapen
    of schapenkaas, and "" if there is no such element."""
    unlikely_modifiers: str = ""
    """A pattern for words that rarely start a compound as they are. Another split is preferred."""


@dataclass(frozen=True, kw_only=True)
class FindingRules:
    """How `ncdb find` recognises a noun compound in running text."""

    tagger: Tagger
    has_open_compounds: bool = True
    """Whether to look for compounds of several words. Closed ones are found if there are splitting rules."""
    prepositions: tuple[str, ...] = ()
    """The single words, 15 at most, that can link a compound's two nouns: pomme de terre."""
    participles: str = ""
    """A pattern for the verb forms that can follow a noun as its adjective."""
    elided_words: str = "[cdjlmnst]"
    """A pattern for the words that an apostrophe joins to the next one: l'eau, dell'acqua."""
    prefixes: str = ""
    """A pattern for first parts that make a derived word rather than a compound: anti-war."""
    suffixes: str = ""
    """A pattern for last parts that make a derived word rather than a compound: friendship."""
    adjective_endings: str = ""
    """A pattern for adjective endings that are spelled like nouns. Its first group is the bare ending."""
    degree_words: str = ""
    """A pattern for the words that grade the adjective after them, and so show a free phrase: very."""
    derived_endings: str = ""
    """A pattern for the endings that make another form of the same compound: kidnap, kidnapper."""
    plural_suffix: str = ""
    """The regular plural ending. It groups the forms of words that the dictionary lacks."""
    name_suffix: str = ""
    """An ending that names can take too, so that it is no sign of a common noun."""
    gender_mark: str = ""
    """A pattern for the mark before an ending that includes all genders. The word is counted without it."""
    linking_letter: str = ""
    """The commonest letter between the parts of a closed compound: the s of craftsman."""


@dataclass(frozen=True, kw_only=True)
class Language:
    """The facts about one language. A field left at its default turns off whatever depends on it."""

    code: str
    name: str

    # Word order
    head_first: bool = False
    """Whether the head of an open compound usually comes before its modifier: disco voador."""
    leading_adjectives: str = ""
    """A pattern for the adjectives that precede their noun although `head_first` is set: petit déjeuner."""
    prepositions: tuple[str, ...] = ()
    """The prepositions that mark the first word of a listed compound as its head: coat of arms."""
    phrasal_modifiers: str = ""
    """A pattern for modifiers that end in what looks like one of those prepositions: check in desk."""

    # Inflection
    plural_rules: tuple[tuple[str, str], ...] = ()
    """Pairs of a pattern and its replacement. Each one that matches gives a possible plural."""
    modifier_agrees: bool = False
    """Whether the modifier can become plural together with the head: discos voadores."""
    modifier_rules: tuple[tuple[str, str], ...] = ()
    """Like `plural_rules`, for a modifier that is a word of its own and declines: den roten Faden."""
    lemmatiser: Callable[[str], str] | None = None
    """A function to use for `lemma`, where a plain look-up in simplemma's dictionary is not enough."""

    # Spelling
    capitalises_nouns: bool = False
    """Whether common nouns have a capital, so that a capital is no sign of a name."""
    closes_compounds: bool = False
    """Whether compounds are usually one word, so that closing a listed one never makes another word."""
    particles: tuple[str, ...] = ()
    """The last words of hyphenated nouns that are verbs when written with a space: take-over."""
    substitutes: tuple[tuple[str, str], ...] = ()
    """Letters, each with what some writers put in its place: ("ß", "ss")."""
    elisions: tuple[tuple[str, str], ...] = ()
    """Prepositions, each with a short form that writers may or may not use: olio di oliva, olio d'oliva."""
    never_respelled: str = ""
    """A pattern that is searched for in a word. It finds those that a substitute turns into another word."""
    after_suspended_hyphen: tuple[str, ...] = ()
    """The words that can follow a suspended hyphen: the "and" of "pre- and post-war"."""
    hyphenated_prefixes: tuple[str, ...] = ()
    """The prefixes that keep their hyphen when a word broken at the end of a line is joined: self-made."""

    # Models and lexicons
    bert_model: str = "google-bert/bert-base-multilingual-cased"
    """The model that the method `paper` uses unless another is named."""
    has_wordnet: bool = False
    """Whether Princeton WordNet describes this language."""
    false_wordnet_nouns: frozenset[str] = frozenset()
    """Function words that WordNet takes for a noun or for a noun's plural: can, has."""

    splitting: SplittingRules | None = None
    finding: FindingRules | None = None

    def __hash__(self) -> int:
        # A language is often part of a cache key, and hashing all of its rules would be slow.
        return hash(self.code)

    @property
    def has_plurals(self) -> bool:
        return bool(self.plural_rules)

    def plurals(self, word: str) -> list[str]:
        """Return the possible plurals of a lower-case word.

        Most of them are not real words. That does no harm, since they are only searched for.
        """
        return _inflected(word, self.plural_rules)

    def modifier_forms(self, word: str, is_apart: bool) -> list[str]:
        """Return the possible inflected forms of a modifier. It `is_apart` if a space follows it."""
        return _inflected(word, self.plural_rules * self.modifier_agrees + self.modifier_rules * is_apart)

    def lemma(self, word: str) -> str:
        """Return the lemma of a lower-case word, or "" if the word is unknown.

        The lemma has a capital if it is a name, or a noun in a language that capitalises nouns.
        """
        lemma = self._look_up(self.standard_spelling(word))
        for letter, substitute in self.substitutes:
            if substitute in word and letter not in word:
                lemma = lemma.replace(letter, substitute).replace(letter.title(), substitute.title())
        return lemma

    def frequency(self, word: str) -> float:
        """Return the Zipf frequency of a lower-case word in its standard spelling."""
        return zipf_frequency(self.standard_spelling(word), self.code)

    def standard_spelling(self, word: str) -> str:
        """Return a lower-case word as the dictionary spells it: straße for strasse, but feuer for feuer."""
        if not self.substitutes or len(spellings := self.restored_spellings(word)) == 1:
            return word

        def evidence(spelling: str) -> tuple[bool, bool, float, float]:
            lemma = self._look_up(spelling)
            frequencies = zipf_frequency(lemma, self.code), zipf_frequency(spelling, self.code)
            return bool(lemma), lemma.istitle(), *frequencies

        return max(spellings, key=evidence)

    def restored_spellings(self, word: str) -> list[str]:
        """Return a lower-case word, and then each spelling for which it could be a substitute."""
        letters = {substitute: letter for letter, substitute in self.substitutes if substitute in word}
        if not letters or self._keeps_spelling(word):
            return [word]
        pieces = re.split(f"({'|'.join(letters)})", word)
        choices = [(piece, letters[piece]) if piece in letters else (piece,) for piece in pieces]
        return list(map("".join, islice(product(*choices), _MAX_RESTORED_SPELLINGS)))

    def substituted_spellings(self, word: str) -> list[str]:
        """Return a lower-case word, and then its spellings with substitutes. The last has all of them."""
        spellings = [word]
        for letter, substitute in self.substitutes:
            if letter in word and not self._keeps_spelling(word):
                spellings += [spelling.replace(letter, substitute) for spelling in spellings]
        return spellings

    def _keeps_spelling(self, word: str) -> bool:
        return bool(self.never_respelled and re.search(self.never_respelled, word))

    def _look_up(self, word: str) -> str:
        return self.lemmatiser(word) if self.lemmatiser else lemma_dictionary(self.code).get(word, "")

    def starts_with_head(self, compound: str) -> bool:
        """Say whether the first word is the head, as it is in disco voador but not in petit déjeuner."""
        if not self.head_first or "+" in compound:
            return False
        first, *others = re.split(r"[\s_-]+", compound.strip().lower())
        return bool(others) and not re.fullmatch(self.leading_adjectives, first)


def _inflected(word: str, rules: Sequence[tuple[str, str]]) -> list[str]:
    forms = [_compiled(pattern).sub(replacement, word, 1) for pattern, replacement in rules]
    return [form for form in dict.fromkeys(forms) if form != word]
