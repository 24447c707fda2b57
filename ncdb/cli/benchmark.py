"""Test methods on the public sets of ratings, and print one table of the results.

  ncdb benchmark
  ncdb benchmark en280 fr180 --add mine=scores/ --method mine.json --out table.tex

A public set is one of the nine data sets of `ncdb download`. Any that are missing are downloaded.
Two baselines are added unless --method names one of ncdb's own methods: multilingual, the default
method, and paper, the best setting of Miletić and Schulte im Walde. The work is kept in the
warehouse, ncdb's DuckDB file, so a second call computes only what is new.
"""

import argparse

from ncdb.api.benchmark import benchmark
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.inputs.sets import SETS
from ncdb.reporting.benchmark import write_benchmark
from ncdb.reporting.output import BENCHMARK_FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sets",
        nargs="*",
        metavar="SET",
        help=f"Use these public sets: {', '.join(SETS)}. The default is all of them.",
    )
    add_flags_of(parser, benchmark)
    parser.set_defaults(formats=BENCHMARK_FORMATS)


def run(args: argparse.Namespace) -> None:
    board = call_with_flags(benchmark, args)
    if not args.out:
        write_benchmark(board, args.format)
