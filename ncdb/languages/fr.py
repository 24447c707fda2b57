"""French."""

from ncdb.languages.base import FindingRules, Language
from ncdb.languages.taggers import BrillTagger

_PREPOSITIONS = ("de", "d'", "du", "des", "à", "au", "aux", "en")

LANGUAGE = Language(
    code="fr",
    name="French",
    head_first=True,
    leading_adjectives=r"(bon(ne)?|mauvaise?|grande?|petite?|gros(se)?|belle|bel|jeune|vieille|vieil"
    r"|nouvel(le)?|fausse|haute?|bas(se)?|courte?|long(ue)?|pleine?|premi[eè]re?|derni[eè]re?|seconde?"
    r"|\w+ième)s?|beaux?|nouveaux?|vieux|faux",
    prepositions=(*_PREPOSITIONS, "de la"),
    plural_rules=(("$", "s"), ("(?<=u)$", "x"), ("ai?l$", "aux"), ("^(œ|oe)il$", "yeux")),
    modifier_agrees=True,
    substitutes=(("œ", "oe"), ("æ", "ae")),
    finding=FindingRules(
        tagger=BrillTagger("fr", contractions="aux?|du", preposition="de"),
        prepositions=_PREPOSITIONS,
        participles=r".+(é|[^ao]i|u|ant|is|[^a]it)e?s?",
        elided_words=r"[cdjlmnst]|\w*qu",
        plural_suffix="s",
    ),
)
