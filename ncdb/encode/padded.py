"""The general forward pass: runs any transformers model on padded batches, on any device."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.hooks import RemovableHandle

from ncdb.encode.subwords import MAX_SUBWORDS
from ncdb.encode.unpadded import Focus


class _ReachedLastLayerError(Exception):
    pass


class PaddedForward:
    max_padding: float | None = 0.3
    """The largest share of a padded sentence that may be padding. None means that batching is unsafe."""

    def __init__(self, model: Any, last_layer: int, device: torch.device) -> None:
        self._model = model.to(device)
        self._device = device
        self._last_layer = last_layer
        self._pad_id = getattr(model.config, "pad_token_id", None) or 0
        self._block_inputs = threading.local()
        if hasattr(model.config, "use_cache"):
            model.config.use_cache = False
        self.max_subwords = _max_positions(model)

    @staticmethod
    def starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the row of a layer's matrix at which each sentence begins."""
        return np.arange(len(lengths)) * int(lengths.max())

    def layers(self, sentences: Sequence[NDArray[np.int64]], focus: Focus | None = None) -> Iterator[Tensor]:
        """Return the hidden states of all layers, or of the focus, as [subword, width] including padding."""
        lengths = np.array([len(sentence) for sentence in sentences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._pad_id)
        ids[mask] = np.concatenate(sentences)
        # On CUDA a bad id would make every later call fail too, each with an unrelated message.
        if ids.max() >= self._model.config.vocab_size:
            raise IndexError(f"the token id {ids.max()} is outside the model's vocabulary")
        self._block_inputs.states = states = []
        with suppress(_ReachedLastLayerError):
            states = self._model(
                input_ids=to_device(ids, self._device),
                attention_mask=to_device(mask.astype(np.int64), self._device),
                output_hidden_states=True,
            ).hidden_states
        del self._block_inputs.states
        layers = focus.layers if focus else range(self._last_layer + 1)
        return (layer.flatten(0, 1).float() for layer in states[layers.start : layers.stop])

    def stop_early(self) -> list[RemovableHandle]:
        """Add hooks that record each block's input and stop at the last layer wanted, and return them.

        Removing the later blocks instead would apply GPT-2's final normalisation to the wrong layer.
        """
        n_blocks = self._model.config.num_hidden_layers
        lists = (module for module in self._model.modules() if isinstance(module, torch.nn.ModuleList))
        blocks = next((module for module in lists if len(module) == n_blocks), None)
        if blocks is None or self._last_layer == n_blocks:
            return []
        return [block.register_forward_pre_hook(self._record, with_kwargs=True) for block in blocks]

    def _record(self, _block: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._block_inputs.states.append(args[0] if args else next(iter(kwargs.values())))
        if len(self._block_inputs.states) > self._last_layer:
            raise _ReachedLastLayerError


def to_device(array: NDArray[np.int64], device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    # A copy to the GPU is asynchronous only if it comes from pinned memory.
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def _max_positions(model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", 0) or 0
    # The position ids of RoBERTa-style models start after the padding token's id.
    reserved = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    return MAX_SUBWORDS if positions <= 0 else positions if reserved is None else positions - reserved - 1
