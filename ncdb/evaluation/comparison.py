"""Paired tests between any two methods, settings or runs."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.predictions import (
    MAY_HAVE_SEEN,
    Predictions,
    RatedItems,
    read_predictions,
    read_rated_items,
)
from ncdb.grid.analysis import settings
from ncdb.grid.analysis.settings import GRID
from ncdb.stats.agreement import MEASURES
from ncdb.stats.folds import N_FOLDS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record

_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["target", "first", "second"], pa.string()),
        **dict.fromkeys(["first_rho", "second_rho", "difference", "low", "high", "p_value"], pa.float64()),
        "n_compounds": pa.int64(),
        "level": pa.string(),
        **{f"{measure}_{part}": pa.float64() for measure in MEASURES for part in ("difference", "p")},
        **dict.fromkeys(["first_auc", "second_auc"], pa.float64()),
        "measure": pa.string(),
    }
)


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a method of a run, or one setting of its grid."""

    run: str | None
    method: str = GRID
    changes: dict[str, str] | None = None
    """For a setting, how it differs from the best one."""

    @property
    def is_chosen_on_the_ratings(self) -> bool:
        return self.changes is not None and len(self.changes) < len(settings.PARAMETERS)

    def __str__(self) -> str:
        if self.method == GRID:
            return f"{self.run}, held out"
        return f"{self.run}:{self.method}" if self.run else self.method


def parse_side(warehouse: Warehouse, text: str) -> Side:
    """Read a run, a method, "best", "layers=9-12,estimate=head-cont", or a setting as ncdb prints it."""
    runs, run = warehouse.names("run"), warehouse.run
    if text in runs:
        # A run stands for its grid, or if it has none, for its default method.
        query = "select method from method_sources where run = ? and (method = ? or is_default)"
        return Side(text, warehouse.value(f"{query} order by is_default", text, GRID) or GRID)
    name = text
    if text not in method_names(warehouse, run) and (
        named := [one for one in runs if text.startswith(f"{one}:")]
    ):
        run = max(named, key=len)
        name = text.removeprefix(f"{run}:")
    if name in (methods := method_names(warehouse, run)):
        return Side(run, name)
    if GRID in methods and (changes := settings.parse_changes(name)) is not None:
        return Side(run, changes=changes)
    raise NcdbError(
        f'"{text}" is neither a run ({", ".join(runs) or "none"}), '
        f"nor a method ({', '.join(methods) or 'none'}; "
        "`ncdb methods` adds others), nor a setting such as best or layers=1-1,estimate=comb-cont. "
        f"The parameters are {', '.join(settings.PARAMETERS)}."
    )


def method_names(warehouse: Warehouse, run: str | None) -> list[str]:
    return warehouse.column(
        "select method from method_sources where run is not distinct from ? order by all", run
    )


def compare(
    warehouse: Warehouse,
    first: Side,
    second: Side,
    rating_set: str,
    target: str | None = None,
    *,
    by_rho: bool = False,
) -> tuple[pa.Table, list[str]]:
    """Test the difference between two sides for each target. Return the tests, and any caveats.

    Ratings with two values are compared by the AUC, unless `by_rho` is set.
    """
    rated = [items for items in read_rated_items(warehouse, rating_set) if target in (None, items.target)]
    rated = [replace(items, measure="rho") for items in rated] if by_rho else rated
    predictions = [[_predictions(warehouse, side, items) for items in rated] for side in (first, second)]
    for side, own in zip((first, second), predictions, strict=True):
        if not any(own):
            who = f'Run "{side.run}"' if side.method == GRID else f'"{side}"'
            raise NcdbError(
                f"{who} has no correlations with the {f'{target} ' if target else ''}ratings of "
                f'"{rating_set}". Score it against ratings with `ncdb ratings`, or choose --rating-set.'
            )
    if not (pairs := [(one, other) for one, other in zip(*predictions, strict=True) if one and other]):
        raise NcdbError(f'"{first}" and "{second}" score no rated target in common.')
    rows = [_row(*pair) for pair in pairs]
    columns = [pa.array([row[field.name] for row in rows], field.type, from_pandas=True) for field in _SCHEMA]
    caveats = [
        *_method_caveats(warehouse, first, second),
        *(note for pair in pairs for note in _item_caveats(*pair)),
    ]
    return pa.table(columns, _SCHEMA), list(dict.fromkeys(caveats))


def _predictions(warehouse: Warehouse, side: Side, rated: RatedItems) -> Predictions | None:
    if side.changes is None and (stored := read_predictions(warehouse, side.run, rated, side.method)):
        return replace(stored[side.method], name=str(side))
    key = (str(side.run), rated.rating_set, rated.level, rated.target)
    if side.method != GRID or not (setting := settings.changed_best(warehouse, *key, side.changes or {})):
        return None
    if side.changes is None:
        # The run has too few compounds to hold any out.
        return Predictions(str(side), rated, np.full((N_FOLDS, len(rated.ratings)), np.nan))
    return Predictions(f"{side.run}:{setting}", rated, settings.rated_scores(warehouse, *key, setting))


def _row(first: Predictions, second: Predictions) -> Record:
    tests = first.differences(second)
    test = tests[first.rated.measure]
    return {
        "target": first.rated.target,
        "first": first.name,
        "second": second.name,
        **{f"first_{measure}": tests[measure].rho for measure in ("rho", "auc")},
        **{f"second_{measure}": tests[measure].reference_rho for measure in ("rho", "auc")},
        "measure": first.rated.measure,
        "difference": test.difference,
        "low": test.low,
        "high": test.high,
        "p_value": test.p_value,
        "n_compounds": test.n_compounds,
        "level": first.rated.level,
        **{f"{measure}_difference": other.difference for measure, other in tests.items()},
        **{f"{measure}_p": other.p_value for measure, other in tests.items()},
    }


def _item_caveats(first: Predictions, second: Predictions) -> list[str]:
    caveats, shared = [], first.is_scored & second.is_scored
    if (first.is_scored != second.is_scored).any():
        caveats.append(
            f"The two score different {first.rated.level}s: {first.is_scored.sum():,} and "
            f"{second.is_scored.sum():,} of those rated. "
            f"They are compared on the {shared.sum():,} that both score."
        )
    return caveats + [
        f"{side.name} was fitted to ratings of {n_seen:,} of these compounds, which favours it."
        for side in (first, second)
        if (n_seen := side.n_trained_on(shared))
    ]


def _method_caveats(warehouse: Warehouse, *sides: Side) -> list[str]:
    # The grid has no one sample size: it chooses among all of its run's.
    query = """
        select reads_ratings, if(is_cross_validated, (select max_sequences from runs where run = $run), (
            select max(n_sequences) from method_scores where run = $run and method = $method
        )), (select max(n_sequences) from compounds where run = $run)
        from methods_per_run where run is not distinct from $run and method = $method
    """
    facts = [warehouse.rows(query, run=side.run, method=side.method)[0] for side in sides]
    caveats = [
        f"{side} has seen the ratings, which favours it." if reads_ratings else MAY_HAVE_SEEN.format(side)
        for side, (reads_ratings, *_) in zip(sides, facts, strict=True)
        if reads_ratings is not False
    ]
    first, second = (size and min(size, n_found) for _, size, n_found in facts)
    if None not in (first, second) and first != second:
        caveats.append(
            f"The sample sizes differ: one side has up to {first:,} sentences for each compound, and the "
            f"other up to {second:,}."
        )
    return caveats
