"""BERT and its kin: the sizes in their configs and the names of their weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_TABLES = ("word_embeddings", "position_embeddings", "token_type_embeddings")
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

_USUAL_VALUES = {
    "hidden_act": "gelu",
    "activation": "gelu",
    "position_embedding_type": "absolute",
    "sinusoidal_pos_embds": False,
    "is_decoder": False,
    "is_encoder_decoder": False,
    "add_cross_attention": False,
}
# Keys that are read here, or that have no say in the layers.
_UNDERSTOOD = re.compile(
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
    """Set for RoBERTa's kin, which number their positions from after it."""
    is_understood: bool
    """Whether every key of the config is known. If not, only the model's own pass can say what it does."""

    @property
    def max_pieces(self) -> int:
        return self.n_positions - (0 if self.pad_id is None else self.pad_id + 1)

    @property
    def tables(self) -> list[str]:
        parts = _TABLES[: 2 if self.model_type == "distilbert" else 3]
        return [f"embeddings.{part}.weight" for part in parts]

    def block(self, number: int) -> list[str]:
        """Query, key, value, mix, norm, expand, contract, norm."""
        if self.model_type == "distilbert":
            return [f"transformer.layer.{number}.{part}" for part in _DISTILBERT_PARTS.split()]
        return [f"encoder.layer.{number}.{part}" for part in _BERT_PARTS.split()]

    def weight_shapes(self) -> dict[str, list[int]]:
        """Of all weights but the tables."""
        square, norm = [self.width, self.width], [self.width]
        in_block = [*[square] * 4, norm, [self.inner_width, self.width], [self.width, self.inner_width], norm]
        parts = {"embeddings.LayerNorm": norm}
        for number in range(self.n_layers):
            parts |= zip(self.block(number), in_block, strict=True)
        biases = {f"{part}.bias": shape[:1] for part, shape in parts.items()}
        return {f"{part}.weight": shape for part, shape in parts.items()} | biases


def bert_shape(config: Mapping[str, Any]) -> BertShape | None:
    """From the contents of config.json; None for any other architecture."""
    model_type = config.get("model_type")
    names = (*(_DISTILBERT_SIZES if model_type == "distilbert" else _BERT_SIZES), "max_position_embeddings")
    if (
        model_type not in ("bert", "distilbert", *_ROBERTAS)
        or not all(isinstance(config.get(name), int) for name in names)
        or any(config.get(key, usual) != usual for key, usual in _USUAL_VALUES.items())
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
        is_understood=all(
            key in names or key in _USUAL_VALUES or _UNDERSTOOD.fullmatch(key) for key in config
        ),
    )


def plain_weight_name(saved: str) -> str:
    """Without the prefix that a model with a head gives it, and without TensorFlow's old endings."""
    name = re.sub(r"^(bert|distilbert|roberta)\.", "", saved)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
