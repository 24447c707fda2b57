"""Options that several commands share."""

import argparse
from pathlib import Path

from ncdb.encode.models import DEVICES
from ncdb.warehouse.connection import DEFAULT_PATH


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {2**31 - 1:,}")
    return int(text)


def visible_name(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is not a name: it is blank or has control characters")
    return text


def add_device_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="default: a GPU if there is one")


def add_db_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--db", type=Path, default=DEFAULT_PATH, metavar="FILE", help="the warehouse (default: %(default)s)"
    )


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    """The run and rating set for `ncdb.warehouse.runs.select_run`."""
    parser.add_argument("--run", metavar="NAME", help="the run to look at (default: the latest)")
    parser.add_argument(
        "--rating-set",
        metavar="NAME",
        help="the ratings to compare with (default: those loaded with the run)",
    )
