"""What a load is asked for, and what that comes to beside the runs that are stored."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ncdb.encode.models import DEFAULT_MODEL, EncoderSpec, resolve_model
from ncdb.grid.load import identity
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import Inputs, Matching, Sampling
from ncdb.inputs.records import Compound, RatingSet
from ncdb.warehouse.connection import connect_patiently

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadRequest:
    warehouse: Path
    ratings: RatingSet
    rating_files: tuple[Path, ...]
    corpus: Corpus | None
    """None if the ratings are per sentence, and so their own corpus."""
    matching: Matching = field(default_factory=Matching)
    sampling: Sampling = field(default_factory=Inputs)
    model: str = DEFAULT_MODEL
    layers: tuple[int, int] | None = None
    precision: str = "float32"
    run: str | None = None
    rating_set: str | None = None
    keep_vectors: bool | None = None
    """None leaves a stored run as it is, and keeps a new run's."""
    note: str | None = None
    revision: str | None = None
    round_vectors: bool = False


@dataclass(frozen=True)
class Plan:
    spec: EncoderSpec
    compounds: tuple[Compound, ...]
    sampling: Sampling
    signature: Mapping[str, Any]
    keep_vectors: bool
    stored: identity.StoredRun | None = None
    """The run that this load continues."""

    @property
    def is_loaded(self) -> bool:
        if not self.stored or self.stored.max_sequences != self.sampling.max_sequences:
            return False
        return self.stored.has_vectors or not self.keep_vectors


def plan_load(request: LoadRequest) -> Plan:
    spec = resolve_model(request.model, request.layers, request.precision, _revision(request))
    spec = replace(spec, is_rounded=request.round_vectors)
    compounds, sampling = request.ratings.compounds, request.sampling
    signature = identity.signature_of(spec, compounds, _corpus_signature(request), request.matching, sampling)
    plan = Plan(spec, compounds, sampling, signature, request.keep_vectors is not False)
    if not request.warehouse.exists():
        return plan
    with connect_patiently(request.warehouse) as warehouse:
        if not (stored := identity.find_run(warehouse, request.run, signature, compounds)):
            return plan
        if stored.signature != signature:
            compounds = identity.stored_compounds(warehouse, stored.name)
    if stored.max_sequences > sampling.max_sequences:
        log.info('Run "%s" keeps its %d sequences a compound.', stored.name, stored.max_sequences)
        sampling = replace(sampling, max_sequences=stored.max_sequences)
    keep_vectors = stored.has_vectors if request.keep_vectors is None else request.keep_vectors
    return Plan(spec, compounds, sampling, stored.signature, keep_vectors, stored)


def _revision(request: LoadRequest) -> str | None:
    """A load keeps to the commit that the warehouse has for its model, though the hub has moved on."""
    if not request.warehouse.exists():
        return request.revision
    # Opened in any case, since a foreign or newer file should be refused before any download.
    with connect_patiently(request.warehouse) as warehouse:
        stored = warehouse.execute(
            "select revision from stored_runs where model = ? and width is not null "
            "order by run is not distinct from ? desc, loaded_at desc",
            [request.model, request.run],
        ).fetchall()
    return request.revision or (stored[0][0] if stored and not Path(request.model).is_dir() else None)


def _corpus_signature(request: LoadRequest) -> object:
    if request.corpus:
        is_ordered = request.sampling.sample == "first"
        return request.corpus.signature(ordered=is_ordered, compounds=request.ratings.compounds)
    # Not the file's hash, which a corrected rating would change.
    sentences = [(item.compound, item.text, item.modifier, item.head) for item in request.ratings.sentences]
    return {identity.RATED_SENTENCES: identity.digest(sentences)}
