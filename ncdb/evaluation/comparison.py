"""Paired tests between any two methods, settings or runs."""

import logging
import re
from dataclasses import dataclass, replace
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.entrants import (
    GRID,
    grid_records,
    held_out_entrant,
    method_entrants,
    setting_entrant,
    stored_panels,
)
from ncdb.evaluation.ranking import Entrant, Panel, as_table, paired
from ncdb.grid.analysis.grid import Grid, Setting
from ncdb.inputs.records import sequence_id
from ncdb.stats.agreement import MEASURES
from ncdb.warehouse.runs import run_names

log = logging.getLogger(__name__)

_PARAMETERS = ("layers", "pooling", "min_length", "n_sequences", "estimate", "aggregation")
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["target", "first", "second"], pa.string()),
        **dict.fromkeys(["first_rho", "second_rho", "difference", "low", "high", "p_value"], pa.float64()),
        "n_compounds": pa.int64(),
        "level": pa.string(),
        **{f"{measure}_{part}": pa.float64() for measure in MEASURES[1:] for part in ("difference", "p")},
    }
)


@dataclass(frozen=True)
class Contestant:
    run: str | None
    method: str = GRID
    changes: dict[str, str] | None = None
    """For one setting of the grid, how it differs from the best."""

    @property
    def is_chosen_on_the_ratings(self) -> bool:
        return self.changes is not None and len(self.changes) < len(_PARAMETERS)


def parse_contestant(connection: duckdb.DuckDBPyConnection, text: str, default_run: str | None) -> Contestant:
    """A run, a method, "best", "layers=9-12,estimate=head-cont", or a setting as ncdb prints it."""
    runs = run_names(connection)
    if text in runs:
        query = """
            select coalesce(any_value(method), ?) from stored_methods inner join stored_runs using (run)
            where run = ? and is_default and first_layer is null
        """
        return Contestant(text, connection.execute(query, [GRID, text]).fetchall()[0][0])
    is_method = text in _method_names(connection, default_run)
    prefixes = [run for run in runs if text.startswith(f"{run}:") and not is_method]
    run = max(prefixes, key=len) if prefixes else default_run
    name = text[len(str(run)) + 1 :] if prefixes else text
    if name in (methods := _method_names(connection, run)):
        return Contestant(run, name)
    words = re.findall(r"[^,\s]+", re.sub(r"\s*=\s*", "=", name).lower())
    changes = {key.replace("-", "_"): value for key, _, value in (word.partition("=") for word in words)}
    if len(words) == len(_PARAMETERS) and not any("=" in word for word in words):
        changes = dict(zip(_PARAMETERS, words, strict=True))
    is_setting = changes and all(key in _PARAMETERS and value for key, value in changes.items())
    if GRID in methods and (is_setting or words == ["best"]):
        return Contestant(run, changes=changes if is_setting else {})
    raise NcdbError(
        f'"{text}" is neither a run ({", ".join(runs) or "none"}), '
        f"nor a method ({', '.join(methods) or 'none'}; "
        "`ncdb methods` adds others), nor a setting such as best or layers=1-1,estimate=comb-cont. "
        f"The parameters are {', '.join(_PARAMETERS)}."
    )


def compare(
    connection: duckdb.DuckDBPyConnection,
    first: Contestant,
    second: Contestant,
    rating_set: str,
    target: str | None = None,
) -> tuple[pa.Table, list[str]]:
    """Each target's two correlations over the same items, with a test of first less second; and caveats."""
    panels = [panel for panel in stored_panels(connection, rating_set) if target in (None, panel.target)]
    sides = [_enter(connection, side, rating_set, panels) for side in (first, second)]
    rows, caveats = [], _size_caveats(connection, first, second)
    for panel, one, other in zip(panels, *sides, strict=True):
        if one and other:
            rows.append(_row(panel, one, other))
            caveats += _coverage_caveats(panel, one, other)
    for contestant, entrants in zip((first, second), sides, strict=True):
        if not any(entrants):
            who = f'Run "{contestant.run}"' if contestant.method == GRID else f'"{_label(contestant)}"'
            raise NcdbError(
                f"{who} has no correlations with the {f'{target} ' if target else ''}ratings of "
                f'"{rating_set}". Score it against ratings with `ncdb ratings`, or choose --rating-set.'
            )
    if not rows:
        raise NcdbError(f'"{_label(first)}" and "{_label(second)}" score no rated target in common.')
    table = as_table(rows, _SCHEMA)
    has_sentences = any(row["level"] == "sentence" for row in rows)
    return table if has_sentences else table.select(_SCHEMA.names[: _SCHEMA.names.index("level")]), list(
        dict.fromkeys(caveats)
    )


