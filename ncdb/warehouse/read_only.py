"""Keeps a user's SQL from writing files. A read-only connection protects only the warehouse itself."""

import re

import duckdb

from ncdb.errors import NcdbError
from ncdb.warehouse import Warehouse

_LOCKED_SETTINGS = "(^|_)(log|profil|director|secret|extension|allow|lock|access)"
"""The settings that name a place to write to, or that would undo this protection."""

# Words, and not the type of statement: EXPLAIN ANALYZE, PREPARE and WITH all run a COPY within them.
_WRITING = re.compile(
    r"(?<!\S)copy .* (?<!similar )to |\b(?:export|import) database\b|\bimport_database\b"
    r"|\bpersistent secret\b|\bextension repository\b|^connect\b"
)


def lock_settings(warehouse: Warehouse) -> None:
    """Keep a log, a profile or the like from being sent to a file. Other settings can still be changed."""
    if not warehouse.value("select current_setting('lock_configuration')"):
        query = "select name from duckdb_settings() where not regexp_matches(name, ?)"
        warehouse.execute(f"set allowed_configs = {warehouse.column(query, _LOCKED_SETTINGS)}")
        warehouse.execute("set lock_configuration = true")


def without_writing(statement: duckdb.Statement) -> duckdb.Statement | str:
    """Refuse a statement that writes a file, and make an ATTACH read-only."""
    tokens = _tokens(statement.query)
    # Strings are left out, since they may hold any word.
    words = " ".join("''" if token.endswith("'") else token.lower() for token in tokens)
    if found := _WRITING.search(words):
        name = "COPY … TO" if found[0].startswith("copy") else found[0].upper()
        raise NcdbError(f"A query may read files, but not {name}, which writes. Save its rows with --out.")
    # A database in memory has no file to protect, and DuckDB refuses to open one read-only.
    if not words.startswith("attach ") or "':memory:'" in tokens[:6]:
        return statement
    if re.search(r'[(,] "?(read_?write|read_?only\b(?! (true )?[,)]))', words):
        raise NcdbError("A query attaches other databases read-only. Write (read_only), or leave it out.")
    if re.search(r"[(,] read_?only ", words):
        return statement
    return " ".join([*tokens[:-1], ", read_only)"] if tokens[-1] == ")" else [*tokens, "(read_only)"])


def _tokens(sql: str) -> list[str]:
    """Split a statement into its words, strings and signs, without comments or the final semicolon."""
    encoded, starts = sql.encode(), duckdb.tokenize(sql)
    ends = [*(start for start, _ in starts[1:]), None]
    tokens = (
        encoded[start:end].decode().strip()
        for (start, kind), end in zip(starts, ends, strict=True)
        if kind != duckdb.token_type.comment
    )
    return [token for token in tokens if token != ";"]
