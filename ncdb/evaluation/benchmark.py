"""One public set in the benchmark: its run in the warehouse, the methods' scores, and its rows."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ncdb.evaluation.leaderboards import tested_among, updating
from ncdb.grid.analysis.correlating import correlate, store_ratings
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.corpus.signature import checksum
from ncdb.inputs.options import USUAL_FORMS, Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Sample
from ncdb.inputs.sets import PublicSet
from ncdb.inputs.sources import Readable
from ncdb.methods.driver import Driver, draw_sample, rated_sample
from ncdb.methods.score_files import read_score_file
from ncdb.methods.unstored import UnstoredWork
from ncdb.progress import progress
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.rating_sets import NewRatings
from ncdb.warehouse.samples import merge_sample, stored_sample
from ncdb.warehouse.scores import MethodRecord, Scores, store_method

log = logging.getLogger(__name__)

COMPOUNDS_PER_STEP = 1024
NO_SCORE = "The method gives no score for this target."


@dataclass(frozen=True)
class SetRun:
    """The run that holds a set's sentences and every method's scores. Its rating set has the same name."""

    db: Path
    public: PublicSet
    run: str
    fingerprints: Mapping[str, str | None]
    """The fingerprint of each method that the run had when it was prepared."""

    @classmethod
    def prepare(
        cls, db: Path, public: PublicSet, folder: Path, mirror: str | None, max_sequences: int
    ) -> "SetRun":
        """Find the set's run, or else download the set into the folder, sample it, and store it."""
        size = {"corpus": max_sequences, "rated": Inputs.max_sequences, None: 0}[public.sentences]
        inputs = Inputs(language=public.language, max_sequences=size, **USUAL_FORMS)
        # Another release of ncdb may match other sentences.
        corpus = {"set": public.name, "version": public.version, "ncdb": version("ncdb")}
        signature = runs.run_signature(
            corpus, inputs, max_sequences=size, per_sentence=public.sentences == "rated"
        )
        if db.exists():
            with Warehouse.open(db, patiently=True) as warehouse:
                for stored in runs.stored_runs(warehouse):
                    if stored.signature == signature and stored.name in warehouse.names("rating_set"):
                        query = """
                            select method, fingerprint from stored_run_methods
                            inner join stored_methods using (method_id) where run = ?
                        """
                        return cls(db, public, stored.name, dict(warehouse.rows(query, stored.name)))
        log.info("Preparing %s in %s. %s %s", public.name, folder, public.credit, public.terms)
        file, text = public.fetch(folder, mirror), public.corpus(folder)
        ratings = read_ratings([file], inputs, has_corpus=bool(text))
        if text:
            sample = draw_sample(find_corpus([text], inputs), ratings.compounds, inputs)
        else:
            sample = rated_sample(ratings) if public.sentences else Sample.without_corpus(ratings.compounds)
        with updating(db) as warehouse:
            name = runs.BENCHMARK + public.name
            run = runs.open_run(
                warehouse,
                signature,
                inputs,
                "benchmark",
                name,
                revision=public.version,
                remarks=sample.remarks,
            )
            merge_sample(warehouse, run, sample)
            store_ratings(warehouse, NewRatings(ratings, chosen_name=run))
            correlate(warehouse, run, run, as_default=True)
        return cls(db, public, run, {})

    def open(self) -> Warehouse:
        return Warehouse.open(self.db, self.run, self.run, patiently=True)

    def sample(self) -> Sample:
        with self.open() as warehouse:
            sample = stored_sample(warehouse, self.run)
            rated = warehouse.column("select distinct target from ratings where rating_set = ?", self.run)
        # `score_words` is not told which targets are wanted, so the count of its requests must include all.
        return replace(sample, targets=tuple(rated)) if sample.has_corpus else sample

    def has(self, record: MethodRecord) -> bool:
        """Say whether the run has the scores of this very version of a method."""
        return bool(record.fingerprint) and self.fingerprints.get(record.method) == record.fingerprint

    def add(
        self, name: str, source: Readable, encoding: str, columns: Mapping[str, str], has_seen: bool
    ) -> dict[str, str]:
        """Store a score file, unless the run has it. Return the fingerprint of each method in it."""
        # A fingerprint starts with the number of methods in the file, to show if one has been replaced since.
        key = "@" + runs.digest([name, checksum(source), encoding, columns, has_seen])
        known = {method: own for method, own in self.fingerprints.items() if own and own.endswith(key)}
        if set(known.values()) == {f"{len(known)}{key}"}:
            return known
        with self.open() as warehouse:
            methods = read_score_file(warehouse, name, source, encoding, columns)
        fingerprint = f"{len(methods)}{key}"
        with updating(self.db) as warehouse:
            for record, scores in methods:
                store_method(
                    warehouse,
                    replace(record, fingerprint=fingerprint, reads_ratings=has_seen or record.reads_ratings),
                    scores,
                    self.run,
                )
        return {record.method: fingerprint for record, _ in methods}

    def score(self, driver: Driver, sample: Sample, is_default: bool) -> None:
        """Score the run's sample, and store the scores. Until then, each finished step is kept on disk."""
        driver.method.cache.survives_kill = True
        if sample.has_corpus:
            driver.score(sample)
            with driver.method.cache.kept_on_failure(), updating(self.db) as warehouse:
                driver.store(warehouse, self.run, sample, is_default)
            return
        # Without sentences there are no signals to keep, so the scores themselves are kept.
        unstored = UnstoredWork(self.db, [driver.record.fingerprint, self.run, self.public.version])
        known = unstored.signals() if driver.record.fingerprint else {}
        missing = [compound for compound in sample.compounds if compound.name not in known]
        with progress("Scoring", "compound", total=len(missing)) as bar:
            for start in range(0, len(missing), COMPOUNDS_PER_STEP):
                step = Sample.without_corpus(missing[start : start + COMPOUNDS_PER_STEP])
                values = driver.score(step).look_up([(name, None, None) for name in step.sequences])
                done = dict(zip(step.sequences, values.tolist(), strict=True))
                unstored.keep(done, None)
                known |= done
                bar.update(len(values))
        scores = Scores.of(list(known.values()), compound=list(known)).without_sentences()
        with updating(self.db) as warehouse:
            store_method(warehouse, driver.record, scores, self.run, is_default=is_default)
        unstored.forget(known)


