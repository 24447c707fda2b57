"""Spanish."""

from functools import partial

from ncdb.languages.base import FindingRules, Language
from ncdb.languages.dictionaries import noun_lemma
from ncdb.languages.taggers import BrillTagger

_PREPOSITIONS = ("de", "del", "a", "al", "en", "sin")
_ACCENTS = tuple(zip("aeiou", "áéíóú", strict=True))
_SINGULAR_RULES = (
    ("s$", ""),
    ("(?<=[^aeiou])es$", ""),
    ("ces$", "z"),
    *((f"{plain}([ns])es$", rf"{accented}\1") for plain, accented in _ACCENTS),
)

LANGUAGE = Language(
    code="es",
    name="Spanish",
    head_first=True,
    leading_adjectives=r"(buen[oa]?|mal[oa]?|gran|grande|doble|fuerte|libre|(primer|tercer)[oa]?"
    r"|(alt|baj|cort|larg|fals|medi|nuev|pequeñ|viej|últim|segund|quint)[oa])s?",
    prepositions=(*_PREPOSITIONS, "de la", "de las", "de los", "a la"),
    plural_rules=(
        ("$", "s"),
        ("$", "es"),
        ("z$", "ces"),
        # The stress stays on its syllable, so an accent goes (ratones) or comes (jóvenes).
        *((f"{accented}([ns])$", rf"{plain}\1es") for plain, accented in _ACCENTS),
        *((f"{plain}([^aeiou]+en)$", rf"{accented}\1es") for plain, accented in _ACCENTS),
        ("^(buen|mal|primer|tercer)$", r"\1os"),
        ("^gran$", "grandes"),
        ("^carácter$", "caracteres"),
        ("^régimen$", "regímenes"),
    ),
    modifier_agrees=True,
    # The dictionary alone takes ratones for a form of ratonar.
    lemmatiser=partial(noun_lemma, code="es", rules=_SINGULAR_RULES),
    finding=FindingRules(
        tagger=BrillTagger("es", contractions="al|del", preposition="de"),
        prepositions=_PREPOSITIONS,
        participles=r".+([aií]d[ao]|(ier|uer|uel|ri|is|ues|ro)t[ao]|ch[ao]|nte)s?",
        plural_suffix="s",
    ),
)
