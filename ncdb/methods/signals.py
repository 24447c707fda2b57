"""The evidence that one sentence gives about its compound."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ncdb.inputs.records import Compound, Passage
from ncdb.stats.ranks import Floats

if TYPE_CHECKING:
    from ncdb.encode.signal_encoder import SignalEncoder, Vectors

SPACES = ("topic", "words_minilm", "words_distilbert", "gap")
WORDS = ("modifier", "head")
SIGNALS = (*(f"{space}_{word}" for space in SPACES for word in WORDS), "pair", "quoted")
"""Each word's cosine with the context in each space, the two words' cosine, and whether it is in quotes."""
QUOTED = SIGNALS.index("quoted")
PAIR_SPACE = "words_minilm"

Occurrence = tuple[Compound, Passage]

_STEP = 512
# Tokenised corpora put a space inside the quotes, and the Penn Treebank writes `` and ''.
_OPENING = re.compile(r"""["“‘'`«„]\s?$""")
_CLOSING = re.compile(r"""\s?[,.!?]?\s?["”’'»](?!s\b)""")
_LONG_WORD = re.compile(r"\w{5,}")


@dataclass(frozen=True)
class Background:
    """What ordinary text looks like. It is fixed, so that no score depends on the rest of a list."""

    piece_shares: Mapping[str, float]
    word_centre: Sequence[float]
    context_centre: Sequence[float]
    """These two are of the topic space, where all sentences, and all lone words, lie close together."""


@dataclass(frozen=True)
class SignalVectors:
    """For each space, one row an occurrence."""

    modifier: "Vectors"
    head: "Vectors"
    context: "Vectors"
    quoted: NDArray[np.bool_]

    def centred(self, background: Background) -> "SignalVectors":
        def shift(vectors: "Vectors", centre: Sequence[float]) -> "Vectors":
            return vectors | {"topic": vectors["topic"] - np.array(centre, np.float32)}

        return SignalVectors(
            shift(self.modifier, background.word_centre),
            shift(self.head, background.word_centre),
            shift(self.context, background.context_centre),
            self.quoted,
        )

    def signals(self) -> Floats:
        """[occurrence, signal]; NaN where a word or a context has no pieces."""
        cosines = [
            cosine(word[space], self.context[space])
            for space in SPACES
            for word in (self.modifier, self.head)
        ]
        pair = cosine(self.modifier[PAIR_SPACE], self.head[PAIR_SPACE])
        return np.column_stack([*cosines, pair, self.quoted])


def encode_occurrences(
    encoder: "SignalEncoder", occurrences: Sequence[Occurrence], piece_shares: Mapping[str, float]
) -> Iterator[SignalVectors]:
    """The vectors, not yet centred, a bounded number of occurrences at a time."""
    for step in in_steps(occurrences):
        compounds, passages = zip(*step, strict=True)
        both = [word for compound in compounds for word in (compound.modifier, compound.head)]
        distinct, rows = np.unique(both, return_inverse=True)
        words = encoder.words(distinct.tolist())
        yield SignalVectors(
            {space: words[space][rows[0::2]] for space in SPACES},
            {space: words[space][rows[1::2]] for space in SPACES},
            encoder.contexts(passages, piece_shares),
            np.array([is_quoted(passage) for passage in passages]),
        )


def signals_of(steps: Iterable[SignalVectors], background: Background) -> Floats:
    return np.vstack([np.empty((0, len(SIGNALS))), *(step.centred(background).signals() for step in steps)])


def in_steps(occurrences: Sequence[Occurrence]) -> Iterator[Sequence[Occurrence]]:
    with tqdm(None, "Scoring", len(occurrences), unit="sentence", delay=2, leave=False, disable=None) as bar:
        for start in range(0, len(occurrences), _STEP):
            yield (step := occurrences[start : start + _STEP])
            bar.update(len(step))


def is_quoted(passage: Passage) -> bool:
    """Whether the compound stands alone in quotation marks, as writers mark a figure of speech."""
    start, end = min(passage.modifier + passage.head), max(passage.modifier + passage.head)
    return bool(
        _OPENING.search(passage.text[max(0, start - 2) : start]) and _CLOSING.match(passage.text, end)
    )


def looks_like_name(passage: Passage) -> bool:
    """Whether both words have capitals, as in the Red Flag exercise, and not as in a headline or a shout."""
    words = (passage.text[slice(*span)] for span in (passage.modifier, passage.head))
    is_capitalised = all(word[0].isupper() and not word.isupper() for word in words)
    return is_capitalised and any(word.islower() for word in _LONG_WORD.findall(passage.text))


def cosine(left: Floats, right: Floats) -> Floats:
    left, right = left.astype(np.float64), right.astype(np.float64)
    squares = np.vecdot(left, left) * np.vecdot(right, right)
    return np.asarray(np.vecdot(left, right) / np.sqrt(np.where(squares > 0, squares, np.nan)))
