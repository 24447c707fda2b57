"""Self-attention for one CPU thread, on sentences that lie unpadded in one matrix."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

_MAX_SHORT_SUBWORDS = 128
"""Up to this sentence length, NumPy's matrix products are up to twice as fast as torch's fused attention."""


def attend(projected: Tensor, shapes: Sequence[tuple[int, ...]], n_heads: int) -> Tensor:
    """Attend within each group of equally long sentences, which needs no mask. Further rows get zeros.

    `projected` has each subword's query, key and value, and `shapes` has each group's size and length.
    """
    outputs, start = np.empty((len(projected), projected.shape[1] // 3), np.float32), 0
    inputs = projected.float().numpy()
    for shape in shapes:
        rows = slice(start, start := start + shape[0] * shape[1])
        heads = inputs[rows].reshape(*shape, 3, n_heads, -1).transpose(2, 0, 3, 1, 4)
        _attention(heads, outputs[rows].reshape(*shape, n_heads, -1).swapaxes(1, 2))
    outputs[start:] = 0
    return torch.from_numpy(outputs)


def _attention(heads: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Write the attention output to `out`. `heads` is [query/key/value, sentence, head, subword, width]."""
    if heads.shape[3] > _MAX_SHORT_SUBWORDS:
        out[:] = functional.scaled_dot_product_attention(*torch.from_numpy(heads)).numpy()
        return
    query, key, value = heads
    scores = query @ key.swapaxes(2, 3)
    scores *= query.shape[3] ** -0.5
    np.matmul(torch.from_numpy(scores).softmax(dim=3).numpy(), value, out=out)
