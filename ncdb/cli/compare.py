"""Test whether two methods, settings or runs differ by more than noise: a paired bootstrap over compounds.

  ncdb compare idea paper
  ncdb compare best layers=9-12
  ncdb compare bert roberta
  ncdb compare bert:layers=1 roberta:idea
  ncdb compare 2000 1900 --groups
  ncdb compare --groups

A run's name, or "grid", stands for its held-out best setting: chosen on half of the compounds, scored on the
rest. A setting is "best", or its changes from the best (layers, pooling, min_length, n_sequences, estimate,
aggregation), or all six values. Put RUN: before a method or setting for another run than --run.
"""

import argparse

from ncdb.api.compare import compare
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, is_for_people, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, compare)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    result = call_with_flags(compare, args)
    if is_for_people(args) and not args.groups:
        # Each measure's figures stand beside the difference, and that difference is not shown twice.
        measures = result["measure"].unique().to_pylist()
        figures = [f"{side}_{measure}" for measure in measures for side in ("first", "second")]
        hidden = ("first_", "second_", *(f"{one}_{part}" for one in measures for part in ("difference", "p")))
        others = [
            name
            for name in result.column_names[3:]
            if not name.startswith(hidden) and result[name].null_count < len(result)
        ]
        result = result.select(["target", "first", "second", *figures, *others])
    write_result(result, args.format, args.out)
