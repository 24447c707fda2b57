"""Moves a finished run from its staging file into the warehouse."""

import logging
from pathlib import Path

import duckdb

from ncdb.errors import NcdbError
from ncdb.grid.load import identity
from ncdb.grid.load.plan import Plan
from ncdb.grid.load.staging import VECTORS_REMOVED
from ncdb.warehouse.connection import attach
from ncdb.warehouse.runs import delete_rows_of, forget_model_scores, run_names
from ncdb.warehouse.views import show_other_columns

log = logging.getLogger(__name__)

_STAGED_TABLES = ("runs", "compounds", "sequences", "groups", "pieces", "cosines", "scores")
# A run only gains sequences, so what was read of the others still holds. So does what its user added.
_OUTLASTING = ("stored_signals", "stored_method_vectors", "stored_methods", "stored_method_scores")


def publish(
    warehouse: duckdb.DuckDBPyConnection, staging_file: Path, plan: Plan, name: str | None
) -> tuple[str, list[str]]:
    """Within the caller's transaction. Returns the run's name, and the rating sets that it had before."""
    # Asked again, since another load may have taken the name meanwhile.
    stored = identity.find_run(warehouse, name, plan.signature, plan.compounds)
    run = stored.name if stored else name or identity.name_after_model(plan.spec.model, run_names(warehouse))
    query = "select rating_set from stored_evaluations where run = ?"
    earlier_sets = [rating_set for (rating_set,) in warehouse.execute(query, [run]).fetchall()]
    copy_run(warehouse, staging_file, run)
    if plan.keep_vectors:
        copy_vectors(warehouse, run)
    return run, earlier_sets


def copy_run(warehouse: duckdb.DuckDBPyConnection, staging_file: Path, run: str) -> None:
    attach(warehouse, staging_file, "staging", write=False)
    for method, kind in warehouse.execute(
        "select method, kind from stored_methods where run = ?", [run]
    ).fetchall():
        advice = (
            "`ncdb methods` scores it anew"
            if kind == "model"
            else "it keeps its scores of the smaller sample"
        )
        log.info('The run has changed under the method "%s": %s.', method, advice)
    forget_model_scores(warehouse, run)
    delete_rows_of(warehouse, _OUTLASTING, run=run)
    for table in _STAGED_TABLES:
        warehouse.execute(
            f"insert into stored_{table} by name select * replace (? as run) from staging.stored_{table}",
            [run],
        )
    show_other_columns(warehouse)


def copy_vectors(warehouse: duckdb.DuckDBPyConnection, run: str) -> None:
    lacking = warehouse.sql(
        "select distinct vector_key from stored_sequences anti join stored_vectors using (vector_key) "
        "where run = ?",
        params=[run],
    ).to_arrow_table()
    warehouse.register("lacking", lacking)
    unstaged = "select 1 from lacking anti join staging.stored_vectors using (vector_key) limit 1"
    if warehouse.execute(unstaged).fetchall():
        raise NcdbError(VECTORS_REMOVED)
    warehouse.execute(
        "insert into stored_vectors select * from staging.stored_vectors semi join lacking using (vector_key)"
    )
