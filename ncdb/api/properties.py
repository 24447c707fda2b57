"""`ncdb.properties`."""

import logging
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import CORPUS, Db, public
from ncdb.api.text import corpus_files, provisional_inputs
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.properties import from_corpus, from_table, from_wordnet, store_properties
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import CorpusOptions, TableOptions
from ncdb.inputs.sources import Sources, as_readables
from ncdb.inputs.text import counted, list_some
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.samples import language_of_run, stored_compounds
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)

_TABLE = (
    "Read the values from these tables. "
    "Each has a column head (or word), and any of frequency, productivity and ambiguity."
)


@public(CorpusOptions, TableOptions, without=["group_by"])
def properties(
    *,
    table: Annotated[Sources | None, Option(_TABLE, "FILE", is_repeatable=True)] = None,
    corpus: Annotated[Sources | None, CORPUS] = None,
    db: Db = DEFAULT_PATH,
    run: Annotated[str | None, Option("Use this run's heads. The default is the latest run.", "NAME")] = None,
    **options: Any,
) -> pa.Table:
    """Store the frequency, productivity and ambiguity of a run's heads. Return their bands.

        ncdb.properties(table=data_frame, db="study.duckdb")

    `table` and `corpus` may be data frames instead of files. `ncdb properties --help` describes the keywords.
    """
    tables, text = as_readables(table, "table"), corpus_files(corpus)
    with Warehouse.open(db, run) as warehouse:
        name, stored = warehouse.run, warehouse.column("select feature from head_properties where run = $run")
        if name is None:
            raise NcdbError(f"{db} has no run, and so no heads. Make one with `ncdb load`.")
        compounds = stored_compounds(warehouse, name)
        language = options["language"] or language_of_run(warehouse, name)
    heads, inputs = (
        {compound.head for compound in compounds},
        provisional_inputs(options | {"language": language}),
    )

    # Tables are read first, so that a mistake in one is reported before the slow counting.
    given = [found for source in tables for found in from_table(source, heads, inputs)]
    in_corpus = from_corpus(find_corpus(text, inputs), compounds) if text else []
    features = {found.feature: found for found in in_corpus + given}
    if not features or "ambiguity" not in [*features, *stored]:
        try:
            features["ambiguity"] = from_wordnet(heads, language)
        except NcdbError as error:
            if not features:
                raise
            log.warning("Ambiguity is left out. %s", error)
    for found in features.values():
        lacking = sorted(heads - found.values.keys())
        left_out = (
            f" These heads have no value, and so are in no band: {list_some(lacking)}." if lacking else ""
        )
        log.info(
            "Took the %s of %s from %s.%s",
            found.feature,
            counted(len(found.values), "head"),
            found.source,
            left_out,
        )

    with updating(db) as warehouse:
        warehouse.select(name)
        store_properties(warehouse, name, features.values())
        return warehouse.table(read_sql("splits"))
