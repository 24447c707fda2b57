"""Embeds a compound, its words and its context with two small multilingual sentence encoders."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ncdb.encode import hub
from ncdb.encode.encoder import Encoder
from ncdb.encode.models import EncoderSpec, resolve_model
from ncdb.encode.subwords import CLS, CONT, HEAD, MODIF, Subwords, window
from ncdb.encode.tokenizer import load_tokenizer
from ncdb.encode.vectors import RoleVectors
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
Embedded = tuple[Vectors, Vectors]
"""Embeddings by space, and the states of the `modifier` and the `head`."""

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

    In bfloat16, only the context of a compound is rounded. Its own subwords, and all words on their own, stay
    in float32. They are a tenth of the work, but rounding them would move some scores by more than 0.01.
    """

    def __init__(self, device: str, precision: str = "float32", n_threads: int | None = None) -> None:
        self._precision, of_words = precision, "float32" if precision == "bfloat16" else precision
        minilm = resolve_model(MINILM, precision=of_words, revision=COMMITS[MINILM])
        # The two models tokenize identically, and sharing one tokenizer saves a second of loading.
        tokenizer = load_tokenizer(MINILM, minilm.revision)
        granite = resolve_model(GRANITE, precision=of_words, revision=COMMITS[GRANITE], tokenizer=tokenizer)
        self._load = partial(Encoder, device=device, n_threads=n_threads, tokenizer=tokenizer)
        self._mask_id = tokenizer.mask_token_id
        self._minilm, self._granite = self._load(minilm), self._load(granite)
        self.fingerprints = {spec.model: _fingerprint(spec) for spec in (minilm, granite)}

    def embed(self, alone: Sequence[Passage], in_context: Sequence[Passage]) -> tuple[Embedded, Embedded]:
        """Embed words or phrases on their own, and the contexts of compounds in sentences."""
        minilm, granite, *rest = self._minilm.encode_together(self._jobs(alone, in_context))
        embeddings = {
            "granite": unit(granite.means[:, CLS, -1]),
            "minilm": unit(np.einsum("prw,pr->pw", minilm.means[:, :, -1], minilm.n_pieces)),
            "middle": unit(minilm.means[:, HEAD, 0]),
        }
        return (embeddings, _states(_layers(minilm, granite))), _contexts(*rest) if rest else ({}, {})

    def _jobs(
        self, alone: Sequence[Passage], in_context: Sequence[Passage]
    ) -> Iterator[tuple[Encoder, list[Subwords]]]:
        """Yield the jobs one by one, so that the cores encode the first while the later ones are prepared."""
        top, phrases = self._granite.spec.last_layer, self._minilm.split(alone)
        yield self._minilm.with_layers(_MINILM_LAYERS[0], self._minilm.spec.last_layer), phrases
        yield self._granite.with_layers(_GRANITE_LAYER, top), phrases
        if not in_context:
            return
        (minilm, granite), sentences = self._for_context, self._minilm.split(in_context)
        near = [window(sentence, _WORD_RADIUS) for sentence in sentences]
        yield minilm.with_layers(*_MINILM_LAYERS, (MODIF, HEAD, CONT)).with_exact_words(self._minilm), near
        topics = [window(sentence, _TOPIC_RADIUS, self._mask_id) for sentence in sentences]
        yield granite.with_layers(top, top, (CLS,)), topics
        words = granite.with_layers(_GRANITE_LAYER, _GRANITE_LAYER, (MODIF, HEAD))
        yield words.with_exact_words(self._granite), near

    @cached_property
    def _for_context(self) -> tuple[Encoder, Encoder]:
        if self._minilm.spec.precision == self._precision:
            return self._minilm, self._granite
        minilm = replace(self._minilm.spec, precision=self._precision, last_layer=_MINILM_LAYERS[1])
        return self._load(minilm), self._load(replace(self._granite.spec, precision=self._precision))


def _contexts(minilm: RoleVectors, topic: RoleVectors, granite: RoleVectors) -> Embedded:
    layers = _layers(minilm, granite)
    spaces = {
        "granite": unit(topic.means[:, CLS, 0]),
        "middle": layers[:, CONT, 0],
        "upper": layers[:, CONT, 1],
    }
    return spaces, _states(layers)


def _layers(minilm: RoleVectors, granite: RoleVectors) -> NDArray[np.float32]:
    """Return the three layers that make up a word's state, as [passage, role, layer, width]."""
    return unit(np.concatenate([minilm.means[:, :, [0, _UPPER]], granite.means[:, :, :1]], axis=2))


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
