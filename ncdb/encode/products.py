"""A linear layer on one CPU thread, in each precision."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ncdb.errors import NcdbError

Product = Callable[[Tensor], Tensor]
"""From float32 [piece, inputs] to float32 [piece, outputs]."""

_USUAL_ROWS = 1024
_OUTLIER_RATIO = 4
_RANGE_BYTES = 8
"""torch's one-pass rounding ends each row with its step and its lowest value. Weights of 0 skip them."""


def float32_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Product:
    weight = weight.float()
    if not _works(_onednn_product):
        return lambda inputs: _activated(functional.linear(inputs, weight, bias), gelu)
    return _onednn_product(weight, bias, gelu)


def _onednn_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Product:
    # oneDNN is fast on any x86 processor. torch's default is only on Intel's, and NumPy's repacks each time.
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    activation, exact = ("gelu", "none") if gelu else ("none", "")
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, activation, [], exact)


def bfloat16_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Product:
    narrow = weight.bfloat16()
    return lambda inputs: _activated(functional.linear(inputs.bfloat16(), narrow).float().add_(bias), gelu)


def int8_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Product:
    if not _works(_quantised_product):
        raise NcdbError("This build of torch has no int8 matrix product. Use --precision float32.")
    return _quantised_product(weight.float(), bias, gelu)


def _quantised_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Product:
    # Seven bits for the weights: AVX2 adds pairs of products in 16 bits, which eight would overflow.
    weight_scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 63
    rounded = (weight / weight_scales[:, None]).round_()
    packed = torch.ops.onednn.qlinear_prepack(functional.pad(rounded.to(torch.int8), (0, _RANGE_BYTES)), None)
    zero_points = torch.zeros(len(weight), dtype=torch.int64)
    rounded_sums = rounded.sum(dim=1) * weight_scales
    # A few huge weights leave the rest of their rows no levels. Two such rows made half of BERT's error.
    widest = weight_scales.topk(2)
    exact = widest.indices[widest.values > _OUTLIER_RATIO * weight_scales.median()]
    exact_weight, exact_bias = weight[exact].numpy(), bias[exact]

    def product(inputs: Tensor) -> Tensor:
        # A range for each piece, not one for the batch, so that a sentence's vectors don't depend on others.
        levels = torch.ops.quantized.embedding_bag_byte_prepack(inputs)
        step, low = levels[:, -_RANGE_BYTES:].contiguous().view(torch.float32).split(1, dim=1)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, packed, weight_scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(bias, outputs, step, out=outputs)
        outputs.addcmul_(low, rounded_sums)
        if len(exact):
            products = np.vecdot(inputs.numpy()[:, None], exact_weight)
            outputs[:, exact] = torch.from_numpy(products) + exact_bias
        return _activated(outputs, gelu)

    return product


def _activated(outputs: Tensor, gelu: bool) -> Tensor:
    return torch.ops.aten.gelu_(outputs) if gelu else outputs


@cache
def _works(product: Callable[[Tensor, Tensor], Product]) -> bool:
    """A torch without oneDNN still has the names of some of its operations."""
    try:
        product(torch.eye(16), torch.zeros(16))(torch.eye(16))
    except (AttributeError, RuntimeError):
        return False
    return True


def has_fast_int8() -> bool:
    features = torch.cpu.get_capabilities()
    return any(map(features.get, ("avx512_vnni", "avx_vnni", "amx_int8"))) and _works(_quantised_product)


PRODUCTS = {"float32": float32_product, "bfloat16": bfloat16_product, "int8": int8_product}
