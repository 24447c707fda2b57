"""Dutch."""

import re

from ncdb.languages.base import CLASSICAL_PREFIXES, FindingRules, Language, SplittingRules
from ncdb.languages.dictionaries import commonest_singular, lemma_dictionary, zipf_frequency
from ncdb.languages.taggers import HanoverTagger

_COMMON = 3.0
"""The Zipf frequency from which a word certainly exists."""
_CONSONANT = "[^aeiouë]"
_SHORT_VOWEL = "(?<![aeiou])[aeiou]"
_EREN_PLURALS = "been|blad|ei|gelid|goed|hoen|kind|lied|rad|rund|volk"
_IRREGULAR_PLURALS = (
    ("heid", "heden"),
    ("kalf", "kalveren"),
    ("koe", "koeien"),
    ("lam", "lammeren"),
    ("lid", "leden"),
    ("schip", "schepen"),
    ("smid", "smeden"),
    ("stad", "steden"),
    ("vlo", "vlooien"),
)


def _adding(ending: str) -> list[tuple[str, str]]:
    """Return the rules that add an ending with a vowel. It changes the spelling: witte, rode, boze."""
    return [
        ("$", ending),
        (f"({_SHORT_VOWEL})({_CONSONANT})$", rf"\1\2\2{ending}"),
        (rf"([aeou])\1({_CONSONANT})$", rf"\1\2{ending}"),
        *((rf"(?:([aeou])\1)?{voiceless}$", rf"\1{voiced}{ending}") for voiceless, voiced in ("fv", "sz")),
    ]


def _removing(ending: str) -> list[tuple[str, str]]:
    """Return the rules that undo those of `_adding`."""
    return [
        (rf"({_CONSONANT})\1{ending}$", r"\1"),
        (rf"([aeiou]{{2}}{_CONSONANT}|{_CONSONANT}{{2}}|e[lr]){ending}$", r"\1"),
        (rf"([aeou])({_CONSONANT}){ending}$", r"\1\1\2"),
        *((f"{voiced}{ending}$", voiceless) for voiceless, voiced in ("fv", "sz")),
        *((f"([aeou]){voiced}{ending}$", rf"\1\1{voiceless}") for voiceless, voiced in ("fv", "sz")),
    ]


_SINGULAR_RULES = (*_removing("en"), *((f"{plural}$", singular) for singular, plural in _IRREGULAR_PLURALS))


def _has_form(word: str, ending: str) -> bool:
    """Say whether the word is in use with this ending. The dictionary also has forms that nobody writes."""
    return lemma_dictionary("nl").get(word + ending) == word and zipf_frequency(word + ending, "nl") > 0


def _lemma(word: str) -> str:
    """Return the lemma of a lower-case word, reading it as a noun if it can be one."""
    lemmas = lemma_dictionary("nl")
    if not (lemma := lemmas.get(word, "")):
        # The dictionary lacks many nouns that have no plural: hooi, kerst, overlast.
        is_noun = len(word) > 3 and not word.endswith(("en", "s")) and zipf_frequency(word, "nl") >= _COMMON
        return word if is_noun else ""
    # The dictionary takes wagen for the plural of waag, and kat for a form of kater. A noun shows in its own
    # plural or diminutive. A diminutive is a word of its own, since a muurbloempje is no muurbloem.
    if _has_form(word, "s") or word.endswith("je") or f"{word}je" in lemmas or f"{word}tje" in lemmas:
        return word
    return commonest_singular(word, "nl", _SINGULAR_RULES) or lemma


def _unlinked(start: str) -> str:
    """Return the noun in a modifier with a linking element: dorps, padden, zonne, kinder."""
    if start == "scheeps":
        return "schip"
    if start.endswith("s"):
        # The s is the word's own if that word is common or has a plural: nieuws, kers.
        is_own = _lemma(start) == start and zipf_frequency(start, "nl") >= _COMMON + 1
        return "" if is_own or _has_form(start, "en") else start[:-1]
    if re.fullmatch(f"({_EREN_PLURALS}|kalv|lamm)er", start):
        start += "en"
    plural = f"{start}n" if start.endswith("e") else start
    noun = _lemma(plural) if plural.endswith(("en", "ën")) else ""
    return noun if noun != start and plural in LANGUAGE.plurals(noun) else ""


LANGUAGE = Language(
    code="nl",
    name="Dutch",
    plural_rules=(
        # The plural in 's needs no rule, since an apostrophe ends a word.
        ("$", "s"),
        ("(?<=e)$", "n"),
        ("(?<=[ei]e)$", "ën"),
        ("ie$", "iën"),
        *_adding("en"),
        (f"({_EREN_PLURALS})$", r"\1eren"),
        *((f"{singular}$", plural) for singular, plural in _IRREGULAR_PLURALS),
        *(("man$", end) for end in ("lieden", "lui")),
        ("um$", "a"),
        ("cus$", "ci"),
        *(
            (pattern, ending + plural)
            for pattern, ending in (
                ("(?<=[bcdfgkpstxh])$", "je"),
                ("(?<=[eijlnruw])$", "tje"),
                ("(?<=m)$", "pje"),
                ("(?<=ng)$", "etje"),
                ("(?<=in)g$", "kje"),
                (f"({_SHORT_VOWEL})([bglmnpr])$", r"\1\2\2etje"),
                ("(?<![aeiou])([aou])$", r"\1\1tje"),
                ("(bl|g|gl|p|v)a([dst])$", r"\1aa\2je"),
            )
            for plural in ("", "s")
        ),
    ),
    modifier_rules=(*_adding("e"), *_removing("e"), ("e$", ""), ("ieel$", "iële"), ("iële$", "ieel")),
    lemmatiser=_lemma,
    closes_compounds=True,
    after_suspended_hyphen=("en", "of", "tot"),
    splitting=SplittingRules(
        affixes=r"^(con|des|dis|her|inter|ont|per|pre|pro|sub|trans|ver)\+|(.)\+\2(en|er|ing)$"
        r"|\+(aar|achtig|ant|baar|der|dom|den|eer|end|ent|eren|heid|ier|ing|innen|isme|ist|lijk|ling|loos|naar"
        r"|nis|schap|sel|ten|ter)(s|e|en|pen|sen)?$",
        short_words=("as", "ei", "ui"),
        unlinker=_unlinked,
    ),
    finding=FindingRules(
        # brill-postagger's model is far smaller, but it takes many closed compounds for verbs.
        tagger=HanoverTagger("morphmodel_dutch.pgz"),
        prefixes=f"{CLASSICAL_PREFIXES}|aan|achter|bij|door|ex|mede|mee|mis|neer|niet|onder|over|samen|tegen"
        "|terug|toe|uit|voor|voort|vooruit|wan|weder",
        # It ends verpleegster far more often than zeester.
        suffixes="sters?",
        plural_suffix="s",
        linking_letter="s",
    ),
)
