"""The fast path for BERT and its kin on a CPU: all pieces of a batch in one matrix, with no padding."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ncdb.encode.products import PRODUCTS

_BERT_PARTS = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)
_DISTILBERT_PARTS = (
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"
)
# For each architecture: where its blocks are, and its names for the parts of one.
_LAYOUTS = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert"), ("encoder.layer", _BERT_PARTS)),
    "distilbert": ("transformer.layer", _DISTILBERT_PARTS),
}


def has_unpadded_path(config: Any) -> bool:
    return (
        config.model_type in _LAYOUTS
        and getattr(config, "hidden_act", getattr(config, "activation", None)) == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


class UnpaddedForward:
    max_padding = 1.0

    def __init__(self, model: Any, last_layer: int, precision: str) -> None:
        blocks, parts = _LAYOUTS[model.config.model_type]
        self._embed = model.embeddings
        self._blocks = [
            _Block([block.get_submodule(part) for part in parts.split()], model.config, precision)
            for block in model.get_submodule(blocks)[:last_layer]
        ]

    @staticmethod
    def starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        """The row at which each sentence begins."""
        return np.cumsum(lengths) - lengths

    def layers(self, sentences: Sequence[NDArray[np.int64]]) -> Iterator[Tensor]:
        """Each layer from 0 as [row, width]. Sentences of one length should come together."""
        groups = [torch.from_numpy(np.stack(list(group))) for _, group in groupby(sentences, len)]
        states = torch.cat([self._embed(input_ids=group).flatten(0, 1) for group in groups])
        yield states
        for block in self._blocks:
            states = block.apply(states, [group.shape for group in groups])
            yield states


class _Block:
    def __init__(self, parts: Sequence[Any], config: Any, precision: str) -> None:
        query, key, value, mix, self._first_norm, expand, contract, self._second_norm = parts
        product = PRODUCTS[precision]
        self._n_heads = config.num_attention_heads
        self._project = product(torch.cat([query.weight, key.weight, value.weight]))
        self._project_bias = torch.cat([query.bias, key.bias, value.bias])
        self._mix, self._mix_bias = product(mix.weight), mix.bias
        self._expand, self._expand_bias = product(expand.weight), expand.bias
        self._contract, self._contract_bias = product(contract.weight), contract.bias

    def apply(self, states: Tensor, shapes: Sequence[torch.Size]) -> Tensor:
        attended = self._attend(self._project(states).add_(self._project_bias), shapes)
        states = self._first_norm(self._mix(attended).add_(self._mix_bias).add_(states))
        hidden = torch.ops.aten.gelu_(self._expand(states).add_(self._expand_bias))
        output: Tensor = self._second_norm(self._contract(hidden).add_(self._contract_bias).add_(states))
        return output

    def _attend(self, projected: Tensor, shapes: Sequence[torch.Size]) -> Tensor:
        """Sentences of one length attend as one batch, so no mask is needed."""
        outputs = []
        for rows, shape in zip(projected.split([shape.numel() for shape in shapes]), shapes, strict=True):
            query, key, value = rows.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value)
            outputs.append(attended.transpose(1, 2).reshape(len(rows), -1))
        return torch.cat(outputs)
