"""Judges whether a frequent word is a closed noun compound.

Nobody has vouched for these words, so a split must meet more than the splitter asks of a listed compound.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from ncdb.finding.counting import BEFORE
from ncdb.finding.languages import Language
from ncdb.finding.phrases import Refusal, Use, is_mostly_name
from ncdb.finding.tagging import Kind, Tagger
from ncdb.inputs.compounds import fold
from ncdb.inputs.records import Compound
from ncdb.inputs.splitting import Split, common_words, lemma_of, split_word

_SHORTEST = 6
_SHORTEST_REST = 4
_ADJECTIVE_ENDING = re.compile("(end|los)(e[nr]?)?")
_N_TAGGED = 3
_LEAST_RELIABILITY = 0.15


def convincing_split(word: str, language: Language) -> Split | None:
    if len(word) < _SHORTEST or not (split := split_word(word, language.code)):
        return None
    start, end = word[: -len(split.head)], split.head.lower()
    if re.fullmatch(language.prefix, start) or re.fullmatch(language.suffix, end):
        return None
    # Adjectives as nouns: the Vorsitzende is no Ende, nor the Arbeitslose a Los.
    adjective = language.capitalises_nouns and _ADJECTIVE_ENDING.fullmatch(end)
    if adjective and lemma_of(start + adjective[1], language.code).islower():
        return None
    reliability = _reliability(start, language.code, 1) * _reliability(end, language.code, -1)
    return split if reliability >= _LEAST_RELIABILITY else None


def judge_closed(
    uses: Sequence[Use], word: str, split: Split, language: Language, tagger: Tagger
) -> Compound | Refusal:
    common = [use for use in uses if language.capitalises_nouns or use.words[0].islower()]
    if is_mostly_name(common, uses) or (
        language.capitalises_nouns and _is_bare(uses, word, language, tagger)
    ):
        return Refusal.NAME
    kinds = [
        tagger.in_context(use.tokens[: BEFORE + 3], BEFORE, BEFORE)[BEFORE] for use in common[:_N_TAGGED]
    ]
    if kinds.count(Kind.NOUN) <= len(kinds) / 2:
        return Refusal.NAME if Kind.NAME in kinds else Refusal.OTHER
    return Compound(word.title() if language.capitalises_nouns else word, split.modifier, split.head)


def _is_bare(uses: Sequence[Use], word: str, language: Language, tagger: Tagger) -> bool:
    """Where capitals tell nothing, a name is a word that no dictionary has and no article goes with."""
    if lemma_of(word, language.code):
        return False
    is_inflected = any(fold(use.words[0]) not in (word, f"{word}s") for use in uses)
    before = {tagger.possible(use.tokens[BEFORE - 1])[0] for use in uses}
    return not is_inflected and before.isdisjoint((Kind.DETERMINER, Kind.ADJECTIVE))


@cache
def _reliability(part: str, language: str, direction: int) -> float:
    """Of the words that start with the part (or end, at -1), the share whose rest is a word too.

    Most words in air- are compounds and few in car- are, so that car+pet is an accident.
    """
    words, part = _sorted_words(language, direction), part[::direction]
    family = words[bisect_left(words, part) : bisect_left(words, f"{part}\uffff")]
    rests = [word[len(part) :][::direction] for word in family if len(word) - len(part) >= _SHORTEST_REST]
    known = common_words(language)
    n_words = sum(rest in known or (direction < 0 and rest.removesuffix("s") in known) for rest in rests)
    # Laplace's rule, so that a part with no family is neither trusted nor refused.
    return (n_words + 1) / (len(rests) + 2)


@cache
def _sorted_words(language: str, direction: int) -> list[str]:
    return sorted(word[::direction] for word in common_words(language))
