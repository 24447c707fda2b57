"""Keeps the costly part of a method's work, so that no sentence is encoded twice.

A signal is one number that a method computes for each sentence, and from which it then computes its scores.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ncdb.batches import batched
from ncdb.errors import LockedError, NcdbError
from ncdb.inputs.records import WORDS, Occurrence, Sample
from ncdb.inputs.text import counted
from ncdb.methods.precision import EXACT, marked, serving
from ncdb.methods.unstored import UnstoredWork
from ncdb.progress import progress
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.warehouse import Warehouse
from ncdb.warehouse.arrow import to_list_column
from ncdb.warehouse.runs import digest
from ncdb.warehouse.sql import read_sql
from ncdb.workers import Workers

log = logging.getLogger(__name__)

SENTENCES_PER_STEP = 512
_VECTORS = pa.schema(
    {
        **dict.fromkeys(["compound", "sequence", "space", "role"], pa.string()),
        "vector": pa.list_(pa.float32()),
    }
)

Signals = Mapping[str, Floats]
"""For each signal's name, a value for each sentence. A sentence that could not be encoded has NaN in all."""


@dataclass(frozen=True)
class Features:
    """What a method computes for some sentences."""

    signals: Signals
    vectors: Mapping[tuple[str, str], NDArray[np.float32]] = field(default_factory=dict)
    """For the view `method_vectors`, by space and role."""


def select(signals: Signals, rows: Indices | Mask) -> Signals:
    return {name: values[rows] for name, values in signals.items()}


def is_encoded(signals: Signals) -> Mask:
    return np.asarray(~np.isnan(next(iter(signals.values()))))


