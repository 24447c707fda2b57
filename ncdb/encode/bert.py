"""Reads the sizes of a BERT-style model (BERT, DistilBERT, RoBERTa, XLM-R), and names its weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_EMBEDDINGS = ("word_embeddings", "position_embeddings", "token_type_embeddings")
_BERT_PARTS = (
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
)
_DISTILBERT_PARTS = (
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"
)
_BERT_SIZES = ("num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size")
_DISTILBERT_SIZES = ("n_layers", "dim", "n_heads", "hidden_dim")
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")

_SUPPORTED_VALUES = {
    "hidden_act": "gelu",
    "activation": "gelu",
    "position_embedding_type": "absolute",
    "sinusoidal_pos_embds": False,
    "is_decoder": False,
    "is_encoder_decoder": False,
    "add_cross_attention": False,
}
# Config keys that this module reads, or that don't affect the hidden states.
_KNOWN_KEYS = re.compile(
    r"model_type|max_position_embeddings|(type_)?vocab_size|layer_norm_eps|\w+_token_ids?|\w*dropout\w*"
    r"|architectures|initializer_range|transformers_version|_name_or_path|use_cache|gradient_checkpointing"
    r"|(torch_)?dtype|tie_\w+|output_\w+|directionality|pooler_\w+|id2label|label2id|_?num_labels"
    r"|finetuning_task|problem_type|tokenizer_class|return_dict"
)


@dataclass(frozen=True)
class BertShape:
    model_type: str
    n_layers: int
    width: int
    n_heads: int
    inner_width: int
    n_positions: int
    epsilon: float
    pad_id: int | None
    """Set only for RoBERTa-style models, whose position ids start at `pad_id + 1`."""
    has_only_known_keys: bool
    """An unknown config key may change the forward pass, which must then be checked against transformers."""

    @property
    def max_subwords(self) -> int:
        return self.n_positions - (0 if self.pad_id is None else self.pad_id + 1)

    @property
    def embedding_names(self) -> list[str]:
        parts = _EMBEDDINGS[: 2 if self.model_type == "distilbert" else 3]
        return [f"embeddings.{part}.weight" for part in parts]

    def block_names(self, number: int) -> list[str]:
        """Name a block's modules: query, key, value, attention output, norm, feed-forward (two), norm."""
        if self.model_type == "distilbert":
            return [f"transformer.layer.{number}.{part}" for part in _DISTILBERT_PARTS.split()]
        return [f"encoder.layer.{number}.{part}" for part in _BERT_PARTS.split()]

    def weight_shapes(self) -> dict[str, list[int]]:
        """Return the expected shape of each weight, except for the embedding matrices."""
        square, norm = [self.width, self.width], [self.width]
        in_block = [*[square] * 4, norm, [self.inner_width, self.width], [self.width, self.inner_width], norm]
        parts = {"embeddings.LayerNorm": norm}
        for number in range(self.n_layers):
            parts |= zip(self.block_names(number), in_block, strict=True)
        biases = {f"{part}.bias": shape[:1] for part, shape in parts.items()}
        return {f"{part}.weight": shape for part, shape in parts.items()} | biases


def bert_shape(config: Mapping[str, Any]) -> BertShape | None:
    """Read a model's sizes from the contents of its config.json. Return None if it is not BERT-style."""
    model_type = config.get("model_type")
    names = (*(_DISTILBERT_SIZES if model_type == "distilbert" else _BERT_SIZES), "max_position_embeddings")
    if (
        model_type not in ("bert", "distilbert", *_ROBERTAS)
        or not all(isinstance(config.get(name), int) for name in names)
        or any(config.get(key, value) != value for key, value in _SUPPORTED_VALUES.items())
    ):
        return None
    n_layers, width, n_heads, inner_width, n_positions = (config[name] for name in names)
    return BertShape(
        model_type,
        n_layers,
        width,
        n_heads,
        inner_width,
        n_positions,
        epsilon=1e-12 if model_type == "distilbert" else config.get("layer_norm_eps", 1e-12),
        pad_id=config.get("pad_token_id", 1) if model_type in _ROBERTAS else None,
        has_only_known_keys=all(
            key in names or key in _SUPPORTED_VALUES or _KNOWN_KEYS.fullmatch(key) for key in config
        ),
    )


def plain_weight_name(saved: str) -> str:
    """Normalise a weight's name: drop a task model's prefix, and replace TensorFlow's gamma and beta."""
    name = re.sub(r"^(bert|distilbert|roberta)\.", "", saved)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
