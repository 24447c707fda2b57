"""Compares a compound's scores between groups, such as decades, and with the groups' own means."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.records import TARGETS, Subsample, in_group_order
from ncdb.inputs.text import list_some
from ncdb.methods.results.by_compound import rounded
from ncdb.stats.means import t_test, welch
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.scores import Scores

log = logging.getLogger(__name__)

ALL_SHARED = "(mean of the shared compounds)"
_MAX_LOGGED_GROUPS = 20

Group = Mapping[str, Record]
"""One group's rows of the macro `scores_by_group`, by compound."""


def by_group(rows: Iterable[Record]) -> dict[str, dict[str, Record]]:
    """Index the rows that have a score by group, and then by compound."""
    groups: dict[str, dict[str, Record]] = defaultdict(dict)
    for row in rows:
        if row["compound_score"] is not None:
            groups[row["group_name"]][row["compound"]] = row
    return groups


def compare_groups(first: Group, second: Group) -> pa.Table:
    """Test the first group's score minus the second's, for each compound that both have.

    Each has Welch's test over its sentences. Their mean comes first, with a paired test over the compounds.
    `beyond_mean` is a compound's difference minus the mean difference of the others.
    """
    shared = sorted(first.keys() & second.keys())
    values, errors, sizes = (
        np.array([[side[compound][column] for compound in shared] for side in (first, second)], float)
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


def compare_stored_groups(warehouse: Warehouse, first: str, second: str, method: str | None) -> pa.Table:
    """Compare two groups of the selected run, by the given method or else the selected one."""
    run, method = warehouse.run, method or warehouse.value("select selected_method()")
    if not warehouse.rows("from group_members where run = ? limit 1", run):
        raise NcdbError(
            f'Run "{run}" has no groups. Make one with --group-by, in `ncdb load` or `ncdb score --db`.'
        )
    if not (rows := warehouse.records("from scores_by_group(?) where run = ?", method, run)):
        query = "select distinct method from method_sequence_scores where run = ?"
        known = list_some(sorted(warehouse.column(query, run)), 20)
        raise NcdbError(f'Run "{run}" has no group scores by the method "{method}". It has {known}.')
    groups = by_group(rows)
    for name in (name for name in (first, second) if name not in groups):
        raise NcdbError(f'Run "{run}" has no group "{name}". It has {list_some(in_group_order(groups), 20)}.')
    if not len(result := compare_groups(groups[first], groups[second])):
        raise NcdbError(f'The groups "{first}" and "{second}" have no compound in common.')
    for name in ("method", "scale"):
        result = result.append_column(name, pa.repeat(rows[0][name], len(result)))
    return result


def with_group_tests(table: pa.Table, rows: Sequence[Subsample], scores: Scores) -> pa.Table:
    """Add to the table of `ncdb score` each group's mean, and a test against the compound's first group."""
    table = table.add_column(1, "group_name", pa.array([row.group_name or None for row in rows], pa.string()))
    errors = scores.look_up([row.key for row in rows], "standard_error")[:, TARGETS.index("compound")]
    grouped = table.append_column("standard_error", rounded(errors)).append_column(
        "n_used", table["n_sentences"]
    )
    with Warehouse.in_memory("shared_means") as warehouse, warehouse.registered(given=grouped):
        means = {row["group_name"]: row for row in warehouse.records("from shared_means('given')")}
    groups = by_group(records := grouped.to_pylist())
    first_groups: dict[str, str] = {}
    tests = []
    for row in records:
        compound, test = row["compound"], {}
        if row["compound_score"] is not None:
            against = first_groups.setdefault(compound, row["group_name"])
            if against != row["group_name"]:
                test = compare_groups({compound: row}, {compound: groups[against][compound]}).to_pylist()[0]
                test["against"] = against
        mean = means.get(row["group_name"], {})
        tests.append(test | {"group_mean": mean.get("compound_score"), "n_shared": mean.get("n_shared")})

    def column(name: str) -> list[Any]:
        return [test.get(name) for test in tests]

    added = {
        "group_mean": rounded(np.array(column("group_mean"), float)),
        "n_shared": pa.array(column("n_shared"), pa.int64()),
        "against": pa.array(column("against"), pa.string()),
        "difference": rounded(np.array(column("difference"), float)),
        "p": pa.array(column("p_value"), pa.float64()),
    }
    _log_mean_changes(groups, max((row["n_shared"] for row in means.values()), default=0))
    return pa.table(table.columns + list(added.values()), table.column_names + list(added))


def _log_mean_changes(groups: Mapping[str, Group], n_shared: int) -> None:
    names = in_group_order(groups)
    if len(names) > 1 and n_shared < 2:
        log.warning(
            "The groups share %d compound(s), so a change of genre can't be told from a change of meaning. "
            "Add some compounds that every group has and whose meaning is steady.",
            n_shared,
        )
    for name in names[1:_MAX_LOGGED_GROUPS]:
        mean, *compounds = compare_groups(groups[name], groups[names[0]]).to_pylist() or [{}]
        if mean.get("compound") == ALL_SHARED and mean["p_value"] is not None:
            log.info(
                "Mean change from %s to %s, for the %d compounds found in both: "
                "%+.2f (%+.2f to %+.2f), p = %.2g.",
                *(
                    names[0],
                    name,
                    len(compounds),
                    mean["difference"],
                    mean["low"],
                    mean["high"],
                    mean["p_value"],
                ),
            )
