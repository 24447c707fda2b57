"""The choice of a device, and CUDA's errors. Both are simulated, so no GPU is needed."""

import numpy as np
import pytest
import torch
from tiny import passage, save_tiny

from ncdb import NcdbError
from ncdb.encode import devices
from ncdb.encode.encoder import Encoder
from ncdb.encode.models import resolve_model

PASSAGES = [passage("the " * n + "flea market", "flea", "market") for n in range(4)]


@pytest.mark.parametrize(
    ("name", "has_cuda", "expected"), [("auto", False, "cpu"), ("auto", True, "cuda"), ("mps", False, "mps")]
)
def test_mps_is_used_only_when_named(monkeypatch, name, has_cuda, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_failure_on", lambda _: None)
    assert devices.choose_device(name).type == expected


@pytest.mark.parametrize(
    ("feature", "limit", "has_cuda", "expected"),
    [
        ("avx512_bf16", "", False, "bfloat16"),
        ("amx_bf16", "AVX512_CORE_BF16", False, "bfloat16"),
        ("avx512_vnni", "", False, "float32"),
        ("avx512_bf16", "avx512_core_vnni", False, "float32"),
        ("avx512_bf16", "", True, "float32"),
    ],
)
def test_the_default_is_bfloat16_only_where_a_cpu_runs_it_natively(
    monkeypatch, feature, limit, has_cuda, expected
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(devices, "_failure_on", lambda _: None)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
    assert devices.default_precision("auto") == expected


def failing_encoder(model, error, room):
    """Return an encoder that raises the error for a batch of more than `room` sentences."""
    encoder = Encoder(resolve_model(model), "cpu")
    pool = encoder._pool

    def within_room(batch):
        if len(batch) > room:
            raise error
        return pool(batch)

    encoder._pool = within_room
    return encoder


@pytest.mark.parametrize(
    "error",
    [
        torch.AcceleratorError("CUDA error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
    ],
)
def test_a_failed_allocation_halves_the_batch(tiny_model, error):
    expected = Encoder(resolve_model(tiny_model), "cpu").encode(PASSAGES).means
    np.testing.assert_allclose(
        failing_encoder(tiny_model, error, 1).encode(PASSAGES).means, expected, atol=1e-4
    )
    with pytest.raises(NcdbError, match="One sentence does not fit"):
        failing_encoder(tiny_model, error, 0).encode(PASSAGES)


def test_a_failed_assertion_is_explained_as_on_a_cpu(tiny_model):
    error = torch.AcceleratorError("CUDA error: device-side assert triggered")
    with pytest.raises(NcdbError, match="lacks subword tokens"):
        failing_encoder(tiny_model, error, 0).encode(PASSAGES)


def test_a_bad_token_id_never_reaches_the_device(tmp_path, monkeypatch):
    encoder = Encoder(resolve_model(save_tiny(tmp_path, "GPT2", vocab_size=40)), "cpu")
    monkeypatch.setattr(encoder._forward._model, "forward", lambda **_: pytest.fail("the model ran"))
    with pytest.raises(NcdbError, match="lacks subword tokens"):
        encoder.encode(PASSAGES)
