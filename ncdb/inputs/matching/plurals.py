"""A noun's possible plurals. Most are no words, which is harmless: they are only searched for."""

import re

_RULES = {
    "en": [
        ("$", "s"),
        ("(?<=[sxzho])$", "es"),
        ("y$", "ies"),
        ("fe?$", "ves"),
        ("is$", "es"),
        ("(?<=[^o])us$", "i"),
        ("(?<=..[^o])um$|(?<=eri|men)on$", "a"),
        ("(?<=nd|tr)[ei]x$", "ices"),
        ("man$", "men"),
        ("child$", "children"),
        ("person$", "people"),
        ("foot$", "feet"),
        ("tooth$", "teeth"),
        ("goose$", "geese"),
        ("(?<=[ml])ouse$", "ice"),
    ],
    "de": [
        *(("$", end) for end in ("e", "en", "n", "er", "ern", "s")),
        ("(?<=in)$", "nen"),
        ("(?<=s)$", "se"),
        ("(?<=s)$", "sen"),
        ("(um|us|a|o)$", "en"),
        *(
            (rf"(?<![ae]){vowel}(u?[^aeiouäöü]+(?:e[lnr])?)$", rf"{umlaut}\g<1>{end}")
            for vowel, umlaut in ("aä", "oö", "uü")
            for end in ("", "n", "e", "en", "er", "ern")
        ),
    ],
    "es": [("$", "s"), ("$", "es"), ("z$", "ces"), ("ón$", "ones"), ("én$", "enes"), ("án$", "anes")],
    "fr": [("$", "s"), ("(?<=u)$", "x"), ("ai?l$", "aux"), ("^(œ|oe)il$", "yeux")],
    "it": [("[aeo]$", "i"), ("a$", "e"), ("io$", "i"), ("(?<=[cg])o$", "hi"), ("(?<=[cg])a$", "he")],
    "nl": [("$", "s"), ("$", "'s"), ("$", "en"), (r"([^aeiou])$", r"\1\1en"), (r"([aeou])\1(.)$", r"\1\2en")],
    "pt": [
        ("$", "s"),
        ("(?<=[rsz])$", "es"),
        ("ão$", "ões"),
        ("ão$", "ães"),
        ("m$", "ns"),
        ("i?l$", "is"),
        ("el$", "éis"),
        ("ol$", "óis"),
        ("ês$", "eses"),
    ],
}

LANGUAGES = tuple(_RULES)

AGREEING = ("es", "fr", "it", "pt")
"""Languages in which the modifier may be plural too: discos voadores."""


def plurals(word: str, language: str) -> list[str]:
    """For a word in lower case."""
    forms = (re.sub(pattern, replacement, word, count=1) for pattern, replacement in _RULES[language])
    return [form for form in dict.fromkeys(forms) if form != word]
