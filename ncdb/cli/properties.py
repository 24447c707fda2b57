"""Store the frequency, productivity and ambiguity of a run's heads, and correlate within their bands.

  ncdb properties                            ambiguity, from WordNet
  ncdb properties --corpus wikipedia.txt.gz  frequency and productivity too, counted in running text
  ncdb properties --table frequencies.tsv    any of the three, from a table with a row for each head

A table's values go before counted ones. It prints the bands, as in the paper's Table 8.
"""

import argparse
import logging
from pathlib import Path

from ncdb.cli.input_options import add_column_option, add_corpus_options, columns_from, corpus_from
from ncdb.cli.options import add_db_option
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.evaluation.stored import changing
from ncdb.grid.analysis import properties
from ncdb.inputs.text import list_some
from ncdb.warehouse.connection import connect
from ncdb.warehouse.runs import select_run
from ncdb.warehouse.sql import fetch_table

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
    add_column_option(parser)
    parser.add_argument("--run", metavar="NAME", help="the run whose heads these are (default: the latest)")
    add_corpus_options(parser, required=False)
    add_output_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    with connect(args.db) as connection:
        select_run(connection, args.run)
        [(name, stored)] = connection.execute(
            "select selected_run(), list(distinct feature) from head_properties where run = selected_run()"
        ).fetchall()
        if name is None:
            raise NcdbError(f"{args.db} has no run, and so no heads. Make one with `ncdb load`.")
        compounds = properties.run_compounds(connection, name)
    heads = {compound.head for compound in compounds}

    # Tables are read first, so that a mistake in one does not cost the counting.
    given = [
        found
        for path in args.table
        for found in properties.from_table(path, heads, columns_from(args), args.encoding)
    ]
    counted = properties.from_corpus(corpus_from(args), compounds) if args.corpus else []
    features = {found.feature: found for found in counted + given}
    if not features or "ambiguity" not in [*features, *(stored or [])]:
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

    with changing(args.db) as connection:
        select_run(connection, name)
        properties.store_properties(connection, name, list(features.values()))
        bands = fetch_table(connection, "splits")
    write_result(bands, args.format, args.out)
