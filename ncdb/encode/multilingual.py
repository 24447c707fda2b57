"""Embeds a compound, its words and its context with two small multilingual sentence encoders."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ncdb.encode import hub
from ncdb.encode.encoder import Encoder
from ncdb.encode.models import EncoderSpec, resolve_model
from ncdb.encode.subwords import CLS, CONT, HEAD, MODIF, WindowSplitter
from ncdb.encode.tokenizer import load_tokenizer
from ncdb.inputs.records import Passage
from ncdb.stats.cosine import unit

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
# The weights were learnt on these commits. Even a changed tokenizer config would move every score.
COMMITS = {
    MINILM: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    GRANITE: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
}

Vectors = dict[str, NDArray[np.float32]]
"""Named matrices with a unit vector for each input, or a row of NaN if it had no subword to pool."""

# Figurative use is clearest two thirds of the way up. The last layers encode the sentence, not its words.
_MINILM_LAYERS = (8, 10)
_GRANITE_LAYER = 4
_UPPER = _MINILM_LAYERS[1] - _MINILM_LAYERS[0]
"""The place of the second of those layers, among the layers that are kept."""
# Subwords kept on each side of the compound. Neighbours decide a word's sense, but the topic needs more text.
_WORD_RADIUS = 16
_TOPIC_RADIUS = 32


class MultilingualEncoder:
    """Embeds text in several vector spaces.

    `granite` and `minilm` are the two models' sentence embeddings. `middle` and `upper` are layers of MiniLM.
    """

    def __init__(self, device: str) -> None:
        minilm = Encoder(resolve_model(MINILM, revision=COMMITS[MINILM]), device)
        # The two models tokenize identically, and sharing one tokenizer saves a second of loading.
        tokenizer = load_tokenizer(MINILM, minilm.spec.revision)
        spec = resolve_model(GRANITE, revision=COMMITS[GRANITE], tokenizer=tokenizer)
        granite = Encoder(spec, device, tokenizer=tokenizer)
        words = WindowSplitter(tokenizer, minilm.max_subwords, _WORD_RADIUS)
        topic = WindowSplitter(tokenizer, granite.max_subwords, _TOPIC_RADIUS, masked=True)
        top = granite.spec.last_layer
        self._minilm_alone = minilm.with_layers(_MINILM_LAYERS[0], minilm.spec.last_layer)
        self._minilm_words = minilm.with_layers(*_MINILM_LAYERS, words)
        self._granite_alone = granite.with_layers(_GRANITE_LAYER, top)
        self._granite_topic = granite.with_layers(top, top, topic)
        self._granite_words = granite.with_layers(_GRANITE_LAYER, _GRANITE_LAYER, words)
        self.fingerprints = {item.spec.model: _fingerprint(item.spec) for item in (minilm, granite)}

    def embed_alone(self, passages: Sequence[Passage]) -> tuple[Vectors, Vectors]:
        """Return the embeddings of words or phrases by space, and the states of `modifier` and `head`."""
        minilm, granite = self._minilm_alone.encode(passages), self._granite_alone.encode(passages)
        embeddings = {
            "granite": unit(granite.means[:, CLS, -1]),
            "minilm": unit(np.einsum("prw,pr->pw", minilm.means[:, :, -1], minilm.n_pieces)),
            "middle": unit(minilm.means[:, HEAD, 0]),
        }
        return embeddings, _states(_layers(minilm.means, granite.means))

    def embed_in_context(self, passages: Sequence[Passage]) -> tuple[Vectors, Vectors]:
        """Return the context's embeddings by space, and the states of the `modifier` and the `head`."""
        layers = _layers(*(item.encode(passages).means for item in (self._minilm_words, self._granite_words)))
        topic = unit(self._granite_topic.encode(passages).means[:, CLS, 0])
        return {"granite": topic, "middle": layers[:, CONT, 0], "upper": layers[:, CONT, 1]}, _states(layers)


def _layers(minilm: NDArray[np.float32], granite: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the three layers that make up a word's state, as [passage, role, layer, width]."""
    return unit(np.concatenate([minilm[:, :, [0, _UPPER]], granite[:, :, :1]], axis=2))


def _states(layers: NDArray[np.float32]) -> Vectors:
    states = layers.reshape(*layers.shape[:2], -1) / np.float32(np.sqrt(layers.shape[2]))
    return {"modifier": states[:, MODIF], "head": states[:, HEAD]}


def _fingerprint(spec: EncoderSpec) -> str:
    """Hash a model's biases, which any training changes. A method file names its models by this hash."""
    with (
        hub.explained_failures(spec.model),
        safe_open(hub.fetch_weights(spec.model, spec.revision), "pt") as saved,
    ):
        biases = [saved.get_tensor(name) for name in sorted(saved.keys()) if name.endswith("bias")]
    return hashlib.sha256(b"".join(bias.float().numpy().tobytes() for bias in biases)).hexdigest()[:16]
