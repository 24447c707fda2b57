"""Finds the compounds among a lexicon's nouns, for `ncdb.label` without a list."""

import logging

from ncdb.errors import NcdbError
from ncdb.finding.closed_compounds import ClosedJudge
from ncdb.finding.tagging import CoarseTagger
from ncdb.inputs.records import Compound
from ncdb.labels.lexicon.wordnet import Lexicon
from ncdb.languages import get_language
from ncdb.languages.identifying import identify_language
from ncdb.progress import progress

log = logging.getLogger(__name__)


def split_nouns(lexicon: Lexicon, code: str | None) -> list[Compound]:
    """Return the lexicon's nouns that `ncdb find` would split as closed compounds."""
    nouns = sorted({lemma for synset in lexicon.synsets for lemma in synset.lemmas if lemma.isalpha()})
    language = get_language(code or identify_language(nouns))
    compounds = []
    if language.splitting and (rules := language.finding):
        judge = ClosedJudge(language, rules, CoarseTagger(rules.tagger))
        # A word that is not capitalised as the language's nouns are is a name or an abbreviation.
        is_common = str.istitle if language.capitalises_nouns else str.islower
        compounds = [
            Compound(noun, split.modifier, split.head)
            for noun in progress("Splitting", "noun", nouns)
            if is_common(noun) and (split := judge.split(noun.lower()))
        ]
    if not compounds:
        raise NcdbError(
            f"ncdb can split no noun of {lexicon.name} as a compound in {language.name}. "
            "Check --language, or list the compounds with --compounds FILE."
        )
    log.info(f"Split {len(compounds):,} of the lexicon's {len(nouns):,} one-word nouns as compounds.")
    return compounds
