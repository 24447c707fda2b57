"""Test whether two methods, settings or runs differ by more than noise: a paired bootstrap over compounds.

  ncdb compare idea paper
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
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, compare)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_result(call_with_flags(compare, args), args.format, args.out)
