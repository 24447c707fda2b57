"""Sets a compound's scores in groups, such as decades, beside each other and beside the groups' own means."""

from collections.abc import Iterable
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.errors import NcdbError
from ncdb.inputs.text import list_some
from ncdb.stats.means import t_test, welch

ALL_SHARED = "(mean of the shared compounds)"


def in_order(groups: Iterable[str]) -> list[str]:
    """Numbers by their value, and then the rest by the alphabet."""
    return sorted(
        set(groups), key=lambda name: (float(name) if name.replace(".", "", 1).isdecimal() else np.inf, name)
    )


def compare_groups(scores: pa.Table, first: str, second: str) -> pa.Table:
    """From rows as in `method_group_scores`: first less second, for each compound that both groups have.

    Each has Welch's test over its sentences. Their mean comes first, with a paired test over the compounds.
    `beyond_mean` is what is left of a compound's difference without the others' mean difference.
    """
    rows = scores.filter(pc.field("compound_score").is_valid()).to_pylist()
    sides = [{row["compound"]: row for row in rows if row["group_name"] == name} for name in (first, second)]
    shared = sorted(sides[0].keys() & sides[1].keys())
    values, errors, sizes = (
        np.array([[side[compound][column] for compound in shared] for side in sides], float)
        for column in ("compound_score", "standard_error", "n_used")
    )
    differences = values[0] - values[1]
    error, freedom = welch(errors, sizes)
    beyond = np.full(len(shared), np.nan)
    if (n := len(shared)) > 1:
        beyond = np.append(np.nan, differences - (differences.sum() - differences) / (n - 1))
        error, freedom = np.append(differences.std(ddof=1) / n**0.5, error), np.append(n - 1, freedom)
        values, sizes = np.column_stack([values.mean(1), values]), np.column_stack([sizes.sum(1), sizes])
        shared, differences = [ALL_SHARED, *shared], values[0] - values[1]
    figures = {"first_score": values[0], "second_score": values[1], "difference": differences}
    figures |= dict(zip(("low", "high", "p_value"), t_test(differences, error, freedom), strict=True))
    columns: dict[str, Any] = {"compound": pa.array(shared, pa.string())}
    columns |= {
        name: pa.array(column, from_pandas=True)
        for name, column in (figures | {"beyond_mean": beyond}).items()
    }
    return pa.table(columns | {"first_n_used": sizes[0].astype(int), "second_n_used": sizes[1].astype(int)})


def compare_stored_groups(
    connection: duckdb.DuckDBPyConnection, run: str, first: str, second: str, method: str | None
) -> pa.Table:
    query = "select coalesce(?, selected_method())"
    [(method,)] = connection.execute(query, [method]).fetchall()
    scores = connection.sql("from method_group_scores where run = ?", params=[run]).to_arrow_table()
    if not len(scores):
        raise NcdbError(
            f'Run "{run}" has no groups. Make one with --group-by, in `ncdb load` or `ncdb score --db`.'
        )
    for kind, wanted in (("method", [method]), ("group_name", [first, second])):
        known = in_order(scores[kind].to_pylist())
        for name in (name for name in wanted if name not in known):
            raise NcdbError(
                f'Run "{run}" has no group scores with the {kind} "{name}". It has {list_some(known, 20)}.'
            )
    scores = scores.filter(pc.field("method") == method)
    if not len(result := compare_groups(scores, first, second)):
        raise NcdbError(f'The groups "{first}" and "{second}" have no compound in common.')
    for name in ("method", "scale"):
        result = result.append_column(name, pa.repeat(scores[name][0], len(result)))
    return result
