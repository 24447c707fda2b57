"""Counts how often a label set's words occur, for the paper's frequency floor."""

import logging
import re
from collections import Counter
from collections.abc import Collection
from unicodedata import normalize

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import fold, tidy
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.reader import read_table
from ncdb.progress import progress

log = logging.getLogger(__name__)

PAPER_FLOOR = 500

# Punctuation is a token too, so that "flea market" is not found in "a flea, market traders say".
_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")


def count_words(
    name: str, words: Collection[str], source: Corpus | Readable, encoding: str
) -> dict[str, int]:
    """Count the words of the label set `name` in a corpus, or look them up in a table of frequencies."""
    if isinstance(source, Corpus):
        counts, place = _count_in_corpus(source, words), "the corpus"
    else:
        counts, place = read_frequencies(source, encoding, words), str(source)
    if not any(counts.values()):
        raise NcdbError(f'No word of "{name}" is in {place}. Is it the right language?')
    return counts


def _count_in_corpus(corpus: Corpus, words: Collection[str]) -> dict[str, int]:
    """Count whole word forms in any letter case. Neither Apfelbaum nor Bäume counts for Baum."""
    if any(map(corpus.is_picked, corpus.files)):
        log.warning("This corpus has sentences picked for their compounds, so its counts are not typical.")
    phrases = {word: _tokens(word) for word in words}
    wanted = set(phrases.values())
    lengths: dict[str, set[int]] = {}
    for phrase in wanted:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    counts: Counter[tuple[str, ...]] = Counter()
    for sentence in progress("Counting", "sentence", corpus.sentences()):
        tokens = _tokens(sentence.text)
        counts.update(
            phrase
            for start, token in enumerate(tokens)
            for length in lengths.get(token, ())
            if (phrase := tokens[start : start + length]) in wanted and len(phrase) == length
        )
    return {word: counts[phrase] for word, phrase in phrases.items()}


def read_frequencies(path: Readable, encoding: str, words: Collection[str]) -> dict[str, int]:
    """Read a table of word and frequency. Rows for one word add up, and a word without a row has 0."""
    roles = {"word": ["token", "form", "lemma"], "frequency": ["freq", "count", "n"]}
    counts = dict.fromkeys((fold(tidy(word)) for word in words), 0)
    for row in read_table(path, roles, required=list(roles), encoding=encoding).rows:
        if (key := fold(tidy(row.text("word")))) in counts:
            count = row.count("frequency") or 0.0
            if not 0 <= count < 1e15 or not count.is_integer():
                raise row.error(f"{row.text('frequency')} is not a count. Give a whole number.")
            counts[key] += int(count)
    return {word: counts[fold(tidy(word))] for word in words}


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(fold(normalize("NFC", text)).replace("_", " ")))
