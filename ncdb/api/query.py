"""`ncdb.query`."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import pyarrow as pa

from ncdb.api.keywords import Db, RatingSetName, Run, home_expanded, public
from ncdb.errors import NcdbError
from ncdb.inputs.sources import Place
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.queries import explained_errors, read_query, run_query

_PARAM = "Give the text that $NAME and getvariable('NAME') stand for in the SQL. Repeat it for each name."


@public()
def query(
    query: Place,
    param: Annotated[Mapping[str, object] | None, Option(_PARAM, "NAME=VALUE", is_repeatable=True)] = None,
    *,
    db: Db = DEFAULT_PATH,
    run: Run = None,
    rating_set: RatingSetName = None,
) -> pa.Table:
    """Run SQL, a .sql file or a ready query on the warehouse, read-only. Return the last statement's rows.

        ncdb.query("ablation", db="study.duckdb")
        ncdb.query("from compounds where n_sequences < $few", param={"few": 10})
        ncdb.query("from mine natural join compounds", param={"mine": data_frame})

    A value in `param` keeps its type, and a data frame becomes a table of that name. The warehouse is closed
    again before this returns.
    """
    with streamed_query(query, param, db, run, rating_set) as rows:
        return pa.table({}) if rows is None else rows.read_all()


@contextmanager
def streamed_query(
    query: Place, param: Mapping[str, object] | None, db: Place, run: str | None, rating_set: str | None
) -> Iterator[pa.RecordBatchReader | None]:
    """Keep the warehouse open while the caller reads the rows, which need not fit in memory."""
    if not isinstance(query, str | os.PathLike):
        raise NcdbError(f"query: give SQL, a .sql file or the name of a ready query, not {query!r:.60}.")
    sql = read_query(query if isinstance(query, str) else home_expanded(query), sys.stdin)
    with Warehouse.open(db, run, rating_set) as warehouse, answer(warehouse, sql, param or {}) as rows:
        yield rows


@contextmanager
def answer(
    warehouse: Warehouse, sql: str, parameters: Mapping[str, object]
) -> Iterator[pa.RecordBatchReader | None]:
    """Run the SQL, and give its rows if it has any. An error in reading them is explained too."""
    with explained_errors():
        if re.search("leaderboard|ablation_tests|best_statistics|stored_intervals", sql, re.IGNORECASE):
            # Imported here, since it would slow the start of every other query.
            from ncdb.evaluation.leaderboards import complete_older_format

            complete_older_format(warehouse)
        yield run_query(warehouse, sql, parameters)
