"""Chooses the device that runs a model, and shares CUDA streams among threads."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

import torch

from ncdb.errors import NcdbError

log = logging.getLogger(__name__)

# The values of ONEDNN_MAX_CPU_ISA under which oneDNN emulates a precision, whatever the processor has.
_LIMITS_WITHOUT_INT8 = ("SSE41", "AVX", "AVX2", "AVX512_CORE")
_LIMITS_WITHOUT_BFLOAT16 = (*_LIMITS_WITHOUT_INT8, "AVX2_VNNI", "AVX2_VNNI_2", "AVX512_CORE_VNNI")


def choose_device(name: str) -> torch.device:
    """Return the named device, or for `auto` CUDA if it is available, and else the CPU."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name != "auto" and not present.get(name):
        raise NcdbError(f"The installed torch finds no {name} device. Use --device cpu or auto.")
    # MPS is never chosen unasked: it is untested, and it keeps buffers for every shape of batch.
    device = torch.device(name if name != "auto" else "cuda" if present["cuda"] else "cpu")
    if device.type == "cpu" or (failure := _failure_on(device)) is None:
        return device
    if name != "auto":
        raise NcdbError(
            f"The installed torch can't compute on the {name} device ({failure}). Use --device cpu."
        )
    log.warning(
        "Using the CPU, since the installed torch can't compute on the %s device (%s).", device, failure
    )
    return torch.device("cpu")


def _failure_on(device: torch.device) -> str | None:
    """Try a small computation on the device, and return the error message if it fails."""
    # torch calls a GPU available even if it was built without kernels for it.
    try:
        torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().split("\n")[0]
    return None


def default_precision(device: str) -> str:
    """Return the fastest precision on this device that moves no score of the default method by over 0.01.

    int8 moves scores further. So may bfloat16 on a GPU, where it rounds every step and not only the products.
    """
    chosen = choose_device(device)
    return "bfloat16" if chosen.type == "cpu" and has_fast_bfloat16(chosen) else "float32"


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and _onednn_uses(("avx512_bf16", "amx_bf16"), _LIMITS_WITHOUT_BFLOAT16)


def has_fast_int8() -> bool:
    return _onednn_uses(("avx512_vnni", "avx_vnni", "amx_int8"), _LIMITS_WITHOUT_INT8)


def _onednn_uses(features: tuple[str, ...], limits: tuple[str, ...]) -> bool:
    """Test whether the processor has one of these features, and oneDNN is held to none of these limits."""
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")
    is_allowed = torch.backends.mkldnn.is_available() and limit.upper() not in limits
    return is_allowed and any(map(torch.cpu.get_capabilities().get, features))


class Streams:
    """A pool of CUDA streams. They are reused because each one keeps a memory cache of its own."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._idle: SimpleQueue[torch.cuda.Stream] = SimpleQueue()

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Run the enclosed code on a stream that no other thread is using. Do nothing on other devices."""
        if self._device.type != "cuda":
            yield
            return
        try:
            stream = self._idle.get_nowait()
        except Empty:
            stream = torch.cuda.Stream()
        try:
            with torch.cuda.stream(stream):
                yield
        finally:
            self._idle.put(stream)
