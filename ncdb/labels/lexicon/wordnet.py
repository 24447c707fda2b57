"""What ncdb needs of any wordnet, and look-ups in NLTK's copy of Princeton WordNet."""

import warnings
from functools import cache
from typing import Any, NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound


class Synset(NamedTuple):
    id: str
    name: str
    """A lemma that stands for the synset in hypernym paths."""
    gloss: str
    lemmas: tuple[str, ...]
    hypernyms: tuple[str, ...]
    """The ids of the direct hypernyms, including instance hypernyms."""


class Lexicon(NamedTuple):
    name: str
    synsets: list[Synset]
    compounds: tuple[Compound, ...] = ()
    """The compounds that the lexicon itself splits."""


@cache
def load_wordnet() -> Any:
    """Return NLTK's reader. The first call takes a few seconds."""
    from nltk.corpus import wordnet

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            wordnet.ensure_loaded()
    except LookupError:
        raise NcdbError(
            "WordNet is not installed. Run `python -m nltk.downloader wordnet`, "
            "or point NLTK_DATA to a folder that holds corpora/wordnet.zip."
        ) from None
    return wordnet


@cache
def noun_senses(word: str) -> int:
    """Count the word's noun synsets, in any letter case. For a plural, those of its singular count too."""
    return len(set(load_wordnet().synsets(word.replace(" ", "_"), "n")))


def is_noun(word: str) -> bool:
    return noun_senses(word) > 0