class SignalCache:
    """Holds the signals of the latest sample, and finds earlier ones in the warehouse `db`.

    Given a `run`, it uses only that run's signals, and keeps the vectors of what it encodes. Signals in
    `precision` or a higher one serve.
    """

    def __init__(
        self,
        db: Path | None = None,
        run: str | None = None,
        precision: str = EXACT,
        workers: Workers = Workers(),
    ) -> None:
        self._db, self._run, self._precision, self._workers = db, run, precision, workers
        self._sample: Sample | None = None
        self._held: list[tuple[str, Signals]] = []
        """The fingerprint and the signals of each call for that sample."""
        self._vector_file: IO[bytes] | None = None
        self._is_locked = False
        self.survives_kill = False
        """Whether each step's signals go to disk at once. Set it only if every sample will be stored."""

    def __reduce__(self) -> tuple[object, ...]:
        # A method that goes to a worker leaves its cache behind.
        return SignalCache, ()

    def signals(
        self,
        sample: Sample,
        fingerprint: str,
        names: Sequence[str],
        encode: Callable[[list[Occurrence]], Features],
    ) -> Signals:
        """Return the signals of `sample.occurrences`, and call `encode` for those that are not known.

        No two methods may share a signal's name, since `method_signals` shows them side by side. For a
        cluster, `encode` must pickle, as a method's own functions do.
        """
        usable, fingerprint = serving(fingerprint, self._precision), marked(fingerprint, self._precision)
        for own, held in self._held:
            if self._sample is sample and own == fingerprint and held.keys() >= set(names):
                return {name: held[name] for name in names}
        rows_of: dict[Occurrence, list[int]] = {}
        for row, occurrence in enumerate(sample.occurrences):
            rows_of.setdefault(occurrence, []).append(row)
        values = np.full((len(names), len(sample.occurrences)), np.nan)
        missing = self._fill_from_warehouse(values, rows_of, usable, names)
        for one in usable:
            missing = self._fill_from_unstored(
                values, {item: rows_of[item] for item in missing}, sample, one, names
            )
        if self._db and (missing or not self._held):
            n_known = len(rows_of) - len(missing)
            known = f" {self._db} already has the other {n_known:,}." if n_known else ""
            log.info("Encoding %s.%s", counted(len(missing), "sentence"), known)
        steps = list(batched(missing, SENTENCES_PER_STEP))
        with progress("Scoring", "sentence", total=len(missing)) as bar:
            for step, features in zip(steps, self._workers.map_threaded(encode, steps), strict=True):
                places, rows = np.transpose(
                    [(n, row) for n, item in enumerate(step) for row in rows_of[item]]
                )
                values[:, rows] = [features.signals[name][places] for name in names]
                if self._run is not None:
                    self._keep_vectors(
                        sample, rows, {key: part[places] for key, part in features.vectors.items()}
                    )
                elif self._db and self.survives_kill:
                    done = {_key(item): values[:, rows_of[item][0]].tolist() for item in step}
                    self._unstored(self._db, sample, fingerprint, names).keep(done, None)
                bar.update(len(step))
        values[:, np.isnan(values).any(axis=0)] = np.nan
        return self.remember(sample, fingerprint, dict(zip(names, values, strict=True)))

    def remember(self, sample: Sample, fingerprint: str, signals: Signals) -> Signals:
        if self._sample is not sample:
            self._sample, self._held = sample, []
        self._held.append((fingerprint, signals))
        return signals

    def store(self, warehouse: Warehouse, run: str) -> None:
        """Store what the run lacks of the latest sample's signals and vectors."""
        if not (sample := self._sample):
            return
        keys = {
            "compound": pa.array([sequence.compound for sequence in sample.all_sequences], pa.string()),
            "sequence": pa.array([sequence.id for sequence in sample.all_sequences], pa.string()),
        }
        for fingerprint, signals in self._held:
            columns = {name: pa.array(values, from_pandas=True) for name, values in signals.items()}
            with warehouse.registered(new_signals=pa.table(keys | columns)):
                query = read_sql("methods/store_signals")
                warehouse.execute(query, run=run, fingerprint=fingerprint, names=list(signals))
        if self._vector_file:
            self._vector_file.seek(0)
            with warehouse.registered(new_vectors=pa.ipc.open_stream(self._vector_file)):
                warehouse.execute(read_sql("methods/store_vectors"), run=run)

    @contextmanager
    def kept_on_failure(self) -> Iterator[None]:
        """Surround the transaction that calls `store`. If that fails, the work is kept for the next call."""
        if not ((sample := self._sample) and self._db):
            yield
            return
        work = [(self._unstored(self._db, sample, own, list(held)), held) for own, held in self._held]
        try:
            yield
        except BaseException as error:
            for unstored, signals in work:
                rows = np.column_stack(list(signals.values())).tolist()
                values = dict(zip(map(_key, sample.occurrences), rows, strict=True))
                folder = unstored.keep(values, self._vector_file)
            if folder and isinstance(error, NcdbError | duckdb.Error | OSError):
                kept = f"The encoded sentences are kept in {folder} for the next call."
                raise NcdbError(f"{error}\n{kept}") from None
            raise
        finally:
            if self._vector_file:
                self._vector_file.close()
                self._vector_file = None
        for unstored, _ in work:
            unstored.forget(map(_key, sample.occurrences))

    def _unstored(self, db: Path, sample: Sample, fingerprint: str, names: Sequence[str]) -> UnstoredWork:
        # A run's vectors are kept as one file, which suits only the very same sample.
        return UnstoredWork(
            db, [fingerprint, names, self._run and [self._run, *map(_key, sample.occurrences)]]
        )

    def _fill_from_unstored(
        self,
        values: Floats,
        rows_of: Mapping[Occurrence, list[int]],
        sample: Sample,
        fingerprint: str,
        names: Sequence[str],
    ) -> list[Occurrence]:
        """Fill in the signals that an earlier call could not store. Return the occurrences without any."""
        if not (rows_of and self._db):
            return list(rows_of)
        if not (kept := (unstored := self._unstored(self._db, sample, fingerprint, names)).signals()):
            return list(rows_of)
        if file := unstored.vectors():
            with file.open("rb") as stream:
                for batch in pa.ipc.open_stream(stream):
                    self._write_vectors(batch)
        missing = []
        for occurrence, rows in rows_of.items():
            if known := kept.get(_key(occurrence)):
                values[:, rows] = np.array(known)[:, None]
            else:
                missing.append(occurrence)
        return missing

    def _fill_from_warehouse(
        self,
        values: Floats,
        rows_of: Mapping[Occurrence, list[int]],
        fingerprints: list[str],
        names: Sequence[str],
    ) -> list[Occurrence]:
        """Fill in the signals that are stored, and return the occurrences that have none."""
        if not (rows_of and self._db and self._db.exists()) or self._is_locked:
            return list(rows_of)
        wanted = [
            {"place": row, **asdict(compound), "passage": asdict(passage)}
            for (compound, passage), rows in rows_of.items()
            for row in rows
        ]
        try:
            warehouse = Warehouse.open(self._db, patiently=True)
        except LockedError:
            # The scores can be had without it. It is not waited for again with each batch of sentences.
            self._is_locked = True
            return list(rows_of)
        with warehouse, warehouse.registered(wanted=pa.Table.from_pylist(wanted)):
            known = warehouse.table(
                read_sql("methods/known_signals"),
                fingerprints=fingerprints,
                names=list(names),
                of_run=self._run,
            )
        places = known["place"].to_numpy()
        values[pc.index_in(known["signal"], pa.array(names)).to_numpy(), places] = known["value"].to_numpy()
        known_rows = set(places.tolist())
        return [occurrence for occurrence, rows in rows_of.items() if rows[0] not in known_rows]

    def _keep_vectors(
        self, sample: Sample, rows: Indices, vectors: Mapping[tuple[str, str], NDArray[np.float32]]
    ) -> None:
        sequences = [sample.all_sequences[row] for row in rows]
        is_first = [sample.sequences[sequence.compound][0] is sequence for sequence in sequences]
        for (space, role), matrix in vectors.items():
            # A word has the same vector in each of its compound's sentences, so it is kept once.
            is_word = role in WORDS
            ids = [None if is_word else sequence.id for sequence in sequences]
            columns = [[item.compound for item in sequences], ids, [space] * len(ids), [role] * len(ids)]
            batch = pa.record_batch([*columns, to_list_column(matrix)], _VECTORS)
            self._write_vectors(batch.filter(is_first) if is_word else batch)

    def _write_vectors(self, batch: pa.RecordBatch) -> None:
        """Write them to a file, since a large run's vectors would not fit in memory."""
        if not self._vector_file:
            # Beside the warehouse, where there is room. It has no name, so a crash leaves nothing behind.
            self._vector_file = TemporaryFile(dir=self._db and self._db.parent)  # noqa: SIM115 (closed once stored)
            self._vector_writer = pa.ipc.new_stream(self._vector_file, _VECTORS)
        self._vector_writer.write_batch(batch)


def _key(occurrence: Occurrence) -> str:
    return digest([asdict(part) for part in occurrence])
