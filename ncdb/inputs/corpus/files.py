"""A corpus, which reads the sentences of its files in any format."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from ncdb.inputs.compounds import compound_key, fold
from ncdb.inputs.corpus.blocks import Piece, in_blocks, sentences_of
from ncdb.inputs.corpus.concordances import CONCORDANCE_ROLES, joined_concordance
from ncdb.inputs.corpus.conllu import conllu_pieces
from ncdb.inputs.corpus.formats import (
    MARKED_UP,
    PLAIN,
    PROSE,
    TEXT_HEADERS,
    choose_format,
    first_text,
    non_sentence_kind,
    not_sentences_error,
)
from ncdb.inputs.corpus.layout import (
    MAX_SENTENCE,
    SAMPLE_SIZE,
    are_paragraphs,
    is_paragraph,
    looks_like_prose,
)
from ncdb.inputs.corpus.markup import read_html, read_markdown
from ncdb.inputs.corpus.prose import join_broken_words, paragraph_lines, read_paragraphs, unwrapped
from ncdb.inputs.corpus.sentences import segment, split_sentences
from ncdb.inputs.corpus.subtitles import read_subtitles
from ncdb.inputs.corpus.tei import read_tei
from ncdb.inputs.corpus.vertical import tagged_pieces, vertical_pieces
from ncdb.inputs.normalising import PARAGRAPH_BREAK, normalise, normalise_lines, normalise_paragraphs
from ncdb.inputs.options import CorpusOptions
from ncdb.inputs.periods import bin_of_cell, bin_of_path
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.sources import MemoryTable, Readable, nominal_path
from ncdb.inputs.tables.reader import FORMAT_ENDINGS, Roles, Table, header_key, read_table
from ncdb.inputs.text import (
    LoadedFile,
    counted,
    lines_of,
    open_bytes,
    plain_name,
    read_blocks,
    readable,
)

_ROLES = {"text": TEXT_HEADERS, "compound": ["mwe", "noun compound"]}
_N_INSPECTED = 20
"""How many of a file's first sentences are inspected to decide what it contains."""
_MARKUP_READERS = {"markdown": read_markdown, "html": read_html, "subtitles": read_subtitles}
_MAX_LOADED = 4_000_000
"""A file of markup can be parsed only from its start. One of fewer bytes than this is a single piece."""
RUNNING_TEXT = (*PROSE, *MARKED_UP)


