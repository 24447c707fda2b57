"""Italian."""

from ncdb.languages.base import Language

LANGUAGE = Language(
    code="it",
    name="Italian",
    head_first=True,
    leading_adjectives=r"bel|buon|gran|grand[ei]"
    r"|(alt|bass|bell|buon|cattiv|fals|mezz|nuov|piccol|prim|second|terz)[oaie]",
    prepositions=(
        *("di", "d'", "del", "dello", "della", "dell'", "dei", "degli", "delle"),
        *("a", "al", "alla", "all'", "da", "in"),
    ),
    plural_rules=(("[aeo]$", "i"), ("a$", "e"), ("io$", "i"), ("(?<=[cg])o$", "hi"), ("(?<=[cg])a$", "he")),
    modifier_agrees=True,
)
