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
from typing import TextIO

import duckdb

from ncdb.api.outputs import check_outputs
from ncdb.cli.interrupts import plain_interrupts
from ncdb.errors import NcdbError, UsageError
from ncdb.reporting.output import without_controls

COMMANDS = {
    "demo": "load a bundled sample, show its ablation and write its report",
    "find": "list the compounds of a corpus, and the least literal of them",
    "score": "say how literal compounds are, in your own text or from their words alone",
    "fit": "learn a scoring method from your own ratings",
    "evaluate": "judge files of scores against ratings",
    "benchmark": "run methods over the public sets, and write a paper's table",
    "download": "fetch public ratings and sentences",
    "load": "find, encode and store sentences, and sweep every setting",
    "query": "run SQL on the warehouse",
    "shell": "open an SQL prompt with the vector functions",
    "report": "write the HTML report",
    "compare": "test whether two methods, settings or runs differ by more than noise",
    "runs": "list runs, remove one, or drop its vectors",
    "ratings": "score the stored runs against another set of ratings",
    "methods": "add methods, your own too, and print the leaderboard",
    "properties": "store the heads' frequency, productivity and ambiguity",
    "vectors": "store static word vectors",
    "label": "label compounds from a wordnet, or import labels",
    "classify": "train and test the compositionality classifiers",
}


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
    parser = argparse.ArgumentParser(
        prog="ncdb", description="How literal is a noun compound?", epilog="Start with: ncdb demo"
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
        )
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
            args.command(args)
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
