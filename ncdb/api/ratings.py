"""`ncdb.ratings`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import Db, NewRatingSetName, public
from ncdb.api.removal import is_removing, remove_set
from ncdb.api.text import provisional_inputs
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.correlating import correlate, store_ratings
from ncdb.grid.load.summary import best_settings
from ncdb.inputs.options import TableOptions
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.inputs.sources import Sources, as_readables
from ncdb.inputs.text import counted
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.rating_sets import NewRatings, runs_covering, scored_compounds
from ncdb.warehouse.sql import read_sql

summary_log = logging.getLogger("ncdb.summary")


@public(TableOptions, "head_first", "language")
def ratings(
    files: Annotated[
        Sources | None,
        Option(
            "Read the ratings from these files, which are combined.", "FILE", flag="files", is_repeatable=True
        ),
    ] = None,
    *,
    db: Db = DEFAULT_PATH,
    rating_set: NewRatingSetName = None,
    run: Annotated[
        str | None,
        Option("Correlate only this run. The default is every run that has some of the compounds.", "NAME"),
    ] = None,
    remove: Annotated[str | None, Option("Delete this rating set and its correlations.", "NAME")] = None,
    **options: Any,
) -> pa.Table:
    """Store a rating set and correlate the runs with it. Return each run's best setting for each target.

        ncdb.ratings(data_frame, rating_set="mine", db="study.duckdb")

    The ratings may be files or data frames. `ncdb ratings --help` describes the keywords.
    """
    sources, known = as_readables(files, "ratings"), []
    if is_removing(remove, sources):
        remove_set(Path(db), "rating_set", remove)
        with Warehouse.open(db, patiently=True) as warehouse:
            return warehouse.table(read_sql("grid/rating_set_summary"), rating_set=remove, runs=[])
    if run or Path(db).exists():
        with Warehouse.open(db, run, patiently=True) as warehouse:
            known = scored_compounds(warehouse, run)
    rated = require_ratings(read_ratings(sources, provisional_inputs(options), known=known), sources[0])
    with updating(db) as warehouse:
        name = store_ratings(warehouse, NewRatings(rated, sources, rating_set))
        lines = [f'Rating set "{name}": {counted(len(rated.compounds), "compound")}.', *rated.notes]
        runs = [run] if run else runs_covering(warehouse, name)
        for run in runs:
            correlate(warehouse, run, name)
            lines += [f'Run "{run}":', *best_settings(warehouse, run, name)]
        best = warehouse.table(read_sql("grid/rating_set_summary"), rating_set=name, runs=runs)
    if not runs:
        language = ["--language", options["language"]] if options["language"] else []
        flags = shlex.join(["--rating-set", name, *language])
        words = "" if rated.sentences else f" `ncdb methods {flags}` scores them from their words alone."
        lines.append(f"No run has any of these compounds yet. `ncdb load` makes one.{words}")
    summary_log.info("%s", "\n".join(lines))
    return best
