"""The fast forward pass for BERT-style models on a CPU: a batch is one unpadded matrix of subwords."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ncdb.encode.attention import attend
from ncdb.encode.bert import BertShape
from ncdb.encode.products import PRODUCTS

WeightLoader = Callable[[str], Tensor]
"""A function that returns a weight by its name, in the precision in which it was saved."""
Mask = NDArray[np.bool_]

_ROWS_PER_STEP = 16
"""Matrices have a multiple of this many rows. oneDNN takes a millisecond to compile a product for each new
size, and it would add up a single row in another order, which would make vectors depend on their batch."""


class Focus(NamedTuple):
    """Says which states of a batch are needed, and how exactly. The masks run through its subwords."""

    layers: range
    """The layers to yield. Without a focus, all are."""
    is_read: Mask
    """The subwords that are needed. The others' states in the last layer are meaningless."""
    exact: "UnpaddedForward | None"
    """The same model in float32."""
    is_exact: Mask
    """The subwords that go through that model's products."""


class UnpaddedForward:
    max_padding = 1.0

    def __init__(self, shape: BertShape, weights: WeightLoader, last_layer: int, precision: str) -> None:
        self.max_subwords, self._pad_id, self._n_heads = shape.max_subwords, shape.pad_id, shape.n_heads
        self._words, self._positions, *self._segments = map(weights, shape.embedding_names)
        self._norm = _layer_norm(shape, weights, "embeddings.LayerNorm")
        self._blocks = [_Block(shape, weights, number, precision) for number in range(last_layer)]

    @staticmethod
    def starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the row of a layer's matrix at which each sentence begins."""
        return np.cumsum(lengths) - lengths

    def layers(self, sentences: Sequence[NDArray[np.int64]], focus: Focus | None = None) -> Iterator[Tensor]:
        """Yield the layers' hidden states as [subword, width]. Sort the sentences by length for speed."""
        groups = [np.stack(list(group)) for _, group in groupby(sentences, len)]
        states = _embed(self._words, groups)
        for segments in self._segments:
            states += segments[0]
        states = self._norm(states.add_(_embed(self._positions, list(map(self._position_ids, groups)))))
        every = np.ones(len(states), bool)
        layers, is_read, exact, is_exact = focus or Focus(range(len(self._blocks) + 1), every, None, every)
        if 0 in layers:
            yield states
        parts = _Parts({self: ~is_exact, exact: is_exact} if exact else {self: every})
        matrices = parts.split(states)
        for layer in range(1, layers.stop):
            projected = [model._blocks[layer - 1].project(rows) for model, rows in matrices.items()]
            attended = attend(parts.merge(projected), [group.shape for group in groups], self._n_heads)
            if layer == layers[-1] and is_read.any():
                states, parts = parts.merge(matrices.values()), parts.within(is_read)
                matrices = parts.split(states)
            matrices = {
                model: model._blocks[layer - 1].finish(rows, matrices[model])
                for model, rows in parts.split(attended).items()
            }
            if layer in layers:
                yield parts.merge(matrices.values())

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

        self._query_key_value, self._attention_output = linear(*projections), linear(attention_output)
        self._up, self._down = linear(up, gelu=True), linear(down)
        self._first_norm = _layer_norm(shape, weights, first_norm)
        self._second_norm = _layer_norm(shape, weights, second_norm)

    def project(self, states: Tensor) -> Tensor:
        return self._query_key_value(states)

    def finish(self, attended: Tensor, states: Tensor) -> Tensor:
        """Apply all that follows attention, in which each subword is on its own."""
        states = self._first_norm(self._attention_output(attended).float().add_(states))
        return self._second_norm(self._down(self._up(states)).float().add_(states))


class _Parts:
    """Splits a batch's rows between a model's exact and rounded copies, and puts them back in order."""

    def __init__(self, masks: Mapping[UnpaddedForward, Mask]) -> None:
        self._masks = {model: mask for model, mask in masks.items() if mask.any()}
        rows = [np.flatnonzero(mask) for mask in self._masks.values()]
        rows = [np.resize(own, len(own) + -len(own) % _ROWS_PER_STEP) for own in rows]
        self._rows = dict(zip(self._masks, map(torch.from_numpy, rows), strict=True))
        [mask, *_], taken = self._masks.values(), np.concatenate(rows)
        places = np.zeros(len(mask), np.int64)
        places[taken] = np.arange(len(taken))
        # With a single part that has all the subwords, the rows are in order as they are.
        self._places = None if mask.all() else torch.from_numpy(places)

    def within(self, mask: Mask) -> "_Parts":
        return _Parts({model: own & mask for model, own in self._masks.items()})

    def split(self, matrix: Tensor) -> dict[UnpaddedForward, Tensor]:
        if self._places is None and len(matrix) % _ROWS_PER_STEP == 0:
            return dict.fromkeys(self._rows, matrix)
        return {model: matrix.index_select(0, rows) for model, rows in self._rows.items()}

    def merge(self, matrices: Iterable[Tensor]) -> Tensor:
        """Return a row for each subword, which is arbitrary if it is in no part. More rows may follow."""
        first, *others = matrices
        joined = torch.cat([first, *others]) if others else first
        return joined if self._places is None else joined.index_select(0, self._places)


def _embed(table: Tensor, groups: Sequence[NDArray[np.int64]]) -> Tensor:
    return functional.embedding(torch.from_numpy(np.concatenate(groups, axis=None)), table).float()


def _layer_norm(shape: BertShape, weights: WeightLoader, part: str) -> Callable[[Tensor], Tensor]:
    weight, bias = (weights(f"{part}.{name}").to(torch.float32, copy=True) for name in ("weight", "bias"))
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, shape.epsilon)
