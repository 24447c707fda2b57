"""The fast path for BERT and its kin on a CPU: all pieces of a batch in one matrix, with no padding."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ncdb.encode.bert import BertShape
from ncdb.encode.products import PRODUCTS

Weights = Callable[[str], Tensor]
"""A weight by its name, in whichever precision it was saved."""

_MAX_SHORT_PIECES = 128
"""For short sentences, NumPy's products are up to twice as fast as torch's fused attention."""


class UnpaddedForward:
    max_padding = 1.0

    def __init__(self, shape: BertShape, weights: Weights, last_layer: int, precision: str) -> None:
        self.max_pieces, self._pad_id = shape.max_pieces, shape.pad_id
        self._words, self._positions, *self._segments = map(weights, shape.tables)
        self._norm = _layer_norm(shape, weights, "embeddings.LayerNorm")
        self._blocks = [_Block(shape, weights, number, precision) for number in range(last_layer)]

    @staticmethod
    def starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        """The row at which each sentence begins."""
        return np.cumsum(lengths) - lengths

    def layers(self, sentences: Sequence[NDArray[np.int64]]) -> Iterator[Tensor]:
        """Each layer from 0 as [row, width]. Sentences of one length should come together."""
        groups = [np.stack(list(group)) for _, group in groupby(sentences, len)]
        states = _rows_of(self._words, groups)
        for segments in self._segments:
            states += segments[0]
        states = self._norm(states.add_(_rows_of(self._positions, list(map(self._number, groups)))))
        yield states
        for block in self._blocks:
            states = block.apply(states, [group.shape for group in groups])
            yield states

    def _number(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        if self._pad_id is None:
            return np.broadcast_to(np.arange(ids.shape[1]), ids.shape)
        counts = ids != self._pad_id
        return np.asarray(counts.cumsum(axis=1) * counts + self._pad_id)


class _Block:
    def __init__(self, shape: BertShape, weights: Weights, number: int, precision: str) -> None:
        *projections, mix, first_norm, expand, contract, second_norm = shape.block(number)

        def linear(*parts: str, gelu: bool = False) -> Callable[[Tensor], Tensor]:
            matrices = [weights(f"{part}.weight") for part in parts]
            bias = torch.cat([weights(f"{part}.bias") for part in parts]).float()
            return PRODUCTS[precision](torch.cat(matrices) if len(parts) > 1 else matrices[0], bias, gelu)

        self._n_heads = shape.n_heads
        self._project, self._mix = linear(*projections), linear(mix)
        self._expand, self._contract = linear(expand, gelu=True), linear(contract)
        self._first_norm = _layer_norm(shape, weights, first_norm)
        self._second_norm = _layer_norm(shape, weights, second_norm)

    def apply(self, states: Tensor, shapes: Sequence[tuple[int, ...]]) -> Tensor:
        attended = self._attend(self._project(states), shapes)
        states = self._first_norm(self._mix(attended).add_(states))
        return self._second_norm(self._contract(self._expand(states)).add_(states))

    def _attend(self, projected: Tensor, shapes: Sequence[tuple[int, ...]]) -> Tensor:
        """Sentences of one length attend as one batch, so no mask is needed."""
        outputs = torch.empty(len(projected), projected.shape[1] // 3)
        sizes = [n_sentences * length for n_sentences, length in shapes]
        for rows, into, shape in zip(projected.split(sizes), outputs.split(sizes), shapes, strict=True):
            heads = rows.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
            _attention(heads, into.view(*shape, self._n_heads, -1).transpose(1, 2))
        return outputs


def _attention(heads: Tensor, into: Tensor) -> None:
    """`heads` is [query or key or value, sentence, head, piece, width]."""
    if heads.shape[3] > _MAX_SHORT_PIECES:
        into.copy_(functional.scaled_dot_product_attention(heads[0], heads[1], heads[2]))
        return
    query, key, value = heads.numpy()
    scores = torch.from_numpy(query @ key.swapaxes(2, 3)).mul_(query.shape[3] ** -0.5)
    np.matmul(scores.softmax(dim=3).numpy(), value, out=into.numpy())


def _rows_of(table: Tensor, groups: Sequence[NDArray[np.int64]]) -> Tensor:
    return functional.embedding(torch.from_numpy(np.concatenate(groups, axis=None)), table).float()


def _layer_norm(shape: BertShape, weights: Weights, part: str) -> Callable[[Tensor], Tensor]:
    weight, bias = (weights(f"{part}.{name}").to(torch.float32, copy=True) for name in ("weight", "bias"))
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, shape.epsilon)
