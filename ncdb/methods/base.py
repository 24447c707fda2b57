"""What a method must offer to be scored, stored and judged like the others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ncdb.inputs.records import Compound, Passage
from ncdb.stats.ranks import Floats

Occurrence = tuple[Compound, Passage]

Signals = Mapping[str, Floats]
"""For each signal's name, a value for each sentence."""

RATING_SCALE = "0 (idiomatic) to 5 (literal)"


@dataclass(frozen=True)
class Readout:
    signals: Signals
    """A sentence with a NaN among its signals gets no score."""
    vectors: Mapping[tuple[str, str], NDArray[np.float32]] = field(default_factory=dict)
    """For `method_vectors`, by space and role. Those of "modifier" and "head" are kept once a compound."""


class Reader(Protocol):
    """Does a method's costly part. Its signals are kept, and shared by the methods that use it."""

    @property
    def key(self) -> str:
        """Changes whenever a signal of some sentence would."""

    @property
    def signal_names(self) -> Sequence[str]:
        """No two readers share a name, since `method_signals` shows them side by side."""

    @property
    def models(self) -> Sequence[str]: ...

    def read(self, occurrences: Sequence[Occurrence]) -> Readout:
        """Gets a few hundred at a time. Models are loaded at the first call."""


class Method(Protocol):
    """Scores come as [row, target], in the order of `TARGETS`."""

    @property
    def name(self) -> str: ...

    @property
    def scale(self) -> str: ...

    @property
    def reader(self) -> Reader: ...

    @property
    def fitted_on(self) -> Collection[str]:
        """The `sequence_id` of the name of each compound whose ratings it has learned from."""

    def objection(self, texts: Sequence[str]) -> str | None:
        """Why the method does not hold for this text, if it does not."""

    def caveat(self, texts: Sequence[str]) -> str | None:
        """What to bear in mind about its scores of this text, if anything."""

    def of_sentences(self, signals: Signals) -> Floats:
        """A row for each sentence, on its own."""

    def of_compound(self, signals: Signals, shares: Floats) -> Floats:
        """A compound's scores under each weighting of its sentences. Each row of `shares` sums to 1."""

    def reasons(self, signals: Signals, compound: Compound) -> Mapping[str, float]:
        """What moved the compound's score from an average compound's, in plain words, and by how much."""
