"""The fast forward pass for BERT-style models on a CPU: a batch is one unpadded matrix of subwords."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ncdb.encode.bert import BertShape
from ncdb.encode.products import PRODUCTS

WeightLoader = Callable[[str], Tensor]
"""A function that returns a weight by its name, in the precision in which it was saved."""

_MAX_SHORT_SUBWORDS = 128
"""Up to this sentence length, NumPy's matrix products are up to twice as fast as torch's fused attention."""


class UnpaddedForward:
    max_padding = 1.0

    def __init__(self, shape: BertShape, weights: WeightLoader, last_layer: int, precision: str) -> None:
        self.max_subwords, self._pad_id = shape.max_subwords, shape.pad_id
        self._words, self._positions, *self._segments = map(weights, shape.embedding_names)
        self._norm = _layer_norm(shape, weights, "embeddings.LayerNorm")
        self._blocks = [_Block(shape, weights, number, precision) for number in range(last_layer)]

    @staticmethod
    def starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the row of a layer's matrix at which each sentence begins."""
        return np.cumsum(lengths) - lengths

    def layers(self, sentences: Sequence[NDArray[np.int64]]) -> Iterator[Tensor]:
        """Yield each layer's hidden states as [subword, width], from layer 0. Sort by length for speed."""
        groups = [np.stack(list(group)) for _, group in groupby(sentences, len)]
        states = _embed(self._words, groups)
        for segments in self._segments:
            states += segments[0]
        states = self._norm(states.add_(_embed(self._positions, list(map(self._position_ids, groups)))))
        yield states
        for block in self._blocks:
            states = block.apply(states, [group.shape for group in groups])
            yield states

    def _position_ids(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        if self._pad_id is None:
            return np.broadcast_to(np.arange(ids.shape[1]), ids.shape)
        is_token = ids != self._pad_id
        return np.asarray(is_token.cumsum(axis=1) * is_token + self._pad_id)


class _Block:
    def __init__(self, shape: BertShape, weights: WeightLoader, number: int, precision: str) -> None:
        *projections, attention_output, first_norm, up, down, second_norm = shape.block_names(number)

        def linear(*parts: str, gelu: bool = False) -> Callable[[Tensor], Tensor]:
            matrices = [weights(f"{part}.weight") for part in parts]
            bias = torch.cat([weights(f"{part}.bias") for part in parts]).float()
            return PRODUCTS[precision](torch.cat(matrices) if len(parts) > 1 else matrices[0], bias, gelu)

        self._n_heads = shape.n_heads
        self._query_key_value, self._attention_output = linear(*projections), linear(attention_output)
        self._up, self._down = linear(up, gelu=True), linear(down)
        self._first_norm = _layer_norm(shape, weights, first_norm)
        self._second_norm = _layer_norm(shape, weights, second_norm)

    def apply(self, states: Tensor, shapes: Sequence[tuple[int, ...]]) -> Tensor:
        attended = self._attend(self._query_key_value(states), shapes)
        states = self._first_norm(self._attention_output(attended).add_(states))
        return self._second_norm(self._down(self._up(states)).add_(states))

    def _attend(self, projected: Tensor, shapes: Sequence[tuple[int, ...]]) -> Tensor:
        """Apply self-attention to each group of equally long sentences, which needs no attention mask."""
        outputs = torch.empty(len(projected), projected.shape[1] // 3)
        sizes = [n_sentences * length for n_sentences, length in shapes]
        for rows, out, shape in zip(projected.split(sizes), outputs.split(sizes), shapes, strict=True):
            heads = rows.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
            _attention(heads, out.view(*shape, self._n_heads, -1).transpose(1, 2))
        return outputs


def _attention(heads: Tensor, out: Tensor) -> None:
    """Write the attention output to `out`. `heads` is [query/key/value, sentence, head, subword, width]."""
    if heads.shape[3] > _MAX_SHORT_SUBWORDS:
        out.copy_(functional.scaled_dot_product_attention(heads[0], heads[1], heads[2]))
        return
    query, key, value = heads.numpy()
    scores = torch.from_numpy(query @ key.swapaxes(2, 3)).mul_(query.shape[3] ** -0.5)
    np.matmul(scores.softmax(dim=3).numpy(), value, out=out.numpy())


def _embed(table: Tensor, groups: Sequence[NDArray[np.int64]]) -> Tensor:
    return functional.embedding(torch.from_numpy(np.concatenate(groups, axis=None)), table).float()


def _layer_norm(shape: BertShape, weights: WeightLoader, part: str) -> Callable[[Tensor], Tensor]:
    weight, bias = (weights(f"{part}.{name}").to(torch.float32, copy=True) for name in ("weight", "bias"))
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, shape.epsilon)
