"""Resolves a model's name to an exact revision and a range of layers, without loading its weights."""

from dataclasses import dataclass
from pathlib import Path

from ncdb.encode import hub
from ncdb.encode.bert import bert_shape
from ncdb.encode.pretrained import load_text_config
from ncdb.encode.tokenizer import Tokenizer, load_tokenizer
from ncdb.errors import NcdbError
from ncdb.languages import DEFAULT_LANGUAGE, get_language

DEFAULT_MODEL = get_language(DEFAULT_LANGUAGE).bert_model


@dataclass(frozen=True)
class EncoderSpec:
    """A model, together with every option that affects its vectors."""

    model: str
    revision: str
    """The hub's commit, or a hash of the folder's files."""
    first_layer: int
    last_layer: int
    precision: str
    width: int
    has_cls: bool
    is_rounded: bool = False
    """Whether the stored vectors are rounded to fewer than 16 bits per number."""

    @property
    def n_layers(self) -> int:
        return self.last_layer - self.first_layer + 1


def resolve_model(
    model: str = DEFAULT_MODEL,
    layers: tuple[int, int] | None = None,
    precision: str = "float32",
    revision: str | None = None,
    tokenizer: Tokenizer | None = None,
) -> EncoderSpec:
    """Describe the model with this hub name or in this folder.

    `layers` defaults to all of the model's layers, and `tokenizer` to the model's own.
    """
    if Path(model).is_dir():
        model = str(Path(model).resolve())
        if revision:
            raise NcdbError(f"{model} is a folder, and only the hub has revisions. Leave out --revision.")
    with hub.explained_failures(model):
        revision = hub.find_revision(model, revision)
        n_layers, width = _depth_and_width(model, revision)
    first, last = layers or (0, n_layers)
    if not 0 <= first <= last <= n_layers:
        raise NcdbError(f"{model} has layers 0-{n_layers}, so it can't give {first}-{last}. Change --layers.")
    has_cls = (tokenizer or load_tokenizer(model, revision)).has_cls
    return EncoderSpec(model, revision, first, last, precision, width, has_cls)


def require_revision(spec: EncoderSpec) -> None:
    """Raise an error if this machine's copy of a model folder differs from the one that `spec` describes."""
    if Path(spec.model).is_dir() and hub.find_revision(spec.model) != spec.revision:
        raise NcdbError(
            f"The files in {spec.model} differ between the machines. Copy the same model to each."
        )


def _depth_and_width(model: str, revision: str) -> tuple[int, int]:
    if shape := bert_shape(hub.read_config(model, revision)):
        return shape.n_layers, shape.width
    config = load_text_config(model, revision)
    return config.num_hidden_layers, config.hidden_size
