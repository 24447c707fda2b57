"""Finds the files of a corpus, and reads their sentences in any format."""

import glob
import hashlib
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from ncdb.errors import NcdbError
from ncdb.inputs.archives import is_archive, on_disk
from ncdb.inputs.compounds import compound_key, fold
from ncdb.inputs.corpus.conllu import read_conllu
from ncdb.inputs.corpus.formats import (
    FORMAT_OF_ENDING,
    PLAIN,
    PROSE,
    TEXT_HEADERS,
    choose_format,
    non_sentence_kind,
    not_sentences_error,
)
from ncdb.inputs.corpus.prose import join_broken_words, paragraph_lines, read_paragraphs, split_sentences
from ncdb.inputs.corpus.tei import read_tei
from ncdb.inputs.corpus.vertical import read_tagged, read_vertical
from ncdb.inputs.options import CorpusOptions
from ncdb.inputs.records import Compound, Sentence
from ncdb.inputs.sources import MemoryTable, Readable, nominal_path
from ncdb.inputs.tables.reader import FORMAT_ENDINGS, Table, header_key, read_table
from ncdb.inputs.text import data_files, ending, open_bytes, plain_name, read_lines, readable, shorten

log = logging.getLogger(__name__)

_ROLES = {"text": TEXT_HEADERS, "compound": ["mwe", "noun compound"]}
_N_INSPECTED = 20
"""How many of a file's first sentences are inspected to decide what it contains."""


