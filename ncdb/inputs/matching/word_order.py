"""Which word of an open compound is its head, where a list does not say."""

import re

# In these languages the noun comes first, but for numerals and a few common adjectives.
_BEFORE_THE_NOUN = {
    "es": "alt[oa]|baj[oa]|buen[oa]?|cort[oa]|doble|fals[oa]|gran|larg[oa]|libre|mal[oa]?|medi[oa]|nuev[oa]"
    "|primer[oa]?|segund[oa]|tercer[oa]?|viej[oa]",
    "fr": "basse|bas|beau|beaux|belle|bon|bonne|courte?|demi|double|faux|fausse|grande?|gros|grosse|haute?"
    "|jeune|libre|long|longue|mauvaise?|nouveau|nouvel|nouvelle|petite?|premier|première|tiers|vieux|vieille",
    "it": "alt[oa]|bass[oa]|bel|bell[oa]|buon[oa]?|cattiv[oa]|doppi[oa]|fals[oa]|gran|grande|liber[oa]"
    "|mezz[oa]|nuov[oa]|piccol[oa]|prim[oa]|second[oa]|terz[oa]|vecchi[oa]",
    "pt": "alt[oa]|baix[oa]|boa|bom|curt[oa]|dupl[oa]|fals[oa]|grande|livre|long[oa]|má|mau|mei[oa]|nov[oa]"
    "|pequen[oa]|primeir[oa]|segund[oa]|terceir[oa]|velh[oa]",
}

HEAD_FIRST_LANGUAGES = tuple(_BEFORE_THE_NOUN)


def starts_with_head(name: str, language: str) -> bool:
    """As disco voador does, and petit déjeuner does not."""
    if language not in _BEFORE_THE_NOUN or "+" in name:
        return False
    first, *others = re.split(r"[\s_-]+", name.strip().lower())
    return bool(others) and not re.fullmatch(f"({_BEFORE_THE_NOUN[language]})s?", first)
