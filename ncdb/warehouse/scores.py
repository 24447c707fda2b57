"""The one table of scores: its rows in memory, and how a method is stored with them and removed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from ncdb.inputs.records import TARGETS
from ncdb.stats.ranks import Floats
from ncdb.warehouse import Warehouse

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["target", "compound", "sequence", "group_name"], pa.string()),
        "n_sequences": pa.int32(),
        **dict.fromkeys(["score", "low", "high", "standard_error"], pa.float64()),
        "n_used": pa.int64(),
    }
)
"""The columns of sql/warehouse/tables/stored_method_scores.sql that a method fills."""

Key = tuple[str, str | None, str | None]
"""What is scored: a compound, the id of one of its sentences or None, and a group or None."""


@dataclass(frozen=True)
class Scores:
    """What a method returns: a row for each target of each compound, sentence or group that it scores."""

    table: pa.Table

    @classmethod
    def of(cls, score: ArrayLike, **columns: Any) -> "Scores":
        """Build the rows from a score for each item, or from an array of [item, target]. NaN is no score.

        The keywords are further columns, each with a value for each item or in the shape of `score`:

            Scores.of([4.5, 0.8], compound=["apple juice", "red herring"])
        """
        given = np.asarray(score, float)
        by_target = given.T if given.ndim == 2 else given[None]
        tables = []
        for index, values in enumerate(by_target):
            own = {
                name: part[:, index] if getattr(part, "ndim", 1) == 2 else part
                for name, part in columns.items()
            }
            own |= {"score": values, "target": [TARGETS[index]] * len(values)}
            arrays = [
                pa.array(own[name], kind, from_pandas=True) if name in own else pa.nulls(len(values), kind)
                for name, kind in zip(SCHEMA.names, SCHEMA.types, strict=True)
            ]
            tables.append(pa.table(arrays, SCHEMA).filter(~np.isnan(values)))
        return cls(pa.concat_tables(tables))

    @classmethod
    def joined(cls, parts: Iterable["Scores"]) -> "Scores":
        return cls(pa.concat_tables(part.table for part in parts))

    def look_up(self, keys: Sequence[Key], column: str = "score") -> Floats:
        """Return a column as [key, target], at the largest sample size. It is NaN where there is no score."""
        values = np.append(self.table[column].cast(pa.float64()).to_numpy(), np.nan)
        rows = [[self._rows.get((target, *key), -1) for target in TARGETS] for key in keys]
        return np.asarray(values[np.array(rows, np.intp).reshape(-1, len(TARGETS))])

    @cached_property
    def _rows(self) -> dict[tuple[str | None, ...], int]:
        order = pc.sort_indices(self.table["n_sequences"].fill_null(0))
        keys = self.table.select(["target", "compound", "sequence", "group_name"]).take(order)
        return dict(zip(zip(*keys.to_pydict().values(), strict=True), order.to_pylist(), strict=True))


@dataclass(frozen=True, kw_only=True)
class MethodRecord:
    """What a warehouse knows of a method. sql/warehouse/tables/stored_methods.sql explains the fields."""

    method: str
    kind: str
    description: str
    scale: str
    source: str | None = None
    reads_ratings: bool | None = False
    fitted_on: Sequence[str] = ()
    fingerprint: str | None = None


def store_method(
    warehouse: Warehouse,
    record: MethodRecord,
    scores: Scores,
    run: str | None = None,
    *,
    is_default: bool = False,
    compounds: Collection[str] | None = None,
) -> None:
    """Store a method's scores in place of its earlier ones: of all compounds, or only of the given ones.

    `run` is that whose sentences it scored. A method without one is compared with those of every run.
    """
    method_id = warehouse.value("select method_id(?, ?)", run, record.method)
    warehouse.delete(() if compounds is None else ["stored_method_scores"], method_id=method_id)
    if compounds:
        query = "delete from stored_method_scores where method_id = ? and compound in ?"
        warehouse.execute(query, method_id, list(compounds))
    constants = {"is_cross_validated": False, "is_listed": True, "revision": uuid4().hex}
    warehouse.insert("stored_methods", [asdict(record) | constants], method_id=method_id)
    warehouse.insert("stored_method_scores", scores.table, method_id=method_id)
    if is_default:
        warehouse.execute("update stored_run_methods set is_default = false where run = ?", run)
    if run is not None:
        warehouse.insert("stored_run_methods", [{"run": run, "is_default": is_default}], method_id=method_id)


def kinds_named(warehouse: Warehouse, name: str, run: str | None) -> set[str]:
    """Return the kinds of the methods that have this name in the run, or without one in a user's runs."""
    query = "select kind from method_sources where method = ? and coalesce(run = ?, not is_of_benchmark(run))"
    return set(warehouse.column(query, name, run))


def remove_method(warehouse: Warehouse, name: str) -> None:
    """Delete a method of the selected run. Its signals stay, so that adding it again encodes nothing."""
    query = "select method_id from methods_per_run where run is not distinct from $run and method = $name"
    warehouse.delete(method_id=warehouse.value(query, name=name))


def mark_outdated(warehouse: Warehouse, run: str) -> None:
    """Note that a run's sentences have changed. Its methods keep their scores until they score it again."""
    query = """
        update stored_methods set fingerprint = null
        where method_id in (select method_id from stored_run_methods where run = ?)
    """
    warehouse.execute(query, run)
