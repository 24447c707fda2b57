"""Splits passages into subword tokens, and gives each its role: modifier, head, context or CLS."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncdb.encode.tokenizer import Tokenizer
from ncdb.inputs.records import Passage, Span
from ncdb.stats.spans import STORED_ROLES

MODIF, HEAD, CONT, CLS = range(len(STORED_ROLES))
NO_ROLE = -1
MAX_SUBWORDS = 1024
"""The longest input for any model. Attention takes quadratic time, and distant context adds little."""
_MAX_CHARACTERS_PER_SUBWORD = 16
"""A generous bound on the average length of a subword. Ordinary text averages four or five characters."""


@dataclass(frozen=True, slots=True)
class Subwords:
    ids: NDArray[np.int64]
    roles: NDArray[np.int64]
    windowed: bool
    """Whether the passage was too long for the model, and was truncated around the compound."""


class SubwordSplitter:
    def __init__(self, tokenizer: Tokenizer, max_positions: int) -> None:
        self._backend = tokenizer.backend_tokenizer
        # XLM-R's tokenizer reads a literal "<s>" in the text as the special token, so it is spelled out.
        self._letters_of_special = {
            self._backend.token_to_id(token): [self._backend.token_to_id(letter) for letter in token]
            for token in set(tokenizer.all_special_tokens) - {tokenizer.unk_token}
            if None not in map(self._backend.token_to_id, token)
        }
        self._cls_id = tokenizer.cls_token_id
        self._word_start_id = self._backend.token_to_id("▁")
        self._limit = min(tokenizer.model_max_length, max_positions, MAX_SUBWORDS)

    def split(self, passages: Sequence[Passage]) -> list[Subwords]:
        trimmed = list(map(self._trim_text, passages))
        encodings = self._backend.encode_batch([passage.text for passage in trimmed])
        return [
            self._assign_roles(passage, encoding, is_trimmed=passage is not whole)
            for whole, passage, encoding in zip(passages, trimmed, encodings, strict=True)
        ]

    def _trim_text(self, passage: Passage) -> Passage:
        """Drop text too far from the compound to be kept, since tokenizing uses 200 bytes a character."""
        reach = self._limit * _MAX_CHARACTERS_PER_SUBWORD
        if len(passage.text) <= reach:
            return passage
        edges = (*passage.modifier, *passage.head)
        start, end = max(min(edges) - reach, 0), max(edges) + reach
        if start == 0 and end >= len(passage.text):
            return passage
        modifier, head = ((first - start, last - start) for first, last in (passage.modifier, passage.head))
        return Passage(passage.text[start:end], modifier, head)

    def _assign_roles(self, passage: Passage, encoding: Any, is_trimmed: bool) -> Subwords:
        ids = np.array(encoding.ids, np.int64)
        added = np.array(encoding.special_tokens_mask, bool)
        offsets = np.array(encoding.offsets).reshape(-1, 2)
        # Overlap, not containment: GPT-2's offsets include the space before a word.
        in_modifier, in_head = _overlap(offsets, passage.modifier), _overlap(offsets, passage.head)
        roles = np.where(in_modifier > in_head, MODIF, np.where(in_head > 0, HEAD, CONT))
        # A lone SentencePiece word-start mark has none of the word's letters, though its offsets overlap.
        roles[ids == self._word_start_id] = CONT
        roles[added] = np.where(ids[added] == self._cls_id, CLS, NO_ROLE)
        if not self._letters_of_special.keys().isdisjoint(ids[~added].tolist()):
            parts = [
                [subword] if is_added else self._letters_of_special.get(subword, [subword])
                for subword, is_added in zip(encoding.ids, added, strict=True)
            ]
            counts = list(map(len, parts))
            ids, roles, added = np.concatenate(parts), roles.repeat(counts), added.repeat(counts)
        if len(ids) <= self._limit:
            return Subwords(ids, roles, windowed=is_trimmed)
        kept = self._fit_to_limit(roles, added)
        return Subwords(ids[kept], roles[kept], windowed=True)

    def _fit_to_limit(self, roles: NDArray[np.int64], added: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return a mask that keeps the special tokens and as much text around the compound as fits."""
        text = np.flatnonzero(~added)
        room = self._limit - int(added.sum())
        words = np.flatnonzero(roles[text] < CONT)
        centre = int(words[0] + words[-1] + 1) // 2 if len(words) else 0
        start = min(max(centre - room // 2, 0), len(text) - room)
        kept = added.copy()
        kept[text[start : start + room]] = True
        return kept


def window(subwords: Subwords, radius: int, mask_id: int | None = None) -> Subwords:
    """Keep only `radius` subwords on each side of the compound, and the special token at each end.

    If `mask_id` is given, that one token replaces the whole compound.
    """
    words = np.flatnonzero((subwords.roles != NO_ROLE) & (subwords.roles < CONT))
    if not len(words):
        return subwords
    first, last, positions = words[0], words[-1], np.arange(len(subwords.ids))
    kept = (positions >= first - radius) & (positions <= last + radius)
    kept[[0, -1]] = True
    ids = subwords.ids.copy()
    if mask_id is not None:
        ids[first], kept[first + 1 : last + 1] = mask_id, False
    return Subwords(ids[kept], subwords.roles[kept], subwords.windowed)


def _overlap(offsets: NDArray[np.int64], span: Span) -> NDArray[np.int64]:
    """Count the characters that each subword shares with the span."""
    shared = np.minimum(offsets[:, 1], span[1]) - np.maximum(offsets[:, 0], span[0])
    return np.asarray(np.maximum(shared, 0))
