"""Compares a compound's scores between groups, such as decades, and with the groups' own means."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.evaluation.change import about_trends, trend_table, with_trends
from ncdb.inputs.periods import in_group_order, place_of
from ncdb.inputs.records import TARGETS, Subsample
from ncdb.inputs.text import list_some
from ncdb.methods.results.by_compound import rounded
from ncdb.stats.corrections import holm
from ncdb.stats.means import t_test, welch
from ncdb.stats.ranks import Floats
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


def group_sizes(rows: Iterable[Record]) -> Counter[str]:
    """Count the sentences that were scored in each group."""
    return Counter(
        {name: sum(row["n_used"] for row in group.values()) for name, group in by_group(rows).items()}
    )


def compare_groups(first: Group, second: Group) -> pa.Table:
    """Test the first group's score minus the second's, for each compound that both have.

    Each has Welch's test over its sentences, corrected for their number. Their mean comes first, with one
    paired test over the compounds. `beyond_mean` is a compound's difference minus that of the others' mean.
    """
    shared = sorted(first.keys() & second.keys())
    pairs = [(first[compound], second[compound]) for compound in shared]
    values, sizes, figures = _both(pairs, "compound_score"), _both(pairs, "n_used"), _welch_tests(pairs)
    differences, beyond = figures["difference"], np.full(len(shared), np.nan)
    if (n := len(shared)) > 1:
        beyond = np.append(np.nan, differences - (differences.sum() - differences) / (n - 1))
        error = differences.std(ddof=1, keepdims=True) / n**0.5
        of_mean = _tested(differences.mean(keepdims=True), error, np.array([n - 1.0]))
        figures = {name: np.append(of_mean[name], column) for name, column in figures.items()}
        values, sizes = np.column_stack([values.mean(1), values]), np.column_stack([sizes.sum(1), sizes])
        shared = [ALL_SHARED, *shared]
    figures = {"first_score": values[0], "second_score": values[1], **figures}
    columns: dict[str, Any] = {"compound": pa.array(shared, pa.string())}
    columns |= {
        name: pa.array(column, from_pandas=True)
        for name, column in (figures | {"beyond_mean": beyond}).items()
    }
    return pa.table(columns | {"first_n_used": sizes[0].astype(int), "second_n_used": sizes[1].astype(int)})


def mean_changes(groups: Mapping[str, Group], names: Sequence[str]) -> dict[str, Record]:
    """Test the mean change from the first named group to each other one, corrected for their number.

    A group that shares fewer than two compounds with the first has no test.
    """
    tests = {
        name: mean | {"n_compounds": len(compounds)}
        for name in names[1:]
        for mean, *compounds in [compare_groups(groups[name], groups[names[0]]).to_pylist() or [{}]]
        if compounds and mean["p_value"] is not None
    }
    p_values = holm(np.array([test["p_value"] for test in tests.values()]))
    return {name: tests[name] | {"p_value": p} for name, p in zip(tests, p_values.tolist(), strict=True)}


def compare_stored_groups(
    warehouse: Warehouse, first: str | None, second: str | None, method: str | None
) -> pa.Table:
    """Compare two groups of the selected run, or else test the trends over all of them.

    The scores are those of the given method, or else of the selected one.
    """
    run, method = warehouse.run, method or warehouse.value("select selected_method()")
    if not warehouse.rows("from group_members where run = ? limit 1", run):
        grouped = warehouse.column("select run from runs where group_by is not null order by loaded_at desc")
        advice = (
            f"Choose a run that has groups with --run ({list_some(grouped)}), or make" if grouped else "Make"
        )
        raise NcdbError(
            f'Run "{run}" has no groups. {advice} one with --group-by, in `ncdb load` or `ncdb score --db`.'
        )
    if not (rows := warehouse.records("from scores_by_group(?) where run = ?", method, run)):
        query = "select distinct method from method_sequence_scores where run = ?"
        known = list_some(sorted(warehouse.column(query, run)), 20)
        raise NcdbError(f'Run "{run}" has no group scores by the method "{method}". It has {known}.')
    log.info('The scores are those of %s in run "%s".', method, run)
    if first is None or second is None:
        result = trend_table(by_group(rows))
        log.info("%s", about_trends(result))
    else:
        result = _compare_named(by_group(rows), first, second, run)
    for name in ("method", "scale"):
        result = result.append_column(name, pa.repeat(rows[0][name], len(result)))
    return result


def _compare_named(groups: Mapping[str, Group], first: str, second: str, run: str | None) -> pa.Table:
    for name in (name for name in (first, second) if name not in groups):
        raise NcdbError(f'Run "{run}" has no group "{name}". It has {list_some(in_group_order(groups), 20)}.')
    if not len(result := compare_groups(groups[first], groups[second])):
        raise NcdbError(f'The groups "{first}" and "{second}" have no compound in common.')
    if len(result) > 1:
        log.info(
            "The mean has one paired test. Each compound has Welch's test, and its p_value has Holm's "
            "correction for the number of compounds. The 95% intervals are not corrected."
        )
    return result


def with_group_tests(table: pa.Table, rows: Sequence[Subsample], scores: Scores) -> pa.Table:
    """Add to the table of `ncdb score` each group's mean, a test against the first group, and the trends."""
    table = table.add_column(1, "group_name", pa.array([row.group_name or None for row in rows], pa.string()))
    errors = scores.look_up([row.key for row in rows], "standard_error")[:, TARGETS.index("compound")]
    grouped = table.append_column("standard_error", rounded(errors)).append_column(
        "n_used", table["n_sentences"]
    )
    with Warehouse.in_memory("shared_means") as warehouse, warehouse.registered(given=grouped):
        means = {row["group_name"]: row for row in warehouse.records("from shared_means('given')")}
    groups = by_group(records := grouped.to_pylist())
    firsts: dict[str, Record] = {}
    pairs = {
        index: (row, first)
        for index, row in enumerate(records)
        if row["compound_score"] is not None and (first := firsts.setdefault(row["compound"], row)) is not row
    }
    tests = _welch_tests(list(pairs.values()))
    if (n_tests := np.count_nonzero(~np.isnan(tests["p_value"]))) > 1:
        log.info("p is from Welch's test, with Holm's correction for the %d tests in the table.", n_tests)
    differences, p_values = np.full((2, len(records)), np.nan)
    differences[list(pairs)], p_values[list(pairs)] = tests["difference"], tests["p_value"]

    def of_means(name: str) -> list[Any]:
        return [means.get(row["group_name"], {}).get(name) for row in records]

    against = [pairs[index][1]["group_name"] if index in pairs else None for index in range(len(records))]
    added = {
        "group_mean": rounded(np.array(of_means("compound_score"), float)),
        "n_shared": pa.array(of_means("n_shared"), pa.int64()),
        "against": pa.array(against, pa.string()),
        "difference": rounded(differences),
        "p": pa.array(p_values, from_pandas=True),
    }
    _log_mean_changes(groups, max((row["n_shared"] for row in means.values()), default=0))
    for name, column in added.items():
        table = table.append_column(name, column)
    try:
        tested = trend_table(groups)
    except NcdbError as reason:
        # Nobody expects a trend over genres.
        if len(groups) > 1 and any(place_of(name) is not None for name in groups):
            log.warning("%s", reason)
        return table
    log.info("%s", about_trends(tested))
    return with_trends(table, tested)


