"""The options that say where a result goes."""

import argparse
from pathlib import Path

from ncdb.api.keywords import FORMAT_HELP
from ncdb.api.outputs import wants_page
from ncdb.reporting.output import FORMATS, choose_format, write_result

__all__ = ["add_output_options", "is_for_people", "write_result"]


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help=FORMAT_HELP)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="Write the result to this file instead of printing it."
    )


def is_for_people(args: argparse.Namespace) -> bool:
    return wants_page(args) or choose_format(args.format, args.out) == "table"
