"""Store the frequency, productivity and ambiguity of a run's heads, to analyse its results by them.

  ncdb properties                              Look up ambiguity in WordNet.
  ncdb properties --corpus wikipedia.txt.gz    Count frequency and productivity in running text too.
  ncdb properties --table frequencies.tsv      Read any of the three from a table of heads.

The command needs a run: a sample and its scores, which `ncdb load` stores in the warehouse, ncdb's
DuckDB file. A head's productivity is the number of compounds that it forms, and its ambiguity is
its number of senses. Values from a table override counted ones.

For each property, the command prints a low, a mid and a high band of compounds, as in Table 8 of
Miletić and Schulte im Walde. `ncdb query bands` then gives the correlations within each band.
"""

import argparse

from ncdb.api.properties import properties
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, properties)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_result(call_with_flags(properties, args), args.format, args.out)
