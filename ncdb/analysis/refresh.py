"""Stores the statistics of a run, so that plain SQL can read them."""

import duckdb


def refresh(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> None:
    """Call it once the pair's correlations are stored and its old statistics are deleted."""
