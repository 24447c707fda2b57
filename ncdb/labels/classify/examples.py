"""Compounds as the models see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.stats.cosine import cosine

Array = npt.NDArray[Any]
Weights = Mapping[str, Array]

VECTOR_COLUMNS = ("compound_vector", "modifier_vector", "head_vector")


@dataclass(frozen=True)
class Examples:
    """A row for each compound. Labels travel apart, so that no model can see those of a test set."""

    c: Array
    m: Array
    h: Array
    head_ids: Array

    @classmethod
    def from_table(cls, table: pa.Table) -> "Examples":
        """From rows of `vectors_for` that have all three vectors."""
        c, m, h = (pc.list_flatten(table[name]).to_numpy().reshape(len(table), -1) for name in VECTOR_COLUMNS)
        digests = (
            blake2b(head.lower().encode(), digest_size=8).digest() for head in table["head"].to_pylist()
        )
        return cls(c, m, h, np.frombuffer(b"".join(digests), "<i8"))

    def __len__(self) -> int:
        return len(self.head_ids)

    def __getitem__(self, rows: Array | slice) -> "Examples":
        return Examples(self.c[rows], self.m[rows], self.h[rows], self.head_ids[rows])


@dataclass(frozen=True)
class TrainingSet:
    examples: Examples
    is_noncompositional: Array
    is_validation: Array


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    validation_probabilities: Array
    """For the validation rows, from weights that were fitted to the other rows."""


class Model(Protocol):
    def fit(self, training: TrainingSet, seed: int) -> Fitted: ...

    def predict(self, weights: Weights, examples: Examples) -> Array:
        """Each compound's probability of being non-compositional."""


def has_vectors(table: pa.Table) -> Array:
    return np.asarray(np.all([table[name].is_valid().to_numpy() for name in VECTOR_COLUMNS], axis=0))


def unit_rows(matrix: Array) -> Array:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12))


def row_cosines(a: Array, b: Array) -> Array:
    """A model needs a number, so a vector of zeros has cosine 0 here."""
    return np.nan_to_num(cosine(a, b)).astype(a.dtype)


def spread(features: Array) -> Array:
    """Each column's standard deviation, as a divisor."""
    std = features.std(axis=0)
    return np.where(std > 1e-6, std, 1)
