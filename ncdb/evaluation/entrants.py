"""A warehouse's ratings, methods and settings, as panels and entrants."""

from collections.abc import Collection
from typing import Any

import duckdb
import numpy as np

from ncdb.evaluation.ranking import Entrant, Panel, panels_of
from ncdb.grid.analysis.grid import Grid, Setting
from ncdb.inputs.scores import Item
from ncdb.stats.folds import N_FOLDS, held_out_halves
from ncdb.stats.ranks import Floats

GRID = "grid"
"""The name of a run's whole search, whose setting is chosen anew for each held-out half."""


def stored_panels(connection: duckdb.DuckDBPyConnection, rating_set: str | None) -> list[Panel]:
    query = "select target, compound, sequence, rating from stored_ratings where rating_set = ?"
    return panels_of(iter(connection.execute(query, [rating_set]).fetchall()))


def method_entrants(
    connection: duckdb.DuckDBPyConnection, run: str | None, rating_set: str, panels: list[Panel]
) -> list[list[Entrant]]:
    """For each panel, every method but the grid."""
    scores: dict[tuple[str, str], dict[str, dict[Item, float]]] = {}
    rows = connection.execute(
        "select level, target, method, compound, coalesce(sequence, ''), score from rated_scores "
        "where run is not distinct from ? and rating_set = ?",
        [run, rating_set],
    )
    while batch := rows.fetchmany(10_000):
        for level, target, method, compound, sequence, score in batch:
            scores.setdefault((level, target), {}).setdefault(method, {})[compound, sequence] = score
    training = _training(connection, run)
    return [
        [
            Entrant(method, panel.aligned(values), fitted_on=training.get(method, ()))
            for method, values in scores.get((panel.level, panel.target), {}).items()
        ]
        for panel in panels
    ]


def held_out_entrant(grid: Grid, rating_set: str, panel: Panel, name: str = GRID) -> Entrant:
    choices = grid_records(grid, "level_choices", rating_set, panel.target)
    scores = np.full((N_FOLDS, len(grid.items)), np.nan, np.float32)
    scores[[choice["fold"] for choice in choices]] = grid.scores(grid.numbers(list(map(Setting.of, choices))))
    [ratings] = grid.ratings(rating_set, [panel.target])
    halves = _on_panel(held_out_halves(grid.compounds, ratings).astype(np.float32), grid, panel) == 1
    return Entrant(name, _on_panel(scores, grid, panel), halves)


def setting_entrant(grid: Grid, setting: Setting, panel: Panel) -> Entrant:
    return Entrant(f"{grid.run}:{setting}", _on_panel(grid.scores(grid.numbers([setting])), grid, panel)[0])


def grid_records(grid: Grid, view: str, rating_set: str, target: str) -> list[dict[str, Any]]:
    query = f"from {view} where run = ? and rating_set = ? and target = ? and level = ?"
    rows = grid.connection.sql(query, params=[grid.run, rating_set, target, grid.level])
    return list(rows.to_arrow_table().to_pylist())


def _on_panel(rows: Floats, grid: Grid, panel: Panel) -> Floats:
    places = {item: place for place, item in enumerate(grid.items)}
    padded = np.pad(rows, ((0, 0), (0, 1)), constant_values=np.nan)
    return padded[:, [places.get(item, -1) for item in panel.items]]


def _training(connection: duckdb.DuckDBPyConnection, run: str | None) -> dict[str, Collection[str]]:
    query = "select method, kind, fitted_on from stored_methods where run = ? or run is null"
    training = {}
    for method, kind, hashes in connection.execute(query, [run]).fetchall():
        if kind == "model" and not hashes:
            from ncdb.methods.registry import fitted_on

            # Format 1 did not store them.
            hashes = fitted_on(method)
        training[method] = hashes
    return training
