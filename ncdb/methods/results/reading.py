"""Gets the signals of sentences: from a warehouse that has them, or else from the method's reader."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from ncdb.methods.base import Occurrence, Reader, Readout, Signals
from ncdb.stats.ranks import Indices, Mask
from ncdb.warehouse.arrow import registered
from ncdb.warehouse.connection import connect_patiently
from ncdb.warehouse.sql import fetch_table

log = logging.getLogger(__name__)

STEP = 512


def progress(total: int) -> "tqdm[Any]":
    return tqdm(None, "Scoring", total, unit="sentence", delay=2, leave=False, disable=None)


def read_signals(
    reader: Reader,
    occurrences: Sequence[Occurrence],
    db: Path | None = None,
    on_step: Callable[[Sequence[Occurrence], Readout], object] | None = None,
    advance: Callable[[int], object] | None = None,
) -> Signals:
    """A repeat is read once, and what `db` holds is not read at all. An unreadable sentence is all NaN."""
    places = {occurrence: place for place, occurrence in enumerate(dict.fromkeys(occurrences))}
    distinct = list(places)
    values = np.full((len(reader.signal_names), len(distinct)), np.nan)
    is_known = np.zeros(len(distinct), bool)
    if distinct and db and db.exists():
        known = _stored_signals(db, reader, distinct)
        rows = pc.index_in(known["signal"], pa.array(reader.signal_names)).to_numpy()
        values[rows, known["place"].to_numpy()] = known["value"].to_numpy()
        is_known[known["place"].to_numpy()] = True
    missing = np.flatnonzero(~is_known)
    if db and not advance:
        log.info("Encoding %d sentence(s); %s has the other %d.", len(missing), db, is_known.sum())
    with progress(0 if advance else len(missing)) as bar:
        for start in range(0, len(missing), STEP):
            step = missing[start : start + STEP]
            readout = reader.read(batch := [distinct[place] for place in step])
            values[:, step] = [readout.signals[name] for name in reader.signal_names]
            if on_step:
                on_step(batch, readout)
            (advance or bar.update)(len(step))
    values[:, np.isnan(values).any(axis=0)] = np.nan
    return dict(zip(reader.signal_names, values[:, [places[item] for item in occurrences]], strict=True))


def select(signals: Signals, rows: Indices | Mask | slice) -> Signals:
    return {name: values[rows] for name, values in signals.items()}


def is_readable(signals: Signals) -> Mask:
    return np.asarray(~np.isnan(next(iter(signals.values()))))


def _stored_signals(db: Path, reader: Reader, occurrences: Sequence[Occurrence]) -> pa.Table:
    wanted = pa.Table.from_pylist(
        [
            {
                "place": place,
                "name": item.name,
                "modifier": item.modifier,
                "head": item.head,
                "passage": asdict(passage),
            }
            for place, (item, passage) in enumerate(occurrences)
        ]
    )
    key = reader.key
    with connect_patiently(db) as connection, registered(connection, wanted=wanted):
        return fetch_table(connection, "methods/known_signals", reader=key)
