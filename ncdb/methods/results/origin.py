"""Where a list of compounds came from. A page needs this, and finds it in the Arrow table's metadata."""

import json
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa

from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.text import readable


class Origin(NamedTuple):
    language: str
    corpus: str
    """It is empty for scores from the words alone."""
    description: str = ""
    """The method's description. It is empty for a list without scores."""
    sorted_by: Sequence[str] = ("", "")
    """A column, and "ascending" or "descending". Both are empty if the order is the user's."""

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        return cls(**json.loads(table.schema.metadata[b"ncdb"]))

    def added_to(self, table: pa.Table) -> pa.Table:
        return table.replace_schema_metadata({"ncdb": json.dumps(self._asdict())})


def corpus_name(corpus: Corpus | None) -> str:
    """Name a corpus by its files, but not by their whole paths, since a page may be published."""
    if corpus is None:
        return ""
    if not (paths := [file for file in corpus.files if isinstance(file, Path)]):
        return "the text that was given in Python"
    if len(paths) <= 3:
        return " and ".join(readable(path.name) for path in paths)
    folders = zip(*(path.absolute().parent.parts for path in paths), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, folders)]
    return f"{len(paths):,} files" + (f" in the folder {readable(shared[-1])}" if shared else "")
