"""A user's file of scores, as a method."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_key, compound_name
from ncdb.inputs.corpus.files import loose_key
from ncdb.inputs.matching.forms import clean
from ncdb.inputs.normalising import original_ids
from ncdb.inputs.ratings import ROLES as RATING_ROLES
from ncdb.inputs.records import TARGETS, sequence_id
from ncdb.inputs.sources import Readable, position
from ncdb.inputs.tables.reader import Row, read_table
from ncdb.inputs.text import list_some, shorten
from ncdb.warehouse import Warehouse
from ncdb.warehouse.scores import MethodRecord, Scores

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

Item = tuple[str, str | None]
"""A compound, and the `sequence_id` of a sentence or None."""


@dataclass
class _Group:
    """The rows of a file that have one `group_name`."""

    written_by: str
    """The method that `ncdb score` names in its output."""
    scale: str
    by_target: dict[str, dict[Item, float]] = field(default_factory=dict)


def read_score_file(
    warehouse: Warehouse,
    name: str,
    source: Readable,
    encoding: str = "utf-8",
    rated_texts: Iterable[str] = (),
) -> list[tuple[MethodRecord, Scores]]:
    """Read one method, or one for each group of the file. It must score some of the selected ratings."""
    query = (
        "select compound from stored_rated_compounds union select compound from stored_compounds order by all"
    )
    groups = _read_groups(source, warehouse.column(query), encoding)
    rated = warehouse.rows(
        "select target, compound, sequence from stored_ratings where rating_set = $rating_set"
    )
    origin = str(source) if isinstance(source, Path) else "a table"
    if warehouse.run:
        rated_texts = warehouse.column("select text from stored_sequences where run = $run")
    ids = original_ids(rated_texts)
    methods = []
    for group_name, group in groups.items():
        for scores in group.by_target.values():
            _use_rated_ids(scores, ids)
            _add_means(scores)
        if rated:
            _require_overlap(source, group.by_target, rated)
        record = MethodRecord(
            f"{name}/{group_name}" if group_name and len(groups) > 1 else name,
            "file",
            "A file of scores.",
            group.scale or f"that of {Path(origin).name}",
            origin,
            fitted_on=_training_of(group.written_by),
        )
        items = list(dict.fromkeys(item for scores in group.by_target.values() for item in scores))
        values = [[group.by_target.get(target, {}).get(item, np.nan) for target in TARGETS] for item in items]
        compounds, sequences = zip(*items, strict=True)
        methods.append((record, Scores.of(values, compound=compounds, sequence=sequences)))
    return methods


def _read_groups(source: Readable, known: Iterable[str], encoding: str) -> dict[str, _Group]:
    """Read the scores by group. A compound that is `known` in any spelling gets the known spelling."""
    table = read_table(source, _ROLES, encoding=encoding)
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

    groups: dict[str, _Group] = {}
    lines: dict[tuple[str, str], dict[Item, int]] = {}
    for row in table.rows:
        for target, score in _row_scores(row):
            if not (compound := spelled(row.text("compound"))):
                raise row.error("the compound is missing. Fill it in, or remove the row.")
            group, item = row.text("group_name"), (compound, _sequence(row))
            if group not in groups:
                groups[group] = _Group(row.text("ncdb_method"), row.text("ncdb_scale"))
            scores = groups[group].by_target.setdefault(target, {})
            line = lines.setdefault((group, target), {}).setdefault(item, row.line)
            # A corpus may repeat a sentence, and `ncdb score` then repeats its score but for rounding.
            if line != row.line and not (item[1] and abs(scores[item] - score) < 1e-4):
                what = f"this sentence for {shorten(compound)}" if item[1] else shorten(compound)
                raise row.error(f"{what} is scored on {position(source, line)} too. Keep one of the two.")
            scores.setdefault(item, score)
    if not groups:
        raise NcdbError(f"{source} has no scores.")
    return groups


def _row_scores(row: Row) -> Iterator[tuple[str, float]]:
    roles = {target: role for target in TARGETS if (role := f"ncdb_{target}_score") in row.columns}
    # Beside the scores of `ncdb score`, a column "score" is the corpus's own.
    if "score" in row.columns and "compound" not in roles:
        roles[next((name for name in TARGETS if name == row.text("target").lower()), "compound")] = "score"
    return ((target, score) for target, role in roles.items() if (score := row.number(role)) is not None)


def _sequence(row: Row) -> str | None:
    # SemEval's files keep the sentence in a column "target".
    text = row.text("sentence") or (row.text("target") if " " in row.text("target") else "")
    return sequence_id(clean(text)) if text else row.text("sequence") or None


def _use_rated_ids(scores: dict[Item, float], ids: dict[str, str]) -> None:
    """Move the score of a normalised sentence, as `ncdb score` writes it, to the sentence as it was rated."""
    for compound, sequence in list(scores):
        if sequence in ids:
            scores.setdefault((compound, ids[sequence]), scores.pop((compound, sequence)))


def _add_means(scores: dict[Item, float]) -> None:
    """Give a compound that has no score of its own the mean of its sentences' scores."""
    by_compound: dict[str, list[float]] = {}
    for (compound, _), score in scores.items():
        by_compound.setdefault(compound, []).append(score)
    for compound, values in by_compound.items():
        scores.setdefault((compound, None), sum(values) / len(values))


def _training_of(written_by: str) -> list[str]:
    """Return what the method that wrote a file was trained on, since the file has then seen the same."""
    if written_by == "fitted":
        # That method no longer ships, but users still have its files.
        with Warehouse.in_memory("paper_compounds") as warehouse:
            return warehouse.column("from paper_compounds")
    if not written_by:
        return []
    from ncdb.methods.base import MethodOptions
    from ncdb.methods.registry import METHODS

    return list(METHODS[written_by](MethodOptions()).trained_on) if written_by in METHODS else []


def _require_overlap(
    source: object, by_target: dict[str, dict[Item, float]], rated: Collection[tuple[str, str, str | None]]
) -> None:
    """Say why a file scores nothing that is rated, if it does not."""
    by_sentence = {target for target, scores in by_target.items() if any(sequence for _, sequence in scores)}
    for target, compound, sequence in rated:
        if (compound, sequence if target in by_sentence else None) in by_target.get(target, ()):
            return
    targets, compounds = sorted({target for target, _, _ in rated}), {compound for _, compound, _ in rated}
    scored = {compound for scores in by_target.values() for compound, _ in scores}
    if not by_target.keys() & targets:
        raise NcdbError(
            f"{source} scores the {' and '.join(by_target)}, but the ratings are of the "
            f"{' and '.join(targets)}. Name its column {targets[0]}_score."
        )
    if scored & compounds and all(sequence for _, _, sequence in rated):
        raise NcdbError(
            f"{source} scores none of the rated sentences. They must be the same, letter for letter."
        )
    raise NcdbError(
        f"{source} scores none of the rated compounds. It has {list_some(sorted(scored), 3)}, "
        f"and the ratings have {list_some(sorted(compounds), 3)}."
    )
