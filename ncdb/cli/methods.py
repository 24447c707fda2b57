"""Add methods to the warehouse, and print its leaderboard: every method against the ratings.

  ncdb methods
  ncdb methods --add mine=mine.csv --add idea=idea.sql
  ncdb methods --remove idea

A file has the columns of `ncdb evaluate`, and SQL returns them: sql/my_method.sql is one to copy. The first
call also reads the run's sentences with the models of `ncdb score`.
"""

import argparse
from pathlib import Path

from ncdb.api.leaderboard import leaderboard
from ncdb.cli import input_options
from ncdb.cli.leaderboards import write_leaderboard
from ncdb.cli.options import add_db_option, add_device_option, add_selection_options
from ncdb.cli.output import add_output_options
from ncdb.errors import NcdbError


def _name_and_file(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=FILE, as in mine=scores.csv")
    return name, Path(file).expanduser()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--add",
        type=_name_and_file,
        metavar="NAME=FILE",
        help="a score file or a .sql file",
        action="append",
        default=[],
    )
    parser.add_argument(
        "--seen",
        metavar="NAME",
        help="mark an added method as fitted to these ratings",
        action="append",
        default=[],
    )
    parser.add_argument(
        "--remove",
        metavar="NAME",
        help="with --add of the same name, it replaces",
        action="append",
        default=[],
    )
    parser.add_argument("--no-encode", action="store_true", help="don't add the shipped methods")
    input_options.add_language_option(parser, "of the run's sentences")
    input_options.add_encoding_option(parser)
    add_db_option(parser)
    add_selection_options(parser)
    add_device_option(parser)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    names = [name for name, _ in args.add]
    for name in (name for name in names if names.count(name) > 1):
        raise NcdbError(f'--add gives the name "{name}" twice. Choose another for one of them.')
    keywords = input_options.keywords_from(args, "format", "out", "add")
    write_leaderboard(leaderboard(add=dict(args.add), **keywords), args)
