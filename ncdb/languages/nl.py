"""Dutch."""

from ncdb.languages.base import Language

LANGUAGE = Language(
    code="nl",
    name="Dutch",
    plural_rules=(
        ("$", "s"),
        ("$", "'s"),
        ("$", "en"),
        (r"([^aeiou])$", r"\1\1en"),
        (r"([aeou])\1(.)$", r"\1\2en"),
    ),
    closes_compounds=True,
)
