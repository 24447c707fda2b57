"""Reads score files: what some method says of compounds, or of them in sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_key, compound_name
from ncdb.inputs.corpus.files import loose_key
from ncdb.inputs.matching.forms import clean
from ncdb.inputs.ratings import ROLES as RATING_ROLES
from ncdb.inputs.records import TARGETS, sequence_id
from ncdb.inputs.tables.reader import Row, read_table
from ncdb.inputs.text import shorten

# `ncdb score` puts ncdb_ before a column's name where the user's table has that name already.
_ROLES = {
    "compound": RATING_ROLES["compound"],
    "ncdb_compound_score": ["compound_score"],
    "ncdb_head_score": ["head_score"],
    "ncdb_modifier_score": ["modifier_score"],
    "score": [],
    "target": [],
    "sentence": ["context", "text", "sent", "sentences", "content", "body", "example"],
    "sequence": [],
    "group_name": [],
    "ncdb_method": ["method"],
    "ncdb_scale": ["scale"],
}

Item = tuple[str, str]
"""A compound, and the `sequence_id` of a sentence or ""."""


@dataclass
class Scores:
    by_target: dict[str, dict[Item, float]] = field(default_factory=dict)
    written_by: str = ""
    """The method that `ncdb score` names in its output."""
    scale: str = ""


def read_scores(path: Path, known: Iterable[str], encoding: str = "utf-8") -> dict[str, Scores]:
    """The scores of each group, or of "" alone. A `known` compound keeps that spelling.

    A compound that has only sentences' scores gets their mean as its own.
    """
    table = read_table(path, _ROLES, encoding=encoding)
    if "compound" not in table.columns:
        raise table.lacks("the compound", 'Call one of them "compound".')
    if not any(role.endswith("score") for role in table.columns):
        raise table.lacks(
            "a score", "Call them compound_score, head_score and modifier_score, or just score."
        )
    exact = {compound_key(name): name for name in known}
    loose = {loose_key(key): name for key, name in exact.items()}

    @cache
    def spelled(text: str) -> str:
        key = compound_key(text)
        return exact.get(key) or loose.get(loose_key(key)) or exact.setdefault(key, compound_name(text))

    groups: dict[str, Scores] = {}
    lines: dict[tuple[str, str], dict[Item, int]] = {}
    for row in table.rows:
        for target, score in _row_scores(row):
            if not (compound := spelled(row.text("compound"))):
                raise row.error("the compound is missing. Fill it in, or remove the row.")
            group, item = row.text("group_name"), (compound, _sequence(row))
            if group not in groups:
                groups[group] = Scores({}, row.text("ncdb_method"), row.text("ncdb_scale"))
            scores = groups[group].by_target.setdefault(target, {})
            line = lines.setdefault((group, target), {}).setdefault(item, row.line)
            # A corpus may repeat a sentence, and `ncdb score` then repeats its score but for rounding.
            if line != row.line and not (item[1] and abs(scores[item] - score) < 1e-4):
                what = f"this sentence for {shorten(compound)}" if item[1] else shorten(compound)
                raise row.error(f"{what} is scored on line {line} too. Keep one of the two.")
            scores.setdefault(item, score)
    if not groups:
        raise NcdbError(f"{path} has no scores.")
    for scores in (scores for group_scores in groups.values() for scores in group_scores.by_target.values()):
        _add_means(scores)
    return groups if len(groups) > 1 else {"": groups.popitem()[1]}


def _row_scores(row: Row) -> Iterator[tuple[str, float]]:
    roles = {target: role for target in TARGETS if (role := f"ncdb_{target}_score") in row.columns}
    # Beside the scores of `ncdb score`, a column "score" is the corpus's own.
    if "score" in row.columns and "compound" not in roles:
        roles[next((name for name in TARGETS if name == row.text("target").lower()), "compound")] = "score"
    return ((target, score) for target, role in roles.items() if (score := row.number(role)) is not None)


def _sequence(row: Row) -> str:
    # SemEval's files keep the sentence in a column "target".
    text = row.text("sentence") or (row.text("target") if " " in row.text("target") else "")
    return sequence_id(clean(text)) if text else row.text("sequence")


def _add_means(scores: dict[Item, float]) -> None:
    by_compound: dict[str, list[float]] = {}
    for (compound, _), score in scores.items():
        by_compound.setdefault(compound, []).append(score)
    for compound, values in by_compound.items():
        scores.setdefault((compound, ""), sum(values) / len(values))
