"""Italian."""

from functools import partial

from ncdb.languages.base import FindingRules, Language
from ncdb.languages.dictionaries import noun_lemma
from ncdb.languages.taggers import BrillTagger

_ARTICLE_ENDINGS = ("l", "llo", "lla", "ll'", "i", "gli", "lle")
_CONTRACTIONS = [start + end for start in ("de", "a", "da", "ne", "su") for end in _ARTICLE_ENDINGS]
_PLURAL_IN_A = "bracci|cigli|corn|dit|ginocchi|grid|labbr|lenzuol|membr|migli|mur|orecchi|oss|pai|uov"
_SINGULAR_RULES = (
    *(("(?<!h)i$", end) for end in ("o", "e")),
    ("i$", "io"),
    ("hi$", "o"),
    ("h?e$", "a"),
    ("(?<=[cg])e$", "ia"),
)

LANGUAGE = Language(
    code="it",
    name="Italian",
    head_first=True,
    leading_adjectives=r"be[il]|begli|buon|gran|(brev|fort|grand)[ei]"
    r"|(doppi|mezz|vecchi)[oae]?|lung([oa]|h[ie])"
    r"|(alt|bass|bell|brutt|buon|cattiv|fals|liber|nuov|piccol|ultim|prim|second|terz|quart|quint)[oaie]",
    # These are tried on every language's names, and "generative AI model" has no preposition.
    prepositions=("di", "d'", "a", "da", "in", "senza", *(word for word in _CONTRACTIONS if word != "ai")),
    plural_rules=(
        ("[aeo]$", "i"),
        ("io$", "i"),
        ("(?<=[cg])[oa]$", "hi"),
        ("a$", "e"),
        ("(?<=[cg])a$", "he"),
        ("(?<=[cg])ia$", "e"),
        (f"^({_PLURAL_IN_A})o$", r"\1a"),
        ("^(mal|buon)$", r"\1i"),
        ("^bel$", "bei"),
        ("^gran$", "grandi"),
        ("uomo$", "uomini"),
        ("^bue$", "buoi"),
        ("^dio$", "dei"),
        ("^tempio$", "templi"),
    ),
    modifier_agrees=True,
    # A noun with a plural in -a becomes feminine: uovo sodo, uova sode.
    modifier_rules=(("o$", "e"), ("(?<=[cg])o$", "he")),
    # The dictionary alone takes partite for a form of partire.
    lemmatiser=partial(noun_lemma, code="it", rules=_SINGULAR_RULES),
    elisions=(("di", "d'"),),
    finding=FindingRules(
        tagger=BrillTagger("it", contractions="|".join(_CONTRACTIONS), preposition="di"),
        prepositions=("di", "d'", "da", "a", *_CONTRACTIONS[:7], "al", "alla", "all'", "in"),
        participles=r".+([^en]t|s)[oaie]|.+nt[ei]",
        elided_words=r"\w+",
    ),
)
