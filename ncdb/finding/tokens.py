"""Tokenises a corpus once, into a temporary file of token ids that later passes read with NumPy."""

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
from ncdb.languages.base import FindingRules

BOUNDARY = "¶"
"""The token between sentences. Its id is 0."""
HYPHEN = "\u2010"
"""The token for a hyphen inside a word. It is not "-", so that a dash is never mistaken for it."""
UNDERSCORE = "_"
"""The lemma of a hyphen token that was written as an underscore, which stands for a space: night_owl."""
_PADDING = 8
"""The number of boundary tokens at each end of a batch, so that every word has a full window."""

_BATCH_CHARACTERS = 8_000_000
_MAX_CACHED_CHUNKS = 500_000
_SEPARATOR = "\x01"
_INNER_HYPHEN = re.compile(r"(?<=\w)[-\u2010\u2011](?=\w)")


class Token(NamedTuple):
    """A word as it is written. The lemma and the tag are empty unless the corpus is annotated."""

    word: str
    lemma: str = ""
    tag: str = ""


class TokenStream:
    """A corpus as batches of token ids. `tokens` and `counts` give each id's token and frequency.

    The ids are written to the file `spool`, at four bytes each, so memory grows only with the vocabulary.
    """

    @collector_paused()
    def __init__(self, sentences: Iterable[Sentence], spool: IO[bytes], rules: FindingRules) -> None:
        self._gender_mark = rules.gender_mark
        # The pattern keeps a preposition with its hyphens (lua-de-mel), and splits off elided words and 's.
        self._pattern = re.compile(
            rf"{HYPHEN}(?:(?:de|d[aou]s?|à|en){HYPHEN}|d')?|\b(?:{rules.elided_words})'(?=\w)"
            r"|'s\b|\w+(?:'(?!s\b)\w+)*|\S",
            re.IGNORECASE,
        )
        self._spool = spool
        self._sizes: list[int] = []
        self._ids = {Token(BOUNDARY): 0}
        self._chunks: dict[str, list[int]] = {}
        self.counts: NDArray[np.int64] = np.zeros(1, np.int64)
        with tqdm(desc="Counting", unit="B", unit_scale=True, delay=2, leave=False, disable=None) as bar:
            for text in _batches(sentences):
                ids = self._text_ids(text)
                self._sizes.append(spool.write(ids.tobytes()))
                counts = np.bincount(ids, minlength=len(self._ids))
                counts[: len(self.counts)] += self.counts
                self.counts = counts
                bar.update(len(text))
        self.tokens = list(self._ids)
        del self._ids, self._chunks

    def batches(self) -> Iterator[NDArray[np.int32]]:
        self._spool.seek(0)
        return (np.frombuffer(self._spool.read(size), np.int32) for size in self._sizes)

    def _text_ids(self, text: str) -> NDArray[np.int32]:
        """Return the token ids of a text.

        Arrow first splits it into chunks at whitespace, so that Python tokenises each distinct chunk once.
        """
        chunks = pc.ascii_split_whitespace(pa.array([text.encode(errors="replace")], pa.string()))
        encoded = chunks.flatten().dictionary_encode()
        if len(self._chunks) > _MAX_CACHED_CHUNKS:
            self._chunks.clear()
        known = self._chunks.get
        lists = [known(chunk) or self._chunk_ids(chunk) for chunk in encoded.dictionary.to_pylist()]
        ids = pa.array(lists, pa.list_(pa.int32())).take(encoded.indices).flatten()
        return np.pad(ids.to_numpy(), _PADDING)

    def _chunk_ids(self, chunk: str) -> list[int]:
        ids = self._ids
        tokens = _tokenise(chunk, self._pattern, self._gender_mark)
        self._chunks[chunk] = found = [ids.setdefault(token, len(ids)) for token in tokens]
        return found


def _tokenise(chunk: str, pattern: re.Pattern[str], gender_mark: str) -> list[Token]:
    if chunk.isascii() and chunk.isalpha():
        return [Token(chunk)]
    word, *annotation = clean(INVISIBLE.sub("", chunk)).replace("’", "'").split(_SEPARATOR)
    word = re.sub(gender_mark, "", word)
    # Underscores become hyphens, since the pattern would otherwise take flea_market for one word.
    hyphenated = _INNER_HYPHEN.sub(HYPHEN, word.replace("_", "-"))
    if len(annotation) == 2 and HYPHEN not in hyphenated:
        return [Token(word, *annotation)]
    link = UNDERSCORE if "_" in word.strip("_") else ""
    return [Token(part, link if part.startswith(HYPHEN) else "") for part in pattern.findall(hyphenated)]


def _batches(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Join sentences into large strings. An annotated token becomes one chunk of word, lemma and tag."""
    texts, size = [], 0
    for sentence in sentences:
        text = sentence.text
        if (tokens := sentence.tokens) and (tokens.tags or tokens.lemmas):
            blanks = [""] * len(tokens.written)
            cells = zip(tokens.written, tokens.lemmas or blanks, tokens.tags or blanks, strict=True)
            text = "\t".join([_SEPARATOR.join(token) for token in cells if token[0]]).replace(" ", "\xa0")
        texts.append(text)
        if (size := size + len(text)) > _BATCH_CHARACTERS:
            yield f" {BOUNDARY} ".join(texts)
            texts, size = [], 0
    if texts:
        yield f" {BOUNDARY} ".join(texts)
