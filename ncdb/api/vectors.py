"""`ncdb.vectors`."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import Db, public, visible_name
from ncdb.api.removal import is_removing, remove_set
from ncdb.api.text import provisional_inputs
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import TextOptions
from ncdb.inputs.sources import MemoryTable, Source, as_compound_list, as_readable, nominal_path
from ncdb.inputs.text import plain_name
from ncdb.inputs.word_vectors import VectorFile, VectorTable
from ncdb.labels.classify.vector_sets import store_vectors
from ncdb.labels.lexicon.label_files import read_compound_file
from ncdb.languages import language_code
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH

log = logging.getLogger(__name__)


@public(TextOptions)
def vectors(
    file: Annotated[
        Source | None, Option("Read the word vectors from this file.", "FILE", flag="file")
    ] = None,
    *,
    name: Annotated[
        str | None,
        Option(
            "Name the vector set. The default is the file's name without its ending.",
            "NAME",
            parse=visible_name,
        ),
    ] = None,
    only_needed: Annotated[
        bool, Option("Store only the words of the warehouse's rated and labelled compounds.")
    ] = False,
    compounds: Annotated[
        Source | Iterable[str] | None,
        Option(
            "Store only the words of the compounds in this file, and those that --only-needed keeps.", "FILE"
        ),
    ] = None,
    language: Annotated[
        str | None,
        Option(
            "Name the language of --compounds. "
            "If the file marks its words' languages, as in /c/en/market, this also chooses which to store.",
            "CODE",
            parse=language_code,
        ),
    ] = None,
    remove: Annotated[
        str | None, Option("Delete this vector set and the classifiers' results on it.", "NAME")
    ] = None,
    db: Db = DEFAULT_PATH,
    **options: Any,
) -> pa.Table:
    """Store word vectors as a vector set, and return its row of the view `vector_sets`.

        ncdb.vectors("cc.de.300.vec.gz", only_needed=True)
        ncdb.vectors(pandas.DataFrame(model.vectors, index=model.index_to_key), name="mine")

    `file` may be a data frame with a column or index of words, and either one column of lists or a column for
    each dimension. `ncdb vectors --help` describes the keywords.
    """
    if is_removing(remove, file is not None):
        remove_set(Path(db), "vector_set", remove)
        with Warehouse.open(db, patiently=True) as warehouse:
            return warehouse.table("from vector_sets limit 0")
    assert file is not None
    inputs, source = provisional_inputs({**options, "language": language}), as_readable(file, "vectors")
    if isinstance(source, MemoryTable):
        read: VectorFile = VectorTable(source, language)
    else:
        read = VectorFile(source, inputs.encoding, language)
    name = name or plain_name(nominal_path(read.path)).stem
    listed = () if compounds is None else read_compound_file(as_compound_list(compounds), inputs)
    with updating(db) as warehouse:
        notes = store_vectors(warehouse, name, read, listed, only_needed=only_needed)
        stored = warehouse.table("from vector_sets where vector_set = ?", name)
    log.info("%s", "\n".join(notes))
    return stored
