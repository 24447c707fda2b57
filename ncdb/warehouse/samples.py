"""Stores a sample's compounds, groups and sequences under a run, and reads them back."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from ncdb.inputs.records import Compound, Group, Passage, Sample, Sequence
from ncdb.languages.identifying import identify_language
from ncdb.warehouse import Warehouse
from ncdb.warehouse.runs import is_per_sentence

_SEQUENCES_PER_INSERT = 20_000


def insert_sample(
    warehouse: Warehouse,
    run: str,
    sample: Sample,
    compounds: Iterable[Compound],
    vector_key: Callable[[Sequence], int] = lambda _: 0,
) -> None:
    """Store the part of the sample that belongs to these compounds."""
    by_name = {compound.name: compound for compound in compounds}
    counted = [
        {"compound": name, **asdict(compound), "n_occurrences": sample.n_occurrences.get(name, 0)}
        for name, compound in by_name.items()
    ]
    warehouse.insert("stored_compounds", counted, run=run)
    groups = [
        {"group_name": group.name, **asdict(group)} for group in sample.groups if group.compound in by_name
    ]
    warehouse.insert("stored_groups", groups, run=run)
    rows: list[dict[str, Any]] = []
    for name in sorted(by_name):
        for position, sequence in enumerate(sample.sequences.get(name, ()), start=1):
            rows.append(_sequence_row(sequence) | {"position": position, "vector_key": vector_key(sequence)})
        if len(rows) >= _SEQUENCES_PER_INSERT:
            warehouse.insert("stored_sequences", rows, run=run)
            rows = []
    warehouse.insert("stored_sequences", rows, run=run)


def merge_sample(warehouse: Warehouse, run: str, sample: Sample) -> bool:
    """Store the compounds that the run lacks or has with other sentences, and say whether there were any."""
    query = """
        select compound, modifier, head, coalesce(list(sequence order by position) filter (position > 0), [])
        from stored_compounds left join stored_sequences using (run, compound) where run = ? group by all
    """
    stored = {Compound(*row[:3]): row[3] for row in warehouse.rows(query, run)}
    changed = [
        compound
        for compound in sample.compounds
        if stored.get(compound) != [sequence.id for sequence in sample.sequences[compound.name]]
    ]
    if changed:
        names = [compound.name for compound in changed]
        for table in ("compounds", "sequences", "groups", "signals", "method_vectors"):
            warehouse.execute(f"delete from stored_{table} where run = ? and compound in ?", run, names)
        insert_sample(warehouse, run, sample, changed)
    return bool(changed)


def stored_compounds(warehouse: Warehouse, run: str) -> tuple[Compound, ...]:
    query = "select compound, modifier, head from stored_compounds where run = ? order by compound"
    return tuple(Compound(*row) for row in warehouse.rows(query, run))


def language_of_run(warehouse: Warehouse, run: str) -> str:
    """Return the run's language. An older run has none stored, so it is identified from its sentences."""
    stored: str | None = warehouse.value("select language from stored_runs where run = ?", run)
    query = "select text from stored_sequences where run = ? order by sequence limit 1000"
    return stored or identify_language(warehouse.column(query, run))


def has_sentences(warehouse: Warehouse, run: str) -> bool:
    """Return False for a run that scored its compounds from their words alone."""
    return bool(warehouse.value("select max_sequences from stored_runs where run = ?", run))


def stored_sample(warehouse: Warehouse, run: str) -> Sample:
    """Read a run's sample back, without the corpus's other columns."""
    compounds = stored_compounds(warehouse, run)
    if not has_sentences(warehouse, run):
        return Sample.without_corpus(compounds)
    sequences: dict[str, list[Sequence]] = {compound.name: [] for compound in compounds}
    query = """
        select compound, text, (modifier_start, modifier_end), (head_start, head_end), passage, file, line
        from stored_sequences where run = ? order by compound, position
    """
    for name, text, modifier, head, passage, *source in warehouse.rows(query, run):
        sequences[name].append(Sequence(name, text, modifier, head, Passage.from_stored(passage), *source))
    query = (
        "select compound, group_name, n_occurrences, sequences from stored_groups where run = ? order by all"
    )
    groups = tuple(
        Group(name, group, count, tuple(ids)) for name, group, count, ids in warehouse.rows(query, run)
    )
    return Sample(
        compounds,
        {name: tuple(found) for name, found in sequences.items()},
        dict(warehouse.rows("select compound, n_occurrences from stored_compounds where run = ?", run)),
        groups,
        sizes=tuple(warehouse.value("select sizes_up_to(max_sequences) from stored_runs where run = ?", run)),
        per_sentence=is_per_sentence(warehouse, run),
    )


def _sequence_row(sequence: Sequence) -> dict[str, Any]:
    return {
        "compound": sequence.compound,
        "sequence": sequence.id,
        "text": sequence.text,
        "n_tokens": sequence.n_tokens,
        "modifier_start": sequence.modifier[0],
        "modifier_end": sequence.modifier[1],
        "head_start": sequence.head[0],
        "head_end": sequence.head[1],
        "file": sequence.file,
        "line": sequence.line,
        "other_columns": dict(sequence.columns),
        "passage": asdict(sequence.passage),
    }
