"""Adds the shipped methods to a run in a warehouse."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.compute as pc

from ncdb.errors import NcdbError
from ncdb.evaluation.stored import changing
from ncdb.inputs.records import Compound, Passage
from ncdb.methods.base import Method, Occurrence, Readout
from ncdb.methods.results.reading import read_signals
from ncdb.methods.results.storing import store_scores, store_signals
from ncdb.warehouse.arrow import registered, to_list_column
from ncdb.warehouse.connection import connect_patiently
from ncdb.warehouse.sql import fetch_table, run_sql

log = logging.getLogger(__name__)

_VECTORS = pa.schema(
    {"place": pa.int64(), "space": pa.string(), "role": pa.string(), "vector": pa.list_(pa.float32())}
)


def add_methods(db: Path, run: str, methods: Sequence[Method]) -> None:
    """Those that hold for the run's text, the first of them as its default."""
    has_default = False
    for key in dict.fromkeys(method.reader.key for method in methods):
        has_default |= _add_with_reader(db, run, [m for m in methods if m.reader.key == key], not has_default)


def _add_with_reader(db: Path, run: str, methods: list[Method], with_default: bool) -> bool:
    """Read the sequences that are new to the methods' one reader. Only the last step locks the file."""
    reader = methods[0].reader
    with connect_patiently(db) as connection:
        sequences = fetch_table(connection, "methods/method_sequences", run=run, reader=reader.key)
        query = "select method, is_default from stored_methods where run = ?"
        stored = dict(connection.execute(query, [run]).fetchall())
    texts = [passage["text"] for passage in sequences["passage"].to_pylist()]
    if objection := methods[0].objection(texts):
        log.warning("%s It is left out. Name the text's language with --language.", objection)
        return False
    if caveat := methods[0].caveat(texts):
        log.warning("%s", caveat)
    unread = sequences.filter(pc.invert(sequences["is_read"])).to_pylist()
    wanted = {method.name: with_default and method is methods[0] for method in methods}
    if not unread and wanted.items() <= stored.items():
        return True
    items = [(row["compound"], row["sequence"]) for row in unread]
    occurrences = [
        (Compound(row["compound"], row["modifier"], row["head"]), Passage.from_stored(row["passage"]))
        for row in unread
    ]
    places: dict[Occurrence, list[int]] = {}
    for place, occurrence in enumerate(occurrences):
        places.setdefault(occurrence, []).append(place)
    if unread:
        log.info("Reading %s sentences for %s.", f"{len(unread):,}", " and ".join(wanted))
    # Beside the warehouse, where there is room. It has no name, so a crash leaves nothing behind.
    with TemporaryFile(dir=db.parent) as staged:
        with pa.ipc.new_stream(staged, _VECTORS) as writer:

            def keep_vectors(step: Sequence[Occurrence], readout: Readout) -> None:
                writer.write_table(pa.Table.from_batches(_vector_batches(step, readout, places), _VECTORS))

            signals = read_signals(reader, occurrences, on_step=keep_vectors)
        staged.seek(0)
        with changing(db) as connection:
            if not fetch_table(connection, "methods/method_sequences", run=run, reader=reader.key).equals(
                sequences
            ):
                raise NcdbError(f'Run "{run}" changed while it was being read. Run this command again.')
            store_signals(connection, run, reader.key, items, signals)
            keys = pa.Table.from_pylist(unread, sequences.schema).append_column(
                "place", pa.array(range(len(unread)), pa.int64())
            )
            with registered(connection, new_vectors=pa.ipc.open_stream(staged), new_sequences=keys):
                run_sql(connection, "methods/store_vectors", run=run)
            for method in methods:
                store_scores(connection, run, method, is_default=wanted[method.name])
    return True


def _vector_batches(
    step: Sequence[Occurrence], readout: Readout, places: dict[Occurrence, list[int]]
) -> Iterator[pa.RecordBatch]:
    rows, numbers = zip(
        *((row, place) for row, item in enumerate(step) for place in places[item]), strict=True
    )
    for (space, role), vectors in readout.vectors.items():
        columns = [numbers, [space] * len(rows), [role] * len(rows), to_list_column(vectors[list(rows)])]
        yield pa.record_batch(columns, _VECTORS)
