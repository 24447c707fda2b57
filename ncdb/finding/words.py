"""Says what a language makes of single tokens and words. Each function takes and returns columns."""

from functools import lru_cache
from typing import Any
from zlib import crc32

from ncdb.finding.tokens import HYPHEN, UNDERSCORE, Token
from ncdb.inputs.compounds import fold
from ncdb.inputs.matching.forms import is_verb
from ncdb.inputs.options import Matching
from ncdb.inputs.splitting import MAX_WORD_LENGTH
from ncdb.languages import Language, get_language
from ncdb.languages.base import FindingRules

Columns = dict[str, Any]
"""Part of a table, as a list or a NumPy array for each column."""

_plurals = lru_cache(maxsize=1 << 12)(Language.plurals)


def language_and_rules(code: str) -> tuple[Language, FindingRules]:
    language = get_language(code)
    assert language.finding, "find_compounds has checked the language"
    return language, language.finding


def describe_tokens(code: str, matching: Matching, rows: Columns) -> Columns:
    """Return each token's forms and features. A token that is no word, such as a number, is spelled ""."""
    language, rules = language_and_rules(code)
    tokens = list(map(Token.parse, rows["token"]))
    written = [token.word for token in tokens]
    spelled = [fold(word) if 1 < len(word) <= MAX_WORD_LENGTH and word.isalpha() else "" for word in written]
    prepositions = {word: number for number, word in enumerate(rules.prepositions, 1)}
    if matching.spellings:
        prepositions |= {short: prepositions[full] for full, short in language.elisions}
    declines = matching.plurals and rules.has_open_compounds and language.closes_compounds
    inflections = [
        _stem_and_family(word, language, rules) if word and matching.plurals else ("", "") for word in spelled
    ]
    return {
        "token_id": rows["token_id"],
        "spelled": spelled,
        "lemma": [
            word and ((matching.lemmas and _whole_lemma(token, language)) or word)
            for word, token in zip(spelled, tokens, strict=True)
        ],
        "undeclined": [_undeclined(word, language) if declines else None for word in spelled],
        "stem": [stem for stem, _ in inflections],
        "family": [family for _, family in inflections],
        "hash": [crc32(word.encode()) for word in written],
        "is_lower": list(map(str.islower, written)),
        "is_hyphen": [word.startswith(HYPHEN) for word in written],
        "is_underscore": [token.lemma == UNDERSCORE and token.word.startswith(HYPHEN) for token in tokens],
        "preposition": [prepositions.get(word.strip(HYPHEN), 0) for word in written],
        "caseless_preposition": [prepositions.get(word.lower().strip(HYPHEN), 0) for word in written],
    }


def family_singulars(code: str, rows: Columns) -> Columns:
    """Map each plural among the forms of a lemma to its singular.

    Mapping words to their lemmas would merge too much: talks with talking, and ami with amie.
    """
    language = get_language(code)
    singulars: dict[str, str] = {}
    for lemma, text in zip(rows["family"], rows["forms"], strict=True):
        others = set(text.split()) - {lemma}
        # The lemma comes last, so that it wins if a plural fits several singulars.
        for word in [*sorted(others), lemma]:
            if others - {word}:
                singulars |= dict.fromkeys(others.intersection(language.plurals(word)), word)
    return {"word": list(singulars), "singular": list(singulars.values())}


def plain_spellings(code: str, rows: Columns) -> Columns:
    """Add each word's spelling with all substitutes: oeil for œil."""
    language = get_language(code)
    return rows | {"plain": [language.substituted_spellings(word)[-1] for word in rows["word"]]}


def _stem_and_family(word: str, language: Language, rules: FindingRules) -> tuple[str, str]:
    """Return the singular that a word has if it is a regular plural, and its lemma. Either may be ""."""
    if language.capitalises_nouns:
        return _noun_lemma(word, language), ""
    lemma, stem = fold(language.lemma(word)), word.removesuffix(rules.plural_suffix)
    if not lemma and language.closes_compounds:
        lemma = _noun_lemma(word, language)
    # The stem may be a word by chance: "parties" is not the plural of "partie".
    is_regular = word not in (lemma, stem) and (stem == lemma or word not in _plurals(language, lemma))
    return stem if is_regular else "", lemma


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


def _noun_lemma(word: str, language: Language) -> str:
    """Return a word's lemma. In a language that capitalises nouns, any other word stays as it is.

    A compound that the dictionary lacks is taken to inflect like its longest known ending.
    """
    for start in (0, *range(3, len(word) - 3)):
        if lemma := language.lemma(word[start:]):
            return word[:start] + fold(lemma) if lemma.istitle() or not language.capitalises_nouns else word
    return word
