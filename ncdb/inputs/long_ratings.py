"""Converts ratings in long format, with a row for each annotator or for each word of a compound."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean, stdev

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_key, fold, make_compound, tidy
from ncdb.inputs.names import comparison_key
from ncdb.inputs.options import Matching
from ncdb.inputs.records import TARGETS
from ncdb.inputs.sources import position
from ncdb.inputs.tables.answers import is_number, is_numeric
from ncdb.inputs.tables.reader import Row, Table, header_key
from ncdb.inputs.text import counted, shorten

log = logging.getLogger(__name__)

_RATER = re.compile(
    "(anon(ymous|ymi[sz]ed)?|pseudonymi[sz]ed|hashed|unique|crowd|mturk|amt)?"
    "(anno(tator)?|rater|participant|subj(ect)?|worker|judge|respondent|coder|informant|user|prolificp"
    "|evaluator|assessor|labell?er|turker|person|proband|teilnehmer|vp|(rated|annotated|judged)by|pp?(?=id))"
    "(id|nr|no|num|number|name|code|initials|index)?"
)
_RATING_HEADERS = (
    *("mean", "avg", "average", "meanrating"),
    *("score", "response", "answer", "judgement", "judgment", "value"),
)
_NOT_ACCEPTED = ("rejected", "returned", "timedout")
_STD_HEADERS = ("std", "sd", "stdev", "stddev", "standdev", "standarddeviation")
_CONSTITUENT_HEADERS = ("const", "constituent")
_TARGET_NAMES: dict[str, str] = {
    "whole": "compound",
    "mod": "modifier",
    **{target: target for target in TARGETS},
}


def survey_rows(table: Table) -> list[Row]:
    """Return a row for each answer in a Qualtrics export, or no rows for any other table.

    Such an export has a row for each respondent, and a column titled "Question - item" for each item.
    """
    if "responseid" not in map(header_key, table.headers):
        return []
    rows = list(table.rows)
    titles = rows[0].cells if rows else {}
    labels = {header: re.sub(" [–—] ", " - ", title).rpartition(" - ") for header, title in titles.items()}
    items = {header: item for header, (question, _, item) in labels.items() if question}
    asked = {labels[header][0] for header in items}
    if len(asked) != 1:
        raise NcdbError(
            f"{table.path} is a survey export with a column for each item, and has {len(asked)} "
            'questions of the form "Question - compound". Keep one, or give a row for each compound.'
        )
    log.warning("%s: read as a survey, with the answers to %s as ratings.", table.path, shorten(asked.pop()))
    return [
        Row(
            row.path,
            row.line,
            {"compound": item, "rater": str(row.line), "rating": row.cells[header]},
            {"compound": "compound", "compound_rating": "rating"},
        )
        for row in rows[1:]
        if not any(cell.startswith('{"ImportId"') for cell in row.cells.values())
        for header, item in items.items()
    ]


def accepted_answers(rows: list[Row]) -> list[Row]:
    """Leave out what an experiment's export has besides answers: rejected work, and other kinds of trial."""
    free = _free(rows[0], rows[0].columns) if rows else {}
    # Mechanical Turk has the first of these columns, and Prolific the second.
    if _rater(free) and (status := free.get("assignmentstatus") or free.get("status")):
        kept = [row for row in rows if header_key(row.cells.get(status, "")) not in _NOT_ACCEPTED]
        rows = _keep(rows, kept, "rejected row")
    # jsPsych has a row for each screen, including those with instructions.
    answer = rows[0].columns.get("compound_rating", free.get("response")) if rows else None
    if answer and (kind := free.get("trialtype")):
        trials: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            trials[row.cells.get(kind, "")].append(row)
        rating_kinds = {name for name, own in trials.items() if is_numeric(own, answer)}
        kept = [row for row in rows if row.cells.get(kind, "") in rating_kinds]
        if kept := [row for row in kept if is_number(row.cells.get(answer, ""))]:
            rows = _keep(rows, kept, "unrated trial")
    return rows


def _keep(rows: list[Row], kept: list[Row], what: str) -> list[Row]:
    if len(kept) < len(rows):
        log.info("%s: left out %s.", rows[0].path, counted(len(rows) - len(kept), what))
    return kept


def answer_columns(rows: Sequence[Row], columns: Mapping[str, str]) -> dict[str, str]:
    """Return the columns, and in long format also those with vaguer headers, such as "response" and "sd"."""
    found, free = dict(columns), _free(rows[0], columns)
    if "trialtype" in free or _is_long(_item_keys(rows) if free else [], free):
        answer, deviation = (
            next((free[key] for key in known if key in free), None)
            for known in (_RATING_HEADERS, _STD_HEADERS)
        )
        if answer and not any(f"{target}_rating" in found for target in TARGETS):
            found["compound_rating"] = answer
        if deviation:
            found.setdefault("compound_std", deviation)
    return found


