"""A run's scores as matrices of settings by compounds or sentences, read a bounded part at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ncdb.grid.analysis.settings import Setting
from ncdb.stats.ranks import Floats, Indices, Mask, blocks
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

_CELLS_PER_READ = 6_000_000
_ROWS_PER_BATCH = 100_000


class ScoreMatrix:
    """Settings are numbered in the order in which they win ties, and items alphabetically."""

    def __init__(
        self,
        warehouse: Warehouse,
        run: str,
        resample: int = 0,
        concatenated: bool = False,
        level: str = "compound",
    ) -> None:
        """`resample` and `concatenated` choose a side check's scores, and `level` each sequence's."""
        self.warehouse = warehouse
        self.run = run
        self.resample = resample
        self.level = level
        query = (
            "select distinct compound, if(? = 'sentence', sequence, '') from stored_sequences where run = ?"
        )
        self.items: list[tuple[str, str]] = sorted(warehouse.rows(query, level, run))
        self.compounds = [compound for compound, _ in self.items]
        self._estimates = warehouse.column(
            "with one as (from stored_scores where run = $run limit 1) "
            "select estimate from by_estimate('one') order by all",
            run=run,
        )
        # A reading is a setting but for its estimate: one row of `stored_scores` for each compound.
        self._readings = warehouse.table(
            read_sql("grid/analysis/grid_readings"),
            run=run,
            resample=resample,
            concatenated=concatenated,
            level=level,
        )
        self.n_settings = len(self._readings) * len(self._estimates)

    def settings(self, numbers: Indices) -> pa.Table:
        readings, estimates = np.divmod(numbers, len(self._estimates))
        table = self._readings.take(readings).append_column(
            "estimate", pa.array(self._estimates).take(estimates)
        )
        return table.select(Setting._fields)

    def numbers(self, settings: Sequence[Setting]) -> Indices:
        """Raises KeyError for a setting that the run lacks."""
        readings = {
            Setting.of({**reading, "estimate": ""}): reading["reading"]
            for reading in self._readings.to_pylist()
        }
        estimates = {name: index for index, name in enumerate(self._estimates)}
        numbers = [
            readings[setting._replace(estimate="")] * len(estimates) + estimates[setting.estimate]
            for setting in settings
        ]
        return np.array(numbers, np.intp)

    def ratings(self, rating_set: str, targets: Sequence[str]) -> Floats:
        """As [target, item]."""
        query = (
            "select target, compound, coalesce(sequence, ''), rating from stored_ratings where rating_set = ?"
        )
        ratings = {row[:3]: row[3] for row in self.warehouse.rows(query, rating_set)}
        return np.array([[ratings.get((target, *item), np.nan) for item in self.items] for target in targets])

    def barred(self, rating_set: str, targets: Sequence[str]) -> Mask:
        """As [target, setting]: those that may not be the best."""
        barred = np.zeros((len(targets), self.n_settings), bool)
        query = (
            f"select {', '.join(Setting._fields)} from stored_barred_settings "
            "where run = ? and rating_set = ? and target = ?"
        )
        for row, target in zip(barred, targets if self.level == "compound" else (), strict=False):
            settings = self.warehouse.rows(query, self.run, rating_set, target)
            row[self.numbers([Setting(*setting) for setting in settings])] = True
        return barred

    def sweep(self) -> Iterator[tuple[Indices, Floats]]:
        """Every setting's number and scores."""
        for readings in self._parts(np.arange(len(self._readings))):
            yield self._numbers_in(readings), self._read(readings)

    def scores(self, numbers: Indices) -> Floats:
        """These settings' scores, as [setting, compound]."""
        scores = np.empty((len(numbers), len(self.compounds)), np.float32)
        for readings in self._parts(np.unique(numbers // len(self._estimates))):
            offered = self._numbers_in(readings)
            wanted = np.isin(numbers, offered)
            scores[wanted] = self._read(readings)[offered.searchsorted(numbers[wanted])]
        return scores

    def _parts(self, readings: Indices) -> Iterator[Indices]:
        return blocks(readings, len(self._estimates) * len(self.compounds), _CELLS_PER_READ)

    def _numbers_in(self, readings: Indices) -> Indices:
        return (readings[:, None] * len(self._estimates) + np.arange(len(self._estimates))).ravel()

    def _read(self, readings: Indices) -> Floats:
        scores = np.full((len(readings), len(self._estimates), len(self.compounds)), np.nan, np.float32)
        sequences = [sequence for _, sequence in self.items]
        items = pa.table(
            {"compound": self.compounds, "sequence": sequences, "item": np.arange(len(sequences))}
        )
        query = read_sql(
            "grid/analysis/" + ("grid_scores" if self.level == "compound" else "sentence_scores")
        )
        with self.warehouse.registered(grid_readings=self._readings.take(readings), grid_items=items):
            rows = self.warehouse.query(query, run=self.run, resample=self.resample)
            for batch in rows.to_arrow_reader(_ROWS_PER_BATCH):
                places, columns = readings.searchsorted(batch["reading"].to_numpy()), batch["item"].to_numpy()
                for index, estimate in enumerate(self._estimates):
                    scores[places, index, columns] = batch[estimate].to_numpy(zero_copy_only=False)
        return scores.reshape(-1, len(self.compounds))
