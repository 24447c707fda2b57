"""`paper`: the paper's best setting on any model, by the very SQL that the grid uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ncdb.encode.models import EncoderSpec, resolve_model
from ncdb.inputs.records import TARGETS, Compound
from ncdb.methods.base import Occurrence, Readout, Signals
from ncdb.stats import spans
from ncdb.stats.ranks import Floats
from ncdb.warehouse.views import query_alone

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder


@cache
def _setting() -> dict[str, dict[str, Any]]:
    return {row["target"]: row for row in query_alone("paper_estimates").to_pylist()}


@dataclass
class PaperReader:
    model: str
    device: str
    signal_names = tuple(f"paper_{target}" for target in TARGETS)

    @property
    def key(self) -> str:
        return f"paper@{self._reading.revision}"

    @property
    def models(self) -> Sequence[str]:
        return [self.model]

    def read(self, occurrences: Sequence[Occurrence]) -> Readout:
        vectors = self._encoder.encode([passage for _, passage in occurrences])
        by_pooling = spans.span_cosines(vectors.means, vectors.n_pieces.astype(float), ((0, 0),))
        cosines = by_pooling[:, spans.POOLINGS.index(_setting()["compound"]["pooling"]), 0]
        estimates = query_alone("with_composites", pa.table(list(cosines.T), spans.COSINES))
        return Readout(
            {f"paper_{target}": estimates[row["estimate"]].to_numpy() for target, row in _setting().items()}
        )

    @cached_property
    def _reading(self) -> EncoderSpec:
        layer = _setting()["compound"]["layer"]
        return resolve_model(self.model, (layer, layer))

    @cached_property
    def _encoder(self) -> "Encoder":
        from ncdb.encode.encoder import Encoder

        return Encoder(self._reading, self.device)


@dataclass(frozen=True)
class PaperMethod:
    reader: PaperReader
    name = "paper"
    fitted_on = ()

    @property
    def scale(self) -> str:
        return str(_setting()["compound"]["scale"])

    def objection(self, texts: Sequence[str]) -> str | None:
        return None

    def caveat(self, texts: Sequence[str]) -> str | None:
        return None

    def reasons(self, signals: Signals, compound: Compound) -> Mapping[str, float]:
        return {}

    def of_sentences(self, signals: Signals) -> Floats:
        return np.column_stack([signals[name] for name in self.reader.signal_names])

    def of_compound(self, signals: Signals, shares: Floats) -> Floats:
        return shares @ self.of_sentences(signals)
