"""Computes and stores a run's statistics, so that plain SQL can read them."""

from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.grid.analysis import held_out
from ncdb.grid.analysis.score_matrix import ScoreMatrix
from ncdb.grid.analysis.settings import GRID, Setting
from ncdb.stats.bootstrap import interval, paired_tests
from ncdb.stats.corrections import holm_against_best_setting
from ncdb.stats.ranks import Floats, spearman
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record


def store_statistics(warehouse: Warehouse, run: str, rating_set: str) -> None:
    """Store a run's statistics against a rating set, once the main grid's correlations are stored."""
    query = "select distinct level from winning_settings where run = ? and rating_set = ?"
    for level in warehouse.column(query, run, rating_set):
        statistics = _Statistics(warehouse, run, rating_set, level)
        statistics.store_held_out_choices()
        if level == "compound":
            statistics.store_intervals_and_tests()
            statistics.store_variant_correlations()
            statistics.store_subset_correlations()


def complete_statistics(warehouse: Warehouse) -> None:
    """Store what a migrated warehouse lacks: intervals, tests, and the held-out choices for sentences."""
    query = """
        select distinct run, rating_set from stored_correlations
        anti join stored_intervals using (run, rating_set)
        where level = 'compound' and subset = 'all' and resample = 0 and rho is not null
    """
    for run, rating_set in warehouse.rows(query):
        _Statistics(warehouse, run, rating_set, "compound").store_intervals_and_tests()
    query = """
        select distinct run, rating_set from stored_correlations
        anti join stored_held_out_choices using (run, rating_set, level) where level = 'sentence'
    """
    for run, rating_set in warehouse.rows(query):
        if _Statistics(warehouse, run, rating_set, "sentence").store_held_out_choices():
            warehouse.execute(
                "update stored_methods set fingerprint = null where method_id = method_id(?, ?)", run, GRID
            )


def replace_subset_correlations(warehouse: Warehouse, run: str, rating_set: str) -> None:
    """Correlate again within the bands, after the properties of heads have changed."""
    query = "delete from stored_correlations where run = ? and rating_set = ? and subset != 'all'"
    warehouse.execute(query, run, rating_set)
    statistics = _Statistics(warehouse, run, rating_set, "compound")
    if statistics.targets:
        statistics.store_subset_correlations()


class _Statistics:
    """Computes the statistics of one run against one rating set, for compounds or for sentences."""

    def __init__(self, warehouse: Warehouse, run: str, rating_set: str, level: str) -> None:
        self._warehouse, self._run, self._rating_set, self._level = warehouse, run, rating_set, level
        query = (
            "select target from winning_settings where run = ? and rating_set = ? and level = ? order by 1"
        )
        self.targets = warehouse.column(query, run, rating_set, level)
        self._matrix = ScoreMatrix(warehouse, run, level=level)
        self._ratings = self._matrix.ratings(rating_set, self.targets)

    def store_held_out_choices(self) -> bool:
        """Store the best setting for each held-out half. Return False if there are too few compounds."""
        barred = self._matrix.barred(self._rating_set, self.targets)
        if choices := held_out.choose(self._matrix, self._ratings, barred):
            targets, folds, numbers, chosen_rhos, held_out_rhos = map(np.array, zip(*choices, strict=True))
            self._insert(
                "stored_held_out_choices",
                self._matrix.settings(numbers),
                {"level": self._level},
                target=pa.array(self.targets).take(targets),
                fold=folds,
                chosen_rho=chosen_rhos,
                held_out_rho=held_out_rhos,
            )
        return bool(choices)

    def store_intervals_and_tests(self) -> None:
        query = "from ablation where run = ? and rating_set = ? order by parameter != 'best'"
        ablation = self._warehouse.records(query, self._run, self._rating_set)
        scores = self._matrix.scores(self._matrix.numbers([Setting.of(row) for row in ablation]))
        for target, ratings in zip(self.targets, self._ratings, strict=True):
            best, *others = (index for index, row in enumerate(ablation) if row["target"] == target)
            low, high = interval(scores[best], ratings)
            self._insert("stored_intervals", pa.table({"target": [target]}), low=[low], high=[high])
            tests = paired_tests(scores[best], scores[others], ratings)
            p_values = np.array([test.p_value for test in tests])
            changes = pa.Table.from_pylist([ablation[index] for index in others])
            self._insert(
                "stored_ablation_tests",
                changes.select(["target", "parameter", "value"]),
                n_shared=[test.n_compounds for test in tests],
                low=[test.low for test in tests],
                high=[test.high for test in tests],
                p_value=p_values,
                p_adjusted=holm_against_best_setting(p_values, self._matrix.n_settings),
            )

    def store_variant_correlations(self) -> None:
        """Correlate the resamples and the concatenated layers, whose scores the main grid leaves out."""
        query = "select distinct resample, pooling = 'concat' from stored_scores where run = ? order by all"
        for resample, concatenated in self._warehouse.rows(query, self._run):
            if resample or concatenated:
                matrix = ScoreMatrix(self._warehouse, self._run, resample, concatenated)
                for numbers, scores in matrix.parts():
                    self._correlate(matrix.settings(numbers), scores, self._ratings, resample=resample)

    def store_subset_correlations(self) -> None:
        query = "select subset, list(compound) from analysis_subsets where run = ? group by all order by 1"
        subsets = {
            subset: np.isin(self._matrix.compounds, compounds)
            for subset, compounds in self._warehouse.rows(query, self._run)
        }
        for numbers, scores in self._matrix.parts():
            settings = self._matrix.settings(numbers)
            for subset, members in subsets.items():
                self._correlate(settings, scores, np.where(members, self._ratings, np.nan), subset=subset)

    def _correlate(
        self, settings: pa.Table, scores: Floats, ratings: Floats, subset: str = "all", resample: int = 0
    ) -> None:
        rho, n_items = spearman(scores, ratings)
        target, setting = np.indices(rho.shape).reshape(2, -1)
        self._insert(
            "stored_correlations",
            settings.take(setting),
            {"level": self._level, "subset": subset, "resample": resample},
            target=pa.array(self.targets).take(target),
            rho=rho.ravel(),
            n_items=n_items.ravel(),
        )

    def _insert(self, table: str, rows: pa.Table, constants: Record | None = None, **columns: Any) -> None:
        """Insert the rows with further columns. Every row gets the constants, the run and the rating set."""
        for name, values in columns.items():
            # from_pandas turns NaN into NULL.
            rows = rows.append_column(name, pa.array(values, from_pandas=True))
        self._warehouse.insert(table, rows, run=self._run, rating_set=self._rating_set, **constants or {})
