"""German."""

from ncdb.languages.base import CLASSICAL_PREFIXES, FindingRules, Language, SplittingRules
from ncdb.languages.dictionaries import lemma_dictionary
from ncdb.languages.taggers import HanoverTagger


def _lemma(word: str) -> str:
    """Return the lemma of a lower-case word, reading it as a noun if it can be one."""
    lemmas, capitalised = lemma_dictionary("de"), word.title()
    noun = lemmas.get(capitalised, "")
    # The dictionary takes Beutel for a form of the verb beuteln, but it does map Beutels to the noun.
    if not noun.istitle() and any(lemmas.get(capitalised + ending) == capitalised for ending in ("s", "n")):
        return capitalised
    lemma = noun if noun.istitle() else lemmas.get(word, noun)
    # Some of the dictionary's lemmas have the spelling from before 1996, such as Paß.
    return lemma.replace("ß", "ss") if "ss" in word else lemma


LANGUAGE = Language(
    code="de",
    name="German",
    plural_rules=(
        *(("$", end) for end in ("e", "en", "n", "er", "ern", "s")),
        ("(?<=in)$", "nen"),
        ("(?<=s)$", "se"),
        ("(?<=s)$", "sen"),
        ("(um|us|a|o)$", "en"),
        *(
            (rf"(?<![ae]){vowel}(u?[^aeiouäöü]+(?:e[lnr])?)$", rf"{umlaut}\g<1>{end}")
            for vowel, umlaut in ("aä", "oö", "uü")
            for end in ("", "n", "e", "en", "er", "ern")
        ),
    ),
    lemmatiser=_lemma,
    capitalises_nouns=True,
    after_suspended_hyphen=("und", "oder", "sowie", "bis"),
    splitting=SplittingRules(
        affixes=r"^(anti|der|des|die|dis|emp|ent|ern|inter|kom|kon|per|prä|pro|sub|trans|ver|zer)\+|er\+ei$"
        r"|(?<!ungs)(?<!ions)\+haft(en)?$"
        r"|\+(ant|bar|ber|chen|ent|erin|ern|heit|ier|innen|ion|ismus|ist|keit|lein|ler|ling|ner|nis|schaft"
        r"|sel|tel|ten|ter|tum|ung)(en)?$",
        short_words=("ei", "öl"),
        linking_elements=(
            *((gained, "") for gained in ("", "s", "es", "n", "en", "e", "er", "ns", "ens")),
            *[("", "e"), ("", "en"), ("s", "e"), ("el", "eln"), ("er", "ern")],
        ),
    ),
    finding=FindingRules(
        tagger=HanoverTagger("morphmodel_ger.pgz"),
        commonest_words=("der", "die", "und"),
        has_open_compounds=False,
        prefixes=f"{CLASSICAL_PREFIXES}|auf|aus|bei|dar|durch|ein|fort|gegen|her(aus|vor)?|hin"
        "|mit|nach|rück|über|unter|vor|voraus|weg|wie?der|zurück|zusammen",
        # Vorsitzende is not a compound of Ende, nor Arbeitslose of Los.
        adjective_endings="(end|los)(e[nr]?)?",
        name_suffix="s",
        linking_letter="s",
    ),
)
