"""The scoring methods, and which of them holds for a model and a language."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ncdb.encode.models import DEFAULT_MODEL, plan_reading
from ncdb.errors import NcdbError
from ncdb.methods.signals import Occurrence, cosine, encode_occurrences, in_steps, signals_of
from ncdb.methods.weights import read_weights
from ncdb.stats.ranks import Floats, Mask

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder
    from ncdb.encode.signal_encoder import SignalEncoder

log = logging.getLogger(__name__)

METHODS = ("fitted", "unfitted", "paper")
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"


@dataclass
class BlendMethod:
    name: str
    device: str

    def measure(self, occurrences: Sequence[Occurrence]) -> Floats:
        background = read_weights().background
        return signals_of(encode_occurrences(self._encoder, occurrences, background.piece_shares), background)

    def of_means(self, means: Floats) -> Floats:
        return read_weights().blends[self.name].of_means(means)

    def of_sentences(self, signals: Floats, is_name: Mask) -> Floats:
        return read_weights().blends[self.name].of_sentences(signals, is_name)

    @cached_property
    def _encoder(self) -> "SignalEncoder":
        return read_weights().load_encoder(self.device)


@dataclass
class PaperMethod:
    """Layer 1 at token level: comb-cont, head-cont and modif-cont (Miletić and Schulte im Walde, Table 2)."""

    model: str
    device: str
    name = "paper"

    def measure(self, occurrences: Sequence[Occurrence]) -> Floats:
        from ncdb.encode.pieces import CONT, HEAD, MODIF

        estimates = []
        for step in in_steps(occurrences):
            means = self._encoder.encode([passage for _, passage in step]).means[:, :, 0]
            head, modifier = cosine(means[:, HEAD], means[:, CONT]), cosine(means[:, MODIF], means[:, CONT])
            estimates.append(np.column_stack([head + modifier + head * modifier, head, modifier]))
        return np.vstack(estimates)

    def of_means(self, means: Floats) -> Floats:
        return means

    def of_sentences(self, signals: Floats, is_name: Mask) -> Floats:
        return signals

    @cached_property
    def _encoder(self) -> "Encoder":
        from ncdb.encode.encoder import Encoder

        return Encoder(plan_reading(self.model, (1, 1)), self.device)


Method = BlendMethod | PaperMethod
"""`measure` gives a row for each occurrence; the other two turn rows, or means of rows, into three scores."""


def choose_method(name: str, model: str | None, language: str, device: str) -> Method:
    """Nothing is loaded until there is something to measure."""
    if name not in METHODS:
        raise NcdbError(f'There is no method "{name}". The methods are {", ".join(METHODS)}.')
    weights = read_weights()
    is_known_language = language == weights.language
    if name != "paper" and is_known_language and model is None:
        return BlendMethod(name, device)
    paper = PaperMethod(model or (DEFAULT_MODEL if is_known_language else MULTILINGUAL_MODEL), device)
    if name != "paper":
        log.warning(
            "The %s method holds only for English and its own two models. Using the paper's setting with %s: "
            "these scores are cosines, not ratings from 0 to 5.",
            name,
            paper.model,
        )
    return paper


def measure_once(method: Method, occurrences: Sequence[Occurrence]) -> Floats:
    """Like `method.measure`, without encoding a repeat again."""
    if not occurrences:
        return np.empty((0, 0))
    if isinstance(method, BlendMethod) and not looks_english([passage.text for _, passage in occurrences]):
        log.warning(
            "This text does not look English, as the %s method needs. Name its language with --language.",
            method.name,
        )
    rows = {occurrence: row for row, occurrence in enumerate(dict.fromkeys(occurrences))}
    return method.measure(list(rows))[[rows[occurrence] for occurrence in occurrences]]


def looks_english(texts: Sequence[str]) -> bool:
    """These words are a sixth of English prose, and rare in other languages. Little text gets the benefit."""
    telling = {"the", "and", "of", "to", "that", "with", "it", "is", "for", "this", "you", "he", "she"}
    words = [word for text in texts[:: len(texts) // 1000 + 1] for word in text[:2000].lower().split()]
    return len(words) < 50 or sum(word in telling for word in words) >= 0.03 * len(words)
