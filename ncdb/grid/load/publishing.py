"""Moves a finished run from its staging file into the warehouse."""

import logging
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.grid.load.plan import Plan, find_run
from ncdb.grid.load.staging import VECTORS_REMOVED, staging_path
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import attach
from ncdb.warehouse.runs import unused_name
from ncdb.warehouse.scores import mark_outdated

log = logging.getLogger(__name__)

_STAGED_TABLES = ("runs", "compounds", "sequences", "groups", "pieces", "cosines", "scores")
# A run only gains sentences, so the other methods' work on the earlier ones still holds.
_KEPT_TABLES = ("stored_signals", "stored_method_vectors", "stored_run_methods")


def publish(warehouse: Warehouse, plan: Plan) -> tuple[str, list[str]]:
    """Copy the staged run, within the caller's transaction. Return its name and its earlier rating sets."""
    # The run is looked up again, since another load may have taken the name meanwhile.
    stored = find_run(warehouse, plan.request.run, plan.signature, plan.compounds)
    default_name = unused_name(Path(plan.spec.model).resolve().name, warehouse.names("run"))
    run = stored.name if stored else plan.request.run or default_name
    earlier_sets = warehouse.column("select rating_set from stored_evaluations where run = ?", run)
    copy_run(warehouse, staging_path(plan), run)
    if plan.keep_vectors:
        copy_vectors(warehouse, run)
    return run, earlier_sets


def copy_run(warehouse: Warehouse, staging_file: Path, run: str) -> None:
    attach(warehouse.connection, staging_file, "staging", write=False)
    query = """
        select method from stored_run_methods inner join stored_methods using (method_id)
        where run = $1 and kind != 'grid'
            and (select count(*) from staging.stored_sequences)
                > (select count(*) from stored_sequences where run = $1)
        order by all
    """
    if methods := warehouse.column(query, run):
        log.info(
            "These methods keep their scores of the run's earlier sample: %s. "
            "`ncdb methods` updates ncdb's own methods. To update one of yours, remove it and add it again.",
            ", ".join(methods),
        )
    mark_outdated(warehouse, run)
    warehouse.delete(_KEPT_TABLES, run=run)
    for table in _STAGED_TABLES:
        query = f"insert into stored_{table} by name select * replace (? as run) from staging.stored_{table}"
        warehouse.execute(query, run)


def copy_vectors(warehouse: Warehouse, run: str) -> None:
    """Copy the run's vectors, except those that the warehouse holds for another run."""
    query = """
        select distinct vector_key from stored_sequences
        anti join stored_vectors using (vector_key) where run = ?
    """
    with warehouse.registered(lacking=warehouse.table(query, run)):
        if warehouse.rows("from lacking anti join staging.stored_vectors using (vector_key) limit 1"):
            raise NcdbError(VECTORS_REMOVED)
        warehouse.execute(
            "insert into stored_vectors from staging.stored_vectors semi join lacking using (vector_key)"
        )
