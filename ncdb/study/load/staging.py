"""The file in which a load works, so that the warehouse stays free and a crash loses little.

It is a warehouse of its own with one run, and a load that finds it carries on from what it holds.
"""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb

from ncdb.encode.models import Reading
from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound, Sample, Sequence
from ncdb.study.load.identity import digest, vector_key
from ncdb.warehouse.arrow import insert_records
from ncdb.warehouse.connection import connect, open_for_writing, transaction
from ncdb.warehouse.runs import delete_rows_of

STAGED_RUN = ""
"""The run gets its name when it is published."""

_SEQUENCES_PER_INSERT = 20_000


def staging_folder(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.name}.staging")


def staging_path(warehouse: Path, signature: Mapping[str, Any]) -> Path:
    return staging_folder(warehouse) / digest(signature, 8) / "load.duckdb"


def unfinished_loads(warehouse: Path) -> list[Path]:
    return sorted(staging_folder(warehouse).glob("*/load.duckdb"))


def discard(path: Path) -> None:
    if path.exists():
        # Fails if a load is at work in it.
        open_for_writing(path, patience=0).close()
        shutil.rmtree(path.parent)
    with suppress(OSError):
        path.parent.parent.rmdir()


def discard_if_published(path: Path, max_sequences: int) -> None:
    """Clear up after a load that was killed just after publishing, but not after one that asked for more."""
    with suppress(NcdbError):
        if all(staged <= max_sequences for staged, _ in _staged_samples(path)):
            discard(path)


def holds_sample(path: Path, max_sequences: int, keep_vectors: bool) -> bool:
    return _staged_samples(path) == [(max_sequences, keep_vectors)]


def _staged_samples(path: Path) -> list[tuple[int, bool]]:
    if not path.exists():
        return []
    with connect(path) as staging:
        return staging.execute("select max_sequences, has_vectors from stored_runs").fetchall()


def save_sample(
    staging: duckdb.DuckDBPyConnection,
    reading: Reading,
    compounds: tuple[Compound, ...],
    sample: Sample,
    signature: Mapping[str, Any],
    **run_columns: object,
) -> None:
    """Start the staged run afresh, keeping whatever vectors an earlier attempt left."""
    run = {
        **vars(reading),
        **run_columns,
        "signature": json.dumps(signature, sort_keys=True),
        "remarks": sample.notes,
        "seed": signature["seed"],
        "ncdb_version": version("ncdb"),
        "loaded_at": now(),
    }
    compound_rows = [
        {
            "compound": compound.name,
            "modifier": compound.modifier,
            "head": compound.head,
            "n_occurrences": sample.n_occurrences.get(compound.name, 0),
        }
        for compound in compounds
    ]
    group_rows = [
        {
            "compound": group.compound,
            "group_name": group.name,
            "n_occurrences": group.n_occurrences,
            "sequences": group.sequences,
        }
        for group in sample.groups
    ]
    with transaction(staging):
        delete_rows_of(staging, run=STAGED_RUN)
        _insert(staging, "stored_runs", [run])
        _insert(staging, "stored_compounds", compound_rows)
        _insert(staging, "stored_groups", group_rows)
        rows: list[dict[str, Any]] = []
        for compound in sorted(sample.sequences):
            for position, sequence in enumerate(sample.sequences[compound], start=1):
                rows.append(_sequence_row(reading, position, sequence))
            if len(rows) >= _SEQUENCES_PER_INSERT:
                _insert(staging, "stored_sequences", rows)
                rows = []
        _insert(staging, "stored_sequences", rows)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _sequence_row(reading: Reading, position: int, sequence: Sequence) -> dict[str, Any]:
    passage = sequence.passage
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
        "passage": {"text": passage.text, "modifier": passage.modifier, "head": passage.head},
        "vector_key": vector_key(reading, sequence),
    }


def _insert(staging: duckdb.DuckDBPyConnection, table: str, rows: list[dict[str, Any]]) -> None:
    insert_records(staging, table, [{"run": STAGED_RUN, **row} for row in rows])
