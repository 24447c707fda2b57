"""Trains one model on all the labels, keeps it in a safetensors file, and applies it to new compounds."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError
from ncdb.inputs.labels import COMPOSITIONAL, NON_COMPOSITIONAL
from ncdb.inputs.names import name_hash
from ncdb.inputs.records import Compound
from ncdb.inputs.text import open_bytes, shorten
from ncdb.labels.classify.examples import Examples, Tensors
from ncdb.labels.classify.experiment import Dataset
from ncdb.labels.classify.models import MODELS
from ncdb.labels.lexicon.label_sets import compound_table
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)

_FORMAT = "ncdb-classifier-1"
_N_CHECKED_HEADS = 20


class Metadata(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    model: str
    label_set: str
    vector_set: str
    dimensions: int
    seed: int
    threshold: float
    head_norms: dict[str, float] = msgspec.field(name="probes")
    """The lengths of a few heads' vectors, which show whether a vector set is the one used in training."""
    n_unchecked_candidates: int = 0
    fitted_on: list[str] = []
    """A hash of each compound that it learned from. Files from before ncdb 0.3 have none."""


def train_and_save(warehouse: Warehouse, dataset: Dataset, name: str, seed: int, path: Path) -> None:
    """Train on the random split's train and test parts, and tune the threshold on its validation part."""
    examples, split = dataset.examples, dataset.split(warehouse, "random", seed)
    is_validation = split["part"].to_numpy() == "validation"
    parameters, probabilities = MODELS[name].fit(examples, dataset.is_noncompositional, is_validation, seed)
    validated = split.filter(is_validation).append_column("probability", [probabilities])
    with warehouse.registered(validated=validated.append_column("trial", validated["seed"])):
        threshold = warehouse.value("select coalesce(max(threshold), 0.5) from best_thresholds('validated')")
    heads = dataset.table["head_spelling"].to_pylist()[:_N_CHECKED_HEADS]
    norms = dict(zip(heads, np.linalg.norm(examples.h[: len(heads)], axis=1).tolist(), strict=True))
    sets = dataset.label_set, dataset.vector_set
    fitted_on = sorted(map(name_hash, dataset.table["compound"].to_pylist()))
    metadata = Metadata(
        name, *sets, examples.h.shape[1], seed, threshold, norms, dataset.n_unchecked_candidates, fitted_on
    )
    tensors = {key: np.ascontiguousarray(array) for key, array in parameters.items()}
    with atomic_write(path) as draft:
        draft.write_bytes(save(tensors, {_FORMAT: json.dumps(msgspec.to_builtins(metadata))}))
    log.info("Saved %s to %s, with threshold %.3f.", name, path, threshold)


def read_model(path: Path) -> tuple[Metadata, Tensors]:
    # `open_bytes` has better messages than safetensors for a missing file or a pickle.
    with open_bytes(path):
        try:
            with safe_open(path, "numpy") as file:
                metadata = msgspec.json.decode(file.metadata()[_FORMAT], type=Metadata)
                parameters = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            # A trial prediction finds parameters that are missing or have the wrong shape.
            ones = np.ones((1, metadata.dimensions), np.float32)
            MODELS[metadata.model].predict(parameters, Examples(ones, ones, ones, np.zeros(1, np.int64)))
        except (SafetensorError, msgspec.DecodeError, LookupError, TypeError, ValueError):
            raise NcdbError(
                f"{path} is not a model that this ncdb can read. Make one with `ncdb classify --save`."
            ) from None
    return metadata, parameters


def find_its_vectors(warehouse: Warehouse, metadata: Metadata) -> str | None:
    """Return the name under which the vectors that a model learned from are stored, if they are."""
    wanted = metadata.vector_set
    for name in sorted(warehouse.names("vector_set"), key=lambda name: (name != wanted, name)):
        # A set of only the needed words may lack the heads to check, and then its name decides.
        if has_its_vectors(warehouse, metadata, name, min_heads=0 if name == wanted else 1):
            return name
    return None


def predict_compounds(
    warehouse: Warehouse,
    metadata: Metadata,
    parameters: Tensors,
    vector_set: str,
    compounds: Iterable[Compound],
) -> pa.Table:
    """Return a row for each compound, in order. A compound that lacks a vector gets no prediction."""
    warehouse.require("vector_set", vector_set)
    if not has_its_vectors(warehouse, metadata, vector_set):
        raise NcdbError(
            f"The vectors stored as {shorten(vector_set)} are not those that the model learned from "
            f"({shorten(metadata.vector_set)}, {metadata.dimensions} dimensions). "
            "Store those with `ncdb vectors`, and name them with --vector-set."
        )
    table = with_probabilities(warehouse, metadata, parameters, vector_set, compounds)
    log.info(
        "%s calls a compound non-compositional if its probability is %.3f or more.",
        metadata.model,
        metadata.threshold,
    )
    is_above = pc.greater_equal(table["p_noncompositional"], metadata.threshold)
    labels = pc.if_else(is_above, NON_COMPOSITIONAL, COMPOSITIONAL)
    predictions = table.add_column(table.column_names.index("missing_vectors"), "label", labels)
    if metadata.n_unchecked_candidates:
        return predictions.append_column("training_labels", pa.repeat("unchecked", len(table)))
    return predictions


def with_probabilities(
    warehouse: Warehouse,
    metadata: Metadata,
    parameters: Tensors,
    vector_set: str,
    compounds: Iterable[Compound],
) -> pa.Table:
    """Return the compounds, each with either `p_noncompositional` or its `missing_vectors`."""
    table = compound_table(compounds)
    with warehouse.registered(new_compounds=table.append_column("place", [np.arange(len(table))])):
        found = warehouse.table(read_sql("labels/vectors_to_classify"), vector_set=vector_set)
    lacks_vector = found["missing_vectors"].is_valid().to_numpy()
    probabilities = np.zeros(len(found))
    if not lacks_vector.all():
        examples = Examples.from_table(found.filter(~lacks_vector))
        probabilities[~lacks_vector] = MODELS[metadata.model].predict(parameters, examples)
    if lacks_vector.any():
        log.warning(
            f"{lacks_vector.sum():,} of {len(found):,} compounds lack a vector. If the vector file has their "
            "words, store it again with `ncdb vectors FILE --compounds LIST`."
        )
    table = table.append_column("p_noncompositional", pa.array(probabilities, mask=lacks_vector))
    return table.append_column("missing_vectors", found["missing_vectors"])


def has_its_vectors(warehouse: Warehouse, metadata: Metadata, vector_set: str, min_heads: int = 0) -> bool:
    """Say whether a stored set has the vectors that the model learned from.

    The model recorded the lengths of a few heads' vectors. The set must have at least `min_heads` of them.
    """
    dimensions = warehouse.value("select dimensions from vector_sets where vector_set = ?", vector_set)
    query = "select word, vector from word_vectors where vector_set = ? and word in (select unnest(?))"
    agree = [
        np.isclose(np.linalg.norm(vector), metadata.head_norms[word], rtol=1e-3)
        for word, vector in warehouse.rows(query, vector_set, list(metadata.head_norms))
    ]
    return dimensions == metadata.dimensions and all(agree) and len(agree) >= min_heads
