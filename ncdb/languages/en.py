"""English."""

from ncdb.languages.base import CLASSICAL_PREFIXES, FindingRules, Language, SplittingRules
from ncdb.languages.taggers import HanoverTagger

MARKER_WORDS = frozenset(
    ["the", "and", "of", "to", "that", "with", "it", "is", "for", "this", "you", "he", "she"]
)
"""Words that make up about a sixth of English prose, and are rare in other languages."""
_FALSE_WORDNET_NOUNS = (
    "above are being does can eight even few five four has have here his its like may might more much must "
    "nine now one out over same seven six ten then there three thus two was while who why will"
)

LANGUAGE = Language(
    code="en",
    name="English",
    prepositions=("of", "in"),
    phrasal_modifiers="(break|built|buy|call|check|drive|drop|live|log|phone|plug|sign|sit|trade|walk) in",
    plural_rules=(
        ("$", "s"),
        ("(?<=[sxzho])$", "es"),
        ("y$", "ies"),
        ("(?<=i)fe$|(?<=[aelor])(?<!lie)(?<!rie)f$", "ves"),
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
    ),
    particles=("away", "back", "by", "down", "in", "off", "on", "out", "over", "through", "up"),
    after_suspended_hyphen=("and", "or", "to"),
    hyphenated_prefixes=("half", "self", "well"),
    bert_model="google-bert/bert-base-uncased",
    has_wordnet=True,
    false_wordnet_nouns=frozenset(_FALSE_WORDNET_NOUNS.split()),
    splitting=SplittingRules(
        affixes=r"^(com|con|des|dis|inter|mis|non|per|pre|pro|res|sub|the|trans)\+"
        r"|\+(able|ably|ally|ant|ate|dom|ent|er|est|ful|ies|ine|ing|ion|ish|ism|ist|ity|less|ment|ness|per"
        r"|ted)s?$",
        short_words=("ox",),
    ),
    finding=FindingRules(
        tagger=HanoverTagger("morphmodel_en.pgz"),
        prefixes=f"{CLASSICAL_PREFIXES}|after|any|arch|auto|bio|co|counter|down|every|ex|fore?"
        "|mal|mid|non|off|out|over|post|pre|pro|re|self|some|under|ups?|with",
        suffixes=r"ability|age|aire|arian|.?ation|hood|let|ology|ship|thing|.{1,2}ing|self",
        degree_words="very|relatively|fairly|extremely|increasingly|somewhat|an? (more|less|much|rather)",
        derived_endings=r"e?s?|(?:(?<=(.))\1)?(?:er|ing)s?",
        plural_suffix="s",
        linking_letter="s",
    ),
)
