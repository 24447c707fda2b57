"""Adds to each compound's scores in groups what is needed to read them."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ncdb.evaluation.groups import ALL_SHARED, compare_groups, in_order
from ncdb.inputs.records import TARGETS
from ncdb.methods.results.by_compound import numbers
from ncdb.methods.results.summaries import Summary
from ncdb.warehouse.views import query_alone

log = logging.getLogger(__name__)

_MAX_LOGGED_GROUPS = 20


def with_groups(table: pa.Table, groups: Sequence[str | None], summaries: Sequence[Summary]) -> pa.Table:
    """Each group's mean over the compounds that all share, and a test against the compound's first group."""
    table = table.add_column(1, "group_name", pa.array(groups, pa.string()))
    errors = np.array([summary.standard_error[TARGETS.index("compound")] for summary in summaries])
    scores = table.append_column("standard_error", numbers(errors)).append_column(
        "n_used", table["n_sentences"]
    )
    means = query_alone("shared_means", scores.append_column("run", pa.repeat("", len(scores)))).to_pylist()
    by_group = {row["group_name"]: row for row in means}
    first_groups: dict[str, str] = {}
    rows = scores.to_pylist()
    for row in rows:
        if row["compound_score"] is not None:
            first_groups.setdefault(row["compound"], row["group_name"])
    pairs = {
        (row["group_name"], first_groups.get(row["compound"]))
        for row in rows
        if row["compound_score"] is not None
    }
    tests = {
        (test["compound"], group, first): test
        for group, first in pairs
        if first is not None and group != first
        for test in compare_groups(scores, group, first).to_pylist()
    }
    own = [
        tests.get((row["compound"], row["group_name"], first_groups.get(row["compound"], "")), {})
        for row in rows
    ]
    added = {
        "group_mean": numbers(
            np.array([by_group.get(name, {}).get("compound_score") for name in groups], float)
        ),
        "n_shared": pa.array([by_group.get(name, {}).get("n_shared") for name in groups], pa.int64()),
        "against": pa.array(
            [first_groups[row["compound"]] if test else None for row, test in zip(rows, own, strict=True)],
            pa.string(),
        ),
        "difference": numbers(np.array([test.get("difference") for test in own], float)),
        "p": pa.array([test.get("p_value") for test in own], pa.float64()),
    }
    for name, column in added.items():
        table = table.append_column(name, column)
    _say_how_groups_differ(scores, in_order(by_group), means[0]["n_shared"] if means else 0)
    return table


def _say_how_groups_differ(scores: pa.Table, groups: list[str], n_shared: int) -> None:
    if len(groups) > 1 and n_shared < 2:
        log.warning(
            "The groups share %d compound(s), so a change of genre can't be told from a change of meaning. "
            "Add some compounds that every group has and whose meaning is steady.",
            n_shared,
        )
    for group in groups[1:_MAX_LOGGED_GROUPS]:
        mean, *compounds = compare_groups(scores, group, groups[0]).to_pylist() or [{}]
        if mean.get("compound") == ALL_SHARED and mean["p_value"] is not None:
            log.info(
                "%s less %s, over the %d compounds that both have: %+.2f (%+.2f to %+.2f), p = %.2g.",
                *(
                    group,
                    groups[0],
                    len(compounds),
                    mean["difference"],
                    mean["low"],
                    mean["high"],
                    mean["p_value"],
                ),
            )
