"""Tags sentences with HanTa's models as HanTa does, but faster.

HanTa analyses an unknown word anew at each use, and tries every tag after every state. Here analyses are
remembered, and only the tags that a word can have are tried.
"""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from math import inf

from HanTa.HanoverTagger import EMPTY, END, START, UNKNOWN, HanoverTagger

_BEAM, _BEAM_MARGIN = 6, 1
"""A path goes on if its log probability is within the margin of this many best ones."""
_CUTOFF = 5
_N_REMEMBERED = 1 << 16

_Path = tuple[float, tuple[int, ...]]
"""A log probability, and the tags so far."""


class QuickTagger(HanoverTagger):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.analyze_forward = lru_cache(_N_REMEMBERED)(self._analysed)
        self._choices = lru_cache(_N_REMEMBERED)(self._tags_with_odds)
        self._all_tags = [tag for tag in self.LP_trans_word[EMPTY, START] if tag != END]

    def tag(self, words: Sequence[str]) -> list[str]:
        """Return the likeliest tags under the model of trigrams, by Viterbi's algorithm with a beam."""
        transitions = self.LP_trans_word
        paths: dict[tuple[int, int], _Path] = {(EMPTY, START): (0.0, ())}
        for at, word in enumerate(words):
            floor = sorted(paths.values())[-_BEAM][0] - _BEAM_MARGIN if len(paths) > _BEAM else -inf
            choices, earlier, paths = self._choices(word, at > 0), paths, {}
            for state, (so_far, tags) in earlier.items():
                if so_far >= floor:
                    following, last = transitions[state], state[1]
                    for tag, odds in choices:
                        total = so_far + following[tag] + odds
                        if (known := paths.get(key := (last, tag))) is None or total > known[0]:
                            paths[key] = total, (*tags, tag)
        best = max(paths, key=lambda state: paths[state][0] + transitions[state][END])
        return [self.int2tag[tag] for tag in paths[best][1]]

    def tags_in_any_context(self, word: str) -> list[str]:
        """Return every tag that `tag` could give a word, whether or not it starts the sentence."""
        return [self.int2tag[tag] for is_inside in (False, True) for tag, _ in self._choices(word, is_inside)]

    def _analysed(self, word: str) -> list[tuple[int, float]]:
        """Analyse an unknown word. Its first tag must take new morphemes, or have one that starts it."""
        starts = {word[:end] for end in range(1, len(word) + 1)}
        first_steps = [
            (tag, odds)
            for tag, odds in self.LP_trans_nonfinal[EMPTY, START]
            if tag in self.LP_hapax_t or not self.LP_m_t[tag].keys().isdisjoint(starts)
        ]
        # Other threads may be using this tagger.
        narrowed = copy(self)
        narrowed.LP_trans_nonfinal = self.LP_trans_nonfinal | {(EMPTY, START): first_steps}
        return list(HanoverTagger.analyze_forward(narrowed, word))

    def _tags_with_odds(self, word: str, heeds_case: bool) -> list[tuple[int, float]]:
        """Return the tags that a word can have, in the model's order, which settles ties."""
        odds = dict(self._tag_word(word, _CUTOFF, heeds_case, conditional=True))
        if odds.keys() <= {UNKNOWN}:
            return [(tag, 0.0) for tag in self._all_tags]
        return [(tag, odds[tag]) for tag in self._all_tags if tag in odds]