def read_board(sets: Sequence[SetRun], reasons: Mapping[str, Mapping[str, str | None]]) -> pa.Table:
    """Return a row for each set, rated target and method. The methods are tested among themselves.

    For each method and set, `reasons` says why it could not run, or has None if it did.
    """
    rows = []
    with sets[0].open() as warehouse:
        query = """
            from leaderboard where run = rating_set and run in ?
            order by has_seen_ratings is true, coalesce(auc, rho) desc, method
        """
        board = warehouse.table(query, [one.run for one in sets])
        for one in sets:
            why = {method: own[one.public.name] for method, own in reasons.items()}
            stored = board.filter(pc.field("run") == one.run).to_pylist()
            tested = tested_among(warehouse, stored, [method for method in why if not why[method]])
            query = "select distinct level, target from rated_items where rating_set = ? order by all"
            for level, target in warehouse.rows(query, one.run):
                found = {row["method"]: row for row in tested if row["target"] == target}
                for method in found | why:
                    row = found.get(method) or {"method": method, "target": target, "level": level}
                    if method not in found:
                        row["reason"] = why[method] or NO_SCORE
                    elif row["rho"] is None:
                        row["reason"] = "The method's scores are too few or all the same."
                    rows.append(row | {"rating_set": one.public.name})
    return pa.Table.from_pylist(rows, board.drop_columns("run").schema.append(pa.field("reason", "string")))
