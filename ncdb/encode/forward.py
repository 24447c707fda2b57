"""Loads a model behind the fastest forward pass that gives the model's own vectors."""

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
from ncdb.encode.unpadded import UnpaddedForward, Weights
from ncdb.errors import NcdbError

Forward = UnpaddedForward | PaddedForward
Sentences = Sequence[NDArray[np.int64]]

_TOLERANCES = {"float32": 1e-4, "bfloat16": 3e-2}
"""A piece's error over its vector's length. Rounding alone stays below these."""
_PROBE_LENGTHS = (24, 24, 17, 7)


def load_forward(spec: EncoderSpec, device: torch.device) -> Forward:
    with hub.explained_failures(spec.model), torch.inference_mode():
        shape = bert_shape(hub.read_config(spec.model, spec.revision)) if device.type == "cpu" else None
        if not shape and spec.precision == "int8":
            raise _no_int8()
        file = hub.fetch_weights(spec.model, spec.revision)
        if shape and shape.is_understood and (weights := _saved_weights(file, shape)):
            return UnpaddedForward(shape, weights, spec.last_layer, spec.precision)
        if shape:
            model = load_text_model(spec.model, spec.revision, "float32")
            if _unpadded_pass_agrees(shape, model, spec.last_layer):
                return UnpaddedForward(shape, model.get_parameter, spec.last_layer, spec.precision)
            del model
        if spec.precision == "int8":
            raise _no_int8()
        return _checked_padded_pass(spec, device)


def _no_int8() -> NcdbError:
    return NcdbError(
        "--precision int8 is for BERT, DistilBERT, RoBERTa and XLM-R models on a CPU. Use float32."
    )


def _saved_weights(file: Path, shape: BertShape) -> Weights | None:
    """None unless the file holds all weights in the config's shapes; transformers then says what is wrong."""
    if not file.exists():
        return None
    with safe_open(file, "pt") as saved:
        names = {plain_weight_name(name): name for name in saved.keys()}  # noqa: SIM118 - it is no dict.
        shapes = {name: saved.get_slice(names[name]).get_shape() for name in names}
    tables = [shapes.get(name, []) for name in shape.tables]
    has_tables = all(table[1:] == [shape.width] for table in tables) and tables[1][0] == shape.n_positions
    if not has_tables or not shape.weight_shapes().items() <= shapes.items():
        return None

    def weight(name: str) -> Tensor:
        # Each is mapped on its own, so that its pages are let go once it is packed.
        with safe_open(file, "pt") as saved:
            tensor: Tensor = saved.get_tensor(names[name])
            return tensor

    return weight


def _unpadded_pass_agrees(shape: BertShape, model: Any, last_layer: int) -> bool:
    own = PaddedForward(model, last_layer, torch.device("cpu"))
    probe = _probe(model, own)
    tuned = UnpaddedForward(shape, model.get_parameter, last_layer, "float32")
    return _agree(_together(tuned, probe), _one_by_one(own, probe), "float32")


def _checked_padded_pass(spec: EncoderSpec, device: torch.device) -> PaddedForward:
    model = load_text_model(spec.model, spec.revision, spec.precision)
    forward = PaddedForward(model, spec.last_layer, device)
    probe = _probe(model, forward)
    _require_even_layers(spec, forward, probe[0])
    alone = _one_by_one(forward, probe)
    # Some architectures hand their blocks something other than the layer; those run to the end.
    hooks = forward.stop_early()
    if hooks and not _agree(_one_by_one(forward, probe[:1]), alone[:1], spec.precision):
        for hook in hooks:
            hook.remove()
    # Convolutions and Fourier transforms reach past the attention mask.
    if not _agree(_together(forward, probe), alone, spec.precision):
        forward.max_padding = 0
        if not _agree(_together(forward, probe[:2]), alone[:2], spec.precision):
            forward.max_padding = None
    return forward


def _probe(model: Any, forward: PaddedForward) -> Sentences:
    """Seeded sentences from the middle of the vocabulary, where no token is special."""
    generator, size = np.random.default_rng(0), model.config.vocab_size
    return [generator.integers(size // 4, size // 2, min(n, forward.max_pieces)) for n in _PROBE_LENGTHS]


def _require_even_layers(spec: EncoderSpec, forward: PaddedForward, sentence: NDArray[np.int64]) -> None:
    shapes = dict(enumerate(layer.shape for layer in forward.layers([sentence])))
    for layer in range(spec.first_layer, spec.last_layer + 1):
        if shapes.get(layer) != (len(sentence), spec.width):
            advice = (
                f"Use --layers {spec.first_layer}-{layer - 1}"
                if layer > spec.first_layer
                else "Change --layers"
            )
            raise NcdbError(
                f"Layer {layer} of {spec.model} is not a vector of {spec.width} numbers a piece. "
                f"{advice}, or another model."
            )


def _together(forward: Forward, sentences: Sentences) -> list[list[Tensor]]:
    """Each sentence's layers."""
    lengths = np.array([len(sentence) for sentence in sentences])
    layers = list(forward.layers(sentences))
    spans = zip(forward.starts(lengths), lengths, strict=True)
    return [[layer[start : start + length] for layer in layers] for start, length in spans]


def _one_by_one(forward: Forward, sentences: Sentences) -> list[list[Tensor]]:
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
