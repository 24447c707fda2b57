"""Paired tests between any two settings or runs."""

import re
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.stats.bootstrap import paired_test_of_halves, paired_tests
from ncdb.stats.ranks import Floats, Mask
from ncdb.study.analysis.grid import Grid, Setting
from ncdb.study.analysis.held_out import N_FOLDS, held_out_halves
from ncdb.warehouse.runs import run_names

_PARAMETERS = ("layers", "pooling", "min_length", "n_sequences", "estimate", "aggregation")


@dataclass(frozen=True)
class Contestant:
    run: str
    changes: dict[str, str] | None = None
    """How its setting differs from the run's best. None chooses a setting anew for each held-out half."""

    @property
    def is_chosen_on_the_ratings(self) -> bool:
        return self.changes is not None and len(self.changes) < len(_PARAMETERS)


def parse_contestant(connection: duckdb.DuckDBPyConnection, text: str, default_run: str) -> Contestant:
    """A run's name, "best", "layers=9-12,estimate=head-cont", or a setting as ncdb prints it."""
    runs = run_names(connection)
    if text in runs:
        return Contestant(text)
    prefixes = [run for run in runs if text.startswith(f"{run}:")]
    run = max(prefixes, key=len, default=default_run)
    words = re.findall(
        r"[^,\s]+", re.sub(r"\s*=\s*", "=", text[len(run) + 1 :] if prefixes else text).lower()
    )
    if words == ["best"]:
        return Contestant(run, {})
    if len(words) == len(_PARAMETERS) and not any("=" in word for word in words):
        return Contestant(run, dict(zip(_PARAMETERS, words, strict=True)))
    changes = {name.replace("-", "_"): value for name, _, value in (word.partition("=") for word in words)}
    if not changes or not all(name in _PARAMETERS and value for name, value in changes.items()):
        raise NcdbError(
            f'"{text}" is neither a run ({", ".join(runs)}) nor a setting such as best or '
            f"layers=1-1,estimate=comb-cont. The parameters are {', '.join(_PARAMETERS)}."
        )
    return Contestant(run, changes)


def correlated_targets(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> list[str]:
    query = "select distinct target from correlations where run = ? and rating_set = ? and rho is not null"
    return sorted(target for (target,) in connection.execute(query, [run, rating_set]).fetchall())


def compare(
    connection: duckdb.DuckDBPyConnection,
    first: Contestant,
    second: Contestant,
    rating_set: str,
    targets: list[str],
) -> pa.Table:
    """One row per target: both correlations over the same compounds, and a test of first less second."""
    grids = {run: Grid(connection, run) for run in {first.run, second.run}}
    shared = np.intersect1d(grids[first.run].compounds, grids[second.run].compounds)
    rows = []
    for target in targets:
        one, other = (_enter(grids[side.run], side, rating_set, target, shared) for side in (first, second))
        if first.changes is None or second.changes is None:
            test = paired_test_of_halves(other.scores, one.scores, one.ratings, one.unseen & other.unseen)
        else:
            [test] = paired_tests(other.scores[0], one.scores[:1], one.ratings)
        rows.append(
            {
                "target": target,
                "first": one.label,
                "second": other.label,
                "first_rho": test.rho,
                "second_rho": test.reference_rho,
                "difference": test.difference,
                "low": test.low,
                "high": test.high,
                "p_value": test.p_value,
                "n_compounds": test.n_compounds,
            }
        )
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


@dataclass(frozen=True)
class _Entry:
    """A contestant on the compounds that both have."""

    label: str
    ratings: Floats
    scores: Floats
    """As [fold, compound]."""
    unseen: Mask
    """The compounds on which each fold's scores may be judged."""


def _enter(grid: Grid, contestant: Contestant, rating_set: str, target: str, shared: Any) -> _Entry:
    key = {"run": grid.run, "rating_set": rating_set, "target": target}
    [ratings] = grid.ratings(rating_set, [target])
    if contestant.changes is None:
        label = f"{grid.run}, held out"
        choices = _records(grid, "held_out_choices", key)
        folds = [choice["fold"] for choice in choices]
        scores = np.full((N_FOLDS, len(ratings)), np.nan, np.float32)
        scores[folds] = grid.scores(grid.numbers([Setting.of(choice) for choice in choices]))
        unseen = held_out_halves(grid.compounds, ratings)
    else:
        setting = _changed(grid, Setting.of(_records(grid, "best_settings", key)[0]), contestant.changes)
        label = f"{grid.run}:{setting}"
        scores = grid.scores(grid.numbers([setting])).repeat(N_FOLDS, axis=0)
        unseen = np.ones(scores.shape, bool)
    kept = np.isin(grid.compounds, shared)
    return _Entry(label, ratings[kept], scores[:, kept], unseen[:, kept])


def _records(grid: Grid, view: str, key: dict[str, str]) -> list[dict[str, Any]]:
    query = f"from {view} where run = $run and rating_set = $rating_set and target = $target"
    return list(grid.connection.sql(query, params=key).to_arrow_table().to_pylist())


def _changed(grid: Grid, best: Setting, changes: dict[str, str]) -> Setting:
    wanted = dict(zip(_PARAMETERS, str(best).split(), strict=True)) | changes
    if wanted["layers"].isdecimal():
        wanted["layers"] += f"-{wanted['layers']}"
    settings = {
        str(setting): setting
        for setting in map(Setting.of, grid.settings(np.arange(grid.n_settings)).to_pylist())
    }
    if found := settings.get(" ".join(wanted.values())):
        return found
    for place, (name, value) in enumerate(wanted.items()):
        offered = list(dict.fromkeys(text.split()[place] for text in settings))
        if value not in offered:
            listed = (
                f"spans within {max(offered, key=_span_width)}" if name == "layers" else ", ".join(offered)
            )
            raise NcdbError(f'Run "{grid.run}" has no {name}={value}. It has {listed}.')
    raise NcdbError(f'Run "{grid.run}" has no scores for the setting {" ".join(wanted.values())}.')


def _span_width(layers: str) -> int:
    first, last = map(int, layers.split("-"))
    return last - first
