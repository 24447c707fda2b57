"""The vectors that two small multilingual sentence encoders give a compound, its words and its context."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ncdb.encode import hub
from ncdb.encode.encoder import Encoder
from ncdb.encode.models import EncoderSpec, load_tokenizer, resolve_model
from ncdb.encode.pieces import CLS, CONT, HEAD, MODIF
from ncdb.encode.window import WindowCutter
from ncdb.inputs.records import Passage
from ncdb.stats.cosine import unit

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GRANITE = "ibm-granite/granite-embedding-107m-multilingual"

Vectors = dict[str, NDArray[np.float32]]
"""Rows of length 1, or of NaN where there was no piece to pool."""

# Figurative use shows best two thirds of the way up: the last layers are trained to forget single words.
_MINILM_LAYERS = (8, 10)
_GRANITE_LAYER = 4
# In pieces on each side. A word's sense is settled by its neighbours, but a theme needs the whole sentence.
_WORD_REACH = 16
_THEME_REACH = 32


class MultilingualEncoder:
    """Its spaces are each model's sentence vector, `granite` and `minilm`, and MiniLM's `middle` layer."""

    def __init__(self, device: str) -> None:
        minilm = Encoder(resolve_model(MINILM), device)
        # The two cut text alike, and reading a vocabulary this large takes a second.
        tokenizer = load_tokenizer(MINILM, minilm.spec.revision)
        granite = Encoder(resolve_model(GRANITE, tokenizer=tokenizer), device, tokenizer=tokenizer)
        words = WindowCutter(tokenizer, minilm.max_pieces, _WORD_REACH)
        theme = WindowCutter(tokenizer, granite.max_pieces, _THEME_REACH, masked=True)
        top = granite.spec.last_layer
        self._minilm_alone = minilm.narrowed(_MINILM_LAYERS[0], minilm.spec.last_layer)
        self._minilm_words = minilm.narrowed(*_MINILM_LAYERS, words)
        self._granite_alone = granite.narrowed(top, top)
        self._granite_theme = granite.narrowed(top, top, theme)
        self._granite_words = granite.narrowed(_GRANITE_LAYER, _GRANITE_LAYER, words)
        self.fingerprints = {item.spec.model: _fingerprint(item.spec) for item in (minilm, granite)}

    def alone(self, texts: Sequence[str]) -> Vectors:
        """Words or phrases without a context, in each space."""
        passages = [Passage(text, (0, 0), (0, len(text))) for text in texts]
        minilm = self._minilm_alone.encode(passages)
        return {
            "granite": unit(self._granite_alone.encode(passages).means[:, CLS, 0]),
            "minilm": unit(np.einsum("prw,pr->pw", minilm.means[:, :, -1], minilm.n_pieces)),
            "middle": unit(minilm.means[:, HEAD, 0]),
        }

    def in_context(self, passages: Sequence[Passage]) -> tuple[Vectors, Vectors]:
        """What surrounds the compound, by space; and the states of its `modifier` and its `head`."""
        minilm, granite = (item.encode(passages).means for item in (self._minilm_words, self._granite_words))
        layers = unit(np.concatenate([minilm[:, :, [0, -1]], granite], axis=2))
        states = layers.reshape(*layers.shape[:2], -1) / np.float32(np.sqrt(layers.shape[2]))
        theme = unit(self._granite_theme.encode(passages).means[:, CLS, 0])
        context = {"granite": theme, "middle": layers[:, CONT, 0]}
        return context, {"modifier": states[:, MODIF], "head": states[:, HEAD]}


def _fingerprint(spec: EncoderSpec) -> str:
    """Changes with any training, but not, as the hub's revision does, with an edit of the model card."""
    with (
        hub.explained_failures(spec.model),
        safe_open(hub.fetch_weights(spec.model, spec.revision), "pt") as saved,
    ):
        biases = [saved.get_tensor(name) for name in sorted(saved.keys()) if name.endswith("bias")]
    return hashlib.sha256(b"".join(bias.float().numpy().tobytes() for bias in biases)).hexdigest()[:16]
