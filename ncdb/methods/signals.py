"""The evidence that one sentence gives about its compound."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ncdb.inputs.records import Passage
from ncdb.methods.base import Occurrence, Readout
from ncdb.stats.cosine import cosine

if TYPE_CHECKING:
    from ncdb.encode.signal_encoder import SignalEncoder, Vectors

SPACES = ("topic", "words_minilm", "words_distilbert", "gap")
WORDS = ("modifier", "head")
SIGNALS = (*(f"{space}_{word}" for space in SPACES for word in WORDS), "pair", "quoted")
"""Each word's cosine with the context in each space, the two words' cosine, and whether it is in quotes."""
CAPITALISES_NOUNS = ("de", "lb")
_PAIR_SPACE = "words_minilm"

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


def encode_occurrences(
    encoder: "SignalEncoder", occurrences: Sequence[Occurrence], piece_shares: Mapping[str, float]
) -> dict[str, "Vectors"]:
    """For modifier, head and context: a row for each occurrence in each space, not yet centred."""
    compounds, passages = zip(*occurrences, strict=True)
    both = [word for compound in compounds for word in (compound.modifier, compound.head)]
    distinct, rows = np.unique(both, return_inverse=True)
    words = encoder.words(distinct.tolist())
    by_role = {
        role: {space: words[space][rows[side::2]] for space in SPACES} for side, role in enumerate(WORDS)
    }
    return by_role | {"context": encoder.contexts(passages, piece_shares)}


def read_out(
    by_role: Mapping[str, "Vectors"], occurrences: Sequence[Occurrence], background: Background
) -> Readout:
    vectors = {(space, role): rows for role, spaces in by_role.items() for space, rows in spaces.items()}
    for role in by_role:
        centre = background.context_centre if role == "context" else background.word_centre
        vectors["topic", role] = vectors["topic", role] - np.array(centre, np.float32)
    signals = {
        f"{space}_{word}": cosine(vectors[space, word], vectors[space, "context"])
        for space in SPACES
        for word in WORDS
    }
    signals["pair"] = cosine(vectors[_PAIR_SPACE, "modifier"], vectors[_PAIR_SPACE, "head"])
    for name, test in (("quoted", is_quoted), ("name", looks_like_name)):
        signals[name] = np.array([test(passage) for _, passage in occurrences], float)
    return Readout(signals, vectors)


def is_quoted(passage: Passage) -> bool:
    """Whether the compound stands alone in quotation marks, as writers mark a figure of speech."""
    start, end = min(passage.modifier + passage.head), max(passage.modifier + passage.head)
    return bool(
        _OPENING.search(passage.text[max(0, start - 2) : start]) and _CLOSING.match(passage.text, end)
    )


def looks_like_name(passage: Passage, language: str = "en") -> bool:
    """Whether both words have capitals, as in the Red Flag exercise, and not as in a headline or a shout."""
    if language in CAPITALISES_NOUNS:
        return False
    words = (passage.text[slice(*span)] for span in (passage.modifier, passage.head))
    is_capitalised = all(word[0].isupper() and not word.isupper() for word in words)
    return is_capitalised and any(word.islower() for word in _LONG_WORD.findall(passage.text))
