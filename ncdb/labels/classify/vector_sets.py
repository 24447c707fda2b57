"""Stores static word vectors, and finds the stored sets."""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.inputs.text import shorten
from ncdb.inputs.word_vectors import VectorFile
from ncdb.warehouse import Warehouse


def store_vectors(
    warehouse: Warehouse, name: str, file: VectorFile, words: Iterable[str] | None = None
) -> int:
    """Replace the set with the file's vectors: all, or those that could serve the words. Returns how many."""
    for table in ("stored_vector_sets", "stored_word_vectors"):
        warehouse.execute(f"delete from {table} where vector_set = ?", name)
    n_stored = _insert(warehouse, name, file, bool if words is None else _spells_one_of(words))
    if not n_stored:
        raise NcdbError(
            f"{file.path} has none of the needed words. Are these vectors for another language? "
            + file.spelling_hint
        )
    warehouse.execute(
        "insert into stored_vector_sets values (?, ?, ?, ?, ?, current_localtimestamp())",
        name,
        str(file.path),
        file.dimensions,
        n_stored,
        file.n_words,
    )
    return n_stored


def listed_words(warehouse: Warehouse) -> set[str]:
    return {word for row in warehouse.rows("select * from listed_compounds") for word in row}


def find_vector_set(warehouse: Warehouse, name: str | None, label_set: str | None) -> str | None:
    """The named set, or else the one that covers most of the label set. None if there are no vectors."""
    names = [row[0] for row in warehouse.rows("select vector_set from vector_sets order by 1")]
    if name is not None and name not in names:
        raise NcdbError(
            f"There are no vectors named {shorten(name)}. Store them with `ncdb vectors`"
            + (f", or give --vector-set one of: {', '.join(names)}." if names else ".")
        )
    if name is not None or len(names) < 2:
        return name or next(iter(names), None)
    [(best,)] = warehouse.rows(
        """
        select vector_set from vector_sets
        left join (from missing_vectors semi join (from labels where label_set = ?) using (compound))
            using (vector_set)
        group by vector_set, stored_at
        order by count(distinct compound), stored_at desc
        limit 1
        """,
        label_set,
    )
    return str(best)


def _insert(warehouse: Warehouse, name: str, file: VectorFile, is_wanted: Callable[[str], bool]) -> int:
    """One streamed statement: a transaction keeps alive every Arrow table that was ever registered in it."""
    failures: list[BaseException] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            with tqdm(desc="Reading", total=file.n_announced, unit="word", disable=None, leave=False) as bar:
                for batch in file.batches(is_wanted):
                    bar.update(file.n_words - bar.n)
                    yield batch
        except (NcdbError, KeyboardInterrupt) as failure:
            # Raised through DuckDB, it would arrive as the text of a traceback.
            failures.append(failure)

    with warehouse.registered(new_vectors=pa.RecordBatchReader.from_batches(file.schema, batches())):
        [(n_stored,)] = warehouse.rows(
            "insert into stored_word_vectors by name select ? as vector_set, * from new_vectors", name
        )
    if failures:
        raise failures[0]
    return int(n_stored)


def _spells_one_of(words: Iterable[str]) -> Callable[[str], bool]:
    def key(word: str) -> str:
        # Keeps at least the spellings that the macro word_key takes for one word.
        return word.replace("İ", "i").casefold().replace("_", " ").replace("-", " ")

    keys = set(map(key, words))
    return lambda word: key(word) in keys
