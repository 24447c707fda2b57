"""A linear layer's matrix product on one CPU thread, in each precision."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ncdb.errors import NcdbError

Product = Callable[[Tensor], Tensor]
"""From float32 [piece, inputs] to float32 [piece, outputs], without the bias."""


def float32_product(weight: Tensor) -> Product:
    # NumPy's BLAS is up to a quarter faster than torch's on processors that are not Intel's.
    transposed = weight.numpy().T
    return lambda inputs: torch.from_numpy(np.matmul(inputs.numpy(), transposed))


def bfloat16_product(weight: Tensor) -> Product:
    narrow = weight.bfloat16()
    return lambda inputs: torch.nn.functional.linear(inputs.bfloat16(), narrow).float()


def int8_product(weight: Tensor) -> Product:
    if not hasattr(torch.ops.onednn, "qlinear_prepack"):
        raise NcdbError("This build of torch has no int8 matrix product. Use --precision float32.")
    # Seven bits for the weights: AVX2 adds pairs of products in 16 bits, which eight would overflow.
    weight_scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 63
    rounded = (weight / weight_scales[:, None]).round()
    packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
    zero_points = torch.zeros(len(weight), dtype=torch.int64)
    rounded_sums = rounded.sum(dim=1) * weight_scales

    def product(inputs: Tensor) -> Tensor:
        # A range for each piece, not one for the batch, so that a sentence's vectors don't depend on others.
        low = inputs.amin(dim=1, keepdim=True)
        step = (inputs.amax(dim=1, keepdim=True) - low).clamp_min_(1e-12) / 255
        levels = torch.addcmul(0.5 - low / step, inputs, 1 / step).to(torch.uint8)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, packed, weight_scales, zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs.mul_(step).addcmul_(low, rounded_sums)

    return product


PRODUCTS = {"float32": float32_product, "bfloat16": bfloat16_product, "int8": int8_product}
