"""What the readers hand to the rest of ncdb."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, get_args

Span = tuple[int, int]
"""Character offsets, as in a Python slice."""

Target = Literal["compound", "head", "modifier"]
TARGETS: tuple[Target, ...] = get_args(Target)

MIN_LENGTHS = (3, 20)
"""The paper's thresholds on a sentence's number of space-separated tokens."""


def sequence_id(text: str) -> str:
    """The key of a sentence. Warehouses store it, so it can never change."""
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
    """The rated sentence's `sequence_id`; None for a judgement of the type."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The row's other cells."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """A sentence's words in an annotated corpus. Lemmas and tags are empty where it has none."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]
    written: list[str]
    """Each word as it stands in the text: "zum" and "" for "zu" and "dem"."""


# Not frozen, which would triple the cost of making one for every sentence of a corpus.
@dataclass(slots=True)
class Sentence:
    """One sentence of a corpus, whether or not it holds a compound."""

    text: str
    line: int
    columns: Mapping[str, str] = field(default_factory=dict)
    compound: str = ""
    """The cell of a table's compound column."""
    tokens: Tokens | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """Exactly what a model reads, and where the two words are in it."""

    text: str
    modifier: Span
    head: Span

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Passage":
        return cls(stored["text"], tuple(stored["modifier"]), tuple(stored["head"]))


@dataclass(frozen=True, slots=True)
class Sequence:
    """One sentence for one compound."""

    compound: str
    text: str
    """As in the corpus, in composed Unicode. The spans point into it."""
    modifier: Span
    head: Span
    passage: Passage
    """The text as it is encoded: with a space inside a closed compound, say, or in lower case."""
    file: str
    line: int
    columns: Mapping[str, str] = field(default_factory=dict)
    """The corpus row's other cells."""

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
    """The rated sentences, in file order, if the ratings are per sentence and so their own corpus."""
    notes: tuple[str, ...] = ()
    """Lines for the summary on rated sentences that do not hold their compound."""


@dataclass(frozen=True, slots=True)
class Group:
    """One compound within one value of the grouping column."""

    compound: str
    name: str
    n_occurrences: int
    sequences: tuple[str, ...]
    """The ids of the group's own sample, at the lowest of `MIN_LENGTHS`."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The sentences that were drawn for some compounds."""

    compounds: tuple[Compound, ...]
    sequences: Mapping[str, tuple[Sequence, ...]]
    """For each compound, distinct sentences in its fixed order: all that any length or group asks for."""
    n_occurrences: Mapping[str, int]
    """For each compound, the corpus sentences that hold it, repeats and short ones included."""
    groups: tuple[Group, ...] = ()
    notes: tuple[str, ...] = ()
    """Lines for the summary, such as an option that would find more."""
    format_note: str = ""
    """A line that names the formats in which the corpus was read. Empty for rated sentences."""
