"""Add the methods of `ncdb score` to a stored run, and compare them with the paper's setting.

  ncdb methods
  ncdb query "select * from method_scores where compound = 'flea market'"

The first call encodes the run's sentences with the methods' own two small models.
"""

import argparse
import logging

from ncdb.cli.options import add_db_option, add_device_option, add_selection_options
from ncdb.cli.output import add_output_options, write_result
from ncdb.study.scoring.comparison import compare_methods
from ncdb.study.scoring.stored import add_methods
from ncdb.warehouse.connection import connect_patiently
from ncdb.warehouse.runs import require_selected_run, select_run

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_db_option(parser)
    add_selection_options(parser)
    add_device_option(parser)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    with connect_patiently(args.db) as connection:
        select_run(connection, args.run, args.rating_set)
        name = require_selected_run(connection, args.db)
    add_methods(args.db, name, args.device)
    with connect_patiently(args.db) as connection:
        select_run(connection, name, args.rating_set)
        comparison = compare_methods(connection)
    if not len(comparison):
        log.info('Run "%s" has no rated compounds to compare on. Its scores are in method_scores.', name)
    elif any(comparison["n_fitted_on"].to_pylist()):
        log.info("fitted has seen public ratings of some of these compounds (n_fitted_on), which favours it.")
    write_result(comparison, args.format, args.out)
