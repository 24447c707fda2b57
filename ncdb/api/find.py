"""`ncdb.find`."""

from collections.abc import Sequence

import pyarrow as pa

from ncdb.api.inputs import InputOptions, Sources, as_files
from ncdb.errors import NcdbError
from ncdb.study.finding.candidates import MIN_COUNT, find_compounds, found_table


def find(
    corpus: Sources,
    *,
    language: str = "en",
    min_count: int = MIN_COUNT,
    top: int | None = None,
    corpus_format: str | None = None,
    encoding: str = "utf-8",
    corpus_encoding: str | None = None,
    text_column: str | None = None,
    compound_column: str | None = None,
    split_cells: bool = False,
    vertical_columns: Sequence[str] | str | None = (),
) -> pa.Table:
    """A corpus's noun compounds, as the Arrow table that `ncdb find` prints.

        ncdb.find("news/", min_count=10).to_pylist()

    `corpus` is files, folders, globs or tables. The other arguments are the command's flags.
    """
    options = InputOptions.among(locals())
    if min_count < 1 or (top is not None and top < 1):
        raise NcdbError("min_count and top must be 1 or more.")
    with as_files() as files:
        return found_table(find_compounds(options.corpus(files.all(corpus, "corpus")), min_count, top))
