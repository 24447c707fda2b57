"""Linear layers for one CPU thread, in float32, bfloat16 and int8."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ncdb.errors import NcdbError

Linear = Callable[[Tensor], Tensor]
"""A linear layer, from [subword, inputs] to [subword, outputs]. Both may be float32 or bfloat16."""

_TYPICAL_BATCH_ROWS = 1024
_OUTLIER_RATIO = 4
_RANGE_BYTES = 8
"""torch appends a float32 scale and minimum to each row that it quantises. Zero weights cancel them."""


def float32_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
    weight = weight.float()
    if _works(_onednn_product):
        return _onednn_product(weight, bias, gelu)
    return lambda inputs: _activated(functional.linear(inputs.float(), weight).add_(bias), gelu)


def bfloat16_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
    if _works(_onednn_product, torch.bfloat16):
        return _onednn_product(weight.bfloat16(), bias, gelu)
    # This rounds at the same steps, and is seven times as fast as torch's own emulation.
    product = float32_product(weight.bfloat16(), bias, gelu)
    return lambda inputs: product(inputs.bfloat16().float()).bfloat16()


def _onednn_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
    # oneDNN is fast on any x86 CPU. torch's default is fast only on Intel's, and NumPy repacks on each call.
    packed, dtype = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_BATCH_ROWS), weight.dtype
    activation, exact = ("gelu", "none") if gelu else ("none", "")
    return lambda rows: torch.ops.mkldnn._linear_pointwise(
        rows.to(dtype), packed, bias, activation, [], exact
    )


def int8_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
    if not _works(_quantised_product):
        raise NcdbError("This build of torch has no int8 matrix product. Use --precision float32.")
    return _quantised_product(weight.float(), bias, gelu)


def _quantised_product(weight: Tensor, bias: Tensor, gelu: bool = False) -> Linear:
    # Weights get seven bits, because AVX2 adds pairs of products in 16 bits and eight would overflow.
    weight_scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 63
    rounded = (weight / weight_scales[:, None]).round_()
    packed = torch.ops.onednn.qlinear_prepack(functional.pad(rounded.to(torch.int8), (0, _RANGE_BYTES)), None)
    zero_points = torch.zeros(len(weight), dtype=torch.int64)
    rounded_sums = rounded.sum(dim=1) * weight_scales
    # One huge weight ruins the precision of its row, so up to two such rows are computed in float32.
    # In BERT, they account for half of the quantisation error.
    largest = weight_scales.topk(2)
    exact = largest.indices[largest.values > _OUTLIER_RATIO * weight_scales.median()]
    exact_weight, exact_bias = weight[exact].numpy(), bias[exact]

    def product(inputs: Tensor) -> Tensor:
        # Each subword gets its own range, so that a sentence's vectors don't depend on its batch.
        quantised = torch.ops.quantized.embedding_bag_byte_prepack(inputs)
        step, low = quantised[:, -_RANGE_BYTES:].contiguous().view(torch.float32).split(1, dim=1)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            quantised, 1.0, 0, packed, weight_scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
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
def _works(product: Callable[[Tensor, Tensor], Linear], dtype: torch.dtype = torch.float32) -> bool:
    """Test a layer by running it, since a torch without oneDNN still defines some of its operators."""
    try:
        product(torch.eye(16, dtype=dtype), torch.zeros(16))(torch.eye(16))
    except (AttributeError, RuntimeError):
        return False
    return True


PRODUCTS = {"float32": float32_product, "bfloat16": bfloat16_product, "int8": int8_product}
