"""The leaderboard's figures, for any methods' scores. It needs no warehouse."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.inputs.records import sequence_id
from ncdb.inputs.scores import Item
from ncdb.stats.agreement import MEASURES
from ncdb.stats.bootstrap import MIN_COMPOUNDS, Difference, differences, estimates
from ncdb.stats.ranks import Floats, Indices, Mask

_NUMBER, _TEXT, _COUNT = pa.float64(), pa.string(), pa.int64()
SCHEMA = pa.schema(
    {
        **dict.fromkeys(["method", "target"], _TEXT),
        **dict.fromkeys(["rho", "low", "high"], _NUMBER),
        "n_compounds": _COUNT,
        **dict.fromkeys(["difference", "p"], _NUMBER),
        "against": _TEXT,
        "coverage": _NUMBER,
        "has_seen_ratings": pa.bool_(),
        "level": _TEXT,
        **dict.fromkeys(["n_sentences", "n_fitted_on"], _COUNT),
        **{f"{measure}{end}": _NUMBER for measure in MEASURES[1:] for end in ("", "_low", "_high")},
    }
)


@dataclass(frozen=True)
class Panel:
    """The ratings of one target, all of compounds or all of sentences."""

    target: str
    items: Sequence[Item]
    ratings: Floats

    @property
    def level(self) -> str:
        return "sentence" if self.items[0][1] else "compound"

    @cached_property
    def owners(self) -> Indices:
        return np.unique(np.array([compound for compound, _ in self.items], object), return_inverse=True)[1]

    def compounds_of(self, chosen: Mask) -> set[str]:
        return {compound for compound, _ in compress(self.items, chosen)}

    def aligned(self, scores: Mapping[Item, float]) -> Floats:
        return np.array([scores.get(item, np.nan) for item in self.items], float)


@dataclass(frozen=True)
class Entrant:
    """A method's scores of a panel's items. With `halves`, they are [fold, item] and each is held out."""

    name: str
    scores: Floats
    halves: Mask | None = None
    fitted_on: Collection[str] = field(default=frozenset())

    @property
    def scored(self) -> Mask:
        return np.asarray((~np.isnan(np.atleast_2d(self.scores))).any(axis=0))


def panels_of(ratings: Iterator[tuple[str, str, str | None, float]]) -> list[Panel]:
    """From rows of target, compound, sequence and rating."""
    grouped: dict[tuple[bool, str], dict[Item, float]] = {}
    for target, compound, sequence, rating in ratings:
        grouped.setdefault((bool(sequence), target), {})[compound, sequence or ""] = rating
    return [
        Panel(target, items := sorted(rated), np.array([rated[item] for item in items]))
        for (_, target), rated in sorted(grouped.items())
    ]


def paired(panel: Panel, first: Entrant, second: Entrant) -> dict[str, Difference]:
    """Each measure of the first less that of the second, on what both score and neither was chosen on."""
    held_out = [entrant.halves for entrant in (first, second) if entrant.halves is not None]
    halves = np.logical_and.reduce(held_out) if held_out else None
    return differences(second.scores, first.scores, panel.ratings, panel.owners, halves)


def rank(panel: Panel, entrants: Sequence[Entrant]) -> list[dict[str, Any]]:
    """A row of `SCHEMA` for each entrant that scores anything, the best first."""
    rows = [(entrant, _own_figures(panel, entrant)) for entrant in entrants if entrant.scored.any()]
    rows.sort(key=lambda pair: (-np.nan_to_num(pair[1]["rho"], nan=-2), pair[0].name))
    # A method that scores a handful of compounds may top the list by luck, and is no yardstick for the rest.
    enough = max((row["coverage"] for _, row in rows), default=0) / 2
    best = next((entrant for entrant, row in rows if row["coverage"] >= enough), None)
    for entrant, row in rows:
        assert best
        test = None if entrant is best else paired(panel, entrant, best)["rho"]
        row |= {
            "against": best.name,
            "difference": test.difference if test else 0.0,
            "p": test and test.p_value,
        }
    return [row for _, row in rows]


def caveats(board: pa.Table) -> Iterator[str]:
    """What a reader of these rows should be told."""
    rows = board.to_pylist()

    def methods(test: Callable[[dict[str, Any]], object]) -> str:
        return ", ".join(dict.fromkeys(row["method"] for row in rows if test(row)))

    if names := methods(lambda row: row["has_seen_ratings"]):
        yield f"{names}: has seen ratings of these compounds, which favours it."
    if names := methods(lambda row: row["coverage"] < 1):
        yield f"{names}: scores only some of what is rated (coverage). Each test uses what both sides score."
    if names := methods(lambda row: row["high"] is not None and row["high"] < 0):
        yield f"{names}: runs against the ratings. In both, higher should mean more literal."
    if methods(lambda row: row["n_compounds"] < MIN_COMPOUNDS):
        yield f"Intervals and tests need {MIN_COMPOUNDS} compounds."


def as_table(rows: Sequence[Mapping[str, Any]], schema: pa.Schema = SCHEMA) -> pa.Table:
    """NaN becomes NULL."""
    columns = [
        pa.array([row.get(name) for row in rows], kind, from_pandas=True)
        for name, kind in zip(schema.names, schema.types, strict=True)
    ]
    return pa.table(columns, schema)


def _own_figures(panel: Panel, entrant: Entrant) -> dict[str, Any]:
    scored = entrant.scored
    compounds = panel.compounds_of(scored)
    n_fitted_on = len(set(entrant.fitted_on).intersection(map(sequence_id, compounds)))
    row: dict[str, Any] = {
        "method": entrant.name,
        "target": panel.target,
        "level": panel.level,
        "n_compounds": len(compounds),
        "n_sentences": int(scored.sum()) if panel.level == "sentence" else None,
        "coverage": float(scored.mean()),
        "n_fitted_on": n_fitted_on,
        "has_seen_ratings": n_fitted_on > 0,
    }
    for measure, estimate in estimates(entrant.scores, panel.ratings, panel.owners, entrant.halves).items():
        prefix = "" if measure == "rho" else f"{measure}_"
        row |= {measure: estimate.value, f"{prefix}low": estimate.low, f"{prefix}high": estimate.high}
    return row