@dataclass(frozen=True)
class Corpus(CorpusOptions):
    """Files or tables in memory, and the options for reading them.

    `find_corpus` has already applied --corpus-encoding, so `encoding` is the corpus's own.
    """

    files: tuple[Readable, ...]
    keep_named_rows: bool = False
    """Whether a row that names its compound keeps its text, and is normalised only to find the compound."""
    keep_lines: bool = False
    """Whether the lines of a file of one sentence a line are left entirely as they are."""
    _formats: dict[Readable, str] = field(default_factory=dict, init=False, repr=False, compare=False)
    _per_compound: set[Readable] = field(default_factory=set, init=False, repr=False, compare=False)

    def format_of(self, file: Readable) -> str:
        if file not in self._formats:
            format = choose_format(file, self.encoding, self.corpus_format)
            if format == "lines" and not self.corpus_format and isinstance(file, Path):
                start = normalise_lines(first_text(file, self.encoding)[:SAMPLE_SIZE])
                if _has_a_use_in_each(file, start.split("\n")):
                    self._per_compound.add(file)
                elif looks_like_prose(start, self.language):
                    format = "prose"
            self._formats[file] = format
        return self._formats[file]

    @property
    def format_note(self) -> str:
        files = [file for file in self.files if isinstance(file, Path)]
        formats = [
            f"{name} ({counted(n, 'file')})"
            for name, n in sorted(Counter(map(self.format_of, files)).items())
        ]
        return f"Corpus format: {', '.join(formats + ['in memory'] * (len(files) < len(self.files)))}."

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

        def read(has_header: bool = True, roles: Roles = _ROLES, **more: str) -> Table:
            columns = {role: name for role, name in (chosen | more).items() if name}
            format = self.format_of(file)
            return read_table(
                file, roles, columns=columns, encoding=self.encoding, format=format, has_header=has_header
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
        if concordance := joined_concordance(read(roles=_ROLES | CONCORDANCE_ROLES)):
            return concordance
        if number := _unheaded_text_column(read(has_header=False)):
            return checked(read(has_header=False, text=str(number)))[0]
        raise table.lacks("the text", "Name it with --text-column, by its number if there is no header.")

    def sentences(self, file: Readable | None = None) -> Iterator[Sentence]:
        """Yield every sentence of one file or, by default, of all files, with its text normalised."""
        return sentences_of(self.pieces(file))

    def blocks(self, file: Readable | None = None) -> Iterator[list[Piece]]:
        """Yield the pieces of one file or of all files, in lists that are each a task for a worker."""
        return in_blocks(self.pieces(file), lambda piece: piece.size)

    def pieces(self, file: Readable | None = None) -> Iterator[Piece]:
        for path in [file] if file else self.files:
            if isinstance(path, MemoryTable) or self.is_table(path):
                yield from self._table_pieces(path)
                continue
            format = self.format_of(path)
            # Pieces are pickled with the options that they need, but without the list of files.
            named = "per-compound" if path in self._per_compound else self.corpus_format
            reader = replace(self, files=(), corpus_format=named)
            match format:
                case "lines" | "per-compound":
                    for first, block in read_blocks(path, self.encoding):
                        yield Piece.of(len(block), reader._read_lines, path, first, block)
                case "prose" | "documents":
                    for first, block in self.paragraphs(path):
                        yield Piece.of(len(block), _read_prose, first, block, self.language)
                case "numbered":
                    for first, block in read_blocks(path, self.encoding):
                        yield _normalised(Piece.of(len(block), _read_numbered, first, block))
                case "conllu":
                    yield from map(_normalised, conllu_pieces(path, self.encoding))
                case "vertical":
                    yield from map(_normalised, vertical_pieces(path, self.encoding, self.vertical_columns))
                case "tagged":
                    yield from map(_normalised, tagged_pieces(path, self.encoding, self.vertical_columns))
                case _:
                    with open_bytes(path) as stream:
                        start = stream.read(_MAX_LOADED)
                    if len(start) < _MAX_LOADED:
                        yield Piece.of(len(start), reader._read_loaded, path, format, start)
                    else:
                        yield from self._markup_pieces(path, format)

    def _read_lines(self, file: Path, first: int, block: str) -> Iterator[Sentence]:
        for number, text in lines_of(first, block if self.keep_lines else normalise_lines(block)):
            yield from self.line_sentences(file, text, number)

    def _read_loaded(self, path: Path, format: str, content: bytes) -> Iterator[Sentence]:
        file = LoadedFile(path)
        file.content = content
        return sentences_of(self._markup_pieces(file, format))

    def _markup_pieces(self, file: Path, format: str) -> Iterator[Piece]:
        if format == "tei":
            return map(_normalised, map(Piece.parsed, read_tei(file, self.encoding, self.language)))
        paragraphs = _MARKUP_READERS[format](file, self.encoding)
        return (Piece.of(len(text), _read_paragraph, line, text, self.language) for line, text in paragraphs)

    def line_sentences(self, file: Path, text: str, line: int) -> Iterable[Sentence]:
        """Return the sentence that a normalised line is, or several if it is clearly a paragraph."""
        if is_paragraph(text) and not self.corpus_format and file not in self._per_compound:
            return split_sentences(text, line, self.language)
        text = (text if self.keep_lines else text.replace(PARAGRAPH_BREAK, " ")).strip()
        return [Sentence(text, line)] if text else []

    def is_picked(self, file: Readable) -> bool:
        """Say whether the file's sentences were selected for their compounds, which biases any counts."""
        return self.is_about_its_name(file) or (
            self.is_table(file) and "compound" in self.table(file).columns
        )

    def is_about_its_name(self, file: Readable) -> bool:
        """Say whether the file's name occurs in most of its first sentences, as in flea_market.txt."""
        if self.corpus_format in ("lines", "per-compound") or self.format_of(file) in RUNNING_TEXT:
            return self.corpus_format == "per-compound"
        return name_occurs_in_most(
            file, [sentence.text for sentence in islice(self.sentences(file), _N_INSPECTED)]
        )

    def is_reserved_by_name(self, file: Readable) -> bool:
        """Say whether being named after a listed compound is enough to reserve the file for it."""
        if self.corpus_format == "lines" or self.format_of(file) in RUNNING_TEXT:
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
        names = {file: readable(place.relative_to(root).as_posix()) for file, place in places.items()}
        return {file: bin_of_path(name, self.bin) for file, name in names.items()} if self.bin else names

    def group_of(self, cell: str, file: Readable, line: int) -> str:
        """Return the group of a sentence that has this cell in the column of --group-by."""
        return bin_of_cell(cell, self.group_by or "", self.bin, file, line) if self.bin else cell

    def splits_all_cells(self, file: Readable) -> bool:
        return self._with_splitting(self.table(file))[1] == "all"

    def _table_pieces(self, file: Readable) -> Iterator[Piece]:
        table = self.table(file)
        wanted = header_key(self.group_by or "")
        if (
            wanted not in {"", "file", "folder", *map(header_key, table.headers)}
            and self.format_of(file) != "jsonl"
        ):
            raise table.lacks(f"--group-by {self.group_by}", "Name one of them, or file or folder.")
        table, splitting = self._with_splitting(table)
        read = replace(self, files=())._read_cell
        for row in table.rows:
            text = row.text("text")
            size = len(text) + sum(map(len, row.others.values()))
            yield Piece.of(size, read, text, row.line, row.others, row.text("compound"), splitting)

    def _read_cell(
        self, text: str, line: int, others: dict[str, str], compound: str, splitting: str
    ) -> list[Sentence]:
        if compound and not self.split_cells:
            texts = [text if self.keep_named_rows else normalise(text)]
        elif splitting == "all" or (splitting == "paragraphs" and is_paragraph(normalise_paragraphs(text))):
            text = normalise_paragraphs(join_broken_words(text.replace("\r", ""), "\n"))
            texts = segment(unwrapped(text), self.language)
        else:
            texts = [normalise(text)]
        return [Sentence(text, line, others, compound) for text in texts if text]

    def _with_splitting(self, table: Table) -> tuple[Table, Literal["all", "paragraphs", "none"]]:
        """Return the table with its rows unread, and which of the cells that name no compound are split."""
        if self.split_cells or "compound" in table.columns:
            return table, "all" if self.split_cells else "paragraphs"
        table, cells = first_cells(table)
        texts = [unwrapped(normalise_paragraphs(cell)) for cell in cells]
        if _has_a_use_in_each(table.path, texts):
            return table, "none"
        return table, "all" if are_paragraphs(texts, self.language) else "paragraphs"


def first_cells(table: Table) -> tuple[Table, list[str]]:
    """Return the table with its rows unread, and the start of its column of text."""
    rows, texts, size = [], [], 0
    for row in table.rows:
        rows.append(row)
        texts.append(row.text("text")[:SAMPLE_SIZE])
        if (size := size + len(texts[-1]) + 1) > SAMPLE_SIZE:
            break
    return replace(table, rows=chain(rows, table.rows)), texts


def _has_a_use_in_each(file: Readable, texts: Iterable[str]) -> bool:
    """Say whether the lines or cells are examples of the compound in the file's name, which stay whole.

    An article's paragraphs may name its subject too, so this asks for more than `name_occurs_in_most`.
    """
    first = list(islice(filter(str.strip, texts), _N_INSPECTED))
    is_enough = len(first) > (1 if " " in file_key(file) else 4)
    return (
        is_enough
        and sum(map(len, first)) < MAX_SENTENCE * len(first)
        and name_occurs_in_most(file, first, 0.9)
    )


def _read_prose(first: int, block: str, language: str) -> Iterator[Sentence]:
    for line, text in zip(paragraph_lines(first, block), normalise_lines(block).split("\n"), strict=False):
        yield from split_sentences(text, line, language)


def _read_paragraph(line: int, text: str, language: str) -> Iterator[Sentence]:
    return split_sentences(normalise_paragraphs(join_broken_words(text)), line, language)


def _normalised(piece: Piece) -> Piece:
    return Piece.of(piece.size, _read_normalised, piece.sentences)


def _read_normalised(read: Callable[[], Iterable[Sentence]]) -> Iterator[Sentence]:
    """Normalise sentences that the corpus itself has split, and their tokens with them."""
    for sentence in read():
        if (text := normalise(sentence.text)) != sentence.text and (tokens := sentence.tokens):
            words, lemmas, written = (
                [normalise(word) or word for word in column]
                for column in (tokens.words, tokens.lemmas, tokens.written)
            )
            sentence.tokens = Tokens(words, lemmas, tokens.tags, written)
        sentence.text = text
        yield sentence


def file_key(file: Readable) -> str:
    """Return the file's name as a compound key: "flea market" for flea_market.txt."""
    return compound_key(readable(plain_name(nominal_path(file)).stem))


def name_occurs_in_most(file: Readable, texts: Iterable[str], share: float = 0.5) -> bool:
    name = loose_key(file_key(file))
    holds = [name in loose_key(fold(text[:5000])) for text in islice(texts, _N_INSPECTED)]
    return len(name) > 4 and sum(holds) > share * len(holds)


def loose_key(key: str) -> str:
    """Return a key that is the same for the open, hyphenated and closed spellings of a compound."""
    return key.replace(" ", "").replace("-", "").replace("_", "")


def _read_numbered(first: int, block: str) -> Iterator[Sentence]:
    """Read lines that have a number, a tab and a sentence, as in the Leipzig corpora."""
    for number, line in lines_of(first, block):
        key, _, text = line.strip().partition("\t")
        if text and key.isdecimal():
            yield Sentence(text.strip(), number, {"id": key})
        elif key:
            yield Sentence(line.strip(), number)


def _unheaded_text_column(table: Table) -> int | None:
    """Return the number of the column of sentences, if there is just one and the table has no header."""
    rows = [list(row.cells.values()) for row in islice(table.rows, _N_INSPECTED)]
    if not rows or table.headers[0] != "column_1":
        return None
    is_text = [[len(cell.split(maxsplit=4)) >= 4 for cell in column] for column in zip(*rows, strict=True)]
    found = [number for number, cells in enumerate(is_text, 1) if sum(cells) > len(cells) / 2]
    is_headless = len(found) == 1 and (all(is_text[found[0] - 1][:2]) or rows[0][0].isdecimal())
    return found[0] if is_headless else None
