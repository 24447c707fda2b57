"""Reads the rows of rating files, and brings their many layouts into one: a row for each rated item."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ncdb.errors import NcdbError
from ncdb.inputs.labels import with_labels_as_ratings
from ncdb.inputs.long_ratings import accepted_answers, answer_columns, survey_rows, widen
from ncdb.inputs.names import comparison_key
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import TARGETS, WORDS
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.answers import is_numeric, plain_numbers
from ncdb.inputs.tables.columns import is_id, measurements, read_named_numbers, share_columns
from ncdb.inputs.tables.entries import entries
from ncdb.inputs.tables.reader import Row, Table, header_key, read_table
from ncdb.inputs.text import list_some, shorten

log = logging.getLogger(__name__)

_JUDGEMENTS = (
    *("rating", "ratings", "judgement", "judgements", "judgment", "judgments", "mean", "avg", "average"),
    *("compositionality", "transparency", "literality", "literalness"),
)


def _judgements_of(*names: str) -> list[str]:
    """Return headers such as "Head judgement" and "mean_head"."""
    pairs = [(name, word) for name in names for word in _JUDGEMENTS]
    return [f"{name} {word}" for name, word in pairs] + [f"{word} {name}" for name, word in pairs]


# Besides common headers, these are the headers used by Reddy, Cordeiro, LADEC, NCTTI, Juhasz, SemEval,
# AdMIRe, GermaNet, jsPsych and Mechanical Turk.
ROLES = {
    "compound": [
        *("compounds", "noun compound", "noun compounds"),
        *("compound_surface", "compound_lemma", "stim", "mwe", "#word", "stimulus", "Input.compound"),
    ],
    "modifier": ["mod", "modif", "modifierLemma", "c1", "left", "modifier1(|modifier2)"],
    "head": ["headLemma", "c2", "right"],
    "compound_rating": [
        *("compound_mean", "compound_avg", "compositionality", "transparency", "rating", "literal"),
        *("Cpd_mean", "ratingcmp", "CompType", "TRAN", "CompAvg", "sentence_type", "Answer.rating"),
        *_judgements_of("compound"),
        *("literalness", "literality"),
    ],
    "modifier_rating": [
        *("modifier_mean", "modifier_avg", "mod_rating"),
        *("Word1_mean", "avgModifier", "ratingC1", "ModAvg"),
        *_judgements_of("modifier", "mod"),
    ],
    "head_rating": ["head_mean", "Word2_mean", "avgHead", "ratingC2", "HeadAvg", *_judgements_of("head")],
    "compound_std": ["compound_sd", "Cpd_std", "stdevHeadModifier", "CompStd"],
    "modifier_std": ["modifier_sd", "Word1_std", "stdevModifier", "ModStd"],
    "head_std": ["head_sd", "Word2_std", "stdevHead"],
    "text": ["sentence", "context"],
}

RATING_ADVICE = "--column compound_rating=NAME, or head_rating or modifier_rating for a rating of one word"


def read_rating_rows(paths: Sequence[Readable], inputs: Inputs, *, is_list: bool) -> list[list[Row]]:
    """Return the rows of each file. A file that has ids instead of compounds gets those from another one."""
    chosen = share_columns(inputs.columns, [(path, ROLES) for path in paths], inputs.encoding)
    files = [_read(path, columns, inputs.encoding) for path, columns in zip(paths, chosen, strict=True)]
    named = [(table, rows) for table, rows in files if _names_compounds(rows)]
    joined, sources = [], []
    for table, rows in files:
        if not _names_compounds(rows):
            source, rows = _joined_by_id(table, rows, named)
            joined.append((table, rows))
            sources.append(source)
    # A file that only says what the ids stand for has nothing left to add.
    named = [(table, rows) for table, rows in named if _rating_roles(rows) or table not in sources]
    return [_in_usual_layout(table, rows, inputs, is_list) for table, rows in named + joined]


def holds_compound(row: Row, header: str) -> bool:
    """Say whether a cell has the row's compound among other words, as its sentence would."""
    name, cell = comparison_key(row.text("compound")), comparison_key(row.cells.get(header, ""))
    return name in cell and name != cell


def with_word_ratings(rows: Sequence[Row], columns: Mapping[str, str]) -> dict[str, str]:
    """Return the columns, with a column "modifier" or "head" as that word's rating if it holds numbers."""
    found = dict(columns)
    for word in WORDS:
        if word in found and f"{word}_rating" not in found and is_numeric(rows, found[word]):
            found[f"{word}_rating"] = found.pop(word)
    return found


