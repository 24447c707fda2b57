"""The keywords that say what to read and how, which the public functions share with the commands' flags."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, Protocol

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import Corpus, find_corpus
from ncdb.inputs.options import Inputs, Sampling
from ncdb.languages import language_code

Place = str | os.PathLike[str]


class Table(Protocol):
    """An Arrow table, or a pandas or Polars data frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = Place | Table
Sources = Source | Iterable[Source]


@dataclass(frozen=True)
class InputOptions:
    language: str = "en"
    max_sequences: int = Sampling.max_sequences
    sample: Literal["hash", "first"] = Sampling.sample
    seed: int = Sampling.seed
    plurals: bool = False
    spellings: bool = False
    lemmas: bool = False
    lowercase: bool = False
    head_first: bool = False
    corpus_format: str | None = None
    encoding: str = "utf-8"
    corpus_encoding: str | None = None
    text_column: str | None = None
    compound_column: str | None = None
    split_cells: bool = False
    vertical_columns: Sequence[str] | str | None = ()
    group_by: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> "InputOptions":
        """From a function's arguments or a command's flags, whichever of these it has."""
        return cls(
            **{option.name: keywords[option.name] for option in fields(cls) if option.name in keywords}
        )

    @property
    def language_code(self) -> str:
        return language_code(self.language)

    @property
    def matching(self) -> Inputs:
        given = vars(self) | {"language": self.language_code}
        listed = self.vertical_columns or ()
        names = re.findall(r"[^,\s]+", listed.lower()) if isinstance(listed, str) else listed
        return Inputs(**given | {"vertical_columns": tuple(names)})

    sampling = matching

    def corpus(self, paths: Sequence[str | Path]) -> Corpus:
        return find_corpus(paths, self.matching)


def is_table(source: object) -> bool:
    """A lone column has the same protocol, but is a list of compounds or paths."""
    return hasattr(source, "__arrow_c_stream__") and (hasattr(source, "columns") or hasattr(source, "schema"))


def several(given: Any) -> list[Any]:
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike) or is_table(given) else list(given)


class Files:
    """Turns what a caller gives into files, so that a table in memory has the same reader as one on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.descriptions: dict[str, str] = {}

    def one(self, source: Source, name: str) -> Path:
        """`name` is what a table is called in messages and, where files name things, in results."""
        if isinstance(source, str | os.PathLike):
            if not os.fspath(source):
                raise NcdbError(f"{name}: the path is empty.")
            return Path(source)
        if not is_table(source):
            raise NcdbError(f"{name}: give a path, or an Arrow, pandas or Polars table, not {source!r:.60}.")
        import pyarrow as pa
        from pyarrow.parquet import write_table

        path = self._folder / str(len(self.descriptions)) / "table.parquet"
        path.parent.mkdir()
        self.descriptions[str(path)] = f'the table "{name}"'
        try:
            write_table(pa.table(source), path)
        except (pa.ArrowException, ValueError, TypeError) as error:
            raise NcdbError(f'the table "{name}" cannot be read: {error}') from None
        return path

    def all(self, sources: Sources | None, name: str) -> list[Path]:
        return [self.one(source, name) for source in several(sources)]


@contextmanager
def as_files() -> Iterator[Files]:
    with TemporaryDirectory(prefix="ncdb-") as folder:
        files = Files(Path(folder))
        try:
            yield files
        except NcdbError as error:
            message = str(error)
            for path, description in files.descriptions.items():
                message = message.replace(f"{path}, line", f"{description}, row").replace(path, description)
            error.args = (message,)
            raise
