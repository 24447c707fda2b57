"""Portuguese."""

from ncdb.languages.base import FindingRules, Language
from ncdb.languages.taggers import BrillTagger

_CONTRACTIONS = r"(d|n|pel)[ao]s?|aos?|às?|[dn](um|est[ae]|ess[ae]|aquel[ae]|el[ae]|is[st]o)a?s?"

LANGUAGE = Language(
    code="pt",
    name="Portuguese",
    head_first=True,
    leading_adjectives=r"(boa|mau|má|grande|(pequen|nov|velh|alt|baix|curt|long|fals|mei|últim"
    r"|primeir|segund|terceir|quart|quint|sext|sétim)[ao])s?|bom|bons",
    prepositions=("de", "d'", "do", "da", "dos", "das", "a", "à", "em"),
    plural_rules=(
        ("$", "s"),
        ("(?<=[rsz])$", "es"),
        ("ão$", "ões"),
        ("ão$", "ães"),
        ("m$", "ns"),
        ("i?l$", "is"),
        ("el$", "éis"),
        ("ol$", "óis"),
        ("ês$", "eses"),
    ),
    modifier_agrees=True,
    finding=FindingRules(
        tagger=BrillTagger("pt", contractions=_CONTRACTIONS, preposition="de"),
        prepositions=("de", "d'", "do", "da", "dos", "das", "à", "ao", "em", "sem"),
        participles=r".+([aií]d[ao]|[^n][st][ao]|nte)s?",
        plural_suffix="s",
    ),
)
