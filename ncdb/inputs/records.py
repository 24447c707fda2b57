"""The data classes that the readers return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, get_args

Span = tuple[int, int]
"""Character offsets, as in a Python slice."""

Target = Literal["compound", "head", "modifier"]
TARGETS: tuple[Target, ...] = get_args(Target)

MIN_LENGTHS = (3, 20)
"""The paper's minimum sentence lengths, in space-separated tokens."""


def sequence_id(text: str) -> str:
    """Return a sentence's id. Warehouses store these ids, so this hash must never change."""
    return blake2b(text.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class Compound:
    name: str
    modifier: str
    head: str


@dataclass(frozen=True, slots=True)
class Rating:
    compound: str
    target: Target
    rating: float
    std: float | None = None
    sequence: str | None = None
    """The rated sentence's `sequence_id`; None for a rating of the compound out of context."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The other cells of the rating's row, by header."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """A sentence's words in an annotated corpus. Lemmas and tags are empty where it has none."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]
    written: list[str]
    """Each word's surface form. A contraction goes with its first word: "zum" for "zu", and "" for "dem"."""


# This class is not frozen, because that would triple the cost of creating one for each sentence.
@dataclass(slots=True)
class Sentence:
    """One sentence of a corpus, whether or not it contains a compound."""

    text: str
    line: int
    columns: Mapping[str, str] = field(default_factory=dict)
    compound: str = ""
    """The compound that the sentence is meant for, if it comes from a table with a compound column."""
    tokens: Tokens | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """The exact text that a model reads, with the positions of the modifier and the head."""

    text: str
    modifier: Span
    head: Span

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Passage":
        return cls(stored["text"], tuple(stored["modifier"]), tuple(stored["head"]))


@dataclass(frozen=True, slots=True)
class Sequence:
    """A sentence that contains a given compound."""

    compound: str
    text: str
    """The sentence as the corpus has it, normalised to NFC. The spans are offsets into this text."""
    modifier: Span
    head: Span
    passage: Passage
    """The model's input, which may be in lower case, or have a space inside a closed compound."""
    file: str
    line: int
    columns: Mapping[str, str] = field(default_factory=dict)
    """The sentence's metadata, such as the other cells of its row."""

    @property
    def id(self) -> str:
        return sequence_id(self.text)

    @property
    def n_tokens(self) -> int:
        return len(self.text.split())


@dataclass(frozen=True, slots=True)
class RatingSet:
    name: str
    compounds: tuple[Compound, ...]
    """Every listed compound, rated or not."""
    ratings: tuple[Rating, ...]
    sentences: tuple[Sequence, ...] = ()
    """The rated sentences in file order, if the ratings are per sentence. They then serve as the corpus."""
    notes: tuple[str, ...] = ()
    """Warnings about rated sentences that do not contain their compound."""


@dataclass(frozen=True, slots=True)
class Group:
    """The occurrences of one compound that share a value of the --group-by column."""

    compound: str
    name: str
    n_occurrences: int
    sequences: tuple[str, ...]
    """The ids of the sentences sampled for this group. Only the lowest of `MIN_LENGTHS` applies."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The sentences that were drawn for some compounds."""

    compounds: tuple[Compound, ...]
    sequences: Mapping[str, tuple[Sequence, ...]]
    """Each compound's distinct sentences in sampling order, pooled over all minimum lengths and groups."""
    n_occurrences: Mapping[str, int]
    """The number of corpus sentences that contain each compound, including duplicates and short ones."""
    groups: tuple[Group, ...] = ()
    notes: tuple[str, ...] = ()
    """Warnings and hints for the user, such as an option that would find more sentences."""
    format_note: str = ""
    """A line that names the formats in which the corpus was read. Empty for rated sentences."""
