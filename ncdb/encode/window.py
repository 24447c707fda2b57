"""Keeps only the pieces near a passage's compound."""

from collections.abc import Sequence

import numpy as np

from ncdb.encode.pieces import CONT, NO_ROLE, PieceCutter, Pieces
from ncdb.encode.tokenizer import Tokenizer
from ncdb.inputs.records import Passage


class WindowCutter(PieceCutter):
    """Keeps `reach` pieces on each side. If `masked`, one mask token stands for the whole compound.

    For BERT's kind of tokenizer, which adds one token at each end.
    """

    def __init__(self, tokenizer: Tokenizer, max_positions: int, reach: int, *, masked: bool = False) -> None:
        super().__init__(tokenizer, max_positions)
        self._reach, self._mask_id = reach, tokenizer.mask_token_id if masked else None

    def cut(self, passages: Sequence[Passage]) -> list[Pieces]:
        return [self._narrow(pieces) for pieces in super().cut(passages)]

    def _narrow(self, pieces: Pieces) -> Pieces:
        words = np.flatnonzero((pieces.roles != NO_ROLE) & (pieces.roles < CONT))
        if not len(words):
            return pieces
        first, last, places = words[0], words[-1], np.arange(len(pieces.ids))
        kept = (places >= first - self._reach) & (places <= last + self._reach)
        kept[[0, -1]] = True
        ids = pieces.ids.copy()
        if self._mask_id is not None:
            ids[first], kept[first + 1 : last + 1] = self._mask_id, False
        return Pieces(ids[kept], pieces.roles[kept], pieces.windowed)
