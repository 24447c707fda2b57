"""Spanish."""

from ncdb.languages.base import Language

LANGUAGE = Language(
    code="es",
    name="Spanish",
    head_first=True,
    leading_adjectives=r"(buen[oa]?|mal[oa]?|gran|grande|(alt|baj|cort|larg|fals|medi|nuev|viej|segund)[oa]"
    r"|(primer|tercer)[oa]?)s?",
    prepositions=("de", "del", "de la", "a", "en"),
    plural_rules=(("$", "s"), ("$", "es"), ("z$", "ces"), ("ón$", "ones"), ("én$", "enes"), ("án$", "anes")),
    modifier_agrees=True,
)
