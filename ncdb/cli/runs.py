"""List the runs in the warehouse, delete one, or free disk space.

  ncdb runs
  ncdb runs --drop-vectors bert-base-uncased
  ncdb runs --remove bert-base-uncased

The warehouse is the DuckDB file in which ncdb stores its work. A run is one stored sample of a
corpus with one model, and its scores. `ncdb load` and `ncdb score --db` make runs.
"""

import argparse

from ncdb.api.runs import runs
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, runs)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    write_result(call_with_flags(runs, args), args.format, args.out)
