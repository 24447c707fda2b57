"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ncdb.encode.models import DEVICES
from ncdb.errors import NcdbError
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.runs import require_name


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {2**31 - 1:,}")
    return int(text)


def as_argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A public function's own check of a keyword, so that a bad flag is a wrong option."""

    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except NcdbError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_argument


visible_name = as_argument_type(require_name)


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
