"""List the noun compounds of a corpus, in English, German, French or Portuguese.

  ncdb find --corpus news/ --top 50
  ncdb find --corpus zeitung.csv --language de > list.tsv

The result serves as --compounds for other commands.
"""

import argparse
import sys

from ncdb.api.find import find
from ncdb.cli import input_options
from ncdb.cli.options import positive_integer
from ncdb.cli.output import add_output_options, write_result
from ncdb.reporting.output import choose_format
from ncdb.study.finding.candidates import MIN_COUNT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-count",
        type=positive_integer,
        default=MIN_COUNT,
        metavar="N",
        help="the fewest uses of a compound (default: %(default)s)",
    )
    parser.add_argument(
        "--top", type=positive_integer, metavar="N", help="only the N most strongly associated (default: all)"
    )
    add_output_options(parser)
    input_options.add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    found = find(**input_options.keywords_from(args, "format", "out"))
    output_format = choose_format(args.format, args.out)
    # A table is for a terminal. Anywhere else, the list must be whole and fit to be read back.
    if output_format == "table" and (args.out or not sys.stdout.isatty()):
        output_format = "tsv"
    write_result(found, output_format, args.out)
