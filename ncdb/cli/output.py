"""The options that say where a result goes, and the check of them before any command starts."""

import argparse
import glob
import os
from collections.abc import Iterator
from pathlib import Path

from ncdb.reporting.output import FORMATS, choose_format, write_result
from ncdb.reporting.output_files import refuse_to_replace

__all__ = ["add_output_options", "check_outputs", "is_for_people", "wants_page", "write_result"]

_OUTPUTS = ("out", "save", "export")
_PATHS_AS_TEXT = ("corpus", "lexicon", "model")
"""Other text, such as `--language de`, may match a folder's name by chance."""


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, help="default: the ending of --out, or else table")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write to a file, not to standard output")


def is_for_people(args: argparse.Namespace) -> bool:
    return wants_page(args) or choose_format(args.format, args.out) == "table"


def wants_page(args: argparse.Namespace) -> bool:
    """Only the commands that can explain a score write a page."""
    is_html = args.out and args.out.suffix.lower() in (".html", ".htm") and not args.out.is_dir()
    return bool("explain" in args and is_html and not args.format)


def check_outputs(args: argparse.Namespace) -> None:
    """Refuse an output that another argument names too, or whose format is unclear."""
    given = vars(args)
    for output in filter(given.get, _OUTPUTS):
        others = (path for name in given if name != output for path in _paths(name, given[name]))
        refuse_to_replace(given[output], others)
    if "format" in given and not wants_page(args):
        choose_format(args.format, args.out, given.get("formats", FORMATS))


def _paths(name: str, value: object) -> Iterator[Path]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _paths(name, item)
    elif isinstance(value, dict):
        yield from _paths(name, [item for item in value.values() if isinstance(item, Path)])
    elif isinstance(value, Path):
        yield value
    elif isinstance(value, str):
        path = Path("/dev/stdin" if value == "-" else value)
        if name in _PATHS_AS_TEXT:
            yield path
            yield from map(Path, glob.iglob(str(path.expanduser()), recursive=True))  # noqa: PTH207
        elif os.path.isfile(path):  # noqa: PTH113 - SQL may be too long for a name, at which pathlib raises.
            yield path
