"""Words and their contexts as vectors, in each of the spaces that `ncdb score` compares them in."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from ncdb.encode import hub
from ncdb.encode.masked import MAX_REACH, MaskedEncoder
from ncdb.encode.models import Reading, load_tokenizer, plan_reading
from ncdb.encode.pieces import CONT, PieceCutter, Pieces
from ncdb.inputs.records import Passage

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
GAP_MODEL = "distilbert/distilbert-base-uncased"
"""The two share one vocabulary."""

Vectors = dict[str, NDArray[np.float32]]
"""For each space, one row an item."""

_GAP_REACH = 6
"""Pieces on each side of the gap. Twice as many predict no better, and take twice as long."""
_RARITY = 1e-3
"""A piece with this share of running text counts half (Arora, Liang and Ma 2017)."""
_USUAL_POSITIONS = slice(1, 40)


class SignalEncoder:
    def __init__(self, device: str = "auto") -> None:
        sentence, gap = _last_layer(SENTENCE_MODEL), _last_layer(GAP_MODEL)
        self._sentence_encoder = MaskedEncoder(sentence, device)
        self._gap_encoder = MaskedEncoder(gap, device, reach=_GAP_REACH, pool_mask_only=True)
        self._tokenizer = load_tokenizer(gap.model, gap.revision)
        self._cutter = PieceCutter(self._tokenizer, 2 * MAX_REACH)

        [minilm_table] = _tensors(sentence, "embeddings", "word_embeddings.weight")
        gap_table, positions, *norm = _tensors(
            gap,
            "distilbert.embeddings",
            *("word_embeddings.weight", "position_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias"),
        )
        self._transform = _tensors(gap, "vocab_transform", "weight", "bias")
        self._transform_norm = _tensors(gap, "vocab_layer_norm", "weight", "bias")
        self._gap_table = gap_table
        self._word_tables = {
            "words_minilm": minilm_table,
            # Layer 0 at an average position, so that a word has one vector wherever it stands.
            "words_distilbert": _layer_norm(gap_table + positions[_USUAL_POSITIONS].mean(dim=0), *norm),
        }
        self.fingerprints = {SENTENCE_MODEL: _fingerprint(minilm_table), GAP_MODEL: _fingerprint(gap_table)}

    def words(self, words: Sequence[str]) -> Vectors:
        """Each word on its own."""
        passages = [Passage(word, (0, 0), (0, 0)) for word in words]
        ids = [_context_ids(pieces) for pieces in self._cutter.cut(passages)]
        tables = self._word_tables | {"gap": self._gap_table}
        return {"topic": self._topics(passages)} | {name: _sums(table, ids) for name, table in tables.items()}

    def contexts(self, passages: Sequence[Passage], piece_shares: Mapping[str, float]) -> Vectors:
        """What surrounds each passage's compound. `piece_shares` says how frequent the common pieces are."""
        shares = torch.zeros(len(self._gap_table))
        shares[self._tokenizer.convert_tokens_to_ids(list(piece_shares))] = torch.tensor(
            list(piece_shares.values())
        )
        ids = [_context_ids(pieces) for pieces in self._cutter.cut(passages)]
        weights = _RARITY / (_RARITY + shares)
        bags = {name: _sums(table, ids, weights) for name, table in self._word_tables.items()}
        return {"topic": self._topics(passages), **bags, "gap": self._expected_words(passages)}

    def context_pieces(self, passages: Sequence[Passage]) -> list[str]:
        """All pieces outside the compounds, for counting."""
        ids = np.concatenate([_context_ids(pieces) for pieces in self._cutter.cut(passages)])
        return list(self._tokenizer.convert_ids_to_tokens(ids.tolist()))

    def _topics(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        means = torch.from_numpy(self._sentence_encoder.encode(passages).means[:, CONT, 0])
        return functional.normalize(means).numpy()

    def _expected_words(self, passages: Sequence[Passage]) -> NDArray[np.float32]:
        """The vector whose product with a word's embedding is, but for a bias, that word's logit."""
        masks = torch.from_numpy(self._gap_encoder.encode(passages).means[:, CONT, 0])
        hidden = functional.gelu(functional.linear(masks, *self._transform))
        return _layer_norm(hidden, *self._transform_norm).numpy()


def _last_layer(model: str) -> Reading:
    reading = plan_reading(model)
    return replace(reading, first_layer=reading.last_layer)


def _tensors(reading: Reading, part: str, *names: str) -> list[Tensor]:
    with hub.explained_failures(reading.model):
        path = hub.fetch(reading.model, reading.revision, hub.WEIGHTS)
        with safe_open(path, "pt") as weights:
            return [weights.get_tensor(f"{part}.{name}") for name in names]


def _fingerprint(table: Tensor) -> str:
    """Changes with any training, but not, as the hub's revision does, with an edit of the model card."""
    return hashlib.sha256(table[::10].numpy().tobytes()).hexdigest()[:16]


def _layer_norm(rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.layer_norm(rows, weight.shape, weight, bias, eps=1e-12)


def _context_ids(pieces: Pieces) -> NDArray[np.int64]:
    return np.asarray(pieces.ids[pieces.roles == CONT])


def _sums(table: Tensor, bags: list[NDArray[np.int64]], weights: Tensor | None = None) -> NDArray[np.float32]:
    ids = torch.from_numpy(np.concatenate(bags))
    offsets = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
    of_pieces = None if weights is None else weights[ids]
    return functional.embedding_bag(ids, table, offsets, mode="sum", per_sample_weights=of_pieces).numpy()
