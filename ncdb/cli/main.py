"""Finds the command, runs it, and turns failures into messages."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, TextIO

import duckdb

from ncdb.api.outputs import check_outputs
from ncdb.cli.interrupts import plain_interrupts
from ncdb.errors import NcdbError, UsageError
from ncdb.reporting.output import without_controls

COMMANDS = {
    "demo": "Try ncdb on a bundled sample, and write a report.",
    "find": "List the compounds of a corpus, and pick out the idiomatic ones.",
    "score": "Score how literal compounds are, with or without a corpus.",
    "fit": "Learn a scoring method from your own ratings.",
    "evaluate": "Test your own scores against ratings.",
    "benchmark": "Test methods on the public sets, and write a table for a paper.",
    "download": "Download public sets of ratings and sentences.",
    "load": "Encode a corpus with BERT, and search for the best setting.",
    "query": "Run SQL on the warehouse.",
    "shell": "Open an interactive SQL prompt on the warehouse.",
    "report": "Write an HTML report of the results in the warehouse.",
    "compare": "Test whether two methods, settings, runs or groups differ.",
    "runs": "List or delete runs, or free disk space.",
    "ratings": "Store more ratings, and test the runs against them.",
    "methods": "Add methods to the warehouse, and print their leaderboard.",
    "properties": "Store the frequency, productivity and ambiguity of the heads.",
    "vectors": "Store word vectors, such as GloVe or fastText.",
    "label": "Label compounds as compositional or not, or import labels.",
    "classify": "Train and test classifiers on the labels and word vectors.",
}
_DESCRIPTION = """\
ncdb scores how literal a noun compound is, from 0 (idiomatic) to 5 (literal),
and tests any scoring method against ratings."""
_EPILOG = """\
where to start:
  ncdb score "flea market" "red herring"       Score compounds from their words.
  ncdb find --corpus news/ --score             Find the idioms in your own text.
  ncdb evaluate mine.csv --ratings rated.tsv   Test your own method.
  ncdb demo                                    See the search and its report.

The warehouse is the DuckDB file in which ncdb stores its work. A run is one
stored sample of a corpus with one model, and its scores. A setting is one way
to get a score from BERT's layers. `ncdb COMMAND --help` explains each command."""


class _Messages(logging.StreamHandler[TextIO]):
    """Prints notes and errors, and remembers whether there was an error."""

    has_error = False

    def format(self, record: logging.LogRecord) -> str:
        self.has_error |= record.levelno >= logging.ERROR
        return without_controls(super().format(record))


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"ncdb {version('ncdb')}")
        parser.exit()


def build_parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with options for the chosen commands only: importing them all would take seconds."""
    helping = argparse.ArgumentParser(add_help=False)
    helping.add_argument("-h", "--help", action="help", help="Show this help and exit.")
    shared: dict[str, Any] = {
        "parents": [helping],
        "add_help": False,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }
    parser = argparse.ArgumentParser(prog="ncdb", description=_DESCRIPTION, epilog=_EPILOG, **shared)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="Show the version and exit.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False, **shared)
        if name in chosen:
            module = import_module(f"ncdb.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(command=module.run)
            module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else list(argv)
    # Collecting among the objects that torch's import makes, and again on exit, takes a third of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    log = logging.getLogger("ncdb")
    log.handlers = [messages := _Messages(sys.stderr)]
    log.setLevel(logging.INFO)
    # A function's summary is its command's result.
    summary = logging.getLogger("ncdb.summary")
    summary.handlers, summary.propagate = [_Messages(sys.stdout)], False
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files and pipes get UTF-8 whatever the locale; a terminal shows what it can.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        with plain_interrupts():
            _require_unicode(arguments)
            args = build_parser(arguments[:1]).parse_args(arguments)
            check_outputs(args)
            out = args.out if "format" in args else None
            args.command(args)
            if out and out.is_file():
                log.info("Wrote %s.", out)
            sys.stdout.flush()
    except KeyboardInterrupt:
        log.error("Interrupted.")
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep Python's last flush from complaining.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (NcdbError, duckdb.Error) as error:
        log.error("ncdb: %s", error)
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        log.error("ncdb: Out of memory. Close other programs, and run the command again.")
        return 1
    except OSError as error:
        log.error("ncdb: %s", f"{error.filename}: {error.strerror}." if error.filename else error)
        return 1
    # A command may go on after an error, to write what it has.
    return int(messages.has_error)


def _require_unicode(arguments: Sequence[str]) -> None:
    flag = ""
    for argument in arguments:
        flag = argument.partition("=")[0] if argument.startswith("--") else flag
        try:
            if flag != "--corpus":  # Its files' names are made readable.
                argument.encode()
        except UnicodeEncodeError:
            raise NcdbError(
                f"The argument {argument!r} is not valid UTF-8. "
                "If it names a file, rename that. Otherwise check the terminal's encoding."
            ) from None
