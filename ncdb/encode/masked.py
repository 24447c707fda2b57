"""Encodes passages with their compound hidden behind one mask token."""

from collections.abc import Sequence

import numpy as np

from ncdb.encode.encoder import Encoder
from ncdb.encode.models import Reading, load_tokenizer
from ncdb.encode.pieces import CONT, NO_ROLE, PieceCutter, Pieces
from ncdb.encode.tokenizer import Tokenizer
from ncdb.inputs.records import Passage

MAX_REACH = 120
"""Pieces on each side of the compound. Sentence encoders are trained on texts of about twice that length."""


class MaskingCutter(PieceCutter):
    """For BERT's kind of tokenizer, which adds one token at each end. What is to be pooled is `cont`."""

    def __init__(self, tokenizer: Tokenizer, reach: int, pool_mask_only: bool) -> None:
        super().__init__(tokenizer, tokenizer.model_max_length)
        self._mask_id, self._reach, self._pool_mask_only = tokenizer.mask_token_id, reach, pool_mask_only

    def cut(self, passages: Sequence[Passage]) -> list[Pieces]:
        return [self._mask(pieces) for pieces in super().cut(passages)]

    def _mask(self, pieces: Pieces) -> Pieces:
        ids, words = pieces.ids, np.flatnonzero(pieces.roles[1:-1] < CONT) + 1
        if not len(words):
            return Pieces(ids, np.full(len(ids), CONT), pieces.windowed)
        before, after = ids[1 : words[0]][-self._reach :], ids[words[-1] + 1 : -1][: self._reach]
        masked = np.concatenate([ids[:1], before, [self._mask_id], after, ids[-1:]])
        roles = np.full(len(masked), NO_ROLE if self._pool_mask_only else CONT)
        roles[len(before) + 1] = CONT
        return Pieces(masked, roles, pieces.windowed)


class MaskedEncoder(Encoder):
    """Gives as `cont` the mask's vector, or the mean of all pieces. A passage without spans is read whole."""

    def __init__(
        self, reading: Reading, device: str, *, reach: int = MAX_REACH, pool_mask_only: bool = False
    ) -> None:
        super().__init__(reading, device)
        self._cutter = MaskingCutter(load_tokenizer(reading.model, reading.revision), reach, pool_mask_only)
