"""Run methods over the public sets of ratings, and print one table.

  ncdb benchmark
  ncdb benchmark en280 fr180 --add mine=scores/ --method mine.json --out table.tex

The baselines, multilingual and paper, are added unless --method names one of ncdb's own methods. The command
downloads what it lacks and keeps its work in the warehouse, so another call computes only what is new.
"""

import argparse

from ncdb.api.benchmark import benchmark
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.inputs.sets import SETS
from ncdb.reporting.benchmark import write_benchmark
from ncdb.reporting.output import BENCHMARK_FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{', '.join(SETS)} (default: all)")
    add_flags_of(parser, benchmark)
    parser.set_defaults(formats=BENCHMARK_FORMATS)


def run(args: argparse.Namespace) -> None:
    board = call_with_flags(benchmark, args)
    if not args.out:
        write_benchmark(board, args.format)