@dataclass(frozen=True)
class Corpus(CorpusOptions):
    """Files or tables in memory, and the options for reading them.

    `find_corpus` has already applied --corpus-encoding, so `encoding` is the corpus's own.
    """

    files: tuple[Readable, ...]
    _formats: dict[Readable, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def format_of(self, file: Readable) -> str:
        if file not in self._formats:
            self._formats[file] = choose_format(file, self.encoding, self.corpus_format)
        return self._formats[file]

    @property
    def format_note(self) -> str:
        counts = sorted(Counter(map(self.format_of, self.files)).items())
        return "Corpus format: " + ", ".join(f"{name} ({count:,} file(s))" for name, count in counts) + "."

    def is_plain(self, file: Readable) -> bool:
        return self.format_of(file) in PLAIN

    def paragraphs(self, file: Path) -> Iterator[tuple[int, str]]:
        """Yield a prose file in blocks that have one paragraph on each line."""
        return read_paragraphs(file, self.encoding, has_tags=self.format_of(file) == "documents")

    def is_table(self, file: Readable) -> bool:
        return self.format_of(file) in FORMAT_ENDINGS

    def table(self, file: Readable) -> Table:
        """Open a table and find its column of text, and its column of compounds if it has one."""
        chosen = {"text": self.text_column, "compound": self.compound_column}

        def read(has_header: bool = True, **more: str) -> Table:
            columns = {role: name for role, name in (chosen | more).items() if name}
            format = self.format_of(file)
            return read_table(
                file, _ROLES, columns=columns, encoding=self.encoding, format=format, has_header=has_header
            )

        def checked(table: Table) -> tuple[Table, list[str]]:
            first = list(islice(table.rows, _N_INSPECTED if "text" in table.columns else 0))
            texts = [text for row in first if (text := row.text("text"))]
            if not self.corpus_format and len(texts) > 1 and (kind := non_sentence_kind(texts)):
                raise not_sentences_error(file, kind, f"--corpus-format {self.format_of(file)}")
            return replace(table, rows=chain(first, table.rows)), texts

        table, texts = checked(read())
        # A column with a header such as "target" may hold labels instead of sentences.
        is_text = self.text_column or not texts or any(len(text) > 20 or " " in text for text in texts)
        if ("text" in table.columns and is_text) or not table.headers:
            return table
        if number := _unheaded_text_column(read(has_header=False)):
            return checked(read(has_header=False, text=str(number)))[0]
        raise table.lacks("the text", "Name it with --text-column, by its number if there is no header.")

    def sentences(self, file: Readable | None = None) -> Iterator[Sentence]:
        """Yield every sentence of one file or, by default, of all files."""
        for path in [file] if file else self.files:
            if isinstance(path, MemoryTable):
                yield from self._table_sentences(path)
                continue
            match self.format_of(path):
                case "lines" | "per-compound":
                    lines = read_lines(path, self.encoding)
                    yield from (Sentence(text, number) for number, line in lines if (text := line.strip()))
                case "numbered":
                    yield from _read_numbered(path, self.encoding)
                case "prose" | "documents":
                    for first, block in self.paragraphs(path):
                        for line, text in zip(paragraph_lines(first, block), block.split("\n"), strict=False):
                            yield from split_sentences(text, line, self.language)
                case "conllu":
                    yield from read_conllu(path, self.encoding)
                case "vertical":
                    yield from read_vertical(path, self.encoding, self.vertical_columns)
                case "tagged":
                    yield from read_tagged(path, self.encoding, self.vertical_columns)
                case "tei":
                    yield from read_tei(path, self.encoding, self.language)
                case _:
                    yield from self._table_sentences(path)

    def is_picked(self, file: Readable) -> bool:
        """Say whether the file's sentences were selected for their compounds, which biases any counts."""
        return self.is_about_its_name(file) or (
            self.is_table(file) and "compound" in self.table(file).columns
        )

    def is_about_its_name(self, file: Readable) -> bool:
        """Say whether the file's name occurs in most of its first sentences, as in flea_market.txt."""
        if self.corpus_format in ("lines", "per-compound") or self.format_of(file) in PROSE:
            return self.corpus_format == "per-compound"
        return name_occurs_in_most(
            file, [sentence.text for sentence in islice(self.sentences(file), _N_INSPECTED)]
        )

    def is_reserved_by_name(self, file: Readable) -> bool:
        """Say whether being named after a listed compound is enough to reserve the file for it."""
        if self.corpus_format == "lines" or self.format_of(file) in PROSE:
            return False
        return self.corpus_format == "per-compound" or " " in file_key(file)

    def file_groups(self) -> dict[Readable, str]:
        """Return each file's group for --group-by file or folder: its path below the common folder."""
        if self.group_by not in ("file", "folder"):
            return {}
        # Each table in memory counts as a file in a numbered folder, so that it is a group of its own.
        tables = [file for file in self.files if isinstance(file, MemoryTable)]
        paths: dict[Readable, Path] = {file: file for file in self.files if isinstance(file, Path)}
        paths |= {table: Path(str(n), nominal_path(table)).absolute() for n, table in enumerate(tables)}
        places = {
            file: path.parent if self.group_by == "folder" else plain_name(path).with_suffix("")
            for file, path in paths.items()
        }
        root = os.path.commonpath([place.parent for place in places.values()])
        return {file: readable(place.relative_to(root).as_posix()) for file, place in places.items()}

    def signature(self, *, ordered: bool = False, compounds: Iterable[Compound] = ()) -> dict[str, Any]:
        """Identify the corpus by its contents and options, regardless of where its files are.

        Warehouses store the result, so it must not change for the same files and options. Set `ordered` if
        the sample depends on the order of the files.
        """
        files, places = [], self.file_groups()
        listed = {loose_key(fold(compound.name)) for compound in compounds}
        for file in self.files:
            entry = {"sha256": _sha256(file), "format": self.format_of(file)}
            is_listed = loose_key(file_key(file)) in listed and self.is_reserved_by_name(file)
            if self.is_about_its_name(file) or (is_listed and not self.is_picked(file)):
                entry["compound"] = file_key(file)
            files.append(entry | ({"group": places[file]} if places else {}))
        is_split = self.split_cells or any(entry["format"] in (*PROSE, "tei") for entry in files)
        # Options at their default are left out, so that a new option leaves stored runs valid.
        options = {
            option.name: list(value) if isinstance(value, tuple) else value
            for option in fields(CorpusOptions)
            if (value := getattr(self, option.name)) != option.default
        }
        options.pop("corpus_format", None)  # Each file's entry has its format.
        options |= {"encoding": self.encoding, "language": is_split and self.language}
        files = files if ordered else sorted(files, key=lambda entry: list(entry.values()))
        return {"files": files} | {name: value for name, value in options.items() if value}

    def _table_sentences(self, file: Readable) -> Iterator[Sentence]:
        table = self.table(file)
        wanted = header_key(self.group_by or "")
        if (
            wanted not in {"", "file", "folder", *map(header_key, table.headers)}
            and self.format_of(file) != "jsonl"
        ):
            raise table.lacks(f"--group-by {self.group_by}", "Name one of them, or file or folder.")
        for row in table.rows:
            if not (text := row.text("text")):
                continue
            if self.split_cells:
                text = join_broken_words(text.replace("\r", ""), "\n")
                for part in split_sentences(text, row.line, self.language):
                    yield Sentence(part.text, row.line, row.others, row.text("compound"))
            else:
                yield Sentence(text, row.line, row.others, row.text("compound"))


def find_corpus(paths: Sequence[str | Readable], options: CorpusOptions = CorpusOptions()) -> Corpus:
    """Build a corpus from files, folders, globs and tables in memory."""
    files: dict[Readable, Readable] = {}
    for given in paths:
        if isinstance(given, MemoryTable):
            files[given] = given
            continue
        path = Path(given).expanduser()
        found = [path] if on_disk(path).exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not found or not str(given):
            raise NcdbError(f"{given}: no such file or folder. Check the path after --corpus.")
        for file in (file for place in found for file in _files_in(place, options.corpus_format)):
            # A symbolic link keeps its own name, because its target may not have the format's ending.
            files.setdefault(file.resolve(), Path(os.path.abspath(file)))  # noqa: PTH100
    if not files:
        raise NcdbError(
            f"{', '.join(map(str, paths))}: no corpus files. For unusual endings, add --corpus-format."
        )
    chosen = {option.name: getattr(options, option.name) for option in fields(CorpusOptions)}
    chosen["encoding"] = (chosen.pop("corpus_encoding") or options.encoding).lower()
    corpus = Corpus(tuple(files.values()), **chosen)
    # This detects every file's format, so that an unreadable file is reported before any long work.
    are_plain = [corpus.is_plain(file) for file in corpus.files]
    if corpus.group_by not in (None, "file", "folder") and all(are_plain):
        raise NcdbError(f"--group-by {corpus.group_by}: plain text has no columns. Group by file or folder.")
    return corpus


def file_key(file: Readable) -> str:
    """Return the file's name as a compound key: "flea market" for flea_market.txt."""
    return compound_key(readable(plain_name(nominal_path(file)).stem))


def name_occurs_in_most(file: Readable, texts: Iterable[str]) -> bool:
    name = loose_key(file_key(file))
    holds = [name in loose_key(fold(text[:5000])) for text in islice(texts, _N_INSPECTED)]
    return len(name) > 4 and sum(holds) > len(holds) / 2


def loose_key(key: str) -> str:
    """Return a key that is the same for the open, hyphenated and closed spellings of a compound."""
    return key.replace(" ", "").replace("-", "").replace("_", "")


def _sha256(file: Readable) -> str:
    if isinstance(file, MemoryTable):
        return file.sha256()
    with open_bytes(file, decompress=False) as stream:
        return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()


def _read_numbered(file: Path, encoding: str) -> Iterator[Sentence]:
    """Read lines that have a number, a tab and a sentence, as in the Leipzig corpora."""
    for number, line in read_lines(file, encoding):
        key, _, text = line.strip().partition("\t")
        if text and key.isdecimal():
            yield Sentence(text.strip(), number, {"id": key})
        elif key:
            yield Sentence(line.strip(), number)


def _files_in(place: Path, format: str | None) -> list[Path]:
    """List the corpus files at a path, which may be a file, a folder or an archive."""
    if not is_archive(place) and on_disk(place).is_file():
        inside = [] if place.exists() else data_files(on_disk(place))
        # A path in an archive may be a folder too.
        return [file for file in inside if place in file.parents] or [place]
    if not place.is_dir() and not is_archive(place):
        raise NcdbError(f"{place} is no file or folder. A corpus is read more than once: save it to a file.")
    files = [
        inner for file in data_files(place) for inner in (data_files(file) if is_archive(file) else [file])
    ]
    unknown = {file for file in files if not format and ending(file) not in FORMAT_OF_ENDING}
    if unknown:
        log.warning(
            "%s: left out %d file(s) with an unknown ending, such as %s. --corpus-format reads them all.",
            place,
            len(unknown),
            shorten(min(unknown).name),
        )
    return [file for file in files if file not in unknown]


def _unheaded_text_column(table: Table) -> int | None:
    """Return the number of the column of sentences, if there is just one and the table has no header."""
    rows = [list(row.cells.values()) for row in islice(table.rows, _N_INSPECTED)]
    if not rows or table.headers[0] != "column_1":
        return None
    is_text = [[len(cell.split(maxsplit=4)) >= 4 for cell in column] for column in zip(*rows, strict=True)]
    found = [number for number, cells in enumerate(is_text, 1) if sum(cells) > len(cells) / 2]
    is_headless = len(found) == 1 and (all(is_text[found[0] - 1][:2]) or rows[0][0].isdecimal())
    return found[0] if is_headless else None