def _read(path: Readable, columns: Mapping[str, str], encoding: str) -> tuple[Table, list[Row]]:
    table = read_named_numbers(path, ROLES, columns, encoding, "compound_rating")
    is_list = table.headers and all(header.startswith("column_") for header in table.headers[1:])
    if is_list and not table.columns:
        table = read_table(path, ROLES, columns={"compound": "1"}, encoding=encoding)
    if not _has_compounds(table.columns) and (answers := survey_rows(table)):
        return table, answers
    if not (rows := accepted_answers(list(entries(table.rows)))):
        raise NcdbError(f"{path} lists no compounds.") if _has_compounds(table.columns) else _lacks(table)
    return table, rows


def _has_compounds(columns: Mapping[str, str]) -> bool:
    return "compound" in columns or all(word in columns for word in WORDS)


def _names_compounds(rows: Sequence[Row]) -> bool:
    return _has_compounds(rows[0].columns)


def _rating_roles(rows: Sequence[Row]) -> list[str]:
    return [role for target in TARGETS if (role := f"{target}_rating") in rows[0].columns]


def _lacks(table: Table) -> NcdbError:
    return table.lacks(
        "the compound",
        "Name it with --column compound=NAME, and likewise the ratings. "
        "A survey export with a column for each item needs a row for each compound instead.",
    )


def _joined_by_id(
    table: Table, rows: Sequence[Row], named: Sequence[tuple[Table, list[Row]]]
) -> tuple[Table, list[Row]]:
    """Return the first `named` table that shares an id with these rows, and the rows with its cells added."""
    ids = {header_key(header): header for header in table.headers if is_id(header)}
    for source, items in named:
        for header in source.headers:
            by_id = {item.cells.get(header): item for item in items}
            if not (own := ids.get(header_key(header))) or len(by_id) < len(items):
                continue
            joined, columns = [], {**items[0].columns, **rows[0].columns}
            columns = {r: h for r, h in columns.items() if r in rows[0].columns or h not in table.headers}
            for row in rows:
                if not (item := by_id.get(cell := row.cells.get(own, ""))):
                    raise row.error(f"{source.path} has no row with the {own} {shorten(cell)}. Correct it.")
                joined.append(Row(row.path, row.line, {**item.cells, **row.cells}, columns))
            return source, joined
    raise _lacks(table)


def _in_usual_layout(table: Table, rows: list[Row], inputs: Inputs, is_list: bool) -> list[Row]:
    rows = _with_columns(rows, answer_columns(rows, with_word_ratings(rows, rows[0].columns)))
    has_ratings = bool(_rating_roles(rows))
    # Only now, so that labels never take the place of ratings.
    rows = with_labels_as_ratings(rows, is_list)
    # SemEval's files keep the rated sentence in a column "Target".
    for header in rows[0].cells if _rating_roles(rows) and "text" not in rows[0].columns else ():
        if header_key(header) == "target" and sum(holds_compound(r, header) for r in rows) > len(rows) / 2:
            rows = _with_columns(rows, {**rows[0].columns, "text": header})
    unused = [] if has_ratings else measurements(replace(table, columns=dict(rows[0].columns)), rows)
    if unused and "log_likelihood" not in table.headers:  # `ncdb find` writes that column.
        read_as = "its labels are the ratings" if _rating_roles(rows) else "read as a list without ratings"
        names = list_some(list(map(shorten, unused)), 20)
        log.warning(
            "%s: %s. To take the ratings from another column (%s), add %s.",
            table.path,
            read_as,
            names,
            RATING_ADVICE,
        )
    rows = [_with_first_modifier(row) for row in plain_numbers(rows, _rating_roles(rows))]
    return widen(rows, inputs)


def _with_columns(rows: list[Row], columns: Mapping[str, str]) -> list[Row]:
    return rows if columns == rows[0].columns else [replace(row, columns=columns) for row in rows]


def _with_first_modifier(row: Row) -> Row:
    """GermaNet gives two modifiers where either could be meant, as in Bad|baden."""
    first, bar, _ = row.text("modifier").partition("|")
    return replace(row, cells={**row.cells, row.columns["modifier"]: first}) if bar else row
