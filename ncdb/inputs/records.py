"""The data classes that the readers return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ncdb.languages.scripts import count_tokens

Span = tuple[int, int]
"""Character offsets, as in a Python slice."""

Target = Literal["compound", "head", "modifier"]
TARGETS: tuple[Target, ...] = get_args(Target)
WORDS = ("modifier", "head")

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
        return count_tokens(self.text)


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
    texts: tuple[str, ...] = field(default=(), compare=False)
    """The text of each rated sentence, even if its compound was not looked for."""

    def matrix(self, items: Iterable[tuple[str, str | None]] | None = None) -> NDArray[np.float64]:
        """Return [item, target], with NaN for no rating. An item is a compound and a sentence id or None."""
        rated = {(item.compound, item.sequence, item.target): item.rating for item in self.ratings}
        items = [(compound.name, None) for compound in self.compounds] if items is None else items
        return np.reshape(
            [[rated.get((*item, target), np.nan) for target in TARGETS] for item in items], (-1, len(TARGETS))
        )


@dataclass(frozen=True, slots=True)
class Group:
    """The occurrences of one compound that share a value of the --group-by column."""

    compound: str
    name: str
    n_occurrences: int
    sequences: tuple[str, ...]
    """The ids of the sentences sampled for this group. Only the lowest of `MIN_LENGTHS` applies."""


Occurrence = tuple[Compound, Passage]


@dataclass(frozen=True, slots=True)
class Subsample:
    """The sentences from which one compound gets a score: its first `size`, or those of one group."""

    compound: Compound
    group_name: str | None
    size: int | None
    n_occurrences: int
    rows: list[int]
    """Their places in `Sample.occurrences`."""

    @property
    def key(self) -> tuple[str, None, str | None]:
        """What `Scores.look_up` takes."""
        return self.compound.name, None, self.group_name


@dataclass(frozen=True)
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
    sizes: tuple[int, ...] = ()
    """The numbers of sentences from which a method is to score each compound, in rising order."""
    has_corpus: bool = True
    """False if no text was searched, so that the compounds are to be scored from their words alone."""
    per_sentence: bool = False
    """Whether each sentence's own score is wanted. If not, a method may score only the compounds."""
    targets: tuple[Target, ...] = TARGETS
    """The targets whose scores are wanted. A method may skip the others."""

    @classmethod
    def without_corpus(cls, compounds: Iterable[Compound]) -> "Sample":
        listed = tuple(compounds)
        names = [compound.name for compound in listed]
        return cls(listed, dict.fromkeys(names, ()), dict.fromkeys(names, 0), sizes=(0,), has_corpus=False)

    @property
    def remarks(self) -> list[str]:
        return [note for note in (*self.notes, self.format_note) if note]

    @cached_property
    def all_sequences(self) -> list[Sequence]:
        return [sequence for compound in self.compounds for sequence in self.sequences[compound.name]]

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        """What a model reads for each of `all_sequences`."""
        return [(item, sequence.passage) for item in self.compounds for sequence in self.sequences[item.name]]

    @cached_property
    def subsamples(self) -> list[Subsample]:
        """One for each compound at each of the `sizes`, and then one for each of the `groups`."""
        compounds = {compound.name: compound for compound in self.compounds}
        rows: dict[str, dict[str, int]] = {name: {} for name in compounds}
        for row, sequence in enumerate(self.all_sequences):
            if sequence.n_tokens >= MIN_LENGTHS[0]:
                rows[sequence.compound][sequence.id] = row
        of_compounds = [
            Subsample(compound, None, size, self.n_occurrences[name], list(rows[name].values())[:size])
            for name, compound in compounds.items()
            for size in self.sizes
        ]
        return of_compounds + [
            Subsample(
                compounds[item.compound],
                item.name,
                None,
                item.n_occurrences,
                [rows[item.compound][key] for key in item.sequences],
            )
            for item in self.groups
        ]
