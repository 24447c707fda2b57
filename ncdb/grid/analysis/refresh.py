"""Stores the statistics of a run, so that plain SQL can read them."""

from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.grid.analysis import held_out
from ncdb.grid.analysis.grid import Grid, Setting
from ncdb.stats.bootstrap import holm, interval, paired_tests
from ncdb.stats.ranks import Floats, spearman
from ncdb.warehouse.arrow import insert_rows


def refresh(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> None:
    """Call it once the pair's correlations are stored and its old statistics are deleted."""
    evaluation = _Evaluation(connection, run, rating_set)
    if evaluation.targets:
        evaluation.store_held_out_choices("stored_held_out_choices")
        evaluation.store_intervals_and_tests()
        evaluation.store_variant_correlations()
        evaluation.store_subset_correlations()


def choose_for_sentences(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> None:
    """Store the held-out choices for ratings of sentences, unless that is done."""
    pair = "where run = $run and rating_set = $rating_set"
    query = (
        f"select 1 from stored_sentence_correlations {pair} "
        f"except select 1 from stored_sentence_choices {pair}"
    )
    if connection.execute(query, {"run": run, "rating_set": rating_set}).fetchall():
        _Evaluation(connection, run, rating_set, "sentence").store_held_out_choices("stored_sentence_choices")


def refresh_subsets(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> None:
    """Correlate again within the bands, after the properties of heads have changed."""
    connection.execute(
        "delete from stored_subset_correlations where run = ? and rating_set = ?", [run, rating_set]
    )
    evaluation = _Evaluation(connection, run, rating_set)
    if evaluation.targets:
        evaluation.store_subset_correlations()


class _Evaluation:
    """One run against one rating set."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, run: str, rating_set: str, level: str = "compound"
    ) -> None:
        self._connection = connection
        self._key = {"run": run, "rating_set": rating_set}
        query = "select target from level_winners where run = ? and rating_set = ? and level = ? order by all"
        self.targets = [
            target for (target,) in connection.execute(query, [run, rating_set, level]).fetchall()
        ]
        self._grid = Grid(connection, run, level=level)
        self._ratings = self._grid.ratings(rating_set, self.targets)

    def store_held_out_choices(self, table: str) -> None:
        barred = self._grid.barred(self._key["rating_set"], self.targets)
        if choices := held_out.choose(self._grid, self._ratings, barred):
            self._insert(
                table,
                self._grid.settings(np.array([choice.setting for choice in choices])),
                target=[self.targets[choice.target] for choice in choices],
                fold=[choice.fold for choice in choices],
                chosen_rho=[choice.chosen_rho for choice in choices],
                held_out_rho=[choice.held_out_rho for choice in choices],
            )

    def store_intervals_and_tests(self) -> None:
        query = "from ablation where run = $run and rating_set = $rating_set order by parameter != 'best'"
        ablation = self._connection.sql(query, params=self._key).to_arrow_table().to_pylist()
        scores = self._grid.scores(self._grid.numbers([Setting.of(row) for row in ablation]))
        for target, ratings in zip(self.targets, self._ratings, strict=True):
            best, *others = (index for index, row in enumerate(ablation) if row["target"] == target)
            low, high = interval(scores[best], ratings)
            self._insert("stored_intervals", pa.table({"target": [target]}), low=[low], high=[high])
            tests = paired_tests(scores[best], scores[others], ratings)
            p_values = np.array([test.p_value for test in tests])
            self._insert(
                "stored_ablation_tests",
                pa.Table.from_pylist([ablation[index] for index in others]).select(
                    ["target", "parameter", "value"]
                ),
                n_shared=[test.n_compounds for test in tests],
                low=[test.low for test in tests],
                high=[test.high for test in tests],
                p_value=p_values,
                p_adjusted=holm(p_values),
            )

    def store_variant_correlations(self) -> None:
        """For the resamples and the concatenated layers, which together are four times the grid."""
        query = "select distinct resample, pooling = 'concat' from stored_scores where run = ? order by all"
        for resample, concatenated in self._connection.execute(query, [self._key["run"]]).fetchall():
            if resample or concatenated:
                grid = Grid(self._connection, self._key["run"], resample, concatenated)
                for numbers, scores in grid.sweep():
                    self._correlate(
                        "stored_correlations",
                        grid.settings(numbers),
                        scores,
                        self._ratings,
                        resample=resample,
                    )

    def store_subset_correlations(self) -> None:
        query = "select subset, list(compound) from analysis_subsets where run = ? group by all order by 1"
        subsets = {
            subset: np.isin(self._grid.compounds, compounds)
            for subset, compounds in self._connection.execute(query, [self._key["run"]]).fetchall()
        }
        for numbers, scores in self._grid.sweep():
            settings = self._grid.settings(numbers)
            for subset, members in subsets.items():
                ratings = np.where(members, self._ratings, np.nan)
                self._correlate("stored_subset_correlations", settings, scores, ratings, subset=subset)

    def _correlate(
        self, table: str, settings: pa.Table, scores: Floats, ratings: Floats, **labels: object
    ) -> None:
        rho, n_compounds = spearman(scores, ratings)
        target, setting = np.indices(rho.shape).reshape(2, -1)
        self._insert(
            table,
            settings.take(setting),
            target=pa.array(self.targets).take(target),
            rho=rho.ravel(),
            n_compounds=n_compounds.ravel(),
            **{name: pa.repeat(label, rho.size) for name, label in labels.items()},
        )

    def _insert(self, table: str, rows: pa.Table, **columns: Any) -> None:
        keys = {name: pa.repeat(value, len(rows)) for name, value in self._key.items()}
        for name, values in (keys | columns).items():
            # from_pandas turns NaN into NULL.
            rows = rows.append_column(name, pa.array(values, from_pandas=True))
        insert_rows(self._connection, table, rows)
