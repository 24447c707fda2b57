"""What ncdb needs of any wordnet: its nouns, their synsets, and the hypernym links."""

from dataclasses import dataclass
from typing import NamedTuple

from ncdb.inputs.records import Compound


class Synset(NamedTuple):
    id: str
    name: str
    """A lemma that stands for the synset in hypernym paths."""
    gloss: str
    lemmas: tuple[str, ...]
    hypernyms: tuple[str, ...]
    """Instance hypernyms too."""


@dataclass(frozen=True)
class Lexicon:
    name: str
    synsets: list[Synset]
    compounds: tuple[Compound, ...] = ()
    """The compounds that the lexicon itself splits."""
