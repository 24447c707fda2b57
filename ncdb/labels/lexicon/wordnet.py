"""Princeton WordNet, as NLTK holds it."""

import warnings
from functools import cache
from typing import Any

from ncdb.errors import NcdbError


@cache
def load_wordnet() -> Any:
    """NLTK's reader. The first call takes a few seconds."""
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
    """How many noun synsets the word has, in any letter case. A plural also counts its singular's."""
    return len(set(load_wordnet().synsets(word.replace(" ", "_"), "n")))


def is_noun(word: str) -> bool:
    return noun_senses(word) > 0
