"""Adds the methods of `ncdb score` to a run in a warehouse."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound, Passage
from ncdb.methods.blend import TARGETS
from ncdb.methods.registry import looks_english
from ncdb.methods.signals import (
    PAIR_SPACE,
    SIGNALS,
    SPACES,
    Occurrence,
    encode_occurrences,
    is_quoted,
    looks_like_name,
)
from ncdb.methods.weights import Weights, read_weights
from ncdb.warehouse.arrow import insert_records, insert_rows, registered, to_list_column
from ncdb.warehouse.connection import connect_patiently, writing
from ncdb.warehouse.runs import require_run
from ncdb.warehouse.sql import fetch_table, run_sql

_TABLES = ("stored_method_vectors", "stored_method_signals", "stored_method_weights")
_SEQUENCES_PER_STATEMENT = 2000
_VECTORS = pa.schema(
    [
        *((name, pa.string()) for name in ("run", "compound", "sequence", "space", "role")),
        ("vector", pa.list_(pa.float32())),
    ]
)


def add_methods(db: Path, run: str, device: str = "auto") -> None:
    """Encode the run's sentences for the methods, unless that is done. Only the last step locks the file."""
    weights = read_weights()
    with connect_patiently(db) as connection:
        require_run(connection, run)
        if _is_stored(connection, run, weights):
            return
        sequences = fetch_table(connection, "build/methods/method_sequences", run=run)
    rows = sequences.to_pylist()
    if not looks_english([row["passage"]["text"] for row in rows]):
        raise NcdbError(
            f'The sentences of run "{run}" do not look English, and the fitted and unfitted methods know no '
            "other language. The paper's setting is in the view method_scores already."
        )
    with TemporaryDirectory(dir=db.parent, prefix=f".{db.name}.") as folder:
        staged = Path(folder, "vectors.arrow")
        with pa.ipc.new_stream(str(staged), _VECTORS) as writer:
            for batch in _vector_batches(run, rows, weights, device):
                writer.write_batch(batch)
        with writing(db) as connection, pa.OSFile(str(staged)) as stream:
            if not fetch_table(connection, "build/methods/method_sequences", run=run).equals(sequences):
                raise NcdbError(f'Run "{run}" changed while it was being encoded. Run this command again.')
            for table in _TABLES:
                connection.execute(f"delete from {table} where run = ?", [run])
            insert_rows(connection, "stored_method_vectors", pa.ipc.open_stream(stream))
            insert_records(connection, "stored_method_weights", _weight_records(run, weights))
            _build_signals(connection, run, rows)


def _is_stored(connection: duckdb.DuckDBPyConnection, run: str, weights: Weights) -> bool:
    """A load that changes the run clears these rows."""
    stored = connection.sql("select * from stored_method_weights where run = ?", params=[run]).fetchall()
    return set(stored) == {tuple(record.values()) for record in _weight_records(run, weights)}


def _occurrence(row: dict[str, Any]) -> Occurrence:
    return Compound(row["compound"], row["modifier"], row["head"]), Passage.from_stored(row["passage"])


def _vector_batches(
    run: str, rows: list[dict[str, Any]], weights: Weights, device: str
) -> Iterator[pa.RecordBatch]:
    background, start = weights.background, 0
    compounds = np.array([row["compound"] for row in rows], object)
    sequences = np.array([row["sequence"] for row in rows], object)
    is_first = np.append(True, compounds[1:] != compounds[:-1])
    occurrences = [_occurrence(row) for row in rows]
    for step in encode_occurrences(weights.load_encoder(device), occurrences, background.piece_shares):
        vectors, here = step.centred(background), slice(start, start := start + len(step.quoted))
        for role, spaces in (
            ("modifier", vectors.modifier),
            ("head", vectors.head),
            ("context", vectors.context),
        ):
            kept = np.ones(len(step.quoted), bool) if role == "context" else is_first[here]
            n = int(kept.sum())
            keys = [[run] * n, compounds[here][kept], sequences[here] if role == "context" else [None] * n]
            for space in SPACES:
                yield pa.record_batch(
                    [*keys, [space] * n, [role] * n, to_list_column(spaces[space][kept])], _VECTORS
                )


def _weight_records(run: str, weights: Weights) -> list[dict[str, Any]]:
    return [
        {"run": run, "method": method, "target": target, "signal": signal}
        | {"centre": centre, "weight": weight, "intercept": intercept}
        for method, blend in weights.blends.items()
        for target, of_target, intercept in zip(TARGETS, blend.weights, blend.intercepts, strict=True)
        for signal, centre, weight in zip(SIGNALS, blend.centres, of_target, strict=True)
    ]


def _build_signals(connection: duckdb.DuckDBPyConnection, run: str, rows: list[dict[str, Any]]) -> None:
    """Some compounds at a time, since the join holds their vectors in memory."""
    starts: dict[str, int] = {}
    for index, row in enumerate(rows):
        starts.setdefault(row["compound"], index)
    for _, group in groupby(rows, lambda row: starts[row["compound"]] // _SEQUENCES_PER_STATEMENT):
        marks = pa.Table.from_pylist([_marks(row) for row in group])
        with registered(connection, marks=marks):
            compounds = marks["compound"].unique().to_pylist()
            run_sql(
                connection,
                "build/methods/method_signals",
                run=run,
                compounds=compounds,
                pair_space=PAIR_SPACE,
            )


def _marks(row: dict[str, Any]) -> dict[str, object]:
    _, passage = _occurrence(row)
    key = {"compound": row["compound"], "sequence": row["sequence"]}
    return key | {"is_quoted": is_quoted(passage), "is_name": looks_like_name(passage)}
