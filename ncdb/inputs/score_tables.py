"""Reads the rows of a score file, and finds out which columns hold scores and what each row is about."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ncdb.inputs.matching.forms import clean
from ncdb.inputs.names import comparison_key
from ncdb.inputs.rating_tables import ROLES as RATING_ROLES
from ncdb.inputs.rating_tables import with_word_ratings
from ncdb.inputs.records import TARGETS, sequence_id
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.answers import plain_numbers
from ncdb.inputs.tables.columns import is_id, measurements, peek, read_named_numbers, with_columns
from ncdb.inputs.tables.entries import entries
from ncdb.inputs.tables.reader import Row, Table, find_columns, header_key
from ncdb.inputs.text import list_some, shorten

log = logging.getLogger(__name__)

ROLES = {
    "compound": RATING_ROLES["compound"],
    "text": [],
    "score": ["prediction", "predicted", "pred"],
    **{f"{target}_score": [] for target in TARGETS},
}
"""The roles that --column can name in a score file."""

LEARNED = "counts as a training example"
"""The warning of `ncdb score` on a compound whose label a classifier has learned, or may have."""

# `ncdb score` puts ncdb_ before a column's name where the user's table has that name already. A role's own
# name is the first header that is tried, so some roles have other names here.
_RENAMED = {"text": "sentence", **{f"{target}_score": f"ncdb_{target}_score" for target in TARGETS}}
_ALL_ROLES = {
    "compound": ROLES["compound"],
    **{f"ncdb_{target}_score": [f"{target}_score"] for target in TARGETS},
    "score": ROLES["score"],
    "target": [],
    "sentence": ["context", "text", "sent", "sentences", "content", "body", "example"],
    "sequence": [],
    "group_name": [],
    "ncdb_method": ["method"],
    "ncdb_scale": ["scale"],
    "ncdb_version": [],
    "ncdb_warning": ["warning"],
}
_METHOD = "score of "
"""The start of the role of a column that is a method of its own."""

Item = tuple[str, str | None]
"""A compound, and the `sequence_id` of a sentence or None."""

RatedRows = Sequence[tuple[Item, Mapping[str, str]]]
"""Each rated item, with the other cells of its row in the ratings."""


@dataclass(frozen=True, slots=True)
class Score:
    row: Row
    item: Item
    """The compound is spelled as in the file."""
    target: str
    column: str
    """The header, if the file has a column for each of several methods."""
    value: float


def read_scores(
    source: Readable, columns: Mapping[str, str], encoding: str, rated: RatedRows
) -> Iterator[Score]:
    """Yield every score in a file. `rated` serves rows that name what they score by its id."""
    chosen = {_RENAMED.get(role, role): header for role, header in columns.items()}
    table = read_named_numbers(source, _ALL_ROLES, chosen, encoding, "score")
    table, head = peek(replace(table, rows=entries(table.rows)))
    id_header, by_id = _items_by_id(table, head, rated)
    if "compound" not in table.columns and not by_id:
        raise table.lacks(
            "the compound",
            "Name it with --column compound=NAME, or give this file and the ratings the same column of ids.",
        )
    found = dict(table.columns)
    # Beside the scores of `ncdb score`, a column "score" is the corpus's own.
    if {"score", "ncdb_compound_score"} <= found.keys():
        del found["ncdb_compound_score" if "score" in chosen else "score"]
    if not any(role.endswith("score") for role in found):
        found |= _unnamed_scores(table, head)
    roles = [role for role in found if role.endswith("score") or role.startswith(_METHOD)]
    unknown_ids = []
    for row in plain_numbers(with_columns(table, found).rows, roles):
        item = by_id.get(row.cells.get(id_header, ""))
        if by_id and not item:
            unknown_ids.append(shorten(row.cells.get(id_header, "")))
        else:
            yield from _scores(row, item or (row.text("compound"), _sequence(row)), roles)
    if unknown_ids:
        log.info("%s: left out the ids that have no rating: %s.", source, list_some(unknown_ids))


def _scores(row: Row, item: Item, roles: Sequence[str]) -> Iterator[Score]:
    of_row = next((name for name in TARGETS if name == row.text("target").lower()), "compound")
    for role in roles:
        if (value := row.number(role)) is not None:
            target = role.split("_")[1] if role.startswith("ncdb_") else of_row
            yield Score(row, item, target, row.columns[role] if role.startswith(_METHOD) else "", value)


def _sequence(row: Row) -> str | None:
    # SemEval's files keep the sentence in a column "target".
    text = row.text("sentence") or (row.text("target") if " " in row.text("target") else "")
    return sequence_id(clean(text)) if text else row.text("sequence") or None


def _unnamed_scores(table: Table, head: Sequence[Row]) -> dict[str, str]:
    """Return the score roles for a table in which no header says "score"."""
    numeric = measurements(table, head) or measurements(table, head, or_words=True)
    like_ratings = with_word_ratings(head, find_columns(table.path, numeric, RATING_ROLES))
    by_target = {
        f"ncdb_{t}_score": like_ratings[f"{t}_rating"] for t in TARGETS if f"{t}_rating" in like_ratings
    }
    others = [header for header in numeric if header not in like_ratings.values()]
    has_gold = by_target or not {"gold", "label", "human"}.isdisjoint(map(header_key, others))
    if by_target and not others:
        found = by_target
    elif len(others) == 1 and not by_target:
        found = {"score": others[0]}
    elif others and not has_gold and not any(header.startswith("column_") for header in others):
        found = {f"{_METHOD}{header}": header for header in others}
    else:
        # Beside other numbers, a column such as "rating" may be the scores or a copy of people's ratings.
        raise table.lacks("a score", "Name it with --column score=NAME, or head_score or modifier_score.")
    log.info("%s: read the scores in %s.", table.path, list_some(list(map(shorten, found.values())), 20))
    return found


def _items_by_id(table: Table, head: Sequence[Row], rated: RatedRows) -> tuple[str, dict[str, Item]]:
    """Return the header of the ids that say what the rows score, if any do, and each id's item."""
    is_named = "compound" in table.columns
    if is_named and (any(map(_sequence, head)) or not any(sequence for (_, sequence), _ in rated)):
        return "", {}
    for header in filter(is_id, table.headers):
        key = header_key(header)
        pairs = {(cell, item) for item, cells in rated for h, cell in cells.items() if header_key(h) == key}
        if not pairs or len(by_id := dict(pairs)) < len(pairs):
            continue
        met = [(row, by_id[cell]) for row in head if (cell := row.cells.get(header, "")) in by_id]
        if not is_named:
            return header, by_id
        # A file that names its compounds may number its rows in its own way.
        agree = (comparison_key(row.text("compound")) == comparison_key(item[0]) for row, item in met)
        if len(met) > len(head) / 2 and all(agree):
            return header, by_id
    return "", {}
