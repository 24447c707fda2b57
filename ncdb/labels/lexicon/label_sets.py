"""Stores labels, each with its origin. The view `labels` decides which of a compound's labels holds."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import fold
from ncdb.inputs.labels import CANDIDATE, NOT_A_COMPOUND
from ncdb.inputs.names import Names
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import Place, Readable, error_at, nominal_path, position
from ncdb.inputs.text import counted, list_some, plain_name, shorten
from ncdb.labels.lexicon.label_files import Label, Verdict, read_compound_file, read_labels, refuse_sheet
from ncdb.labels.lexicon.sources import read_default_lexicon, read_lexicon
from ncdb.labels.lexicon.wordnet import Lexicon
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


class NewLabels(NamedTuple):
    """Compounds with a lexicon to label them, or imported labels, or both."""

    label_set: str
    compounds: Sequence[Compound]
    lexicon: Lexicon | None
    labels: Sequence[Label]
    file: Readable | None


def read_new_labels(
    name: str | None,
    listed: Readable | None,
    labelled: Readable | None,
    source: Place | None,
    options: Inputs,
) -> NewLabels:
    """Read a list of compounds or a file of labels, and the lexicon `source`. A list defaults to WordNet."""
    if file := listed or labelled:
        refuse_sheet(file, options.encoding)
    labels = read_labels(labelled, options, matching=options) if labelled else []
    compounds = read_compound_file(listed, options) if listed else [label.compound for label in labels]
    lexicon = read_lexicon(str(source), options.encoding) if source else None
    if listed and not lexicon:
        lexicon = read_default_lexicon(compounds, options.language)
    if file:
        return NewLabels(name or plain_name(nominal_path(file)).stem, compounds, lexicon, labels, file)
    assert lexicon
    return NewLabels(name or lexicon.name, lexicon.compounds, lexicon, [], None)


def store_labels(warehouse: Warehouse, new: NewLabels) -> None:
    """Replace the rule's labels, the imported labels or both. Verdicts stay, and outrank them."""
    earlier = set(_compounds(warehouse, new.label_set))
    if new.lexicon:
        _apply_rule(warehouse, new.label_set, new.compounds, new.lexicon)
    if new.labels:
        key = {"label_set": new.label_set, "origin": "import"}
        rows = compound_table(new.compounds).append_column("line", [[item.line for item in new.labels]])
        rows = rows.append_column("finding", [[item.label for item in new.labels]])
        warehouse.delete((), **key)
        warehouse.insert(
            "stored_labels", rows, source=str(new.file), revision=1, stored_at=datetime.now(), **key
        )
    warehouse.execute(read_sql("labels/follow_splits"), label_set=new.label_set)
    warehouse.execute(read_sql("labels/touch_label_set"), label_set=new.label_set)
    if unlisted := earlier - {compound.name for compound in new.compounds}:
        n_kept = len(unlisted & _compounds(warehouse, new.label_set).keys())
        log.warning(
            f'The label set "{new.label_set}" had {counted(len(unlisted), "compound")} that this list lacks. '
            f"Removed {len(unlisted) - n_kept:,}, and kept {n_kept:,} with a verdict or another label. "
            "To keep two lists apart, give each a --name."
        )


def _compounds(warehouse: Warehouse, name: str) -> dict[str, Compound]:
    query = "select compound, modifier, head from labels where label_set = ? order by compound"
    return {row[0]: Compound(*row) for row in warehouse.rows(query, name)}


def find_label_set(warehouse: Warehouse, name: str | None) -> str:
    """Return the named set, or else the latest."""
    latest: str | None = warehouse.value("select label_set from stored_label_sets order by stored_at desc")
    if latest is None:
        raise NcdbError("The warehouse has no labels. Run `ncdb label` with --compounds or --labels first.")
    if name is not None:
        warehouse.require("label_set", name)
    return name or latest


def list_labels(warehouse: Warehouse, name: str, *, counts_only: bool) -> pa.Table:
    if counts_only:
        query = "select count(*) from labels where label_set = ? and status = ?"
        if n_left_out := warehouse.value(query, name, NOT_A_COMPOUND):
            log.info(f"Left out {counted(n_left_out, 'word')} as {NOT_A_COMPOUND}. --list shows them.")
        return warehouse.table("from label_counts where label_set = ?", name)
    return warehouse.table("from labels where label_set = ? order by compound", name)


def list_words(warehouse: Warehouse, name: str) -> list[str]:
    query = "select distinct unnest([compound, modifier, head]) from labels where label_set = ?"
    return warehouse.column(query, name)


