"""Reads labels as people write them, such as "nc" for non-compositional, and turns them into ratings."""

import logging
from dataclasses import replace

from ncdb.errors import NcdbError
from ncdb.inputs.tables.reader import Row, header_key
from ncdb.inputs.text import counted, shorten

log = logging.getLogger(__name__)

COMPOSITIONAL = "compositional"
NON_COMPOSITIONAL = "non-compositional"
CANDIDATE = "candidate-non-compositional"
NOT_A_COMPOUND = "not-a-compound"
VERDICTS = (COMPOSITIONAL, NON_COMPOSITIONAL, NOT_A_COMPOUND)
VERDICT_CHOICES = f"{COMPOSITIONAL} (c), {NON_COMPOSITIONAL} (nc) or {NOT_A_COMPOUND} (x)"

_SPELLINGS = {
    COMPOSITIONAL: "compositional comp c literal transparent kompositionell kompositional",
    NON_COMPOSITIONAL: "noncompositional notcompositional noncomp nc nonliteral idiomatic opaque "
    "nichtkompositionell nichtkompositional",
    CANDIDATE: "candidatenoncompositional candidate",
    NOT_A_COMPOUND: "notacompound notcompound nocompound noncompound x keinkompositum",
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words.split()}
_UNDECIDED = {"", "?", "-", "na", "null", "unsure"}
_YES = {"yes", "y", "true", "1", "ja", "wahr"}
_NO = {"no", "n", "false", "0", "nein", "falsch"}
LABEL_HEADERS = ["class", "compositionality", COMPOSITIONAL, NON_COMPOSITIONAL]
_RATINGS = {COMPOSITIONAL: "1", NON_COMPOSITIONAL: "0"}


def parse_label(row: Row, role: str) -> str | None:
    word = header_key(row.text(role))
    if word in _UNDECIDED:
        return None
    # Yes and no mean something only under a header that names a class, and there an x may be a tick.
    header_label = _LABELS.get(header_key(row.columns[role]))
    if header_label and word == "x":
        raise row.error(
            f"x in column {shorten(row.columns[role])} is unclear. Write yes, no or {NOT_A_COMPOUND}."
        )
    if word in _LABELS:
        return _LABELS[word]
    is_yes_or_no = (answer := row.text(role).lower()) in _YES | _NO
    if header_label and is_yes_or_no:
        return COMPOSITIONAL if (answer in _YES) == (header_label == COMPOSITIONAL) else NON_COMPOSITIONAL
    advice = f"Write {VERDICT_CHOICES}, or leave the cell empty."
    if is_yes_or_no and role == "label":
        advice += (
            f' To keep such values, rename the column to "{COMPOSITIONAL}" or "{NON_COMPOSITIONAL}", '
            "whichever true, yes or 1 stands for."
        )
    raise row.error(
        f"{shorten(row.text(role))} in column {shorten(row.columns[role])} is not a label. {advice}"
    )


def _checked_label(row: Row) -> str | None:
    """Return the label, unless a column `verdict` beside it overrules it."""
    for header in (header for header in row.cells if header_key(header) == "verdict"):
        if verdict := parse_label(replace(row, columns={"verdict": header}), "verdict"):
            return verdict
    return parse_label(row, "compound_rating")


def with_labels_as_ratings(rows: list[Row], is_list: bool) -> list[Row]:
    """Return the rows with a rating of 1 for compositional and 0 for non-compositional, if they have labels.

    An unchecked candidate gets no rating, and a word that is not a compound is left out.
    """
    columns = rows[0].columns
    keys = set(map(header_key, ["label", "verdict", *LABEL_HEADERS]))
    headers = [header for header in rows[0].cells if header_key(header) in keys]
    # A column of labels comes first, since only some of its rows have a verdict.
    headers.sort(key=lambda header: header_key(header) == "verdict")
    if any(role.endswith("_rating") for role in columns):
        headers = [header for role, header in columns.items() if role == "compound_rating"]
    for header in headers:
        cells = [word for row in rows if (word := header_key(row.cells.get(header, ""))) not in _UNDECIDED]
        # Under a header of ratings, 1 and 0 are numbers, and must not be turned round.
        takes_yes = header_key(header) in _LABELS and "compound_rating" not in columns
        known = {*_LABELS, *(_YES | _NO if takes_yes else ())}
        if sum(word in known for word in cells) <= len(cells) / 2:
            continue
        named = [replace(row, columns={**row.columns, "compound_rating": header}) for row in rows]
        try:
            labels = [_checked_label(row) for row in named]
        except NcdbError as error:
            # Other words, such as "figurative", may still be ratings, and a list needs none.
            if "compound_rating" not in columns:
                log.warning("%s Until then, the file has no ratings.", error)
            continue
        # A column of nothing but x holds ticks.
        if set(labels) <= {NOT_A_COMPOUND, None}:
            continue
        if not is_list and (n_candidates := labels.count(CANDIDATE)):
            log.info(
                f"{rows[0].path}: found {counted(n_candidates, 'candidate')} with no verdict, and so with "
                "no rating."
            )
        if n_left_out := labels.count(NOT_A_COMPOUND):
            log.info(f"{rows[0].path}: left out {counted(n_left_out, 'row')} as {NOT_A_COMPOUND}.")
        return [
            replace(row, cells={**row.cells, header: _RATINGS.get(label or "", "")})
            for row, label in zip(named, labels, strict=True)
            if label != NOT_A_COMPOUND
        ]
    return rows
