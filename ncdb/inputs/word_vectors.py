"""Streams static word vectors: GloVe text, word2vec or fastText text, and word2vec binary."""

import logging
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.batches import batched
from ncdb.errors import NcdbError
from ncdb.inputs.sources import MemoryTable, Readable, error_at
from ncdb.inputs.text import BLOCK_BYTES, counted, ending, one_file, open_bytes, read_lines, shorten

log = logging.getLogger(__name__)

MAX_DIMENSIONS = 16_384
_BATCH_NUMBERS = 600_000
_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,12})\s*")
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
# str.split() would also split at the no-break spaces that some words contain.
_GAP = re.compile(r"[ \t]+")
_PICKLE = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04|\(dp\d+\n")
_UNDECODED = re.compile("[\udc80-\udcff]")
_LANGUAGE_PREFIX = re.compile(r"(?:/c)?/([a-z]{2,3}(?:-\w+)?)/(.+)")
_TAGGED = re.compile(
    r"(.+)(?:[_|/]|-(?=[nvjar]$))(N|n|noun|SUBST|[AVvjar]|verb|adj|adv|NOUN|"
    r"PROPN|VERB|ADJ|ADV|ADP|AUX|DET|PRON|NUM|[CS]?CONJ|PART|INTJ|PUNCT|SYM|X|NN[SP]*|JJ|VB.?|RB)"
)
_NOUN_TAGS = ("NOUN", "NN", "N", "n", "noun", "SUBST")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")

_Entry = tuple[int, str, str | bytes]
"""A vector's line (in a binary file, its number), its word, and its values, which are not yet parsed."""


class VectorFile:
    """A file of word vectors. Opening it reads only as far as the first vector."""

    def __init__(self, path: Path, encoding: str = "utf-8", language: str | None = None) -> None:
        """Open the file. `language` selects the words of a multilingual file, as in /c/en/market."""
        self._file = path = one_file(path)
        self.path: Readable = path
        self._language = language
        self.n_words = 0
        """How many entries have been read so far, wanted or not."""
        self._encoding = encoding
        with open_bytes(path) as stream:
            start = stream.read(BLOCK_BYTES)
        _refuse_other_formats(path, start)
        self._is_binary = _is_binary(path, start)
        self._unit = "vector" if self._is_binary else "line"
        first = start.partition(b"\n")[0].decode("latin-1") if self._is_binary else self._first_line()
        header = _HEADER.fullmatch(first)
        self.n_announced = int(header[1]) if header else None
        self.dimensions = int(header[2]) if header else _count_final_numbers(first)
        if not self.dimensions:
            raise NcdbError(
                f"{path} starts with {shorten(first)}, which is neither a word and its numbers nor "
                'a header such as "1000 300". Give GloVe, word2vec or fastText vectors.'
            )
        if self.dimensions > MAX_DIMENSIONS:
            raise NcdbError(
                f"{path} has {self.dimensions:,} dimensions, and the limit is {MAX_DIMENSIONS:,}."
            )

    @property
    def schema(self) -> pa.Schema:
        vector = pa.list_(pa.float32(), self.dimensions)
        return pa.schema({"position": pa.int64(), "word": pa.string(), "vector": vector})

    def batches(self, is_wanted: Callable[[str], bool] = bool) -> Iterator[pa.RecordBatch]:
        """Yield the wanted words and their vectors in file order. A repeated word keeps its first vector."""
        position = 0
        for batch in batched(self._distinct(is_wanted), _BATCH_NUMBERS // self.dimensions):
            numbers = pa.array(self._parse(batch).ravel())
            yield pa.record_batch(
                {
                    "position": np.arange(position, position + len(batch)),
                    "word": [word for _, word, _ in batch],
                    "vector": pa.FixedSizeListArray.from_arrays(numbers, self.dimensions),
                },
                self.schema,
            )
            position += len(batch)

    @property
    def spelling_hint(self) -> str:
        """Show some of the file's words, for when a prefix or a tag may explain why few were found."""
        words = [
            shorten(word, 30)
            for _, word, _ in islice(self._bare_entries(), 100)
            if any(map(str.isalpha, word))
        ]
        return (
            f"The file's words look like {', '.join(words[-3:])}. If they have a prefix or a tag, remove it."
        )

    def _distinct(self, is_wanted: Callable[[str], bool]) -> Iterator[_Entry]:
        seen: set[str] = set()
        n_repeats = 0
        for place, spelling, numbers in self._bare_entries():
            word = normalize("NFC", spelling)
            if word in seen:
                n_repeats += 1
            elif word and is_wanted(word):
                seen.add(word)
                yield place, word, numbers
        if not self.n_words:
            raise NcdbError(f"{self.path} has a header but no vectors.")
        if n_repeats:
            log.warning(
                "%s repeats %s. Each word keeps its first vector.", self.path, counted(n_repeats, "word")
            )
        if self.n_announced not in (None, self.n_words):
            log.warning(
                "%s announces %d words but has %d. Is it cut off?", self.path, self.n_announced, self.n_words
            )

    def _entries(self) -> Iterator[_Entry]:
        self.n_words = 0
        for entry in self._binary_entries() if self._is_binary else self._text_entries():
            self.n_words += 1
            yield entry

    def _bare_entries(self) -> Iterator[_Entry]:
        """Return the entries with any language prefix or part-of-speech tag removed from their words."""
        first = [word for _, word, _ in islice(self._entries(), 100)]
        if sum(bool(_LANGUAGE_PREFIX.fullmatch(word)) for word in first) > len(first) / 2:
            return self._of_one_language()
        if sum(bool(_TAGGED.fullmatch(word)) for word in first) > max(1, len(first) / 2):
            log.info("%s: the words carry tags. A word gets its noun's vector, or else its first.", self.path)
            return self._nouns_first()
        return self._entries()

    def _of_one_language(self) -> Iterator[_Entry]:
        """Yield one language's entries from a file with prefixes, such as ConceptNet Numberbatch."""
        language, is_found = self._language, False
        for place, word, numbers in self._entries():
            if marked := _LANGUAGE_PREFIX.fullmatch(word):
                if (language := language or marked[1]) == marked[1]:
                    is_found = True
                    yield place, marked[2], numbers
                elif not self._language:
                    raise NcdbError(
                        f"{self.path} has words of several languages, marked /c/{language}/ and "
                        f"/c/{marked[1]}/. Choose one with --language."
                    )
        if not is_found:
            raise NcdbError(f"{self.path} has no word marked /c/{language}/. Choose another --language.")

    def _nouns_first(self) -> Iterator[_Entry]:
        """Yield the nouns and then the other entries of a tagged file, as from NLPL or sense2vec.

        The first entry of each word loses its tag, so flea::market_NOUN becomes flea_market. Later entries of
        the same word keep their tags.
        """
        taken = set()
        for wants_nouns in (True, False):
            for place, word, numbers in self._entries():
                tagged = _TAGGED.fullmatch(word)
                if bool(tagged and tagged[2] in _NOUN_TAGS) == wants_nouns:
                    bare = tagged[1].replace("::", "_") if tagged else word
                    yield place, word if bare in taken else bare, numbers
                    taken.add(bare)

    def _lines(self) -> Iterator[tuple[int, str]]:
        read = read_lines(self._file, self._encoding, errors="surrogateescape")
        lines = ((number, line.rstrip(" \t")) for number, line in read)
        return ((number, line) for number, line in lines if line)

    def _first_line(self) -> str:
        for _, line in self._lines():
            return line
        raise NcdbError(f"{self.path} is empty.")

    def _text_entries(self) -> Iterator[_Entry]:
        for number, line in islice(self._lines(), int(self.n_announced is not None), None):
            if line.count(" ") == self.dimensions and "\t" not in line and "  " not in line:
                word, _, numbers = line.partition(" ")
                yield number, self._valid_word(word, number), numbers
                continue
            fields = _GAP.split(line.lstrip(" \t"))
            words, values = fields[: -self.dimensions], fields[-self.dimensions :]
            if not words or (len(words) > 1 and _NUMBER.fullmatch(words[-1])):
                raise NcdbError(
                    f"{self.path}, line {number}: {shorten(fields[0])} has {len(fields) - 1} numbers, "
                    f"not {self.dimensions}. Correct or remove the line, or get the file again."
                )
            yield number, self._valid_word(" ".join(words), number), " ".join(values)

    def _valid_word(self, word: str, number: int) -> str:
        if word.isascii() or not _UNDECODED.search(word):
            return word
        return self._decode(word.encode(self._encoding, "surrogateescape"), number)

    def _binary_entries(self) -> Iterator[_Entry]:
        size = 4 * self.dimensions
        with open_bytes(self._file) as stream:
            stream.readline()
            number, rest = 0, b""
            while len(rest) < BLOCK_BYTES and (data := stream.read(BLOCK_BYTES)):
                block, start = rest + data, 0
                while 0 <= (space := block.find(b" ", start)) < len(block) - size:
                    number += 1
                    word = self._decode(block[start:space].lstrip(b"\n"), number)
                    start = space + 1 + size
                    yield number, word, block[space + 1 : start]
                rest = block[start:]
        if rest.strip():
            raise NcdbError(f"{self.path} is cut off or damaged after vector {number:,}. Get it again.")

    def _decode(self, word: bytes, number: int) -> str:
        try:
            return word.decode(self._encoding)
        except LookupError:
            raise NcdbError(f"--encoding {self._encoding} is unknown. Try utf-8 or latin-1.") from None
        except UnicodeDecodeError as error:
            # The word2vec tool truncates words at 50 or 100 bytes, even inside a character. Skip those.
            if error.end == len(word) > 45:
                return ""
            raise NcdbError(
                f"{self.path}, {self._unit} {number}: the word is not {self._encoding} text. "
                "Name its encoding, as in --encoding latin-1."
            ) from None

    def _parse(self, batch: list[_Entry]) -> npt.NDArray[np.float32]:
        """Parse a batch into a matrix. If that fails, bisect the batch to report the faulty entry."""
        numbers: list[Any] = [values for _, _, values in batch]
        try:
            if self._is_binary:
                matrix = np.array(numbers).view("<f4").reshape(len(batch), self.dimensions)
            else:
                matrix = np.loadtxt(numbers, np.float32, delimiter=" ", comments=None, ndmin=2)
            if np.isfinite(matrix).all():
                return matrix
        except ValueError:
            pass
        if len(batch) > 1:
            middle = len(batch) // 2
            return np.vstack([self._parse(batch[:middle]), self._parse(batch[middle:])])
        place, word, _ = batch[0]
        raise NcdbError(
            f"{self.path}, {self._unit} {place}: {shorten(word)} has a value that is not a finite number "
            "such as -0.25. Correct or remove it."
        )


class VectorTable(VectorFile):
    """Word vectors in a data frame, which is read like a binary file."""

    def __init__(self, source: MemoryTable, language: str | None = None) -> None:
        self.path, self._language, self._is_binary, self._unit = source, language, True, "row"
        self.n_words, self.n_announced = 0, len(source.table)
        self._words, self._matrix = _words_and_matrix(source)
        self.dimensions = self._matrix.shape[1]

    def _binary_entries(self) -> Iterator[_Entry]:
        for number, (word, vector) in enumerate(zip(self._words, self._matrix, strict=True), 1):
            yield number, word or "", vector.tobytes()


def _words_and_matrix(source: MemoryTable) -> tuple[list[str | None], npt.NDArray[np.float32]]:
    """Read the first column of text, and either the only column of lists or else all columns of numbers."""
    words, lists, numbers, whole = [], [], [], []
    for name, column in zip(source.table.column_names, source.table.columns, strict=True):
        if "list" in str(column.type):
            lists.append(column)
        elif "string" in str(column.type):
            words.append(column)
        # pandas adds its index as a column, once rows have been filtered, sorted or saved as CSV.
        elif not name.startswith(("__index_level_", "Unnamed: ")):
            numbers.append(column)
            if pa.types.is_integer(column.type):
                whole.append(name)
    if not lists and 0 < len(whole) < len(numbers):
        raise NcdbError(
            f"{source}: the column {shorten(whole[0])} has whole numbers, so it may be an id or a count. "
            "Drop it, or make it a column of floats if it is part of the vectors."
        )
    advice = (
        f"{source} must have rows with a word and 1 to {MAX_DIMENSIONS:,} numbers, "
        "either in one column of lists or in a column each."
    )
    if not (len(source.table) and words and len(lists) < 2 and (lists or numbers)):
        raise NcdbError(advice)
    if lists:
        lengths = pc.list_value_length(lists[0]).fill_null(0).to_numpy()
        for row in np.flatnonzero(lengths != lengths[0])[:1]:
            raise error_at(
                source,
                row + 1,
                f"the vector has length {lengths[row]}, not {lengths[0]}. Correct or remove it.",
            )
        numbers = [pc.list_flatten(lists[0])]
    try:
        columns = [column.cast(pa.float32(), safe=False).to_numpy() for column in numbers]
    except pa.ArrowException:
        raise NcdbError(advice) from None
    matrix = np.stack(columns, axis=1).reshape(len(source.table), -1)
    if not 0 < matrix.shape[1] <= MAX_DIMENSIONS:
        raise NcdbError(advice)
    return words[0].to_pylist(), matrix


def _refuse_other_formats(path: Path, start: bytes) -> None:
    if _PICKLE.match(start):
        raise NcdbError(
            f"{path} is a pickle or an archive. A pickle can run code, so it is never opened. "
            "Save the vectors as text, for example with gensim's save_word2vec_format."
        )
    if start.startswith(_FASTTEXT_MODEL):
        raise NcdbError(f"{path} is a fastText model. Give the .vec file that is published with it.")


def _is_binary(path: Path, start: bytes) -> bool:
    """Detect the binary format by content, because word2vec's text output is often named .bin too."""
    first, _, rest = start.partition(b"\n")
    header = _HEADER.fullmatch(first.decode("latin-1"))
    if not header or _count_final_numbers(rest.partition(b"\n")[0].decode("latin-1")) >= int(header[2]):
        return False
    return ending(path) == ".bin" or re.search(rb"[\x00-\x08]", rest) is not None


def _count_final_numbers(line: str) -> int:
    fields = _GAP.split(line.strip(" \t\r"))[:0:-1]
    return next((count for count, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))
