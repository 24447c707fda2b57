"""Keeps the intervals and tests of a warehouse's leaderboards up to date, and reads a leaderboard."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isnan

import pyarrow as pa

from ncdb.evaluation.predictions import RatedItems, read_predictions, read_rated_items
from ncdb.grid.analysis.statistics import complete_held_out_choices
from ncdb.inputs.records import RatingSet
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.database import Record
from ncdb.warehouse.migrations import hold_in_memory
from ncdb.warehouse.rating_sets import NewRatings

log = logging.getLogger(__name__)

_NEEDED_IN_MEMORY = (
    "leaderboard",
    "method_sources",
    "method_id",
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


def finish_without_warehouse(warehouse: Warehouse) -> pa.Table:
    """Test the methods of `without_warehouse`, warn of any caveats, and return their leaderboard."""
    _test_new_leaderboards(warehouse)
    board = read_leaderboard(warehouse).drop_columns(["run", "rating_set"])
    log_caveats(board)
    return board


def read_leaderboard(warehouse: Warehouse) -> pa.Table:
    """Return the leaderboard of the selected run and rating set, with the best method first."""
    if warehouse.is_read_only:
        complete_older_format(warehouse)
    return warehouse.table(
        """
        from leaderboard where run is not distinct from $run and rating_set = $rating_set
        order by level, target, rho desc, method
        """
    )


def caveats(board: pa.Table) -> Iterator[str]:
    """Yield what a reader of these rows should be told."""
    rows = board.to_pylist()

    def methods(test: Callable[[Record], object]) -> str:
        return ", ".join(dict.fromkeys(row["method"] for row in rows if test(row)))

    if names := methods(lambda row: row["has_seen_ratings"]):
        yield f"{names}: has seen ratings of these compounds, which favours it."
    if names := methods(lambda row: row["coverage"] < 1):
        yield f"{names}: scores only some of what is rated (coverage). Each test uses what both sides score."
    if names := methods(lambda row: row["high"] is not None and row["high"] < 0):
        yield f"{names}: runs against the ratings. In both, higher should mean more literal."
    if methods(lambda row: row["n_compounds"] < MIN_COMPOUNDS):
        yield f"Intervals and tests need {MIN_COMPOUNDS} compounds."


def log_caveats(board: pa.Table) -> None:
    for caveat in caveats(board):
        log.warning("%s", caveat)


def _update(warehouse: Warehouse) -> None:
    complete_held_out_choices(warehouse)
    warehouse.refresh()
    _test_new_leaderboards(warehouse)


def _test_new_leaderboards(warehouse: Warehouse) -> None:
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
            row for rated in read_rated_items(warehouse, rating_set) for row in _tests(warehouse, run, rated)
        ]
        without_nan = [
            {name: None if _is_nan(value) else value for name, value in row.items()} for row in tests
        ]
        warehouse.insert("stored_leaderboard_tests", without_nan, leaderboard_id=leaderboard_id)


def _tests(warehouse: Warehouse, run: str | None, rated: RatedItems) -> Iterator[Record]:
    """Yield each method's intervals, and its test against the best method."""
    if not (predictions := read_predictions(warehouse, run, rated)):
        return
    # A method that scores a handful of compounds may top the list by luck, and is no yardstick for the rest.
    query = """
        select method from leaderboard_figures
        where run is not distinct from ? and rating_set = ? and level = ? and target = ?
        qualify coverage >= max(coverage) over () / 2 order by rho desc, method
    """
    best = predictions[warehouse.value(query, run, rated.rating_set, rated.level, rated.target)]
    for name, own in predictions.items():
        test = None if own is best else own.differences(best)["rho"]
        row: Record = {
            "method": name,
            "target": rated.target,
            "level": rated.level,
            "against": best.name,
            "difference": test.difference if test else 0.0,
            "p": test and test.p_value,
            "n_fitted_on": own.n_trained_on(own.is_scored),
        }
        for measure, estimate in own.estimates().items():
            prefix = "" if measure == "rho" else f"{measure}_"
            row |= {measure: estimate.value, f"{prefix}low": estimate.low, f"{prefix}high": estimate.high}
        yield row


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and isnan(value)
