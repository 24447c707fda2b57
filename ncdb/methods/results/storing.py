"""Stores a reader's signals of a run, and from them a method's scores."""

from collections.abc import Sequence

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.inputs.records import TARGETS
from ncdb.inputs.scores import Item
from ncdb.methods.base import Method, Signals
from ncdb.methods.results.reading import select
from ncdb.methods.results.summaries import sentence_scores, summarise
from ncdb.warehouse.arrow import insert_records, registered
from ncdb.warehouse.runs import delete_rows_of, forget_leaderboards
from ncdb.warehouse.sql import fetch_table


def store_signals(
    connection: duckdb.DuckDBPyConnection, run: str, reader: str, items: Sequence[Item], signals: Signals
) -> None:
    """Those that the run lacks."""
    columns = {name: pa.array(values, pa.float64(), from_pandas=True) for name, values in signals.items()}
    with registered(connection, new_signals=pa.table(_keys(items) | columns)):
        connection.execute(
            """
            insert into stored_signals by name
            select $run as run, $reader as reader, * from (
                from new_signals
                anti join (from stored_signals where run = $run and reader = $reader)
                    using (compound, sequence)
            ) unpivot include nulls (value for signal in (columns(* exclude (compound, sequence))))
            """,
            {"run": run, "reader": reader},
        )


def store_scores(
    connection: duckdb.DuckDBPyConnection, run: str, method: Method, *, is_default: bool
) -> None:
    """Score each of the run's sequences, samples and groups, in place of any earlier scores of the method."""
    key = {"run": run, "method": method.name}
    delete_rows_of(connection, (), **key)
    forget_leaderboards(connection, run)
    if is_default:
        connection.execute("update stored_methods set is_default = false where run = ?", [run])
    description = {"kind": "model", "scale": method.scale, "reads_ratings": False, "is_default": is_default}
    insert_records(connection, "stored_methods", [key | description | {"fitted_on": list(method.fitted_on)}])
    items, signals = _stored_signals(connection, run, method)
    places = {item: place for place, item in enumerate(items)}
    samples = fetch_table(connection, "methods/method_samples", run=run)
    summaries = [
        summarise(method, select(signals, np.array([places[compound, name] for name in sequences], np.intp)))
        for compound, sequences in zip(
            *samples.select(["compound", "sequences"]).to_pydict().values(), strict=True
        )
    ]
    of_samples = samples.drop_columns("sequences").to_pydict() | {
        "n_used": [item.n_used for item in summaries]
    }
    of_sentences = sentence_scores(method, signals)
    for index, target in enumerate(TARGETS):
        figures = {
            name: pa.array([getattr(item, name)[index] for item in summaries], pa.float64(), from_pandas=True)
            for name in ("score", "low", "high", "standard_error")
        }
        scored = {"score": pa.array(of_sentences[:, index], from_pandas=True)}
        for rows in (pa.table(of_samples | figures), pa.table(_keys(items) | scored)):
            with registered(connection, new_scores=rows.filter(pc.field("score").is_valid())):
                connection.execute(
                    "insert into stored_method_scores by name "
                    "select $run as run, $method as method, $target as target, * from new_scores",
                    key | {"target": target},
                )


def _keys(items: Sequence[Item]) -> dict[str, pa.Array]:
    names = ("compound", "sequence")
    return {name: pa.array([item[side] for item in items], pa.string()) for side, name in enumerate(names)}


def _stored_signals(
    connection: duckdb.DuckDBPyConnection, run: str, method: Method
) -> tuple[list[Item], Signals]:
    query = """
        select compound, sequence, value from stored_signals where run = ? and reader = ? and signal = ?
        order by compound, sequence
    """
    tables = {
        name: connection.sql(query, params=[run, method.reader.key, name]).to_arrow_table()
        for name in method.reader.signal_names
    }
    keys = next(iter(tables.values()))
    items = list(zip(keys["compound"].to_pylist(), keys["sequence"].to_pylist(), strict=True))
    return items, {name: table["value"].to_numpy() for name, table in tables.items()}
