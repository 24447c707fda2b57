"""Splits the labelled compounds, trains and tests the models, and stores predictions for SQL to measure."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from hashlib import blake2b
from importlib.metadata import version
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.errors import NcdbError
from ncdb.inputs.text import counted
from ncdb.labels.classify import TRAINING
from ncdb.labels.classify.examples import Array, Examples
from ncdb.labels.classify.models import BASELINE, MODELS
from ncdb.labels.classify.vector_sets import find_vector_set
from ncdb.labels.lexicon.label_sets import find_label_set
from ncdb.progress import progress
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql
from ncdb.workers import open_workers

log = logging.getLogger(__name__)

SPLITS = ("random", "unseen-heads")
MIN_PER_CLASS = 10

_KEY = "label_set = $label_set and vector_set = $vector_set"


class Dataset(NamedTuple):
    label_set: str
    vector_set: str
    table: pa.Table
    """The rows of sql/labels/classifier_examples.sql that have all three vectors."""
    examples: Examples
    is_noncompositional: Array
    n_unchecked_candidates: int

    @property
    def digest(self) -> str:
        """Hash everything that the splits and the models' results depend on."""
        digest = blake2b(repr(self.table.select(["compound", "head", "label"]).to_pydict()).encode())
        for vectors in (self.examples.c, self.examples.m, self.examples.h):
            digest.update(vectors.tobytes())
        return digest.hexdigest()[:32]

    def split(self, warehouse: Warehouse, split: str, seed: int) -> pa.Table:
        """Assign each compound to the train, validation or test part, in the order of `table`."""
        with warehouse.registered(examples=self.table.select(["compound", "head", "is_noncompositional"])):
            return warehouse.table(read_sql("labels/classifier_split"), split=split, seed=seed)


def read_dataset(
    warehouse: Warehouse, label_set: str | None, vector_set: str | None, *, unchecked: bool = False
) -> Dataset:
    """Read the labelled compounds that have vectors. None selects the default set.

    Candidates without a verdict are left out, unless `unchecked` counts them as non-compositional.
    """
    label_set = find_label_set(warehouse, label_set)
    if (vector_set := find_vector_set(warehouse, vector_set, label_set)) is None:
        raise NcdbError("The warehouse has no word vectors. Store some with `ncdb vectors FILE`.")
    query = read_sql("labels/classifier_examples")
    labelled = warehouse.table(query, label_set=label_set, vector_set=vector_set)
    table = labelled.filter(labelled["has_vectors"])
    log.info(
        f'{len(table):,} of the {len(labelled):,} labelled compounds of "{label_set}" have all three '
        f'vectors in "{vector_set}".'
    )
    is_candidate = ~table["is_checked"].to_numpy()
    n_candidates = int(is_candidate.sum())
    n_unchecked, n_left_out = (n_candidates, 0) if unchecked else (0, n_candidates)
    if n_left_out:
        table = table.filter(~is_candidate)
        log.info(f"Left out {counted(n_left_out, 'candidate')} that nobody has checked.")
    labels = table["is_noncompositional"].to_numpy()
    _require_both_classes(labels, n_left_out)
    log.info(f"{labels.sum():,} of {len(labels):,} compounds count as non-compositional.")
    if n_unchecked:
        log.warning(
            f"{n_unchecked:,} of those are candidates that nobody has checked, so no "
            "figure here is comparable with the F1 of 0.47 and accuracy of 92.69% in Ma et al."
        )
    return Dataset(label_set, vector_set, table, Examples.from_table(table), labels, n_unchecked)


