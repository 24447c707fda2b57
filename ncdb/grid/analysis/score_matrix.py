"""Reads a run's scores as matrices of settings by items, in parts of bounded size.

An item is a compound or a sentence. A representation is a setting without its estimate: the layers, pooling,
sample and aggregation that give the vectors. The warehouse stores all its estimates in one row for each item.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ncdb.grid.analysis.settings import SETTING_COLUMNS, Setting
from ncdb.stats.ranks import Floats, Indices, Mask, blocks
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

_CELLS_PER_READ = 6_000_000
_ROWS_PER_BATCH = 100_000


class ScoreMatrix:
    """A run's scores. Settings are numbered in the order in which they win ties, and items alphabetically."""

    def __init__(
        self,
        warehouse: Warehouse,
        run: str,
        resample: int = 0,
        concatenated: bool = False,
        level: str = "compound",
    ) -> None:
        """Open the main grid, or else the scores of a `resample` or of `concatenated` layers."""
        self.warehouse = warehouse
        self._key = {"run": run, "resample": resample, "level": level}
        query = """
            select distinct compound, if($level = 'sentence', sequence, '') as sequence,
                dense_rank() over (order by compound, if($level = 'sentence', sequence, '')) - 1 as item
            from stored_sequences where run = $run order by item
        """
        self._items = warehouse.table(query, **self._key)
        self.compounds: list[str] = self._items["compound"].to_pylist()
        self._estimates = warehouse.column(
            "with one as (from stored_scores where run = ? limit 1) "
            "select estimate from by_estimate('one') order by all",
            run,
        )
        self._representations = warehouse.table(
            read_sql("grid/analysis/representations"), **self._key, concatenated=concatenated
        )
        self.n_settings = len(self._representations) * len(self._estimates)

    def settings(self, numbers: Indices) -> pa.Table:
        representations, estimates = np.divmod(numbers, len(self._estimates))
        table = self._representations.take(representations)
        return table.append_column("estimate", pa.array(self._estimates).take(estimates)).select(
            Setting._fields
        )

    def numbers(self, settings: Sequence[Setting]) -> Indices:
        """Return the number of each setting. Raise KeyError for a setting that the run lacks."""
        first_numbers = {
            Setting.of({**row, "estimate": ""}): row["representation"] * len(self._estimates)
            for row in self._representations.to_pylist()
        }
        offsets = {name: index for index, name in enumerate(self._estimates)}
        numbers = [first_numbers[each._replace(estimate="")] + offsets[each.estimate] for each in settings]
        return np.array(numbers, np.intp)

    def ratings(self, rating_set: str, targets: Sequence[str]) -> Floats:
        """Return the ratings as [target, item], with NaN where an item is not rated."""
        query = (
            "select target, compound, coalesce(sequence, ''), rating from stored_ratings where rating_set = ?"
        )
        ratings = {row[:3]: row[3] for row in self.warehouse.rows(query, rating_set)}
        items = list(zip(self.compounds, self._items["sequence"].to_pylist(), strict=True))
        return np.array([[ratings.get((target, *item), np.nan) for item in items] for target in targets])

    def barred(self, rating_set: str, targets: Sequence[str]) -> Mask:
        """Mark, as [target, setting], the settings that rest on too little data to count as the best."""
        barred = np.zeros((len(targets), self.n_settings), bool)
        query = f"""
            select {SETTING_COLUMNS} from stored_barred_settings
            where run = $run and rating_set = $rating_set and target = $target and $level = 'compound'
        """
        for row, target in zip(barred, targets, strict=True):
            settings = self.warehouse.rows(query, **self._key, rating_set=rating_set, target=target)
            row[self.numbers([Setting(*setting) for setting in settings])] = True
        return barred

    def parts(self) -> Iterator[tuple[Indices, Floats]]:
        """Yield the whole matrix in parts: some settings' numbers, and their scores as [setting, item]."""
        return self._read_in_parts(np.arange(len(self._representations)))

    def scores(self, numbers: Indices) -> Floats:
        """Return these settings' scores, as [setting, item]."""
        scores = np.empty((len(numbers), len(self._items)), np.float32)
        for in_part, part in self._read_in_parts(np.unique(numbers // len(self._estimates))):
            wanted = np.isin(numbers, in_part)
            scores[wanted] = part[in_part.searchsorted(numbers[wanted])]
        return scores

    def _read_in_parts(self, representations: Indices) -> Iterator[tuple[Indices, Floats]]:
        n_estimates = len(self._estimates)
        for block in blocks(representations, n_estimates * len(self._items), _CELLS_PER_READ):
            yield (block[:, None] * n_estimates + np.arange(n_estimates)).ravel(), self._read(block)

    def _read(self, representations: Indices) -> Floats:
        scores = np.full((len(representations), len(self._estimates), len(self._items)), np.nan, np.float32)
        chosen = self._representations.take(representations)
        with self.warehouse.registered(matrix_representations=chosen, matrix_items=self._items):
            result = self.warehouse.query(read_sql("grid/analysis/score_matrix"), **self._key)
            for batch in result.to_arrow_reader(_ROWS_PER_BATCH):
                rows = representations.searchsorted(batch["representation"].to_numpy())
                items = batch["item"].to_numpy()
                for index, estimate in enumerate(self._estimates):
                    scores[rows, index, items] = batch[estimate].to_numpy(zero_copy_only=False)
        return scores.reshape(-1, len(self._items))
