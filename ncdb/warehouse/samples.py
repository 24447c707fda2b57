"""Stores a sample's compounds, groups and sequences under a run."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import duckdb

from ncdb.inputs.records import Compound, Sample, Sequence
from ncdb.warehouse.arrow import insert_records

_SEQUENCES_PER_INSERT = 20_000


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def insert_run(connection: duckdb.DuckDBPyConnection, **columns: object) -> None:
    insert_records(
        connection, "stored_runs", [columns | {"ncdb_version": version("ncdb"), "loaded_at": now()}]
    )


def insert_sample(
    connection: duckdb.DuckDBPyConnection,
    run: str,
    compounds: Iterable[Compound],
    sample: Sample,
    vector_key: Callable[[Sequence], int],
) -> None:
    """The sample's rows for these compounds."""

    def insert(table: str, rows: list[dict[str, Any]]) -> None:
        insert_records(connection, table, [{"run": run, **row} for row in rows])

    by_name = {compound.name: compound for compound in compounds}
    counts = sample.n_occurrences
    insert(
        "stored_compounds",
        [
            {
                "compound": name,
                "modifier": item.modifier,
                "head": item.head,
                "n_occurrences": counts.get(name, 0),
            }
            for name, item in by_name.items()
        ],
    )
    groups = [
        {
            "compound": group.compound,
            "group_name": group.name,
            "n_occurrences": group.n_occurrences,
            "sequences": group.sequences,
        }
        for group in sample.groups
        if group.compound in by_name
    ]
    insert("stored_groups", groups)
    rows: list[dict[str, Any]] = []
    for name in sorted(by_name):
        for position, sequence in enumerate(sample.sequences.get(name, ()), start=1):
            rows.append(_sequence_row(position, sequence) | {"vector_key": vector_key(sequence)})
        if len(rows) >= _SEQUENCES_PER_INSERT:
            insert("stored_sequences", rows)
            rows = []
    insert("stored_sequences", rows)


def _sequence_row(position: int, sequence: Sequence) -> dict[str, Any]:
    return {
        "compound": sequence.compound,
        "sequence": sequence.id,
        "position": position,
        "text": sequence.text,
        "n_tokens": sequence.n_tokens,
        "modifier_start": sequence.modifier[0],
        "modifier_end": sequence.modifier[1],
        "head_start": sequence.head[0],
        "head_end": sequence.head[1],
        "file": sequence.file,
        "line": sequence.line,
        "other_columns": dict(sequence.columns),
        "passage": asdict(sequence.passage),
    }
