"""`ncdb.connect`."""

import os

import duckdb

from ncdb.evaluation.leaderboards import complete_older_format
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH


def connect(path: str | os.PathLike[str] = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """Open a warehouse read-only, with the functions `pool`, `cosine` and `span_cosines` registered."""
    warehouse = Warehouse.open(path)
    complete_older_format(warehouse)
    return warehouse.connection
