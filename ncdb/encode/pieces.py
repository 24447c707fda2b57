"""Cuts passages into a model's pieces and gives each piece its role."""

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
MAX_PIECES = 1024
"""Attention is quadratic in the length, and a context this far from the compound says little about it."""
_MAX_CHARACTERS_PER_PIECE = 16
"""On average over a window. Running text has four or five."""


@dataclass(frozen=True, slots=True)
class Pieces:
    ids: NDArray[np.int64]
    roles: NDArray[np.int64]
    windowed: bool


class PieceCutter:
    def __init__(self, tokenizer: Tokenizer, max_positions: int) -> None:
        self._backend = tokenizer.backend_tokenizer
        # XLM-R's vocabulary itself holds "<s>". In a sentence, such pieces go in letter by letter.
        self._spelled_out = {
            self._backend.token_to_id(token): [self._backend.token_to_id(letter) for letter in token]
            for token in set(tokenizer.all_special_tokens) - {tokenizer.unk_token}
            if None not in map(self._backend.token_to_id, token)
        }
        self._cls_id = tokenizer.cls_token_id
        self._bare_marker_id = self._backend.token_to_id("▁")
        self._limit = min(tokenizer.model_max_length, max_positions, MAX_PIECES)

    def cut(self, passages: Sequence[Passage]) -> list[Pieces]:
        near = list(map(self._near_compound, passages))
        encodings = self._backend.encode_batch([passage.text for passage in near])
        return [
            self._assign_roles(passage, encoding, is_cut=passage is not whole)
            for whole, passage, encoding in zip(passages, near, encodings, strict=True)
        ]

    def _near_compound(self, passage: Passage) -> Passage:
        """Without the text that no window can reach: the tokenizer takes 200 bytes a character."""
        reach = self._limit * _MAX_CHARACTERS_PER_PIECE
        if len(passage.text) <= reach:
            return passage
        edges = (*passage.modifier, *passage.head)
        start, end = max(min(edges) - reach, 0), max(edges) + reach
        if start == 0 and end >= len(passage.text):
            return passage
        modifier, head = ((first - start, last - start) for first, last in (passage.modifier, passage.head))
        return Passage(passage.text[start:end], modifier, head)

    def _assign_roles(self, passage: Passage, encoding: Any, is_cut: bool) -> Pieces:
        ids = np.array(encoding.ids, np.int64)
        added = np.array(encoding.special_tokens_mask, bool)
        offsets = np.array(encoding.offsets).reshape(-1, 2)
        # Overlap, not containment: GPT-2's offsets include the space before a word.
        in_modifier, in_head = _overlap(offsets, passage.modifier), _overlap(offsets, passage.head)
        roles = np.where(in_modifier > in_head, MODIF, np.where(in_head > 0, HEAD, CONT))
        # SentencePiece's lone word-start mark holds none of the word's letters, whatever its offsets say.
        roles[ids == self._bare_marker_id] = CONT
        roles[added] = np.where(ids[added] == self._cls_id, CLS, NO_ROLE)
        if not self._spelled_out.keys().isdisjoint(ids[~added].tolist()):
            parts = [
                [piece] if is_added else self._spelled_out.get(piece, [piece])
                for piece, is_added in zip(encoding.ids, added, strict=True)
            ]
            counts = list(map(len, parts))
            ids, roles, added = np.concatenate(parts), roles.repeat(counts), added.repeat(counts)
        if len(ids) <= self._limit:
            return Pieces(ids, roles, windowed=is_cut)
        kept = self._window(roles, added)
        return Pieces(ids[kept], roles[kept], windowed=True)

    def _window(self, roles: NDArray[np.int64], added: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The added tokens, and as much text as fits, centred on the compound."""
        text = np.flatnonzero(~added)
        room = self._limit - int(added.sum())
        words = np.flatnonzero(roles[text] < CONT)
        centre = int(words[0] + words[-1] + 1) // 2 if len(words) else 0
        start = min(max(centre - room // 2, 0), len(text) - room)
        kept = added.copy()
        kept[text[start : start + room]] = True
        return kept


def _overlap(offsets: NDArray[np.int64], span: Span) -> NDArray[np.int64]:
    shared = np.minimum(offsets[:, 1], span[1]) - np.maximum(offsets[:, 0], span[0])
    return np.asarray(np.maximum(shared, 0))
