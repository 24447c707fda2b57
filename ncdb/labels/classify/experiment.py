"""Trains and tests models on every split and seed, and stores their predictions for SQL to measure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.labels.classify.dataset import SPLITS, Dataset
from ncdb.labels.classify.examples import TrainingSet
from ncdb.labels.classify.models import BASELINE, MODELS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql


@dataclass(frozen=True)
class Experiment:
    dataset: Dataset
    splits: pa.Table
    predictions: pa.Table


def deal_splits(warehouse: Warehouse, dataset: Dataset, seeds: Iterable[int]) -> list[pa.Table]:
    splits = [dataset.split(warehouse, split, seed) for split, seed in product(SPLITS, seeds)]
    if any(len(split["part"].unique()) < 3 for split in splits):
        raise NcdbError(
            f'The compounds of "{dataset.label_set}" have too few different heads to keep some out of '
            "training. Add compounds with other heads."
        )
    return splits


def run_experiment(dataset: Dataset, splits: Sequence[pa.Table], models: Iterable[str]) -> Experiment:
    """The head baseline always runs: a figure from the random split means little without it."""
    trials = list(product(splits, dict.fromkeys([*models, BASELINE])))
    progress = tqdm(trials, "Training", unit="model", disable=None, leave=False)
    predictions = [_predict(dataset, split, model) for split, model in progress]
    return Experiment(dataset, pa.concat_tables(splits), pa.concat_tables(predictions))


def store_experiment(warehouse: Warehouse, experiment: Experiment) -> None:
    """Replace the results for the same label set and vector set."""
    dataset = experiment.dataset
    warehouse.connection.register("new_splits", experiment.splits)
    warehouse.connection.register("new_predictions", experiment.predictions)
    warehouse.execute(
        read_sql("labels/store_classifier_experiment"),
        label_set=dataset.label_set,
        vector_set=dataset.vector_set,
        n_compounds=len(dataset.table),
        n_noncompositional=int(dataset.is_noncompositional.sum()),
        n_unchecked_candidates=dataset.n_unchecked_candidates,
        ncdb_version=version("ncdb"),
    )


def _predict(dataset: Dataset, split: pa.Table, name: str) -> pa.Table:
    part = split["part"].to_numpy()
    is_test, is_validation = part == "test", part == "validation"
    training = TrainingSet(
        dataset.examples[~is_test], dataset.is_noncompositional[~is_test], is_validation[~is_test]
    )
    fitted = MODELS[name].fit(training, split["seed"][0].as_py())
    probabilities = np.zeros(len(part))
    probabilities[is_validation] = fitted.validation_probabilities
    probabilities[is_test] = MODELS[name].predict(fitted.weights, dataset.examples[is_test])
    return (
        split.select(["split", "seed", "compound"])
        .append_column("model", pa.repeat(name, len(part)))
        .append_column("probability", pa.array(probabilities))
        .filter(is_test | is_validation)
    )
