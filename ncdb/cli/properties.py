"""Store the frequency, productivity and ambiguity of a run's heads, and correlate within their bands.

  ncdb properties                            ambiguity, from WordNet
  ncdb properties --corpus wikipedia.txt.gz  frequency and productivity too, counted in running text
  ncdb properties --table frequencies.tsv    any of the three, from a table with a row for each head

A table's values override counted ones. It prints the bands, as in the paper's Table 8.
"""

import argparse
import logging
from pathlib import Path

from ncdb.api.keywords import input_parameters
from ncdb.cli.flags import DB, OPTIONAL_CORPUS, add_flags, inputs_from
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis import properties
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import CorpusOptions, TableOptions
from ncdb.inputs.text import list_some
from ncdb.warehouse import Warehouse
from ncdb.warehouse.samples import language_of_run, stored_compounds
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--table",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="with the columns head (or word) and any of frequency, productivity and ambiguity",
    )
    parser.add_argument("--run", metavar="NAME", help="the run whose heads these are (default: the latest)")
    add_flags(parser, OPTIONAL_CORPUS, *input_parameters(CorpusOptions, TableOptions, without=["group_by"]))
    add_output_options(parser)
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    with Warehouse.open(args.db, args.run) as warehouse:
        name, stored = warehouse.run, warehouse.column("select feature from head_properties where run = $run")
        if name is None:
            raise NcdbError(f"{args.db} has no run, and so no heads. Make one with `ncdb load`.")
        compounds = stored_compounds(warehouse, name)
        args.language = args.language or language_of_run(warehouse, name)
    heads, inputs = {compound.head for compound in compounds}, inputs_from(args)

    # Tables are read first, so that a mistake in one is reported before the slow counting.
    given = [found for path in args.table for found in properties.from_table(path, heads, inputs)]
    counted = properties.from_corpus(find_corpus(args.corpus, inputs), compounds) if args.corpus else []
    features = {found.feature: found for found in counted + given}
    if not features or "ambiguity" not in [*features, *stored]:
        try:
            features["ambiguity"] = properties.from_wordnet(heads, args.language)
        except NcdbError as error:
            if not features:
                raise
            log.warning("No ambiguity: %s", error)
    for found in features.values():
        lacking = sorted(heads - found.values.keys())
        left_out = f" No value, and so no band, for {list_some(lacking)}." if lacking else ""
        log.info(
            "%s of %d heads: %s.%s", found.feature.capitalize(), len(found.values), found.source, left_out
        )

    with updating(args.db) as warehouse:
        warehouse.select(name)
        properties.store_properties(warehouse, name, features.values())
        bands = warehouse.table(read_sql("splits"))
    write_result(bands, args.format, args.out)
