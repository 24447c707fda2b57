"""Keeps the intervals and tests of a warehouse's leaderboards up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ncdb.evaluation.entrants import held_out_entrant, method_entrants, stored_panels
from ncdb.evaluation.ranking import Entrant, Panel, as_table, paired, rank
from ncdb.grid.analysis.grid import Grid
from ncdb.grid.analysis.refresh import choose_for_sentences
from ncdb.warehouse.arrow import insert_rows
from ncdb.warehouse.connection import writing


@contextmanager
def changing(db: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Like `writing`, and in the same transaction the leaderboards follow what has changed."""
    with writing(db) as connection:
        yield connection
        complete_leaderboards(connection)


def complete_leaderboards(connection: duckdb.DuckDBPyConnection) -> None:
    """Test those that are not. In a read-only file of an older format, this fills temporary tables."""
    query = "select run, rating_set from leaderboards except from stored_leaderboards order by all"
    for run, rating_set in connection.execute(query).fetchall():
        key = {"run": run, "rating_set": rating_set}
        connection.execute(
            "delete from stored_method_tests "
            "where run is not distinct from $run and rating_set = $rating_set",
            key,
        )
        rows = [row | key for row in _tested_rows(connection, run, rating_set)]
        schema = connection.table("stored_method_tests").limit(0).to_arrow_table().schema
        insert_rows(connection, "stored_method_tests", as_table(rows, schema))
        connection.execute("insert into stored_leaderboards values ($run, $rating_set)", key)


def selected_leaderboard(connection: duckdb.DuckDBPyConnection) -> pa.Table:
    """The view's rows for the selected run and rating set, the best first."""
    complete_leaderboards(connection)
    [(run, rating_set)] = connection.execute("select selected_run(), selected_rating_set()").fetchall()
    query = """
        from leaderboard where run is not distinct from ? and rating_set = ?
        order by level, target, rho desc, method
    """
    return connection.sql(query, params=[run, rating_set]).to_arrow_table()


def _tested_rows(
    connection: duckdb.DuckDBPyConnection, run: str | None, rating_set: str
) -> Iterator[dict[str, Any]]:
    if not (panels := stored_panels(connection, rating_set)):
        return
    if run is not None:
        choose_for_sentences(connection, run, rating_set)
    query = "select distinct level from level_choices where run = ? and rating_set = ?"
    levels = connection.execute(query, [run, rating_set]).fetchall()
    grids = {level: Grid(connection, str(run), level=level) for (level,) in levels}
    for panel, entrants in zip(panels, method_entrants(connection, run, rating_set, panels), strict=True):
        if panel.level in grids:
            entrants.append(held_out_entrant(grids[panel.level], rating_set, panel))
        by_name, rows = {entrant.name: entrant for entrant in entrants}, rank(panel, entrants)
        for row in rows:
            yield row | _gain(panel, by_name[row["method"]], by_name.get("paper"))


def _gain(panel: Panel, entrant: Entrant, paper: Entrant | None) -> dict[str, float]:
    if paper is None or paper is entrant:
        return {}
    test = paired(panel, entrant, paper)["rho"]
    return {"gain": test.difference, "gain_low": test.low, "gain_high": test.high, "p_value": test.p_value}
