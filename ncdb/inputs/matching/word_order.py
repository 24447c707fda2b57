"""Which word of an open compound is its head, where a list does not say."""

import re

LEADING_ADJECTIVES = {
    "es": r"(buen[oa]?|mal[oa]?|gran|grande|(alt|baj|cort|larg|fals|medi|nuev|viej|segund)[oa]"
    r"|(primer|tercer)[oa]?)s?",
    "fr": r"(bon(ne)?|mauvaise?|grande?|petite?|gros(se)?|belle|bel|jeune|vieille|vieil|nouvel(le)?"
    r"|fausse|haute?|bas(se)?|courte?|long(ue)?|pleine?|premi[eè]re?|derni[eè]re?|seconde?|\w+ième)s?"
    r"|beaux?|nouveaux?|vieux|faux",
    "it": r"bel|buon|gran|grand[ei]|(alt|bass|bell|buon|cattiv|fals|mezz|nuov|piccol|prim|second|terz)[oaie]",
    "pt": r"(boa|mau|má|grande|(pequen|nov|velh|alt|baix|curt|long|fals|mei|últim"
    r"|primeir|segund|terceir|quart|quint|sext|sétim)[ao])s?|bom|bons",
}
"""In these languages the noun comes first, but for a few common adjectives."""


def starts_with_head(name: str, language: str) -> bool:
    """As disco voador does, and petit déjeuner does not."""
    if language not in LEADING_ADJECTIVES or "+" in name:
        return False
    first, *others = re.split(r"[\s_-]+", name.strip().lower())
    return bool(others) and not re.fullmatch(LEADING_ADJECTIVES[language], first)
