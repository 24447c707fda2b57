"""Divides a corpus into blocks, which any process can turn into sentences without seeing the files.

One process unpacks a file and cuts it into pieces, at places that depend only on the file. The costly part of
reading waits until the sentences of a piece are asked for. They are the same however the pieces are grouped.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ncdb.errors import NcdbError
from ncdb.inputs.records import Sentence

BLOCK_SIZE = 1_000_000
"""The characters in a block: enough that sending it to a worker costs little beside the work on it."""
_MAX_GROWTH, _BLOCKS_PER_STEP = 4, 50
"""Once there are enough blocks to share out, later ones grow, since `find` stores each block's vocabulary."""

_Item = TypeVar("_Item")


class Piece(NamedTuple):
    """Some whole sentences of a file that are not parsed yet. A piece can be pickled."""

    size: int
    """About how many characters of the file it holds."""
    sentences: Callable[[], Iterable[Sentence]]

    @classmethod
    def of(cls, size: int, parse: Callable[..., Iterable[Sentence]], *arguments: Any) -> "Piece":
        return cls(size, partial(parse, *arguments))

    @classmethod
    def parsed(cls, sentence: Sentence) -> "Piece":
        return cls.of(len(sentence.text), iter, [sentence])


def sentences_of(pieces: Iterable[Piece]) -> Iterator[Sentence]:
    for piece in pieces:
        yield from piece.sentences()


def in_blocks(items: Iterable[_Item], size_of: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    """Group pieces, or any other items, into lists whose total size is about `BLOCK_SIZE` or more."""
    block, size, n_blocks = [], 0, 0
    try:
        for item in items:
            block.append(item)
            size += max(1, size_of(item))
            if size >= BLOCK_SIZE * min(1 + n_blocks // _BLOCKS_PER_STEP, _MAX_GROWTH):
                yield block
                block, size, n_blocks = [], 0, n_blocks + 1
    except NcdbError:
        # The unparsed items may hold an earlier error, which the user should hear of first.
        if block:
            yield block
        raise
    if block:
        yield block
