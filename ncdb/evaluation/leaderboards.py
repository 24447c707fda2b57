"""Keeps the intervals and tests of a warehouse's leaderboards up to date, and reads a leaderboard."""

import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isnan

import numpy as np
import pyarrow as pa

from ncdb.evaluation.label_ratings import follow_labels
from ncdb.evaluation.predictions import (
    MAY_HAVE_SEEN,
    Predictions,
    RatedItems,
    read_predictions,
    read_rated_items,
)
from ncdb.grid.analysis.statistics import complete_statistics
from ncdb.inputs.records import RatingSet
from ncdb.methods.registry import DEFAULT_METHOD
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.corrections import holm_against_best
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.migrations import hold_in_memory
from ncdb.warehouse.rating_sets import NewRatings

log = logging.getLogger(__name__)

_NEEDED_IN_MEMORY = (
    "leaderboard",
    "method_sources",
    "method_id",
    "paper_compounds",
    "paper_estimates",
    "selected_rating_set",
    "rated_compounds",
    "stored_compounds",
)


@contextmanager
def updating(db: str | os.PathLike[str]) -> Iterator[Warehouse]:
    """Open a warehouse for writing. Before the transaction ends, its leaderboards follow what has changed."""
    with Warehouse.writing(db) as warehouse:
        yield warehouse
        _update(warehouse)


def complete_older_format(warehouse: Warehouse) -> None:
    """Compute, for this read-only connection, the tests that a file of an older format lacks."""
    if hold_in_memory(warehouse.connection):
        _update(warehouse)


@contextmanager
def without_warehouse(ratings: RatingSet) -> Iterator[Warehouse]:
    """Give a warehouse in memory that has only these ratings, to store methods in."""
    with Warehouse.in_memory(*_NEEDED_IN_MEMORY) as warehouse:
        NewRatings(ratings).insert(warehouse, ratings.name)
        yield warehouse


def finish_without_warehouse(warehouse: Warehouse, *, have_seen_alike: bool = False) -> pa.Table:
    """Test the methods of `without_warehouse`, warn of any caveats, and return their leaderboard.

    Methods that `have_seen_alike` were trained on the same ratings, and are tested even if those are these.
    """
    _test_new_leaderboards(warehouse, have_seen_alike)
    board = read_leaderboard(warehouse).drop_columns(["run", "rating_set"])
    log_caveats(board)
    return board


def read_leaderboard(warehouse: Warehouse) -> pa.Table:
    """Return the leaderboard of the selected run and rating set.

    The best method is first, and those that have seen the ratings are last.
    """
    if warehouse.is_read_only:
        complete_older_format(warehouse)
    return warehouse.table(
        """
        from leaderboard where run is not distinct from $run and rating_set = $rating_set
        order by level, target, has_seen_ratings is true, coalesce(auc, rho) desc, method
        """
    )


def tested_among(warehouse: Warehouse, rows: list[Record], methods: Collection[str]) -> list[Record]:
    """Return one leaderboard's rows as they would be with only these methods, which changes their tests."""
    kept = [dict(row) for row in rows if row["method"] in methods]
    if len(kept) in (0, len(rows)):
        return kept
    run = rows[0]["run"]
    for rated in read_rated_items(warehouse, rows[0]["rating_set"]):
        predictions = read_predictions(warehouse, run, rated).items()
        ranked = {name: own for name, own in predictions if name in methods and not own.has_seen_ratings}
        tests = _against_best(warehouse, run, rated, ranked)
        for row in kept:
            if (row["level"], row["target"]) == (rated.level, rated.target):
                row |= {"p": None} | _without_nan(tests.get(row["method"], {}))
    return kept


def bounds_of(measure: str) -> tuple[str, str]:
    """Return the names of the leaderboard's columns that hold a measure's interval."""
    return ("low", "high") if measure == "rho" else (f"{measure}_low", f"{measure}_high")


def ahead_of_leader(rows: Sequence[Record]) -> Iterator[Record]:
    """Yield the rows that stand above their leaderboard's leader, since they cover too little to lead."""
    led = set()
    for row in rows:
        board = row.get("rating_set"), row["level"], row["target"]
        if row["method"] == row["against"]:
            led.add(board)
        elif row["against"] and board not in led:
            yield row