def _require_both_classes(is_noncompositional: Array, n_candidates: int) -> None:
    """Raise an error if a class is too small. The advice depends on whether checking could fill it."""
    sizes = (~is_noncompositional).sum(), is_noncompositional.sum()
    n_missing = sum(max(MIN_PER_CLASS - size, 0) for size in sizes)
    problem = (
        f"Training needs {MIN_PER_CLASS} compounds of each class, with vectors, "
        f"but {sizes[0]:,} are compositional and {sizes[1]:,} non-compositional."
    )
    if n_missing > n_candidates:
        raise NcdbError(
            f"{problem} Add labels with `ncdb label`, choose other ones with --label-set, "
            "or see the words that lack a vector with `ncdb query missing_vectors.sql`."
        )
    if n_missing:
        raise NcdbError(
            f"{problem} To check the candidates, run `ncdb label --export candidates.xlsx`, fill in the "
            'column "verdict", and run `ncdb label --verdicts candidates.xlsx`. '
            "Or add --unchecked to count them all as non-compositional, although many are not."
        )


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
    with open_workers() as workers:
        predictions = workers.map(partial(_train_and_predict, dataset), trials)
        return pa.concat_tables(progress("Training", "model", predictions, len(trials)))


def store_experiment(
    warehouse: Warehouse, dataset: Dataset, splits: Sequence[pa.Table], predictions: pa.Table
) -> pa.Table:
    """Replace the results of the models that ran, and return their summary."""
    key = {"label_set": dataset.label_set, "vector_set": dataset.vector_set}
    experiment = {
        "n_compounds": len(dataset.table),
        "n_noncompositional": dataset.is_noncompositional.sum(),
        "n_unchecked_candidates": dataset.n_unchecked_candidates,
        "ncdb_version": version("ncdb"),
        "stored_at": datetime.now(),
        "data_digest": dataset.digest,
        "training": TRAINING,
    }
    models = predictions["model"].unique().to_pylist()
    kept = _models_to_keep(warehouse, dataset, models)
    warehouse.execute(read_sql("labels/delete_classifier_results"), kept=kept, **key)
    # The same compounds and seed always give the same split, so the models share the stored one.
    stored_seeds = warehouse.column(f"select distinct seed from stored_classifier_splits where {_KEY}", **key)
    rows = pa.concat_tables(splits)
    new_splits = rows.filter(~np.isin(rows["seed"], stored_seeds))
    warehouse.insert("stored_classifier_experiments", [experiment], **key)
    warehouse.insert("stored_classifier_splits", new_splits, **key)
    warehouse.insert("stored_classifier_predictions", predictions, **key)
    older = "select label_set, vector_set from classifier_experiments where training < ? order by all"
    for label_set, vector_set in warehouse.rows(older, TRAINING):
        log.warning(
            f'The results for "{label_set}" with "{vector_set}" are from an older way of training. '
            "To compare with them, classify again with that --label-set and --vector-set."
        )
    summary = warehouse.table(f"from classifier_summary where {_KEY}", **key)
    return summary.filter(pc.field("model").isin(models))


def _models_to_keep(warehouse: Warehouse, dataset: Dataset, ran: Sequence[str]) -> list[str]:
    """Return the other stored models, or none if their results are for other data or another training."""
    key = {"label_set": dataset.label_set, "vector_set": dataset.vector_set}
    stored = warehouse.column(f"select distinct model from stored_classifier_predictions where {_KEY}", **key)
    others = sorted(set(stored) - set(ran))
    query = f"select data_digest, training from stored_classifier_experiments where {_KEY}"
    if others and (made_by := warehouse.rows(query, **key)[0]) != (dataset.digest, TRAINING):
        cause = "for other labels or vectors" if made_by[1] == TRAINING else "from another way of training"
        log.warning(
            f"Dropped the results of {', '.join(others)}, which were {cause}. "
            "Leave out --model to train them all again."
        )
        return []
    return others


def _train_and_predict(dataset: Dataset, trial: tuple[pa.Table, str]) -> pa.Table:
    split, name = trial
    part, examples, labels = split["part"].to_numpy(), dataset.examples, dataset.is_noncompositional
    is_test, is_validation, seed = part == "test", part == "validation", split["seed"][0].as_py()
    fitted = MODELS[name].fit(examples[~is_test], labels[~is_test], is_validation[~is_test], seed)
    probabilities = np.zeros(len(part))
    probabilities[is_validation] = fitted.validation_probabilities
    probabilities[is_test] = MODELS[name].predict(fitted.parameters, examples[is_test])
    rows = split.select(["split", "seed", "compound"]).append_column("model", pa.repeat(name, len(part)))
    return rows.append_column("probability", [probabilities]).filter(is_test | is_validation)
