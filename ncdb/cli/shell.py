"""Open an SQL prompt on the warehouse, the DuckDB file in which ncdb stores its work.

  ncdb shell
  ncdb> select * from best_settings;

End each statement with a semicolon. Statements can't change the warehouse, and can call the vector
functions pool, cosine and span_cosines. The ready queries in sql/ report on one run (a stored
sample of a corpus with its scores) and one rating set (a stored file of ratings).

  .tables        List the tables and views, and say what one row of each is.
  .read FILE     Run the SQL in a file, such as sql/ablation.sql.
  .help          Show this text.
  .quit          Leave the prompt, as Ctrl-D does too.
"""

import argparse
import logging
import sys
from contextlib import suppress

import duckdb

from ncdb.api.query import answer, query
from ncdb.cli.flags import add_flags_of
from ncdb.cli.interrupts import plain_interrupts
from ncdb.cli.output import write_result
from ncdb.errors import NcdbError
from ncdb.warehouse import Warehouse
from ncdb.warehouse.queries import read_query

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, query, "run", "rating_set", "db")


def run(args: argparse.Namespace) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() history and editing)

    with Warehouse.open(args.db, args.run, args.rating_set) as warehouse:
        if sys.stdin.isatty():
            print(f"Opened {args.db} read-only. Type .help for help.", file=sys.stderr)
        failed = False
        while True:
            try:
                with plain_interrupts():
                    entry = _read_entry()
                    if entry in (".quit", ".exit"):
                        break
                    _run_entry(warehouse, entry)
            except KeyboardInterrupt:
                print("\nInterrupted.", file=sys.stderr)
            except NcdbError as error:
                failed = True
                log.warning("%s", error)
    if failed and not sys.stdin.isatty():
        raise NcdbError("A statement failed.")


def _read_entry() -> str:
    """Read a dot command, or lines up to the semicolon that ends a statement."""
    text = ""
    while True:
        try:
            text += input(("   ...> " if text else "ncdb> ") if sys.stdin.isatty() else "") + "\n"
        except EOFError:
            return text or ".quit"
        if text.lstrip().startswith("."):
            return text.strip()
        starts = [start for start, kind in duckdb.tokenize(text) if kind != duckdb.token_type.comment]
        if not starts and "/*" not in text:
            text = ""
        elif starts and text.encode().startswith(b";", starts[-1]):
            return text


def _run_entry(warehouse: Warehouse, entry: str) -> None:
    if entry == ".help":
        print(__doc__)
        return
    if entry == ".tables":
        entry = "sql/relations.sql"
    elif entry.startswith(".read "):
        entry = entry.removeprefix(".read ").strip()
    elif entry.startswith("."):
        raise NcdbError(f"There is no command {entry}. Type .help for the list.")
    with answer(warehouse, read_query(entry, sys.stdin), {}) as rows:
        if rows is not None:
            write_result(rows)