def _method_names(connection: duckdb.DuckDBPyConnection, run: str | None) -> list[str]:
    query = "select method from method_sources where run is not distinct from ? order by all"
    return [name for (name,) in connection.execute(query, [run]).fetchall()]


def _label(contestant: Contestant) -> str:
    if contestant.method == GRID:
        return f"{contestant.run}, held out"
    return f"{contestant.run}:{contestant.method}" if contestant.run else contestant.method


def _enter(
    connection: duckdb.DuckDBPyConnection, contestant: Contestant, rating_set: str, panels: list[Panel]
) -> list[Entrant | None]:
    if contestant.method != GRID:
        return [
            next(
                (replace(one, name=_label(contestant)) for one in entrants if one.name == contestant.method),
                None,
            )
            for entrants in method_entrants(connection, contestant.run, rating_set, panels)
        ]
    grids = {level: Grid(connection, str(contestant.run), level=level) for level in {p.level for p in panels}}
    entered: list[Entrant | None] = []
    for panel in panels:
        grid = grids[panel.level]
        if not (best := grid_records(grid, "level_winners", rating_set, panel.target)):
            entered.append(None)
        elif contestant.changes is None:
            entered.append(held_out_entrant(grid, rating_set, panel, _label(contestant)))
        else:
            entered.append(
                setting_entrant(grid, _changed(grid, Setting.of(best[0]), contestant.changes), panel)
            )
    return entered


def _row(panel: Panel, first: Entrant, second: Entrant) -> dict[str, Any]:
    tests = paired(panel, first, second)
    test = tests.pop("rho")
    return {
        "target": panel.target,
        "first": first.name,
        "second": second.name,
        "first_rho": test.rho,
        "second_rho": test.reference_rho,
        "difference": test.difference,
        "low": test.low,
        "high": test.high,
        "p_value": test.p_value,
        "n_compounds": test.n_compounds,
        "level": panel.level,
        **{f"{measure}_difference": other.difference for measure, other in tests.items()},
        **{f"{measure}_p": other.p_value for measure, other in tests.items()},
    }


def _coverage_caveats(panel: Panel, first: Entrant, second: Entrant) -> list[str]:
    caveats, shared = [], first.scored & second.scored
    if (first.scored != second.scored).any():
        caveats.append(
            f"The two score different {panel.level}s: {first.scored.sum():,} and {second.scored.sum():,} of "
            f"those rated. They are compared on the {shared.sum():,} that both score."
        )
    hashes = set(map(sequence_id, panel.compounds_of(shared)))
    return caveats + [
        f"{side.name} was fitted to ratings of {n_seen:,} of these compounds, which favours it."
        for side in (first, second)
        if (n_seen := len(hashes.intersection(side.fitted_on)))
    ]


def _size_caveats(connection: duckdb.DuckDBPyConnection, *sides: Contestant) -> list[str]:
    query = """
        select reads_ratings, if(kind = 'grid', (select max_sequences from stored_runs where run = $run), (
            select max(n_sequences) from stored_method_scores where run = $run and method = $method
        ))
        from method_sources where run is not distinct from $run and method = $method
    """
    facts = [
        connection.execute(query, {"run": side.run, "method": side.method}).fetchall()[0] for side in sides
    ]
    caveats = [
        f"{_label(side)} has seen the ratings, which favours it."
        for side, (reads_ratings, _) in zip(sides, facts, strict=True)
        if reads_ratings
    ]
    first, second = (size for _, size in facts)
    if first and second and first != second:
        caveats.append(f"The sample sizes differ: up to {first:,} sentences a compound against {second:,}.")
    return caveats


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
