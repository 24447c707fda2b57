"""Store the frequency, productivity and ambiguity of a run's heads, and correlate within their bands.

  ncdb properties                            ambiguity, from WordNet
  ncdb properties --corpus wikipedia.txt.gz  frequency and productivity too, counted in running text
  ncdb properties --table frequencies.tsv    any of the three, from a table with a row for each head

A table's values override counted ones. It prints the bands, as in the paper's Table 8.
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
