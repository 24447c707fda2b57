"""A user's file of scores, as a method."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ncdb.errors import NcdbError, UnsuitedError
from ncdb.inputs.compounds import compound_key, compound_name
from ncdb.inputs.names import Names, name_hash
from ncdb.inputs.normalising import original_ids
from ncdb.inputs.records import TARGETS
from ncdb.inputs.score_tables import LEARNED, Item, Score, read_scores
from ncdb.inputs.sources import Readable, position
from ncdb.inputs.text import list_some, shorten
from ncdb.methods.chat import CHAT
from ncdb.warehouse import Warehouse
from ncdb.warehouse.scores import MethodRecord, Scores


@dataclass
class _Group:
    """The scores of a file that have one `group_name` and, if it has several methods, one column."""

    written_by: str
    """The method that `ncdb score` names in its output."""
    scale: str
    version: str
    """The version of ncdb that wrote the file. Releases before 0.3 left it out."""
    by_target: dict[str, dict[Item, float]] = field(default_factory=dict)
    learned: set[str] = field(default_factory=set)
    """The hashes of the compounds that the file marks as the method's training examples."""


def read_score_file(
    warehouse: Warehouse,
    name: str,
    source: Readable,
    encoding: str = "utf-8",
    columns: Mapping[str, str] = {},
    rated_texts: Iterable[str] = (),
    *,
    is_alone: bool = False,
) -> list[tuple[MethodRecord, Scores]]:
    """Read one method, or one for each group or column of the file. It must score some selected ratings.

    The method of a column is called `name`/header, or just by its header if the file `is_alone`.
    """
    query = (
        "select target, compound, sequence, other_columns from stored_ratings where rating_set = $rating_set"
    )
    rows = warehouse.rows(query)
    rated = [(target, compound, sequence) for target, compound, sequence, _ in rows]
    rated_rows = [((compound, sequence), cells) for _, compound, sequence, cells in rows]
    groups = _grouped(read_scores(source, columns, encoding, rated_rows), _known_names(warehouse))
    if not groups:
        raise UnsuitedError(f"{source} has no scores.")
    has_groups = len({group_name for _, group_name in groups}) > 1
    origin = str(source) if isinstance(source, Path) else "a table"
    if warehouse.run:
        rated_texts = warehouse.column("select text from stored_sequences where run = $run")
    ids = original_ids(rated_texts)
    methods = []
    for (column, group_name), group in groups.items():
        for scores in group.by_target.values():
            _use_rated_ids(scores, ids)
            _add_means(scores)
        if rated:
            _require_overlap(source, group.by_target, rated)
        parts = ["" if column and is_alone else name, column, group_name if has_groups else ""]
        record = MethodRecord(
            method="/".join(filter(None, parts)),
            kind="file",
            description="A file of scores.",
            scale=group.scale or f"that of {Path(origin).name}",
            source=origin,
            reads_ratings=None if group.written_by.partition(":")[0] == CHAT else False,
            fitted_on=_training_of(group.written_by, group.version) + sorted(group.learned),
        )
        items = list(dict.fromkeys(item for scores in group.by_target.values() for item in scores))
        values = [[group.by_target.get(target, {}).get(item, np.nan) for target in TARGETS] for item in items]
        compounds, sequences = zip(*items, strict=True)
        methods.append((record, Scores.of(values, compound=compounds, sequence=sequences)))
    return methods


def _known_names(warehouse: Warehouse) -> list[Names[str]]:
    """Return the compounds of the selected ratings and run, and then all others but the benchmark's."""
    query = """
        select compound from stored_rated_compounds
        where rating_set = $rating_set or ($all and not is_of_benchmark(rating_set))
        union select compound from stored_compounds
        where run = $run or ($all and not is_of_benchmark(run)) order by all
    """
    return [Names((name, name) for name in warehouse.column(query, all=is_all)) for is_all in (False, True)]


def _grouped(scores: Iterable[Score], known: list[Names[str]]) -> dict[tuple[str, str], _Group]:
    """Collect the scores by column and group. A compound that is `known` gets the known spelling."""
    unknown: dict[str, str] = {}

    @cache
    def spelled(text: str) -> tuple[str, str, bool]:
        """Return the compound's known name, its own name, and whether the two are spelled alike."""
        own = unknown.setdefault(key := compound_key(text), compound_name(text))
        name = next(filter(None, (names.get(text) for names in known)), own)
        return name, own, compound_key(name) == key

    groups: dict[tuple[str, str], _Group] = {}
    firsts: dict[tuple[str, str, str, Item], tuple[int, str, bool]] = {}
    for score in scores:
        row, (text, sequence) = score.row, score.item
        name, own, is_exact = spelled(text)
        if not name:
            raise row.error("the compound is missing. Fill it in, or remove the row.")
        if (key := (score.column, row.text("group_name"))) not in groups:
            groups[key] = _Group(row.text("ncdb_method"), row.text("ncdb_scale"), row.text("ncdb_version"))
        if row.text("ncdb_warning") == LEARNED:
            groups[key].learned.add(name_hash(name))
        values, item = groups[key].by_target.setdefault(score.target, {}), (name, sequence)
        line, earlier, was_exact = firsts.setdefault((*key, score.target, item), (row.line, own, is_exact))
        if is_exact and not was_exact:
            # The file has both Masse and Maße, and only this spelling is the known one.
            values[earlier, sequence] = values.pop(item)
            firsts[*key, score.target, item] = row.line, own, True
        elif was_exact and not is_exact:
            item = own, sequence
        # `ncdb score` writes a row for each copy of a sentence. Their scores differ only by rounding.
        elif item in values and not (sequence and abs(values[item] - score.value) < 1e-4):
            what = f"this sentence for {shorten(name)}" if sequence else shorten(name)
            raise row.error(f"{what} is scored on {position(row.path, line)} too. Keep one of the two.")
        values.setdefault(item, score.value)
    return groups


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


def _training_of(written_by: str, version: str) -> list[str]:
    """Return what the method that wrote a file was trained on, since the file has then seen the same."""
    if written_by == "fitted":
        # That method no longer ships, but users still have its files.
        with Warehouse.in_memory("paper_compounds") as warehouse:
            return warehouse.column("from paper_compounds")
    if written_by in ("", CHAT):
        return []
    from ncdb.methods.base import MethodOptions
    from ncdb.methods.multilingual.weights import earlier_training
    from ncdb.methods.registry import METHODS

    if written_by == "multilingual" and not version:
        return earlier_training()
    return list(METHODS[written_by](MethodOptions()).fitted_on) if written_by in METHODS else []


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
        raise UnsuitedError(
            f"{source} scores the {' and '.join(by_target)}, but the ratings are of the "
            f"{' and '.join(targets)}. If it has such scores, call their column {targets[0]}_score."
        )
    if scored & compounds and all(sequence for _, _, sequence in rated):
        raise NcdbError(
            f"{source} scores none of the rated sentences. They must be the same, letter for letter."
        )
    raise NcdbError(
        f"{source} scores none of the rated compounds. It has {list_some(sorted(scored), 3)}, "
        f"and the ratings have {list_some(sorted(compounds), 3)}."
    )
