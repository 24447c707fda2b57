"""Reads a corpus once, into a file of token numbers that later passes go through at NumPy's speed."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from tqdm import tqdm

from ncdb.inputs.compounds import INVISIBLE
from ncdb.inputs.corpus.sampling import collector_paused
from ncdb.inputs.matching.forms import clean
from ncdb.inputs.records import Sentence

BOUNDARY = "¶"
"""The token between sentences. Its number is 0."""
JOINT = "\u2010"
"""Stands for a hyphen inside a word, so that a dash is never taken for one."""
MARGIN = 8
"""Boundaries at each end of a batch, so that every token has neighbours."""

_BATCH_CHARACTERS = 8_000_000
_REMEMBERED_CHUNKS = 500_000
_FIELD = "\x01"
_HYPHEN = re.compile(r"(?<=\w)[-\u2010\u2011](?=\w)")
_TOKEN = re.compile(
    rf"{JOINT}(?:(?:de|d[aou]s?|à|en){JOINT}|d')?|\b(?:[cdjlmnst]|\w*qu)'(?=\w)|'s\b|\w+(?:'(?!s\b)\w+)*|\S",
    re.IGNORECASE,
)


class Token(NamedTuple):
    word: str
    lemma: str = ""
    tag: str = ""
    """Like the lemma, the corpus's own if it has one."""


class TokenStream:
    @collector_paused()
    def __init__(self, sentences: Iterable[Sentence], spool: IO[bytes]) -> None:
        """`spool` takes four bytes a token. Memory grows only with the vocabulary."""
        self._spool = spool
        self._sizes: list[int] = []
        self._numbers = {Token(BOUNDARY): 0}
        self._chunks: dict[str, list[int]] = {}
        self.counts: NDArray[np.int64] = np.zeros(1, np.int64)
        with tqdm(desc="Counting", unit="B", unit_scale=True, delay=2, leave=False, disable=None) as bar:
            for text in _batches(sentences):
                numbers = self._numbered(text)
                self._sizes.append(spool.write(numbers.tobytes()))
                counts = np.bincount(numbers, minlength=len(self._numbers))
                counts[: len(self.counts)] += self.counts
                self.counts = counts
                bar.update(len(text))
        self.tokens = list(self._numbers)
        del self._numbers, self._chunks

    def batches(self) -> Iterator[NDArray[np.int32]]:
        self._spool.seek(0)
        return (np.frombuffer(self._spool.read(size), np.int32) for size in self._sizes)

    def _numbered(self, text: str) -> NDArray[np.int32]:
        """Arrow splits at spaces, so that Python tokenises each distinct chunk and not each occurrence."""
        chunks = pc.ascii_split_whitespace(pa.array([text.encode(errors="replace")], pa.string()))
        encoded = chunks.flatten().dictionary_encode()
        if len(self._chunks) > _REMEMBERED_CHUNKS:
            self._chunks.clear()
        known = self._chunks.get
        lists = [known(chunk) or self._number(chunk) for chunk in encoded.dictionary.to_pylist()]
        numbers = pa.array(lists, pa.list_(pa.int32())).take(encoded.indices).flatten()
        return np.pad(numbers.to_numpy(), MARGIN)

    def _number(self, chunk: str) -> list[int]:
        numbers = self._numbers
        self._chunks[chunk] = found = [numbers.setdefault(token, len(numbers)) for token in _tokenise(chunk)]
        return found


def _tokenise(chunk: str) -> list[Token]:
    if chunk.isascii() and chunk.isalpha():
        return [Token(chunk)]
    word, *annotation = clean(INVISIBLE.sub("", chunk)).replace("’", "'").split(_FIELD)
    if len(annotation) == 2 and not _HYPHEN.search(word):
        return [Token(word, *annotation)]
    # The underscore of flea_market is a word's character to a regular expression.
    return [Token(part) for part in _TOKEN.findall(_HYPHEN.sub(JOINT, word.replace("_", "-")))]


def _batches(sentences: Iterable[Sentence]) -> Iterator[str]:
    texts, size = [], 0
    for sentence in sentences:
        text = sentence.text
        if (tokens := sentence.tokens) and (tokens.tags or tokens.lemmas):
            blanks = [""] * len(tokens.written)
            cells = zip(tokens.written, tokens.lemmas or blanks, tokens.tags or blanks, strict=True)
            text = "\t".join([_FIELD.join(token) for token in cells if token[0]]).replace(" ", "\xa0")
        texts.append(text)
        if (size := size + len(text)) > _BATCH_CHARACTERS:
            yield f" {BOUNDARY} ".join(texts)
            texts, size = [], 0
    if texts:
        yield f" {BOUNDARY} ".join(texts)