def widen(rows: list[Row], matching: Matching) -> list[Row]:
    """Average ratings over annotators, and assign rows about single words to the modifier or the head.

    Rows that are not in long format are returned unchanged.
    """
    found = dict(rows[0].columns)
    free = _free(rows[0], found)
    keys = _item_keys(rows) if free else []
    if not _is_long(keys, free):
        return rows
    rater = _rater(free)
    if [target for target in TARGETS if f"{target}_rating" in found] == ["compound"]:
        for key, header in free.items():
            is_required = key in _CONSTITUENT_HEADERS
            if header != rater and (targeted := _with_targets(rows, header, found, matching, is_required)):
                return _means(targeted, keys, rater) if rater else targeted
    return _means(rows, keys, rater) if rater else rows


def _free(row: Row, columns: Mapping[str, str]) -> dict[str, str]:
    """Return the headers that have no role, by their key."""
    return {header_key(header): header for header in row.cells if header not in columns.values()}


def _rater(free: Mapping[str, str]) -> str | None:
    return next((free[key] for key in free if _RATER.fullmatch(key)), None)


def _item_keys(rows: Sequence[Row]) -> list[tuple[str, str]]:
    key_of = cache(compound_key)
    return [(key_of(_name(row)), row.text("text")) for row in rows]


def _is_long(keys: Sequence[tuple[str, str]], free: Mapping[str, str]) -> bool:
    return len(set(keys)) < len(keys) or not free.keys().isdisjoint(_CONSTITUENT_HEADERS)


def _name(row: Row) -> str:
    return row.text("compound") or f"{row.text('modifier')} {row.text('head')}"


def _with_targets(
    rows: Sequence[Row], header: str, found: dict[str, str], matching: Matching, is_required: bool
) -> list[Row]:
    """Assign each row's rating to the target that the column `header` gives, by its word or its role.

    If the column does not identify targets, return no rows, or raise an error if `is_required`.
    """
    targets = []
    for row in rows:
        if not (target := _target(row, row.cells.get(header, ""), matching, is_required)):
            if is_required:
                raise row.error(
                    f"{shorten(row.cells.get(header, ''))} is not a word of the compound. Correct it."
                )
            return []
        targets.append(target)
    if len(set(targets)) < 2 and not is_required:
        return []
    shared = {role: name for role, name in found.items() if role not in ("compound_rating", "compound_std")}
    roles: dict[str, dict[str, str]] = {
        target: shared | {role.replace("compound", target): found[role] for role in found.keys() - shared}
        for target in TARGETS
    }
    heads = [row for target, row in zip(targets, rows, strict=True) if target == "head"]
    if all(fold(row.text("compound")).endswith(fold(row.cells[header])) for row in heads):
        roles["head"].setdefault("head", header)  # The head also shows where to split a closed compound.
    return [replace(row, columns=roles[target]) for target, row in zip(targets, rows, strict=True)]


def _target(row: Row, cell: str, matching: Matching, is_required: bool) -> str | None:
    """Return the target that a cell refers to: "head" for "market" or "head" in a row on flea market."""
    text, word = row.text("compound"), fold(tidy(cell))
    name, modifier, head = compound_key(text), row.text("modifier"), row.text("head")
    if not any(map(str.isalpha, word)):
        return None
    if comparison_key(word) == comparison_key(name):
        return "compound"
    if name.isalpha() and not head:
        # The modifier may be a lemma: abführen in Abführmittel.
        is_modifier = name.startswith(word[:3]) or (is_required and word not in _TARGET_NAMES)
        return "head" if name.endswith(word) else "modifier" if is_modifier else _TARGET_NAMES.get(word)
    try:
        compound = make_compound(
            text, modifier, head, head_first=matching.is_head_first(text), language=matching.language
        )
    except NcdbError:
        return None
    return {fold(compound.modifier): "modifier", fold(compound.head): "head"}.get(
        word, _TARGET_NAMES.get(word)
    )


def _means(rows: Sequence[Row], keys: Sequence[tuple[str, ...]], rater: str) -> list[Row]:
    groups: dict[object, list[Row]] = defaultdict(list)
    for key, row in zip(keys, rows, strict=True):
        groups[key, *row.columns].append(row)
    return [_mean(group, rater) for group in groups.values()]


def _mean(group: Sequence[Row], rater: str) -> Row:
    """Merge the annotators' rows for one item into a row with their mean and standard deviation."""
    first = group[0]
    # Cells that differ between annotators do not describe the compound, so they are dropped.
    cells = {
        header: cell
        for header, cell in first.cells.items()
        if header in first.columns.values()
        or (header != rater and all(row.cells.get(header) == cell for row in group))
    }
    columns = dict(first.columns)
    for target in (target for target in TARGETS if f"{target}_rating" in columns):
        answers: dict[str, tuple[float, int]] = {}
        for row in group:
            if (answer := row.number(f"{target}_rating")) is not None:
                earlier, line = answers.setdefault(row.cells.get(rater, ""), (answer, row.line))
                if earlier != answer:
                    raise row.error(
                        f"{shorten(row.cells.get(rater, ''))} gave this compound another {target} rating "
                        f"on {position(row.path, line)}. Keep one of the two."
                    )
        values = [value for value, _ in answers.values()]
        cells[columns[f"{target}_rating"]] = repr(fmean(values)) if values else ""
        cells[columns.setdefault(f"{target}_std", f"{target}_std")] = (
            repr(stdev(values)) if values[1:] else ""
        )
    return Row(first.path, first.line, cells, columns)
