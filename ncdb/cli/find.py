"""List the noun compounds of a corpus. With --score, list the least literal ones first.

  ncdb find --corpus news/ --score --out idioms.xlsx
  ncdb find --corpus news/ --score --top 200 --out idioms.html
  ncdb find --corpus zeitung.csv --language de --out list.tsv

The corpus may be in English, German, French, Portuguese, Italian, Spanish or Dutch. You can give
the result to other commands as --compounds. --out also takes a name that ends in .html for a page,
or with --score in .pdf, .svg or .png for a chart.
"""

import argparse
import sys

from ncdb.api.find import find
from ncdb.api.outputs import needs_evidence, save, wants_figure, wants_page
from ncdb.cli.evidence import write_evidence
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, is_for_people, write_result

_ON_SCREEN = ("compound", "modifier", "head", "count", "log_likelihood", "n_sentences", "compound_score")


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, find)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    args.explain |= needs_evidence(args)
    found = call_with_flags(find, args)
    if wants_figure(args):
        save(found, args)
        args.out = None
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
