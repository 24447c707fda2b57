"""Splits the labelled compounds, trains and tests the models, and stores predictions for SQL to measure."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.metadata import version
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.labels.classify.examples import Array, Examples
from ncdb.labels.classify.models import BASELINE, MODELS
from ncdb.labels.classify.vector_sets import find_vector_set
from ncdb.labels.lexicon.label_files import CANDIDATE
from ncdb.labels.lexicon.label_sets import find_label_set
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)

SPLITS = ("random", "unseen-heads")
MIN_PER_CLASS = 10


class Dataset(NamedTuple):
    label_set: str
    vector_set: str
    table: pa.Table
    """The rows of sql/labels/classifier_examples.sql that have all three vectors."""
    examples: Examples
    is_noncompositional: Array
    n_unchecked_candidates: int

    def split(self, warehouse: Warehouse, split: str, seed: int) -> pa.Table:
        """Assign each compound to the train, validation or test part, in the order of `table`."""
        with warehouse.registered(examples=self.table.select(["compound", "head", "is_noncompositional"])):
            return warehouse.table(read_sql("labels/classifier_split"), split=split, seed=seed)


def read_dataset(
    warehouse: Warehouse, label_set: str | None, vector_set: str | None, *, checked_only: bool = False
) -> Dataset:
    """Read the labelled compounds that have vectors. None selects the default set."""
    label_set = find_label_set(warehouse, label_set)
    if (vector_set := find_vector_set(warehouse, vector_set, label_set)) is None:
        raise NcdbError("The warehouse has no word vectors. Store some with `ncdb vectors FILE`.")
    query = read_sql("labels/classifier_examples")
    labelled = warehouse.table(query, label_set=label_set, vector_set=vector_set, checked_only=checked_only)
    table = labelled.filter(labelled["has_vectors"])
    labels = table["is_noncompositional"].to_numpy()
    log.info(
        f'{len(table):,} of the {len(labelled):,} labelled compounds of "{label_set}" have all three '
        f'vectors in "{vector_set}". {labels.sum():,} of them count as non-compositional.'
    )
    if min(labels.sum(), (~labels).sum()) < MIN_PER_CLASS:
        raise NcdbError(
            f"Training needs {MIN_PER_CLASS} compounds of each class, with vectors. Add labels with "
            "`ncdb label`, or see the words that lack a vector with `ncdb query missing_vectors.sql`."
        )
    if n_unchecked := table["label"].to_pylist().count(CANDIDATE):
        log.warning(
            f"{n_unchecked:,} of those are candidates that nobody has checked, so no "
            "figure here is comparable with the paper's F1 of 0.47 and accuracy of 92.69%."
        )
    return Dataset(label_set, vector_set, table, Examples.from_table(table), labels, n_unchecked)


def make_splits(warehouse: Warehouse, dataset: Dataset, seeds: Iterable[int]) -> list[pa.Table]:
    splits = [dataset.split(warehouse, split, seed) for split, seed in product(SPLITS, seeds)]
    if any(len(split["part"].unique()) < 3 for split in splits):
        raise NcdbError(
            f'The compounds of "{dataset.label_set}" have too few different heads to keep some out of '
            "training. Add compounds with other heads."
        )
    return splits


def run_experiment(dataset: Dataset, splits: Sequence[pa.Table], models: Iterable[str]) -> pa.Table:
    """Train each model on each split, and return its predictions for the validation and test parts."""
    # The head baseline always runs, because a figure from the random split means little without it.
    trials = list(product(splits, dict.fromkeys([*models, BASELINE])))
    progress = tqdm(trials, "Training", unit="model", disable=None, leave=False)
    return pa.concat_tables(_train_and_predict(dataset, split, model) for split, model in progress)


def store_experiment(
    warehouse: Warehouse, dataset: Dataset, splits: Sequence[pa.Table], predictions: pa.Table
) -> pa.Table:
    """Replace the results for the same label set and vector set, and return their summary."""
    key = {"label_set": dataset.label_set, "vector_set": dataset.vector_set}
    experiment = {
        "n_compounds": len(dataset.table),
        "n_noncompositional": dataset.is_noncompositional.sum(),
        "n_unchecked_candidates": dataset.n_unchecked_candidates,
        "ncdb_version": version("ncdb"),
        "stored_at": datetime.now(),
    }
    warehouse.delete((), **key)
    warehouse.insert("stored_classifier_experiments", [experiment], **key)
    warehouse.insert("stored_classifier_splits", pa.concat_tables(splits), **key)
    warehouse.insert("stored_classifier_predictions", predictions, **key)
    return warehouse.table("from classifier_summary where label_set = ? and vector_set = ?", *key.values())


def _train_and_predict(dataset: Dataset, split: pa.Table, name: str) -> pa.Table:
    part, examples, labels = split["part"].to_numpy(), dataset.examples, dataset.is_noncompositional
    is_test, is_validation, seed = part == "test", part == "validation", split["seed"][0].as_py()
    fitted = MODELS[name].fit(examples[~is_test], labels[~is_test], is_validation[~is_test], seed)
    probabilities = np.zeros(len(part))
    probabilities[is_validation] = fitted.validation_probabilities
    probabilities[is_test] = MODELS[name].predict(fitted.parameters, examples[is_test])
    rows = split.select(["split", "seed", "compound"]).append_column("model", pa.repeat(name, len(part)))
    return rows.append_column("probability", [probabilities]).filter(is_test | is_validation)
