"""Stores static word vectors, and finds the stored sets."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound
from ncdb.inputs.text import list_some
from ncdb.inputs.word_vectors import VectorFile
from ncdb.progress import progress
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql


def store_vectors(
    warehouse: Warehouse, name: str, file: VectorFile, compounds: Sequence[Compound], *, only_needed: bool
) -> list[str]:
    """Replace a vector set, and return a summary. Words of stored or given compounds count as needed."""
    query = (
        "select unnest([compound, modifier, head]) from listed_compounds where $1 or not is_only_of_benchmark"
    )
    given = {word for item in compounds for word in (item.name, item.modifier, item.head)}
    words, own = (given.union(warehouse.column(query, is_all)) for is_all in (True, False))
    if only_needed and not words:
        raise NcdbError(
            "--only-needed: the warehouse lists no compounds yet. "
            "Run `ncdb label` or `ncdb ratings` first, or give --compounds FILE."
        )
    # `Warehouse.delete` would remove the classifiers' results too.
    for table in ("stored_vector_sets", "stored_word_vectors"):
        warehouse.execute(f"delete from {table} where vector_set = ?", name)
    n_stored = _insert(warehouse, name, file, _spelling_filter(words) if only_needed or compounds else bool)
    if not n_stored:
        raise NcdbError(
            f"{file.path} has no word of your compounds. Are these vectors for another language? "
            + file.spelling_hint
        )
    row = name, str(file.path), file.dimensions, n_stored, file.n_words
    warehouse.execute("insert into stored_vector_sets values (?, ?, ?, ?, ?, current_localtimestamp())", *row)
    notes = [f'Stored {n_stored:,} of {file.n_words:,} words, of {file.dimensions} dimensions, as "{name}".']
    if missing := warehouse.column(read_sql("labels/missing_words"), words=list(own), vector_set=name):
        named = list_some(missing, 10)
        notes.append(f"{len(missing):,} of the {len(own):,} words of your compounds have no vector: {named}")
        if len(missing) > 0.9 * len(own):
            notes.append(file.spelling_hint)
        notes.append("`ncdb query missing_vectors.sql` lists those of rated and labelled compounds.")
    return notes


def find_vector_set(warehouse: Warehouse, name: str | None, label_set: str) -> str | None:
    """Return the named set, or else the one that covers most of the label set, or None if there is none."""
    if name is not None:
        warehouse.require("vector_set", name)
        return name
    if len(names := warehouse.names("vector_set")) > 1:
        names = warehouse.column(read_sql("labels/vector_sets_by_coverage"), label_set=label_set)
    return next(iter(names), None)


def _insert(warehouse: Warehouse, name: str, file: VectorFile, is_wanted: Callable[[str], bool]) -> int:
    """Stream the wanted vectors into the warehouse, and return how many there were."""
    failures: list[BaseException] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            with progress("Reading", "word", total=file.n_announced) as bar:
                for batch in file.batches(is_wanted):
                    bar.update(file.n_words - bar.n)
                    yield batch
        except (NcdbError, KeyboardInterrupt) as failure:
            # DuckDB would turn the exception into the text of a traceback, so it is raised afterwards.
            failures.append(failure)

    # One insert for each batch would hold the whole file in memory until the transaction ends.
    stream = pa.RecordBatchReader.from_batches(file.schema, batches())
    warehouse.insert("stored_word_vectors", stream, vector_set=name)
    if failures:
        raise failures[0]
    return int(warehouse.value("select count(*) from word_vectors where vector_set = ?", name))


def _spelling_filter(words: Iterable[str]) -> Callable[[str], bool]:
    """Return a filter that accepts every spelling that the macro `word_key` could match to these words."""

    def key(word: str) -> str:
        return word.replace("İ", "i").casefold().replace("_", " ").replace("-", " ")

    keys = set(map(key, words))
    return lambda word: key(word) in keys
