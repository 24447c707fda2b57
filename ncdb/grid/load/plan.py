"""What a load is asked to do, and what is left to do once the stored runs are taken into account."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ncdb.encode.models import DEFAULT_MODEL, PRECISIONS, EncoderSpec, resolve_model
from ncdb.grid.load.identity import RATED_SENTENCES, find_run, load_signature
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import NewRatings
from ncdb.warehouse.runs import StoredRun, digest
from ncdb.warehouse.samples import stored_compounds

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadRequest:
    db: Path
    ratings: NewRatings
    corpus: Corpus | None
    """None if the ratings are of sentences, which are then the corpus."""
    inputs: Inputs
    model: str = DEFAULT_MODEL
    revision: str | None = None
    layers: tuple[int, int] | None = None
    precision: str = PRECISIONS[0]
    round_vectors: bool = False
    keep_vectors: bool | None = None
    """None leaves a stored run as it is, and keeps a new run's vectors."""
    run: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Plan:
    request: LoadRequest
    spec: EncoderSpec
    compounds: tuple[Compound, ...]
    max_sequences: int
    signature: Mapping[str, Any]
    keep_vectors: bool
    stored: StoredRun | None = None
    """The run that this load continues."""

    @property
    def is_loaded(self) -> bool:
        if not self.stored or self.stored.max_sequences != self.max_sequences:
            return False
        return self.stored.has_vectors or not self.keep_vectors


def plan_load(request: LoadRequest) -> Plan:
    spec = resolve_model(request.model, request.layers, request.precision, _revision(request))
    spec = replace(spec, is_rounded=request.round_vectors)
    compounds, size = request.ratings.ratings.compounds, request.inputs.max_sequences
    signature = load_signature(spec, compounds, _corpus_signature(request), request.inputs)
    plan = Plan(request, spec, compounds, size, signature, request.keep_vectors is not False)
    if not request.db.exists():
        return plan
    with Warehouse.open(request.db, patiently=True) as warehouse:
        if not (stored := find_run(warehouse, request.run, signature, compounds)):
            return plan
        if stored.signature != signature:
            compounds = stored_compounds(warehouse, stored.name)
    if stored.max_sequences > size:
        log.info('Run "%s" keeps its %d sequences a compound.', stored.name, stored.max_sequences)
    keep_vectors = stored.has_vectors if request.keep_vectors is None else request.keep_vectors
    return Plan(
        request, spec, compounds, max(size, stored.max_sequences), stored.signature, keep_vectors, stored
    )


def _revision(request: LoadRequest) -> str | None:
    """Keep to the commit that the warehouse has for this model, even if the hub has moved on."""
    if not request.db.exists():
        return request.revision
    # Opened in any case, since a foreign or newer file should be refused before any download.
    with Warehouse.open(request.db, patiently=True) as warehouse:
        query = """
            select revision from stored_runs where model = ? and width is not null
            order by run is not distinct from ? desc, loaded_at desc
        """
        stored = warehouse.value(query, request.model, request.run)
    return request.revision or (None if Path(request.model).is_dir() else stored)


def _corpus_signature(request: LoadRequest) -> object:
    ratings = request.ratings.ratings
    if request.corpus:
        return request.corpus.signature(ordered=request.inputs.sample == "first", compounds=ratings.compounds)
    # Not the file's hash, which a corrected rating would change.
    return {
        RATED_SENTENCES: digest(
            [(item.compound, item.text, item.modifier, item.head) for item in ratings.sentences]
        )
    }
