"""Tests the compounds' trends over ordered groups, and finds those that changed most."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.periods import place_of, places_of
from ncdb.inputs.text import list_some, shorten
from ncdb.methods.results.by_compound import rounded
from ncdb.stats.student import SIGNIFICANT
from ncdb.stats.trends import trends
from ncdb.warehouse.database import Record

_MAX_TESTED_GROUPS = 500
_TREND_FIGURES = ("trend", "trend_beyond", "trend_low", "trend_high", "trend_p")


def trend_table(groups: Mapping[str, Mapping[str, Record]]) -> pa.Table:
    """Test the trend of each compound that has two groups or more. Those that changed most come first.

    The rows are given by group and then by compound. Raise NcdbError if the groups have no order, or there is
    nothing to test.
    """
    if not (places := places_of(groups)):
        odd = [shorten(name) for name in sorted(groups) if place_of(name) is None]
        cause = (
            f"these are not numbers or dates: {list_some(odd)}"
            if odd
            else "some share a year. Join those with --bin"
        )
        raise NcdbError(f"A trend needs groups in an order, but {cause}.")
    if len(places) > _MAX_TESTED_GROUPS:
        raise NcdbError(f"A trend is tested over at most {_MAX_TESTED_GROUPS} groups. Join them with --bin.")
    found = defaultdict(list)
    for name in places:
        for compound in groups[name]:
            found[compound].append(name)
    if not (names := sorted(compound for compound, own in found.items() if len(own) > 1)):
        raise NcdbError("A trend needs a compound that has scores in two groups.")
    scores, errors, sizes = (
        np.array([[groups[group].get(name, {}).get(column) for group in places] for name in names], float)
        for column in ("compound_score", "standard_error", "n_used")
    )
    tests = trends(np.array(list(places.values())), scores, errors, sizes)
    figures = [
        *map(rounded, (tests.change, tests.beyond, tests.low, tests.high)),
        pa.array(tests.p, from_pandas=True),
    ]
    table = pa.table(
        {
            "compound": names,
            "first_group": [found[name][0] for name in names],
            "last_group": [found[name][-1] for name in names],
            "n_groups": [len(found[name]) for name in names],
            **dict(zip(_TREND_FIGURES, figures, strict=True)),
        }
    )
    return table.take(tests.order()).append_column("trend_rank", pa.array(range(1, len(names) + 1)))


def has_trend(row: Record) -> bool:
    return row.get("trend_p") is not None and row["trend_p"] < SIGNIFICANT


def most_changed_first(rows: Iterable[Record]) -> dict[str, dict[str, Record]]:
    """Index rows by compound and then by group, in the order of their trends, or else of their variation."""
    compounds: dict[str, dict[str, Record]] = defaultdict(dict)
    for row in rows:
        compounds[row["compound"]][row["group_name"]] = row

    def place(name: str) -> tuple[float, float]:
        own = list(compounds[name].values())
        scores, sizes = np.array([[row["compound_score"], row["n_used"]] for row in own], float).T
        # The sum of squares between groups is weighted, so that one stray sentence counts little.
        return own[0].get("trend_rank") or np.inf, -sizes @ (scores - np.average(scores, weights=sizes)) ** 2

    return {name: compounds[name] for name in sorted(compounds, key=place)}


def with_trends(table: pa.Table, tested: pa.Table) -> pa.Table:
    """Repeat each compound's trend in all of its rows."""
    places = {name: place for place, name in enumerate(tested["compound"].to_pylist())}
    repeated = tested.take(pa.array(map(places.get, table["compound"].to_pylist()), pa.int64()))
    for name in (*_TREND_FIGURES, "trend_rank"):
        table = table.append_column(name, repeated[name])
    return table


def about_trends(tested: pa.Table) -> str:
    """Say how many trends were found, and what the test can't tell from so few compounds."""
    if not (rows := [row for row in tested.to_pylist() if row["trend_p"] is not None]):
        return "No trend is tested. That needs two compounds or more that have scores in three groups."
    note = (
        f"{sum(map(has_trend, rows))} of {len(rows)} compounds have a trend that differs from that of the "
        f"others (p < {SIGNIFICANT}, with Holm's correction). The 95% intervals are not corrected."
    )
    if len(tested) == 2:
        return f"{note} Two compounds can only differ from each other. Add more to tell which changed."
    if max(row["n_groups"] for row in rows) < 4:
        return f"{note} With so few groups, one period's topics may pass for a trend."
    return note
