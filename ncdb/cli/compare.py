"""Test whether two methods, settings or runs differ by more than chance in how well they fit ratings.

  ncdb compare idea paper                       Compare two methods.
  ncdb compare best layers=9-12                 Compare two settings.
  ncdb compare bert roberta                     Compare two runs.
  ncdb compare bert:layers=1 roberta:idea       Compare a setting and a method of different runs.
  ncdb compare 2000 1900 --groups               Compare the scores of two groups.
  ncdb compare --groups                         Test for trends over all groups.

The command reads the warehouse, the DuckDB file that `ncdb load` and `ncdb methods` fill. It tests
methods, settings and runs with a paired bootstrap over the compounds of a rating set, which is a
stored file of ratings.

A run is one stored sample of a corpus with one model. Its name stands for its method grid, which
chooses the best setting on half of the compounds, and is tested on the other half.

A setting is one way to get a score from the model's layers. Write "best", or what to change in the
best one (layers, pooling, min_length, n_sequences, estimate or aggregation), or all six values. To
take a method or a setting from another run than --run, put that run's name and a colon before it.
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
