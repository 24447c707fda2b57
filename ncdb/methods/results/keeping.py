"""Keeps what `ncdb score --db` has read, as a run without a grid."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from ncdb.evaluation.stored import changing
from ncdb.grid.load import evaluation, identity
from ncdb.inputs.records import Compound, Sample
from ncdb.methods.base import Method, Signals
from ncdb.methods.results.storing import store_scores, store_signals
from ncdb.warehouse.runs import forget_model_scores, run_names
from ncdb.warehouse.samples import insert_run, insert_sample, now
from ncdb.warehouse.views import show_other_columns

log = logging.getLogger(__name__)

_SAMPLE_TABLES = ("compounds", "sequences", "groups", "signals", "method_vectors")


def keep_scores(
    db: Path,
    signature: Mapping[str, Any],
    compounds: Sequence[Compound],
    sample: Sample,
    method: Method,
    signals: Signals,
) -> None:
    """`signals` has a row for each compound's sequences in turn. Calls with one signature share a run."""
    items = [(compound.name, item.id) for compound in compounds for item in sample.sequences[compound.name]]
    with changing(db) as connection:
        run = _find_or_make_run(connection, signature, method, sample)
        if changed := _changed_compounds(connection, run, compounds, sample):
            for table in _SAMPLE_TABLES:
                names = [compound.name for compound in changed]
                connection.execute(
                    f"delete from stored_{table} where run = ? and compound in ?", [run, names]
                )
            insert_sample(connection, run, changed, sample, lambda _: 0)
            forget_model_scores(connection, run)
            show_other_columns(connection)
        store_signals(connection, run, method.reader.key, items, signals)
        store_scores(connection, run, method, is_default=True)
        for rating_set in evaluation.rating_sets_covered(connection, run):
            evaluation.evaluate(connection, run, rating_set, as_default=False)
    log.info('Kept in %s as run "%s": see the view method_scores.', db, run)


def _find_or_make_run(
    connection: duckdb.DuckDBPyConnection, signature: Mapping[str, Any], method: Method, sample: Sample
) -> str:
    if stored := identity.find_run(connection, None, signature, ()):
        connection.execute("update stored_runs set loaded_at = ? where run = ?", [now(), stored.name])
        return stored.name
    run = identity.unused_name("scores", run_names(connection))
    insert_run(
        connection,
        run=run,
        model=" + ".join(method.reader.models),
        revision=method.reader.key,
        has_cls=False,
        has_vectors=False,
        max_sequences=signature["max_sequences"],
        seed=signature["seed"],
        group_by=signature["corpus"].get("group_by"),
        remarks=sample.notes,
        signature=json.dumps(signature, sort_keys=True),
    )
    return run


def _changed_compounds(
    connection: duckdb.DuckDBPyConnection, run: str, compounds: Sequence[Compound], sample: Sample
) -> list[Compound]:
    query = """
        select compound, modifier, head, coalesce(list(sequence order by position) filter (position > 0), [])
        from stored_compounds left join stored_sequences using (run, compound) where run = ? group by all
    """
    stored = {Compound(*row[:3]): row[3] for row in connection.execute(query, [run]).fetchall()}
    return [item for item in compounds if stored.get(item) != [one.id for one in sample.sequences[item.name]]]
