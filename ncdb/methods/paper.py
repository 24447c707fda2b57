"""`paper`: the first paper's best setting, on any model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ncdb.encode.loading import worker_encoder
from ncdb.encode.models import EncoderSpec, resolve_model
from ncdb.inputs.records import TARGETS, Occurrence, Sample
from ncdb.languages import get_language
from ncdb.methods.aggregation import aggregate
from ncdb.methods.base import Method
from ncdb.methods.signals import Features
from ncdb.stats import spans
from ncdb.warehouse import Warehouse
from ncdb.warehouse.scores import Scores

if TYPE_CHECKING:
    from ncdb.encode.encoder import Encoder

_SIGNALS = [f"paper_{target}" for target in TARGETS]
_HIGHEST = (3, 1, 1)
"""A word's score is a cosine, and the compound's is the sum of two cosines plus their product."""


@cache
def _settings() -> dict[str, dict[str, Any]]:
    with Warehouse.in_memory("paper_estimates") as warehouse:
        return {row["target"]: row for row in warehouse.records("from paper_estimates")}


class Paper(Method):
    name = "paper"
    description = "Reads a model's vectors in the way that Miletić and Schulte im Walde (2023) found best."
    # A load gives its run this method already, from the run's own model.
    joins_every_run = False
    takes_model = True
    takes_precision = True

    def score(self, sample: Sample) -> Scores:
        signals = self.cache.signals(sample, self.fingerprint, _SIGNALS, self.encode)
        by_sentence = np.column_stack([signals[name] for name in _SIGNALS])
        return aggregate(sample, by_sentence, within_scale=lambda scores: scores.clip(-1, _HIGHEST))

    def encode(self, occurrences: Sequence[Occurrence]) -> Features:
        """Compute the estimates with the same SQL as the grid, so that the two can't disagree."""
        vectors = self._encoder.encode([passage for _, passage in occurrences])
        by_pooling = spans.span_cosines(vectors.means, vectors.n_pieces.astype(float), ((0, 0),))
        cosines = by_pooling[:, spans.POOLINGS.index(_settings()["compound"]["pooling"]), 0]
        with (
            Warehouse.in_memory("with_composites") as warehouse,
            warehouse.registered(given=pa.table(list(cosines.T), spans.COSINES)),
        ):
            estimates = warehouse.table("from with_composites('given')")
        return Features(
            {f"paper_{target}": estimates[row["estimate"]].to_numpy() for target, row in _settings().items()}
        )

    @property
    def scale(self) -> str:
        return str(_settings()["compound"]["scale"])

    @property
    def models(self) -> Sequence[str]:
        return [self.options.model or get_language(self.options.language).bert_model]

    @property
    def fingerprint(self) -> str:
        return f"paper@{self._spec.revision}"

    @cached_property
    def _spec(self) -> EncoderSpec:
        layer = _settings()["compound"]["layer"]
        return resolve_model(self.models[0], (layer, layer))

    @cached_property
    def _encoder(self) -> "Encoder":
        spec = replace(self._spec, precision=self.options.precision)
        if self.options.workers.is_on_worker:
            return worker_encoder(spec, self.options.device)
        from ncdb.encode.encoder import Encoder

        return Encoder(spec, self.options.device)
