"""Removes rating sets, vector sets and label sets."""

import duckdb

from ncdb.warehouse.runs import delete_rows_of, forget_leaderboards, require_set
from ncdb.warehouse.views import show_other_columns


def remove_set(connection: duckdb.DuckDBPyConnection, kind: str, name: str) -> None:
    """Whatever was computed from the set goes with it."""
    require_set(connection, kind, name)
    delete_rows_of(connection, (), **{kind: name})
    if kind == "rating_set":
        show_other_columns(connection)
    elif kind == "vector_set":
        forget_leaderboards(connection)
    else:
        for table in ("stored_synsets", "stored_senses", "stored_hypernyms"):
            used = "select source from stored_labels where origin = 'rule'"
            connection.execute(f"delete from {table} where lexicon not in ({used})")