def _both(pairs: Sequence[tuple[Record, Record]], column: str) -> Floats:
    """Return a column of pairs of rows, as [first or second, pair]."""
    return np.array([[pair[side][column] for pair in pairs] for side in (0, 1)], float)


def _welch_tests(pairs: Sequence[tuple[Record, Record]]) -> dict[str, Floats]:
    """Test the first row's score minus the second's in each pair, corrected for the number of pairs."""
    first, second = _both(pairs, "compound_score")
    tests = _tested(first - second, *welch(_both(pairs, "standard_error"), _both(pairs, "n_used")))
    return tests | {"p_value": holm(tests["p_value"])}


def _tested(differences: Floats, errors: Floats, freedom: Floats) -> dict[str, Floats]:
    low, high, p_values = t_test(differences, errors, freedom)
    return {"difference": differences, "low": low, "high": high, "p_value": p_values}


def _log_mean_changes(groups: Mapping[str, Group], n_shared: int) -> None:
    names = in_group_order(groups)
    if len(names) > 1 and n_shared < 2:
        log.warning(
            "The groups share %s, so a change of genre can't be told from a change of meaning. "
            "Add some compounds that every group has and whose meaning is steady%s.",
            "only one compound" if n_shared else "no compound",
            "" if place_of(names[0]) is None else ", or make larger groups with --bin",
        )
    changes = mean_changes(groups, names[:_MAX_LOGGED_GROUPS])
    for name, change in changes.items():
        log.info(
            "Mean change from %s to %s, for the %d compounds found in both: "
            "%+.2f (%+.2f to %+.2f), p = %.2g.",
            names[0],
            name,
            *(change[figure] for figure in ("n_compounds", "difference", "low", "high", "p_value")),
        )
    if len(changes) > 1:
        log.info("Those p-values have Holm's correction for the %d mean changes.", len(changes))