def caveats(board: pa.Table) -> Iterator[str]:
    """Yield what a reader of these rows should be told."""
    rows = board.to_pylist()

    def methods(test: Callable[[Record], object]) -> str:
        return ", ".join(dict.fromkeys(row["method"] for row in rows if test(row)))

    if names := methods(lambda row: row["has_seen_ratings"] and row["against"] is None):
        yield (
            "Having seen ratings of these compounds favours a method, so ncdb does not rank or test "
            f"{names}. `ncdb compare` tests any two methods of a warehouse."
        )
    if n := max((row["n_fitted_on"] or 0 for row in rows if row["method"] == DEFAULT_METHOD), default=0):
        yield (
            f"{DEFAULT_METHOD} has learned from {n} of these compounds. "
            "Since ncdb 0.3, it learns only from examples that a model labelled."
        )
    if names := methods(lambda row: row["has_seen_ratings"] and row["against"] is not None):
        yield (
            "These methods have seen the same ratings of these compounds, so expect lower figures on "
            f"other compounds: {names}."
        )
    if names := methods(lambda row: row["has_seen_ratings"] is None):
        yield f"{MAY_HAVE_SEEN.format(names)} Such a method is ranked all the same."
    if n_chosen_on := max((row["n_chosen_on"] or 0 for row in rows), default=0):
        yield (
            f"The setting of {methods(lambda row: row['n_chosen_on'])} was chosen on the ratings of at "
            f"least {n_chosen_on} of these compounds. It is still ranked, since choosing one setting is "
            "not training."
        )
    if names := methods(lambda row: row["coverage"] < 1):
        yield (
            f"Some rated compounds or sentences have no score from {names}. A difference and its test use "
            "only what both methods score, so it may not be the difference of the two figures shown."
        )
    if names := methods(list(ahead_of_leader(rows)).__contains__):
        yield (
            f"The leader has a lower figure than {names}, but to lead, a method needs at least half the "
            "coverage of the method that covers most. A classifier gains coverage with more --seeds."
        )
    if names := methods(lambda row: row["high"] is not None and row["high"] < 0):
        yield f"The scores of {names} fall as the ratings rise. In both, higher should mean more literal."
    if methods(lambda row: row["n_compounds"] < MIN_COMPOUNDS):
        yield f"Intervals and tests need at least {MIN_COMPOUNDS} compounds."


def log_caveats(board: pa.Table) -> None:
    for caveat in caveats(board):
        log.warning("%s", caveat)


def _update(warehouse: Warehouse) -> None:
    if not warehouse.is_read_only:
        follow_labels(warehouse)
    complete_statistics(warehouse)
    warehouse.refresh()
    _test_new_leaderboards(warehouse)


def _test_new_leaderboards(warehouse: Warehouse, ranks_all: bool = False) -> None:
    """Delete the tests of leaderboards that have changed, and test each leaderboard that has none."""
    untested = warehouse.rows(
        """
        delete from stored_leaderboard_tests
        where leaderboard_id not in (select leaderboard_id from methods_per_leaderboard);

        select distinct leaderboard_id, run, rating_set from methods_per_leaderboard
        anti join stored_leaderboard_tests using (leaderboard_id)
        """
    )
    for leaderboard_id, run, rating_set in untested:
        tests = [
            _without_nan(row)
            for rated in read_rated_items(warehouse, rating_set)
            for row in _tests(warehouse, run, rated, ranks_all)
        ]
        warehouse.insert("stored_leaderboard_tests", tests, leaderboard_id=leaderboard_id)


def _tests(warehouse: Warehouse, run: str | None, rated: RatedItems, ranks_all: bool) -> Iterator[Record]:
    """Yield each method's intervals, and its test against the best method that has not seen the ratings."""
    predictions = read_predictions(warehouse, run, rated)
    ranked = [name for name, own in predictions.items() if ranks_all or not own.has_seen_ratings]
    against_best = _against_best(warehouse, run, rated, {name: predictions[name] for name in ranked})
    # A file that `ncdb score --method paper` wrote may have any name, but it states that method's scale.
    query = """
        select method from method_sources where run is not distinct from ?
            and if(kind = 'file', scale in (select scale from paper_estimates), method = 'paper')
    """
    with_papers_setting = warehouse.column(query, run)
    papers_compounds = frozenset(warehouse.column("from paper_compounds"))
    for name, own in predictions.items():
        row: Record = {
            "method": name,
            "target": rated.target,
            "level": rated.level,
            "n_fitted_on": own.n_trained_on(own.is_scored),
            "n_chosen_on": rated.n_listed(papers_compounds, own.is_scored)
            if name in with_papers_setting
            else 0,
            **against_best.get(name, {}),
        }
        for measure, estimate in own.estimates().items():
            if rated.measure == "auc" or not measure.startswith("auc"):
                row |= dict(zip((measure, *bounds_of(measure)), estimate, strict=True))
        yield row


def _against_best(
    warehouse: Warehouse, run: str | None, rated: RatedItems, ranked: Mapping[str, Predictions]
) -> dict[str, Record]:
    """Return the columns `against`, `difference` and `p` for each of the ranked methods."""
    if not ranked:
        return {}
    # A method that scores a handful of compounds may top the list by luck, and is no yardstick for the rest.
    query = """
        select method from leaderboard_figures
        where run is not distinct from ? and rating_set = ? and level = ? and target = ? and method in ?
        qualify coverage >= max(coverage) over () / 2 order by coalesce(auc, rho) desc, method
    """
    best = warehouse.value(query, run, rated.rating_set, rated.level, rated.target, list(ranked))
    others = [own for name, own in ranked.items() if name != best]
    tests = ranked[best].tests_of(others)
    p_values = holm_against_best(np.array([test.p_value for test in tests]))
    return {best: {"against": best, "difference": 0.0}} | {
        own.name: {"against": best, "difference": test.difference, "p": p}
        for own, test, p in zip(others, tests, p_values.tolist(), strict=True)
    }


def _without_nan(row: Record) -> Record:
    return {name: None if isinstance(value, float) and isnan(value) else value for name, value in row.items()}
