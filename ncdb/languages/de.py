"""German."""

import re

from ncdb.languages.base import CLASSICAL_PREFIXES, FindingRules, Language, SplittingRules
from ncdb.languages.dictionaries import lemma_dictionary
from ncdb.languages.taggers import HanoverTagger

# Only these nouns have a plural in -er. On any other, it makes a person: Fußballer, Wahlkämpfer.
_ER_PLURALS = (
    "biest|bild|brett|ei|feld|geist|geld|gespenst|gesicht|kind|kleid|leib|licht|lid|lied"
    "|nest|rind|schild|schwert|ski|weib"
)
_UMLAUT_ER_PLURALS = (
    "amt|bad|band|blatt|buch|dach|dorf|fach|fass|gehalt|gemach|gewand|glas|gott|grab|gras|gut|haupt|haus|holz"
    "|horn|huhn|kalb|korn|kraut|lamm|land|loch|mal|mann|maul|mund|pfand|rad|rand|schloss|strauch|tal|tuch|tum"
    "|volk|wald|wort|wurm"
)
_GENDER_MARKS = ("*", ":", "_", "/", "/-")


def _with_umlaut(nouns: str, *endings: str) -> list[tuple[str, str]]:
    """Return the rules that give an umlaut and an ending to the words that end in the pattern `nouns`."""
    return [
        (
            rf"^(?=.*(?:{nouns})$)(.*)(?<![ae]){vowel}(u?[^aeiouäöü]+(?:e[lnr])?)$",
            rf"\g<1>{umlaut}\g<2>{ending}",
        )
        for vowel, umlaut in ("aä", "oö", "uü")
        for ending in endings
    ]


def _lemma(word: str) -> str:
    """Return the lemma of a lower-case word, reading it as a noun if it can be one."""
    lemmas, capitalised = lemma_dictionary("de"), word.title()
    noun = lemmas.get(capitalised, "")
    # The dictionary takes Beutel for a form of the verb beuteln, but it does map Beutels to the noun.
    if not noun.istitle() and any(lemmas.get(capitalised + ending) == capitalised for ending in ("s", "n")):
        return capitalised
    return noun if noun.istitle() else lemmas.get(word, noun)


LANGUAGE = Language(
    code="de",
    name="German",
    plural_rules=(
        ("$", "s"),
        *(("(?<!e)$", end) for end in ("e", "en", "es")),
        ("(e[lr]?|bar|herr)$", r"\1n"),
        ("(name|gedanke|wille|glaube|buchstabe)$", r"\1ns"),
        *((f"({_ER_PLURALS})$", rf"\1{end}") for end in ("er", "ern")),
        ("(?<=in)$", "nen"),
        *(("(?<=s)$", end) for end in ("se", "sen", "ses")),
        *(("mann$", end) for end in ("leute", "leuten")),
        # A noun that is made from an adjective or a participle inflects like one: Asylsuchender.
        *((r"(\w{3}end|igt|ig|lich|los|ellt|beamt|ordnet|andt)er$", rf"\1{end}") for end in ("e", "en")),
        ("(um|us|a|o)$", "en"),
        *_with_umlaut("e[lnr]", "", "n"),
        *_with_umlaut("(?<!schut)(?<!e(?=[lnr]))[^e]", "e", "en"),
        *_with_umlaut(_UMLAUT_ER_PLURALS, "er", "ern"),
        *(("in$", mark + end) for mark in _GENDER_MARKS for end in ("in", "innen")),
    ),
    modifier_rules=tuple(("e[mnrs]?$", end) for end in ("e", "em", "en", "er", "es")),
    lemmatiser=_lemma,
    capitalises_nouns=True,
    closes_compounds=True,
    substitutes=(("ß", "ss"), ("ä", "ae"), ("ö", "oe"), ("ü", "ue")),
    never_respelled="(ma|bu)(ß|ss)en?$",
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
        # An infinitive loses its n (Häkel+nadel), and these suffixes gain an s (Gesundheits+amt).
        unlikely_modifiers=r"\w{3,}(eln|heit|ion|keit|schaft|tät|ung)",
    ),
    finding=FindingRules(
        tagger=HanoverTagger("morphmodel_ger.pgz"),
        has_open_compounds=False,
        prefixes=f"{CLASSICAL_PREFIXES}|auf|aus|bei|dar|durch|ein|fort|gegen|her(aus|vor)?|hin"
        "|mit|nach|rück|über|unter|vor|voraus|weg|wie?der|zurück|zusammen",
        # Vorsitzende is not a compound of Ende, nor Arbeitslose of Los.
        adjective_endings="(end|los)(e[nr]?)?",
        derived_endings="e?|(er)?(in)?",
        name_suffix="s",
        gender_mark=rf"(?<=\w)({'|'.join(map(re.escape, _GENDER_MARKS))})(?=in(nen)?\b)",
        linking_letter="s",
    ),
)
