"""Turns a block of a corpus into token ids, which later steps read with NumPy."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ncdb.inputs.compounds import INVISIBLE
from ncdb.inputs.corpus.blocks import Piece, sentences_of
from ncdb.inputs.matching.forms import clean
from ncdb.inputs.records import Sentence

BOUNDARY = "¶"
"""The token between sentences. Its id is 0."""
HYPHEN = "\u2010"
"""The token for a hyphen inside a word. It is not "-", so that a dash is never mistaken for it."""
UNDERSCORE = "_"
"""The lemma of a hyphen token that was written as an underscore, which stands for a space: night_owl."""
SEPARATOR = "\x01"
"""Stands between a token's word, lemma and tag when they are written as one string, which has no spaces."""
_PADDING = 8
"""The number of boundary tokens at each end of a block, so that every word has a full window."""

_MAX_CACHED_CHUNKS = 300_000
_INNER_HYPHEN = re.compile(r"(?<=\w)[-\u2010\u2011](?=\w)")
_PLAIN_CHUNK = re.compile(rb'([("]?)([A-Za-z0-9]+)([,.;:)"]?)([,.;:)"]?)')


class Token(NamedTuple):
    """A word as it is written. The lemma and the tag are empty unless the corpus is annotated."""

    word: str
    lemma: str = ""
    tag: str = ""

    @classmethod
    def parse(cls, text: str) -> "Token":
        return cls(*text.split(SEPARATOR))


class TokenBlock(NamedTuple):
    ids: NDArray[np.unsignedinteger]
    tokens: bytes
    """The token of each id, in the order of first use, with spaces between them."""
    counts: NDArray[np.intp]
    size: int


def tokenise(elided_words: str, gender_mark: str, block: list[Piece]) -> TokenBlock:
    """Tokenise a block by a language's patterns for elided words (l'eau) and gender marks (Lehrer*in)."""
    chunks = _tokeniser(elided_words, gender_mark)
    if len(chunks) > _MAX_CACHED_CHUNKS:
        chunks.clear()
    distinct, sequence = _encoded(_as_text(sentences_of(block)).encode(errors="replace"))
    tokenised = list(map(chunks.__getitem__, distinct))
    # The boundary comes first, so that its id is 0.
    tokens, token_ids = _encoded(b" ".join([BOUNDARY.encode(), *chain.from_iterable(tokenised)]))
    lengths = np.fromiter(map(len, tokenised), np.intp, len(tokenised))
    ids = token_ids[ranges((lengths.cumsum() - lengths + 1)[sequence], lengths[sequence])]
    padded = np.pad(ids.astype(np.min_scalar_type(len(tokens))), _PADDING)
    counts = np.bincount(ids, minlength=len(tokens))
    return TokenBlock(padded, b" ".join(tokens), counts, sum(piece.size for piece in block))


def ranges(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the numbers of several ranges, one after another."""
    return np.asarray(np.arange(sizes.sum()) + np.repeat(starts + sizes - sizes.cumsum(), sizes))


def _encoded(text: bytes) -> tuple[list[bytes], NDArray[np.int32]]:
    """Split a text at whitespace. Return its distinct parts, and the index of each part among them."""
    # Buffers go in and out, since any conversion by Arrow would first import pandas, if it is installed.
    text = text.strip()
    buffers = [None, pa.py_buffer(np.array([0, len(text)])), pa.py_buffer(text)]
    parts = pc.ascii_split_whitespace(pa.Array.from_buffers(pa.large_string(), 1, buffers)).flatten()
    encoded = parts.dictionary_encode()
    indices = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(parts))
    return encoded.dictionary.view(pa.large_binary()).to_pylist(), indices


class _Tokeniser(dict[bytes, tuple[bytes, ...]]):
    """Maps what stands between two spaces to its tokens, so that each distinct chunk is tokenised once."""

    def __init__(self, elided_words: str, gender_mark: str) -> None:
        self._gender_mark = gender_mark
        # The pattern keeps a preposition with its hyphens (lua-de-mel), and splits off elided words and 's.
        self._pattern = re.compile(
            rf"{HYPHEN}(?:(?:de|d[aou]s?|à|en){HYPHEN}|d')?|\b(?:{elided_words})'(?=\w)"
            r"|'s\b|\w+(?:'(?!s\b)\w+)*|\S",
            re.IGNORECASE,
        )

    def __missing__(self, chunk: bytes) -> tuple[bytes, ...]:
        if plain := _PLAIN_CHUNK.fullmatch(chunk):
            tokens = tuple(filter(None, plain.groups()))
        else:
            tokens = tuple(map(str.encode, self._tokens(chunk.decode())))
        self[chunk] = tokens
        return tokens

    def _tokens(self, chunk: str) -> list[str]:
        word, *annotation = clean(INVISIBLE.sub("", chunk)).replace("’", "'").split(SEPARATOR)
        word = re.sub(self._gender_mark, "", word) if self._gender_mark else word
        # Underscores become hyphens, since the pattern would otherwise take flea_market for one word.
        hyphenated = _INNER_HYPHEN.sub(HYPHEN, word.replace("_", "-"))
        if len(annotation) == 2 and HYPHEN not in hyphenated:
            return [SEPARATOR.join([word, *annotation]).rstrip(SEPARATOR) or SEPARATOR]
        parts = self._pattern.findall(hyphenated)
        if "_" not in word.strip("_"):
            return parts
        return [part + SEPARATOR + UNDERSCORE if part.startswith(HYPHEN) else part for part in parts]


_tokeniser = lru_cache(maxsize=1)(_Tokeniser)


def _as_text(sentences: Iterable[Sentence]) -> str:
    """Join sentences. An annotated token becomes one chunk of word, lemma and tag."""
    texts = []
    for sentence in sentences:
        text = sentence.text
        if (tokens := sentence.tokens) and (tokens.tags or tokens.lemmas):
            blanks = [""] * len(tokens.written)
            cells = zip(tokens.written, tokens.lemmas or blanks, tokens.tags or blanks, strict=True)
            text = "\t".join([SEPARATOR.join(token) for token in cells if token[0]]).replace(" ", "\xa0")
        texts.append(text)
    return f" {BOUNDARY} ".join(texts)
