"""What the classifiers take as input, and the interface that they share."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.stats.cosine import cosine

Array = npt.NDArray[Any]
Tensors = Mapping[str, Array]


@dataclass(frozen=True)
class Examples:
    """The vectors of compounds, modifiers and heads. There are no labels here, so test labels can't leak."""

    c: Array
    m: Array
    h: Array
    head_ids: Array

    @classmethod
    def from_table(cls, table: pa.Table) -> "Examples":
        """Convert rows of the macro `vectors_for` that have all three vectors."""
        columns = table.select(["compound_vector", "modifier_vector", "head_vector"]).columns
        c, m, h = (pc.list_flatten(column).to_numpy().reshape(len(table), -1) for column in columns)
        ids = (blake2b(head.lower().encode(), digest_size=8).digest() for head in table["head"].to_pylist())
        return cls(c, m, h, np.frombuffer(b"".join(ids), "<i8"))

    def __len__(self) -> int:
        return len(self.head_ids)

    def __getitem__(self, rows: Array | slice) -> "Examples":
        return Examples(self.c[rows], self.m[rows], self.h[rows], self.head_ids[rows])


class FitResult(NamedTuple):
    parameters: Tensors
    validation_probabilities: Array
    """The predictions for the validation rows, from parameters that were fitted to the other rows."""


class Classifier(Protocol):
    def fit(self, examples: Examples, labels: Array, is_validation: Array, seed: int) -> FitResult:
        """Learn from labels that are true for the non-compositional compounds."""

    def predict(self, parameters: Tensors, examples: Examples) -> Array:
        """Return each compound's probability of being non-compositional."""


def row_cosines(a: Array, b: Array) -> Array:
    """Return the cosine of each pair of rows. A zero vector gives 0, because a model can't take NaN."""
    return np.nan_to_num(cosine(a, b)).astype(a.dtype)


def unit_rows(matrix: Array) -> Array:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12))


def column_scales(features: Array) -> Array:
    """Return each column's standard deviation, or 1 for a constant column, to avoid dividing by 0."""
    std = features.std(axis=0)
    return np.where(std > 1e-6, std, 1)
