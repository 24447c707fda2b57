"""Decides on a worker which words can be split, which are function words, and which candidates are listed."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ncdb.finding.closed_compounds import ClosedJudge
from ncdb.finding.counting import has_preposition
from ncdb.finding.entries import entry_forms
from ncdb.finding.open_compounds import OpenJudge
from ncdb.finding.tagging import CoarseTagger
from ncdb.finding.tokens import HYPHEN, Token
from ncdb.finding.uses import Rejection, Use
from ncdb.finding.windows import FIRST
from ncdb.finding.words import Columns, language_and_rules
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound

_CLOSED_USES_PER_APART = 100
_CERTAINLY_APART = 10
"""A closed word counts as also written apart if that happens once in every 100 uses, or 10 times in all."""


class _Tokens(dict[str, Token]):
    def __missing__(self, text: str) -> Token:
        self[text] = token = Token.parse(text)
        return token


class Candidate(NamedTuple):
    key: int
    first: str
    """The first word as it was counted. For a closed compound, this is empty and the last is the whole."""
    last: str
    n_uses: int
    strength: float
    windows: list[str]
    n_apart: int
    """The number of windows in which a closed compound is written apart."""


class Entry(NamedTuple):
    row: tuple[str, str, str, int, float]
    """The compound, its modifier and head, its count and its log-likelihood."""
    forms: set[str]
    """Forms that no later entry may have."""


@dataclass(frozen=True)
class Judge:
    code: str
    matching: Matching
    trusts_tags: bool
    is_capitalised: bool
    for_scoring: bool

    def __reduce__(self) -> tuple[type["Judge"], tuple[object, ...]]:
        # A worker loads its own tagger.
        return Judge, (self.code, self.matching, self.trusts_tags, self.is_capitalised, self.for_scoring)

    @cached_property
    def _open(self) -> OpenJudge:
        language, rules = language_and_rules(self.code)
        return OpenJudge(language, rules, CoarseTagger(rules.tagger, self.trusts_tags))

    @cached_property
    def _closed(self) -> ClosedJudge:
        return ClosedJudge(self._open.language, self._open.rules, self._open.tagger)

    def content_words(self, rows: Columns) -> Columns:
        tokens = map(Token.parse, rows["token"])
        return {"base": rows["base"], "is_content": list(map(self._open.may_be_content_word, tokens))}

    def splits(self, rows: Columns) -> Columns:
        """Return the rows whose word can be split, with its parts."""
        all_splits = (self._closed.split(word, is_also_apart=True) for word in rows["word"])
        splits = {at: split for at, split in enumerate(all_splits) if split}
        return {
            "word_id": rows["word_id"][list(splits)],
            "n": rows["n"][list(splits)],
            "start": [rows["word"][at][: -len(split.head)] for at, split in splits.items()],
            "modifier": [split.modifier.lower() for split in splits.values()],
            "head": [split.head.lower() for split in splits.values()],
        }

    def verdicts(self, candidates: list[Candidate]) -> list[Entry | Rejection]:
        tokens = _Tokens()
        return [self._verdict(candidate, _uses(candidate, tokens)) for candidate in candidates]

    def _verdict(self, candidate: Candidate, uses: list[Use]) -> Entry | Rejection:
        if self.is_capitalised or all(use.is_in_capitals for use in uses):
            uses = [use.in_usual_case(self._open.language) for use in uses]
        if candidate.first:
            compound = self._open.judge(uses, (candidate.first, candidate.last))
        else:
            n_needed = min(candidate.n_uses / _CLOSED_USES_PER_APART, _CERTAINLY_APART)
            compound = self._closed.judge(uses, candidate.last, candidate.n_apart >= n_needed)
        if not isinstance(compound, Compound):
            return compound
        forms = entry_forms(compound, uses, self.code, self.matching) if self.for_scoring else set()
        if isinstance(forms, Rejection):
            return forms
        row = compound.name, compound.modifier, compound.head, candidate.n_uses, round(candidate.strength, 1)
        return Entry(row, forms)


def _uses(candidate: Candidate, known: _Tokens) -> list[Use]:
    windows = [tuple(map(known.__getitem__, text.split(" "))) for text in candidate.windows]
    if not candidate.first:
        return [Use(tokens, FIRST) for tokens in windows]
    is_linked = has_preposition(candidate.key)
    return [
        Use(tokens, FIRST + 1 + (is_linked or tokens[FIRST + 1].word.startswith(HYPHEN)))
        for tokens in windows
    ]