def list_candidates(warehouse: Warehouse, name: str) -> list[Compound]:
    """Return the candidates that still need a verdict."""
    query = """
        select compound, modifier, head from labels
        where label_set = ? and label = ? and status = 'labelled' order by compound
    """
    return [Compound(*row) for row in warehouse.rows(query, name, CANDIDATE)]


def candidate_sheet(
    warehouse: Warehouse, name: str, vector_set: str | None, scores: Mapping[str, float]
) -> pa.Table:
    """Return the candidates with their evidence. A method's `scores` only help to order them."""
    candidates = list_candidates(warehouse, name)
    column = pa.array([scores.get(compound.name) for compound in candidates], pa.float64())
    with warehouse.registered(new_candidates=compound_table(candidates).append_column("score", column)):
        return warehouse.table(read_sql("labels/candidate_sheet"), label_set=name, vector_set=vector_set)


def compound_table(compounds: Iterable[Compound]) -> pa.Table:
    rows = [{"compound": item.name, "modifier": item.modifier, "head": item.head} for item in compounds]
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(["compound", "modifier", "head"], pa.string())))


def import_verdicts(warehouse: Warehouse, name: str, verdicts: Iterable[Verdict], path: Readable) -> None:
    """Add a person's verdicts. A changed verdict overrides the earlier one, which stays in the history."""
    names = Names(_compounds(warehouse, name).items())
    rows: dict[str, dict[str, Any]] = {}
    split_otherwise = []
    for typed, label, line, head in verdicts:
        if (known := names.get(typed)) is None:
            problem = f"{shorten(typed)} is not in the label set {shorten(name)}."
            raise error_at(
                path, line, f"{problem} Correct or delete it, or choose another label set with --name."
            )
        compound = known.name
        if head and fold(head) != fold(known.head):
            split_otherwise.append(compound)
        first = rows.setdefault(compound, {"compound": compound, "finding": label, "line": line})
        if first["finding"] != label:
            problem = f"{shorten(compound)} has another verdict on {position(path, first['line'])}."
            raise error_at(path, line, f"{problem} Keep one.")
    if split_otherwise:
        log.warning(
            f"{path} has another head for {list_some(split_otherwise)}, but only its verdicts are read. "
            "To change a split, correct it in the list and run `ncdb label` on that again."
        )
    with warehouse.registered(new_verdicts=pa.Table.from_pylist(list(rows.values()))):
        revisions = warehouse.column(read_sql("labels/import_verdicts"), label_set=name, source=str(path))
    n_new, n_same = revisions.count(1), len(rows) - len(revisions)
    log.info(f"Verdicts: {n_new:,} new, {len(revisions) - n_new:,} changed, {n_same:,} as before.")
    warehouse.execute(read_sql("labels/touch_label_set"), label_set=name)


def set_frequency_floor(warehouse: Warehouse, name: str, floor: int, counts: Mapping[str, int]) -> None:
    """Set how often a compound's words must occur. New counts, if there are any, replace the stored ones."""
    if counts:
        warehouse.execute("delete from stored_label_frequencies where label_set = ?", name)
        rows = pa.table({"word": list(counts), "frequency": list(counts.values())})
        warehouse.insert("stored_label_frequencies", rows, label_set=name)
    if floor and not warehouse.value(
        "select count(*) from stored_label_frequencies where label_set = ?", name
    ):
        raise NcdbError("--min-frequency needs counts. Add --corpus PATH or --frequencies FILE.")
    warehouse.execute("update stored_label_sets set min_frequency = ? where label_set = ?", floor, name)


def _apply_rule(warehouse: Warehouse, name: str, compounds: Iterable[Compound], lexicon: Lexicon) -> None:
    text, texts = pa.string(), pa.list_(pa.string())
    schema = pa.schema({"synset": text, "name": text, "gloss": text, "lemmas": texts, "hypernyms": texts})
    synsets = pa.table(list(map(list, zip(*lexicon.synsets, strict=True))), schema=schema)
    # Other label sets keep the senses that they found in this lexicon.
    warehouse.delete(["stored_label_senses"], lexicon=lexicon.name)
    with warehouse.registered(new_synsets=synsets, new_compounds=compound_table(compounds)):
        warehouse.execute(read_sql("labels/store_lexicon"), lexicon=lexicon.name)
        warehouse.execute(read_sql("labels/apply_hypernym_rule"), label_set=name, lexicon=lexicon.name)
