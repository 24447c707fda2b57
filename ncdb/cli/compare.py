"""Test whether two methods, settings or runs differ by more than noise: a paired bootstrap over compounds.

  ncdb compare idea fitted
  ncdb compare best layers=9-12
  ncdb compare bert roberta
  ncdb compare bert:layers=1 roberta:idea
  ncdb compare 2000 1900 --groups

A run's name, or "grid", stands for its held-out best setting: chosen on half of the compounds, scored on the
rest. A setting is "best", or its changes from the best (layers, pooling, min_length, n_sequences, estimate,
aggregation), or all six values. Put RUN: before a method or setting for another run than --run.
"""

import argparse

from ncdb.api.compare import compare
from ncdb.cli.input_options import keywords_from
from ncdb.cli.options import add_db_option, add_selection_options
from ncdb.cli.output import add_output_options, write_result
from ncdb.inputs.records import TARGETS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="FIRST", help="a method, a setting or a run")
    parser.add_argument("second", metavar="SECOND", help="another; the difference is FIRST less SECOND")
    parser.add_argument("--target", choices=TARGETS, help="default: all that are rated")
    parser.add_argument(
        "--groups", action="store_true", help="they are groups: compare each compound's scores"
    )
    parser.add_argument("--method", metavar="NAME", help="with --groups (default: that of `ncdb score`)")
    add_selection_options(parser)
    add_output_options(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    write_result(compare(**keywords_from(args, "format", "out")), args.format, args.out)
