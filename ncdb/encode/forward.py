"""Loads a model with the fastest forward pass that reproduces the model's own hidden states."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor

from ncdb.encode import hub
from ncdb.encode.bert import BertShape, bert_shape, plain_weight_name
from ncdb.encode.models import EncoderSpec
from ncdb.encode.padded import PaddedForward
from ncdb.encode.pretrained import load_text_model
from ncdb.encode.unpadded import UnpaddedForward, WeightLoader
from ncdb.errors import NcdbError

Forward = UnpaddedForward | PaddedForward
Sentences = Sequence[NDArray[np.int64]]

_TOLERANCES = {"float32": 1e-4, "bfloat16": 3e-2}
"""The largest relative error allowed in a subword's vector. Rounding errors stay below it."""
_TEST_LENGTHS = (24, 24, 17, 7)
_NO_INT8 = "--precision int8 is for BERT, DistilBERT, RoBERTa and XLM-R models on a CPU. Use float32."


def load_forward(spec: EncoderSpec, device: torch.device) -> Forward:
    with hub.explained_failures(spec.model), torch.inference_mode():
        shape = bert_shape(hub.read_config(spec.model, spec.revision)) if device.type == "cpu" else None
        if not shape and spec.precision == "int8":
            raise NcdbError(_NO_INT8)
        file = hub.fetch_weights(spec.model, spec.revision)
        if shape and shape.has_only_known_keys and (weights := _saved_weights(file, shape)):
            return UnpaddedForward(shape, weights, spec.last_layer, spec.precision)
        if shape:
            model = load_text_model(spec.model, spec.revision, "float32")
            if _unpadded_pass_agrees(shape, model, spec.last_layer):
                return UnpaddedForward(shape, model.get_parameter, spec.last_layer, spec.precision)
            del model
        if spec.precision == "int8":
            raise NcdbError(_NO_INT8)
        return _checked_padded_pass(spec, device)


def _saved_weights(file: Path, shape: BertShape) -> WeightLoader | None:
    """Return a function that reads weights from a safetensors file.

    Return None if the file is absent or does not match the config. transformers then loads the model, or
    reports what is wrong with it.
    """
    if not file.exists():
        return None
    with safe_open(file, "pt") as saved:
        names = {plain_weight_name(name): name for name in saved.keys()}  # noqa: SIM118 - it is not a dict.
        shapes = {name: saved.get_slice(names[name]).get_shape() for name in names}
        # Mapping the file again for each of these small weights would take longer than copying them all.
        vectors: dict[str, Tensor] = {
            name: saved.get_tensor(names[name]).clone() for name in names if len(shapes[name]) == 1
        }
    embeddings = [shapes.get(name, []) for name in shape.embedding_names]
    has_width = all(size[1:] == [shape.width] for size in embeddings)
    has_positions = has_width and embeddings[1][0] == shape.n_positions
    if not has_positions or not shape.weight_shapes().items() <= shapes.items():
        return None

    def weight(name: str) -> Tensor:
        if name in vectors:
            return vectors[name]
        # Map the file again for each matrix, so that its pages are freed once it is repacked.
        with safe_open(file, "pt") as saved:
            tensor: Tensor = saved.get_tensor(names[name])
            return tensor

    return weight


def _unpadded_pass_agrees(shape: BertShape, model: Any, last_layer: int) -> bool:
    """Test whether the unpadded forward pass gives the same hidden states as transformers."""
    reference = PaddedForward(model, last_layer, torch.device("cpu"))
    sentences = _test_sentences(model, reference)
    unpadded = UnpaddedForward(shape, model.get_parameter, last_layer, "float32")
    return _agree(_run_batched(unpadded, sentences), _run_singly(reference, sentences), "float32")


def _checked_padded_pass(spec: EncoderSpec, device: torch.device) -> PaddedForward:
    """Load the model with transformers, and use early stopping and batching only if they keep its output."""
    model = load_text_model(spec.model, spec.revision, spec.precision)
    forward = PaddedForward(model, spec.last_layer, device)
    sentences = _test_sentences(model, forward)
    _require_layer_shapes(spec, forward, sentences[0])
    alone = _run_singly(forward, sentences)
    # In some architectures a block's input is not the previous hidden state, so they can't stop early.
    hooks = forward.stop_early()
    if hooks and not _agree(_run_singly(forward, sentences[:1]), alone[:1], spec.precision):
        for hook in hooks:
            hook.remove()
    # Convolutions and Fourier transforms ignore the attention mask, so padding changes their output.
    if not _agree(_run_batched(forward, sentences), alone, spec.precision):
        forward.max_padding = 0
        if not _agree(_run_batched(forward, sentences[:2]), alone[:2], spec.precision):
            forward.max_padding = None
    return forward


def _test_sentences(model: Any, forward: PaddedForward) -> Sentences:
    """Draw seeded token ids from the middle of the vocabulary, where no token is special."""
    generator, size = np.random.default_rng(0), model.config.vocab_size
    return [generator.integers(size // 4, size // 2, min(n, forward.max_subwords)) for n in _TEST_LENGTHS]


def _require_layer_shapes(spec: EncoderSpec, forward: PaddedForward, sentence: NDArray[np.int64]) -> None:
    shapes = dict(enumerate(layer.shape for layer in forward.layers([sentence])))
    for layer in range(spec.first_layer, spec.last_layer + 1):
        if shapes.get(layer) != (len(sentence), spec.width):
            advice = (
                f"Use --layers {spec.first_layer}-{layer - 1}"
                if layer > spec.first_layer
                else "Change --layers"
            )
            raise NcdbError(
                f"Layer {layer} of {spec.model} does not have {spec.width} numbers for each subword. "
                f"{advice}, or another model."
            )


def _run_batched(forward: Forward, sentences: Sentences) -> list[list[Tensor]]:
    """Run the sentences as one batch, and return the hidden states by sentence and layer."""
    lengths = np.array([len(sentence) for sentence in sentences])
    layers = list(forward.layers(sentences))
    spans = zip(forward.starts(lengths), lengths, strict=True)
    return [[layer[start : start + length] for layer in layers] for start, length in spans]


def _run_singly(forward: Forward, sentences: Sentences) -> list[list[Tensor]]:
    return [list(forward.layers([sentence])) for sentence in sentences]


def _agree(found: list[list[Tensor]], expected: list[list[Tensor]], precision: str) -> bool:
    def is_close(layer: Tensor, wanted: Tensor) -> bool:
        if layer.shape != wanted.shape:
            return False
        return bool(((layer - wanted).norm(dim=1) <= _TOLERANCES[precision] * wanted.norm(dim=1)).all())

    return all(
        len(layers) == len(wanted) and all(map(is_close, layers, wanted))
        for layers, wanted in zip(found, expected, strict=True)
    )
