"""What a noun compound looks like in each language that `ncdb find` knows."""

from collections.abc import Callable
from dataclasses import dataclass

from ncdb.errors import NcdbError
from ncdb.inputs.matching.word_order import LEADING_ADJECTIVES


@dataclass(frozen=True)
class Language:
    code: str
    commonest: str
    """Words that tell a text in it from one in the others."""
    has_phrases: bool = True
    """Whether compounds are written as several words."""
    capitalises_nouns: bool = False
    is_head_first: bool = False
    links: tuple[str, ...] = ()
    """The prepositions that may stand between two nouns."""
    participle: str = ""
    """Matches the verb forms that can serve as adjectives."""
    leading_adjective: str = ""
    """Matches the few adjectives that come before their noun where the head is first."""
    prefix: str = ""
    suffix: str = ""
    """With `prefix`, matches the parts of words that are derived, not compounds: anti-war, friendship."""


_CLASSICAL = (
    "anti|chemo|contra|epi|extra|homo|hydro|hyper|hypo|kilo|mega|meta|micro|mini|mono|multi|para|semi|super"
    "|tele|ultra"
)
_LANGUAGES = [
    Language(
        "en",
        "the of and",
        prefix=f"{_CLASSICAL}|after|any|arch|auto|bio|co|counter|down|every|ex|fore?"
        "|mal|mid|non|off|out|over|post|pre|pro|re|self|some|under|ups?|with",
        suffix=r"ability|age|aire|arian|.?ation|hood|let|ology|ship|thing|.{1,2}ing|self",
    ),
    Language(
        "de",
        "der die und",
        has_phrases=False,
        capitalises_nouns=True,
        prefix=f"{_CLASSICAL}|auf|aus|bei|dar|durch|ein|fort|gegen|her(aus|vor)?|hin"
        "|mit|nach|rück|über|unter|vor|voraus|weg|wie?der|zurück|zusammen",
    ),
    Language(
        "fr",
        "le les et",
        is_head_first=True,
        links=("de", "d'", "du", "des", "à", "au", "aux", "en"),
        participle=r".+(é|[^ao]i|u|ant|is|[^a]it)e?s?",
        leading_adjective=LEADING_ADJECTIVES["fr"],
    ),
    Language(
        "pt",
        "em uma com não",
        is_head_first=True,
        links=("de", "d'", "do", "da", "dos", "das", "à", "ao", "em", "sem"),
        participle=r".+([aií]d[ao]|[^n][st][ao]|nte)s?",
        leading_adjective=LEADING_ADJECTIVES["pt"],
    ),
]


def language_of(code: str) -> Language:
    for language in _LANGUAGES:
        if language.code == code:
            return language
    raise NcdbError(
        f"--language {code}: ncdb finds compounds in {', '.join(known.code for known in _LANGUAGES)}. "
        "For another language, list them yourself and run `ncdb score --compounds FILE`."
    )


def likelier_language(language: Language, count: Callable[[str], int]) -> Language | None:
    """Another that the text is clearly in, by the `count` of each word."""
    uses = {known: sum(map(count, known.commonest.split())) for known in _LANGUAGES}
    likeliest = max(uses, key=uses.__getitem__)
    return likeliest if uses[likeliest] > 3 * uses[language] + 10 else None
