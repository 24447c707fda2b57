"""Checks where a result is to go before the work starts, and saves it. `args` holds flags or keywords."""

import argparse
import glob
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from ncdb.api.keywords import home_expanded
from ncdb.errors import UsageError
from ncdb.reporting.output import FORMATS, choose_format, is_figure, write_result
from ncdb.reporting.output_files import refuse_to_replace

_OUTPUTS = ("out", "save", "export")
_PATHS_AS_TEXT = ("corpus", "lexicon", "model")
"""Other text, such as `--language de`, may match a folder's name by chance."""


def wants_page(args: argparse.Namespace) -> bool:
    """Only the commands that can explain a score write a page."""
    is_html = args.out and args.out.suffix.lower() in (".html", ".htm") and not args.out.is_dir()
    return bool("explain" in args and is_html and not args.format)


def wants_figure(args: argparse.Namespace) -> bool:
    """Only the commands that score compounds draw a figure."""
    is_scoring = "explain" in args and getattr(args, "score", True)
    return bool(is_scoring and args.out and is_figure(args.out) and not args.format)


def needs_evidence(args: argparse.Namespace) -> bool:
    """A page explains its scores. `find` has scores only if it is asked for them."""
    return wants_page(args) and bool(getattr(args, "score", True))


def outputs_of(args: argparse.Namespace) -> list[str]:
    return [name for name in _OUTPUTS if getattr(args, name, None)]


def check_outputs(args: argparse.Namespace) -> None:
    """Refuse an output that another argument names too, or whose format is unclear."""
    given = vars(args)
    for output in outputs_of(args):
        others = (path for name in given if name != output for path in _paths(name, given[name]))
        refuse_to_replace(home_expanded(given[output]), others)
    if wants_figure(args) and given.get("per_sentence"):
        raise UsageError(f"{args.out}: a figure shows compounds' scores. Leave out --per-sentence.")
    if "format" in given and not (wants_page(args) or wants_figure(args)):
        choose_format(args.format, args.out, given.get("formats", FORMATS))


def _paths(name: str, value: object) -> Iterator[Path]:
    if isinstance(value, list | tuple | set):
        for item in value:
            yield from _paths(name, item)
    elif isinstance(value, Mapping) and name != "columns":
        yield from _paths(name, list(value.values()))
    elif isinstance(value, os.PathLike):
        yield Path(value)
    elif isinstance(value, str):
        path = Path("/dev/stdin" if value == "-" else value)
        if name in _PATHS_AS_TEXT:
            yield path
            yield from map(Path, glob.iglob(str(path.expanduser()), recursive=True))  # noqa: PTH207
        elif os.path.isfile(os.path.expanduser(path)):  # noqa: PTH111, PTH113 - pathlib raises at some text.
            yield path


def save(result: pa.Table, args: argparse.Namespace) -> None:
    if wants_page(args):
        from ncdb.reporting.list_page import write_page

        write_page(result, args.out)
    elif wants_figure(args):
        from ncdb.reporting.score_figure import write_figure

        write_figure(result, args.out, getattr(args, "group_by", None), getattr(args, "bin", None))
    else:
        write_result(result, args.format, args.out)
