"""List the noun compounds of a corpus, in English, German, French or Portuguese.

  ncdb find --corpus news/ --score --out idioms.xlsx
  ncdb find --corpus news/ --score --top 200 --out idioms.html
  ncdb find --corpus zeitung.csv --language de > list.tsv

The result serves as --compounds for other commands.
"""

import argparse
import sys

from ncdb.api.find import find
from ncdb.cli import input_options
from ncdb.cli.evidence import add_explain_option, add_method_options, write_evidence
from ncdb.cli.options import add_device_option, positive_integer
from ncdb.cli.output import add_output_options, is_for_people, wants_page, write_result
from ncdb.finding.candidates import MIN_COUNT
from ncdb.finding.ranking import N_SCORED, N_SENTENCES

_ON_SCREEN = ("compound", "modifier", "head", "count", "log_likelihood", "n_sentences", "compound_score")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-count",
        type=positive_integer,
        default=MIN_COUNT,
        metavar="N",
        help="the fewest uses of a compound (default: %(default)s)",
    )
    parser.add_argument(
        "--top",
        type=positive_integer,
        metavar="N",
        help=f"only the N most strongly associated (default: all, or {N_SCORED} with --score)",
    )
    parser.add_argument("--score", action="store_true", help="score them, and list the least literal first")
    add_explain_option(parser)
    add_method_options(parser)
    add_device_option(parser)
    add_output_options(parser)
    input_options.add_corpus_options(parser)
    input_options.add_sampling_options(parser)
    parser.set_defaults(max_sequences=N_SENTENCES)


def run(args: argparse.Namespace) -> None:
    args.explain |= args.score and wants_page(args)
    found = find(**input_options.keywords_from(args, "format", "out"))
    is_on_screen = not args.out and sys.stdout.isatty()
    if not is_for_people(args):
        write_result(found, args.format, args.out)
    elif wants_page(args) or (is_on_screen and args.explain):
        write_evidence(found, args)
    elif is_on_screen:
        write_result(found.select([name for name in found.column_names if name in _ON_SCREEN]))
    else:
        # Anywhere but on a screen, the list must be whole and fit to be read back.
        write_result(found, "tsv", args.out)
