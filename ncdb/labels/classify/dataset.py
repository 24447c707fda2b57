"""The labelled compounds that have vectors, and their splits."""

import logging
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.labels.classify.examples import Array, Examples, has_vectors
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)

SPLITS = ("random", "unseen-heads")
MIN_PER_CLASS = 10


@dataclass(frozen=True)
class Dataset:
    label_set: str
    vector_set: str
    table: pa.Table
    """The rows of sql/build/classifier_examples.sql that have all three vectors."""

    @cached_property
    def examples(self) -> Examples:
        return Examples.from_table(self.table)

    @cached_property
    def is_noncompositional(self) -> Array:
        return self.table["is_noncompositional"].to_numpy()  # type: ignore[no-any-return]

    @property
    def n_unchecked_candidates(self) -> int:
        return int((self.table["label"].to_numpy() == "candidate-non-compositional").sum())

    def split(self, warehouse: Warehouse, split: str, seed: int) -> pa.Table:
        """Each compound's part, in the order of `table`."""
        warehouse.connection.register(
            "examples", self.table.select(["compound", "head", "is_noncompositional"])
        )
        return warehouse.table(read_sql("labels/classifier_split"), split=split, seed=seed)


def read_dataset(
    warehouse: Warehouse, label_set: str, vector_set: str, *, checked_only: bool = False
) -> Dataset:
    labelled = warehouse.table(
        read_sql("labels/classifier_examples"),
        label_set=label_set,
        vector_set=vector_set,
        checked_only=checked_only,
    )
    dataset = Dataset(label_set, vector_set, labelled.filter(has_vectors(labelled)))
    n_usable, n_noncompositional = len(dataset.table), int(dataset.is_noncompositional.sum())
    log.info(
        f'{n_usable:,} of the {len(labelled):,} labelled compounds of "{label_set}" have all three '
        f'vectors in "{vector_set}". {n_noncompositional:,} of them count as non-compositional.'
    )
    if min(n_noncompositional, n_usable - n_noncompositional) < MIN_PER_CLASS:
        raise NcdbError(
            f"Training needs {MIN_PER_CLASS} compounds of each class, with vectors. Add labels with "
            "`ncdb label`, or see the words that lack a vector with `ncdb query missing_vectors.sql`."
        )
    if dataset.n_unchecked_candidates:
        log.warning(
            f"{dataset.n_unchecked_candidates:,} of those are candidates that nobody has checked, so no "
            "figure here is comparable with the paper's F1 of 0.47 and accuracy of 92.69%."
        )
    return dataset
