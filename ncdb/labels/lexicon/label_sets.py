"""Writes labels, each with its origin. The view `labels` decides which of them holds."""

import logging
from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound
from ncdb.inputs.text import shorten
from ncdb.labels.lexicon.label_files import Label, Verdict
from ncdb.labels.lexicon.lexicon import Lexicon
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def find_label_set(warehouse: Warehouse, name: str | None) -> str:
    """The named set, or else the latest."""
    rows = warehouse.rows("select label_set from stored_label_sets order by stored_at desc")
    names: list[str] = [row[0] for row in rows]
    if not names:
        raise NcdbError("The warehouse has no labels. Run `ncdb label` with --compounds or --labels first.")
    if name is not None and name not in names:
        raise NcdbError(f"There is no label set named {shorten(name)}. There are: {', '.join(names)}.")
    return name or names[0]


def compound_table(compounds: Iterable[Compound]) -> pa.Table:
    rows = [{"compound": item.name, "modifier": item.modifier, "head": item.head} for item in compounds]
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(["compound", "modifier", "head"], pa.string())))


def read_compounds(warehouse: Warehouse, name: str) -> list[Compound]:
    rows = warehouse.execute("select compound, modifier, head from labels where label_set = ?", name)
    return [Compound(*row) for row in rows.fetchall()]


def apply_rule(warehouse: Warehouse, name: str, compounds: Iterable[Compound], lexicon: Lexicon) -> None:
    """Replace what the rule said before. Verdicts and imported labels stay, and outrank it."""
    with warehouse.registered(new_synsets=_synset_table(lexicon), new_compounds=compound_table(compounds)):
        warehouse.execute(read_sql("labels/store_lexicon"), lexicon=lexicon.name)
        warehouse.execute(read_sql("labels/apply_hypernym_rule"), label_set=name, lexicon=lexicon.name)
    warehouse.execute(read_sql("labels/touch_label_set"), label_set=name)


def import_labels(warehouse: Warehouse, name: str, labels: Sequence[Label], source: str) -> None:
    """Replace the labels that were imported before. Verdicts stay, and outrank them."""
    table = compound_table(label.compound for label in labels)
    table = table.append_column("finding", [[label.label for label in labels]])
    with warehouse.registered(new_labels=table.append_column("line", [[label.line for label in labels]])):
        warehouse.execute(read_sql("labels/import_labels"), label_set=name, source=source)
    warehouse.execute(read_sql("labels/touch_label_set"), label_set=name)


def import_verdicts(warehouse: Warehouse, name: str, verdicts: Sequence[Verdict], source: str) -> None:
    """Add a person's verdicts. One that differs from an earlier verdict is kept beside it, and holds."""
    known = {compound.name for compound in read_compounds(warehouse, name)}
    by_lower_case = {compound.lower(): compound for compound in sorted(known)}
    rows: dict[str, dict[str, object]] = {}
    for verdict in verdicts:
        compound = (
            verdict.compound if verdict.compound in known else by_lower_case.get(verdict.compound.lower())
        )
        place = f"{source}, line {verdict.line}"
        if compound is None:
            raise NcdbError(
                f"{place}: {shorten(verdict.compound)} is not in the label set {shorten(name)}. "
                "Correct it, or choose another set with --name."
            )
        first = rows.setdefault(
            compound, {"compound": compound, "finding": verdict.label, "line": verdict.line}
        )
        if first["finding"] != verdict.label:
            raise NcdbError(
                f"{place}: {shorten(compound)} has another verdict on line {first['line']}. Keep one."
            )
    with warehouse.registered(new_verdicts=pa.Table.from_pylist(list(rows.values()))):
        added = warehouse.rows(read_sql("labels/import_verdicts"), label_set=name, source=source)
    n_changed = sum(revision > 1 for (revision,) in added)
    n_new, n_same = len(added) - n_changed, len(rows) - len(added)
    log.info(f"Verdicts: {n_new:,} new, {n_changed:,} changed, {n_same:,} as before.")
    warehouse.execute(read_sql("labels/touch_label_set"), label_set=name)


def store_frequencies(warehouse: Warehouse, name: str, frequencies: Mapping[str, int]) -> None:
    warehouse.execute("delete from stored_label_frequencies where label_set = ?", name)
    table = pa.table({"word": list(frequencies), "frequency": list(frequencies.values())})
    with warehouse.registered(counted=table):
        warehouse.execute("insert into stored_label_frequencies select ?, word, frequency from counted", name)


def set_frequency_floor(warehouse: Warehouse, name: str, floor: int) -> None:
    counted = warehouse.execute("select 1 from stored_label_frequencies where label_set = ? limit 1", name)
    if floor and not counted.fetchall():
        raise NcdbError("--min-frequency needs counts. Add --corpus PATH or --frequencies FILE.")
    warehouse.execute("update stored_label_sets set min_frequency = ? where label_set = ?", floor, name)


def _synset_table(lexicon: Lexicon) -> pa.Table:
    text, texts = pa.string(), pa.list_(pa.string())
    schema = pa.schema({"synset": text, "name": text, "gloss": text, "lemmas": texts, "hypernyms": texts})
    return pa.table(list(map(list, zip(*lexicon.synsets, strict=True))), schema=schema)
