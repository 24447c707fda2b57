"""Test whether two settings or runs differ by more than noise: a paired bootstrap over their compounds.

  ncdb compare best layers=9-12
  ncdb compare "1-1 avg 3 10 comb-cont token" "1-1 avg 3 10 mult-cont token"
  ncdb compare bert roberta
  ncdb compare bert:layers=1 roberta:layers=2

A run's name stands for its held-out best setting: chosen on half of the compounds, scored on the rest.
A setting is "best", or its changes from the best (layers, pooling, min_length, n_sequences, estimate,
aggregation), or all six values. Put RUN: before it for another run than --run.
"""

import argparse
import logging

from ncdb.cli.options import add_db_option, add_selection_options
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.study.analysis.comparison import compare, correlated_targets, parse_contestant
from ncdb.warehouse.connection import connect
from ncdb.warehouse.runs import require_selected_run, select_run

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="FIRST", help="a run or a setting")
    parser.add_argument("second", metavar="SECOND", help="another; the difference is FIRST less SECOND")
    parser.add_argument(
        "--target", choices=["compound", "head", "modifier"], help="default: all that are rated"
    )
    add_selection_options(parser)
    add_output_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    with connect(args.db) as connection:
        select_run(connection, args.run, args.rating_set)
        default_run = require_selected_run(connection, args.db)
        first, second = (
            parse_contestant(connection, text, default_run) for text in (args.first, args.second)
        )
        select_run(connection, first.run)
        [(rating_set,)] = connection.execute("select selected_rating_set()").fetchall()
        targets = [args.target] if args.target else ["compound", "head", "modifier"]
        for name in dict.fromkeys([first.run, second.run]):
            correlated = correlated_targets(connection, name, rating_set)
            if not (targets := [target for target in targets if target in correlated]):
                raise NcdbError(
                    f'Run "{name}" has no correlations with the {args.target or "type-level"} ratings of '
                    f'"{rating_set}". Score it against ratings with `ncdb ratings`, or choose --rating-set.'
                )
        result = compare(connection, first, second, rating_set, targets)
        query = "select run, note from stored_runs where run in (?, ?) and note is not null"
        for note in connection.execute(query, [first.run, second.run]).fetchall():
            log.info('Run "%s": %s', *note)
    log.info('Against the ratings "%s". low and high bound the difference (95%%).', rating_set)
    if first.is_chosen_on_the_ratings or second.is_chosen_on_the_ratings:
        log.info("The best setting was chosen on these same compounds, which favours it.")
    if result["p_value"].null_count:
        log.warning("A test needs %d rated compounds that both score, with scores that vary.", MIN_COMPOUNDS)
    write_result(result, args.format, args.out)
