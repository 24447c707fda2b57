"""Reads a concordance, whose rows have a hit between its left and right context, as a table of text."""

import re
from dataclasses import replace

from ncdb.inputs.tables.reader import Row, Table

CONCORDANCE_ROLES = {
    "left": ["left context", "context before", "pre"],
    "kwic": ["hit", "node", "keyword", "match", "query item"],
    "right": ["right context", "context after", "post"],
}
_SENTENCE_TAG = re.compile("</?[sp]>")
_JOINED = "text"


def joined_concordance(table: Table) -> Table | None:
    """Return the table with a column for each hit's sentence, or None if it is no concordance."""
    if not CONCORDANCE_ROLES.keys() <= table.columns.keys():
        return None
    columns = {**table.columns, "text": _JOINED}

    def joined(row: Row) -> Row:
        left, right = _SENTENCE_TAG.split(row.text("left"))[-1], _SENTENCE_TAG.split(row.text("right"))[0]
        text = " ".join(f"{left} {row.text('kwic')} {right}".split())
        return replace(row, cells={**row.cells, _JOINED: text}, columns=columns)

    return replace(table, headers=(*table.headers, _JOINED), columns=columns, rows=map(joined, table.rows))
