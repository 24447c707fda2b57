"""`fitted` and `unfitted`: ten signals from two small English models, blended."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ncdb.inputs.records import Compound
from ncdb.methods.base import RATING_SCALE, Occurrence, Readout, Signals
from ncdb.methods.signals import SIGNALS, encode_occurrences, read_out
from ncdb.methods.weights import read_weights
from ncdb.stats.ranks import Floats


@dataclass(frozen=True)
class EnglishReader:
    device: str
    key = "english"
    signal_names = (*SIGNALS, "name")

    @property
    def models(self) -> Sequence[str]:
        return list(read_weights().models)

    def read(self, occurrences: Sequence[Occurrence]) -> Readout:
        weights = read_weights()
        encoder, background = weights.load_encoder(self.device), weights.background
        return read_out(
            encode_occurrences(encoder, occurrences, background.piece_shares), occurrences, background
        )


@dataclass(frozen=True)
class BlendMethod:
    name: str
    reader: EnglishReader
    scale = RATING_SCALE

    @property
    def fitted_on(self) -> Collection[str]:
        return read_weights().fitted_on if self.name == "fitted" else ()

    def objection(self, texts: Sequence[str]) -> str | None:
        return None if looks_english(texts) else f"This text does not look English, as {self.name} needs."

    def caveat(self, texts: Sequence[str]) -> str | None:
        return None

    def reasons(self, signals: Signals, compound: Compound) -> Mapping[str, float]:
        return {}

    def of_sentences(self, signals: Signals) -> Floats:
        return read_weights().blends[self.name].of_sentences(signals)

    def of_compound(self, signals: Signals, shares: Floats) -> Floats:
        means = {name: shares @ values for name, values in signals.items()}
        return read_weights().blends[self.name].of_means(means)


def looks_english(texts: Sequence[str]) -> bool:
    """These words are a sixth of English prose, and rare in other languages. Little text gets the benefit."""
    telling = {"the", "and", "of", "to", "that", "with", "it", "is", "for", "this", "you", "he", "she"}
    words = [word for text in texts[:: len(texts) // 1000 + 1] for word in text[:2000].lower().split()]
    return len(words) < 50 or sum(word in telling for word in words) >= 0.03 * len(words)
