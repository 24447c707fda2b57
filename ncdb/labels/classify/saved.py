"""Trains one model on all the labels, keeps it in a safetensors file, and applies it to new compounds."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ncdb.errors import NcdbError
from ncdb.inputs.text import open_bytes, shorten
from ncdb.labels.classify.dataset import Dataset
from ncdb.labels.classify.examples import Array, Examples, TrainingSet, Weights, has_vectors
from ncdb.labels.classify.models import MODELS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)

_FORMAT = "ncdb-classifier-1"
_N_PROBES = 20


@dataclass(frozen=True)
class Description:
    model: str
    label_set: str
    vector_set: str
    dimensions: int
    seed: int
    threshold: float
    probes: dict[str, float]
    """The lengths of a few heads' vectors, by which to tell other vectors from these."""


@dataclass(frozen=True)
class SavedModel:
    description: Description
    weights: Weights


def train_model(warehouse: Warehouse, dataset: Dataset, name: str, seed: int) -> SavedModel:
    """Nothing is tested here, so the random split's test part joins its training part."""
    split = dataset.split(warehouse, "random", seed)
    is_validation = split["part"].to_numpy() == "validation"
    fitted = MODELS[name].fit(TrainingSet(dataset.examples, dataset.is_noncompositional, is_validation), seed)
    validated = split.filter(is_validation).append_column("probability", [fitted.validation_probabilities])
    warehouse.connection.register("validated", validated.append_column("trial", pa.repeat(0, len(validated))))
    [(threshold,)] = warehouse.rows("select coalesce(max(threshold), 0.5) from best_thresholds('validated')")
    heads = dataset.table["head_spelling"].to_pylist()[:_N_PROBES]
    probes = dict(zip(heads, np.linalg.norm(dataset.examples.h[:_N_PROBES], axis=1).tolist(), strict=True))
    dimensions = dataset.examples.h.shape[1]
    description = Description(
        name, dataset.label_set, dataset.vector_set, dimensions, seed, threshold, probes
    )
    return SavedModel(description, fitted.weights)


def write_model(model: SavedModel, path: Path) -> None:
    tensors = {name: np.ascontiguousarray(array) for name, array in model.weights.items()}
    path.write_bytes(save(tensors, {_FORMAT: json.dumps(asdict(model.description))}))


def read_model(path: Path) -> SavedModel:
    # Opened first for its messages about missing files and pickles.
    with open_bytes(path):
        try:
            with safe_open(path, "numpy") as file:
                description = Description(**json.loads(file.metadata()[_FORMAT]))
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            # A trial prediction finds missing and misshapen weights.
            ones = np.ones((1, description.dimensions), np.float32)
            MODELS[description.model].predict(weights, Examples(ones, ones, ones, np.zeros(1, np.int64)))
        except (SafetensorError, LookupError, TypeError, ValueError):
            raise NcdbError(
                f"{path} is not a model that this ncdb can read. Make one with `ncdb classify --save`."
            ) from None
    return SavedModel(description, weights)


def predict_compounds(
    warehouse: Warehouse, model: SavedModel, vector_set: str, compounds: pa.Table
) -> pa.Table:
    """One row for each (compound, modifier, head), in order. One that lacks a vector gets no prediction."""
    description = model.description
    _check_vectors(warehouse, description, vector_set)
    warehouse.connection.register(
        "new_compounds", compounds.append_column("place", [np.arange(len(compounds))])
    )
    found = warehouse.table(read_sql("labels/vectors_to_classify"), vector_set=vector_set)
    is_usable = has_vectors(found)
    probabilities: Array = np.zeros(len(found))
    if is_usable.any():
        examples = Examples.from_table(found.filter(is_usable))
        probabilities[is_usable] = MODELS[description.model].predict(model.weights, examples)
    if not is_usable.all():
        log.warning(
            f"{(~is_usable).sum():,} of {len(found):,} compounds lack a vector. If the vector file has their "
            "words, store it again with `ncdb vectors FILE --compounds LIST`."
        )
    labels = np.where(probabilities >= description.threshold, "non-compositional", "compositional")
    return (
        compounds.append_column("p_noncompositional", pa.array(probabilities, mask=~is_usable))
        .append_column("label", pa.array(labels, mask=~is_usable))
        .append_column("missing_vectors", found["missing_vectors"])
    )


def _check_vectors(warehouse: Warehouse, description: Description, vector_set: str) -> None:
    [(dimensions,)] = warehouse.rows("select dimensions from vector_sets where vector_set = ?", vector_set)
    shared = warehouse.rows(
        "select word, vector from word_vectors where vector_set = ? and word in (select unnest(?))",
        vector_set,
        list(description.probes),
    )
    if dimensions != description.dimensions or not all(
        np.isclose(np.linalg.norm(vector), description.probes[word], rtol=1e-3) for word, vector in shared
    ):
        raise NcdbError(
            f"The vectors stored as {shorten(vector_set)} are not those that the model learnt from "
            f"({shorten(description.vector_set)}, {description.dimensions} dimensions). "
            "Store those with `ncdb vectors`, and name them with --vector-set."
        )
