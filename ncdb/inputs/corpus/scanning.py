"""Scans a corpus file for all listed compounds in one pass."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ncdb.inputs.compounds import fold
from ncdb.inputs.corpus.blocks import Piece, sentences_of
from ncdb.inputs.corpus.files import Corpus, file_key, name_occurs_in_most
from ncdb.inputs.corpus.formats import PROSE
from ncdb.inputs.corpus.prose import paragraph_lines
from ncdb.inputs.corpus.sentences import split_sentences
from ncdb.inputs.matching.forms import Form, Match, clean, compound_forms, first_match
from ncdb.inputs.matching.search import Search
from ncdb.inputs.matching.sieve import Sieve
from ncdb.inputs.names import Names
from ncdb.inputs.normalising import (
    in_plain_letters,
    normalise,
    normalise_paragraphs,
    original_spans,
    searchable,
)
from ncdb.inputs.options import Matching
from ncdb.inputs.records import Compound, Sentence
from ncdb.inputs.sources import Readable, nominal_path
from ncdb.inputs.text import BLOCK_BYTES, decoded, plain_name, read_utf8_blocks
from ncdb.progress import progress

Found = tuple[Sentence, list[tuple[int, Match]]]
"""A cleaned sentence, with the index and the match of each compound in it."""

NoteCounts = Counter[tuple[str, int]]
"""Counts for the notes to the user, by kind and by compound index (-1 if no compound is concerned)."""

_Candidates = Iterator[tuple[Sentence, Iterable[int]]]
"""Sentences, each with the indices of the compounds that it may contain."""

_ANY, _UNLISTED = -1, -2
"""In place of a compound's index: text that serves any compound, or only one that is not listed."""
_MIN_SIEVE_BYTES = BLOCK_BYTES // 2
"""On a smaller block, the sieve would cost more time than it saves."""


class Portion(NamedTuple):
    """Some of a file's text, which a scanner in any process can search."""

    size: int
    owner: int
    """The only compound that the file may serve, or `_ANY` or `_UNLISTED`."""
    search: Callable[..., _Candidates]
    """The scanner's method for this kind of content."""
    content: tuple[Any, ...]


class Scanner:
    def __init__(self, corpus: Corpus, compounds: tuple[Compound, ...], matching: Matching) -> None:
        self._corpus, self._matching = corpus, matching
        self._forms = [compound_forms(in_plain_letters(compound), matching) for compound in compounds]
        self._search = Search(self._forms)
        self._names = Names((compound.name, index) for index, compound in enumerate(compounds))
        self._index_of = lru_cache(maxsize=1 << 16)(self._look_up)
        self._folders_per_compound = {
            nominal_path(file).parent for file in corpus.files if self._index_of(file_key(file)) >= 0
        }

    def scan(self, file: Readable, note_counts: NoteCounts) -> Iterator[Found]:
        """Yield the file's sentences that contain a compound, in order."""
        for portion in self.portions(file, note_counts):
            yield from self.scan_portion(portion, note_counts)

    def portions(self, file: Readable, note_counts: NoteCounts) -> Iterator[Portion]:
        """Read the file, and leave the search for later."""
        with progress(file.name, "B") as bar:
            if isinstance(file, Path) and self._corpus.is_plain(file):
                bar.total = file.stat().st_size if plain_name(file) == file and file.exists() else None
                read = self._read_prose if self._corpus.format_of(file) in PROSE else self._read_lines
                portions = read(file)
            else:
                portions = self._read_sentences(file)
            for number, portion in enumerate(portions):
                note_counts["read", -1] += not number
                if portion.owner == _UNLISTED:
                    note_counts["unlisted file", -1] += 1
                    return
                bar.update(portion.size)
                yield portion

    def scan_portion(self, portion: Portion, note_counts: NoteCounts) -> Iterator[Found]:
        forms, uses_lemmas = self._forms, self._matching.lemmas
        for sentence, candidates in portion.search(self, portion.owner, note_counts, *portion.content):
            sentence.text = text = clean(sentence.text)
            folded, matches = fold(text), []
            for index in candidates:
                match = first_match(folded, forms[index], sentence.tokens if uses_lemmas else None)
                if not match and sentence.compound and self._corpus.keep_named_rows:
                    match = self._match_normalised(text, index)
                if match:
                    matches.append((index, match))
                elif " " in forms[index][0].text and first_match(folded, self._joined_forms(index)):
                    note_counts["spelled otherwise", index] += 1
            if matches:
                yield sentence, matches

    def _match_normalised(self, text: str, index: int) -> Match | None:
        """Find a compound in the normalised text, and return its spans in the text as it stands."""
        if not (match := first_match(fold(normalise_paragraphs(text)), self._forms[index])):
            return None
        modifier, head = original_spans(text, match)
        return modifier, head

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(form.text for forms in self._forms for form in forms)

    def _candidate_lines(self, block: bytes, file: Path, first: int) -> Iterator[tuple[int, str, set[int]]]:
        """Yield `Search.candidates` for a block's normalised lines, after the sieve where that helps."""
        is_kept = self._corpus.keep_lines
        block = block if is_kept else searchable(block)
        sifted = self._sieve.lines(block) if len(block) >= _MIN_SIEVE_BYTES else None
        lines = sifted[1].decode() if sifted else decoded(block, file, first)
        for index, text, found in self._search.candidates(lines):
            place = sifted[0][index] if sifted else index
            yield place, text if is_kept else normalise_paragraphs(text), found

    def _read_lines(self, file: Path) -> Iterator[Portion]:
        owner, scale = _ANY, 4 if self._sieve.is_useful else 1
        for first, block in read_utf8_blocks(file, self._corpus.encoding, scale=scale):
            if first == 1:
                head = decoded(block, file, first)
                start = [normalise(line) for line in head.split("\n", 40)[:-1] if line.strip()]
                owner = self._reserved_for(file, start)
            yield Portion(len(block), owner, Scanner._in_lines, (file, first, block))

    def _in_lines(self, owner: int, _: NoteCounts, file: Path, first: int, block: bytes) -> _Candidates:
        for index, text, candidates in self._candidate_lines(block, file, first):
            if owner == _ANY or owner in candidates:
                for sentence in self._corpus.line_sentences(file, text, first + index):
                    yield sentence, candidates if owner == _ANY else [owner]

    def _read_prose(self, file: Path) -> Iterator[Portion]:
        for first, block in self._corpus.paragraphs(file):
            yield Portion(len(block), _ANY, Scanner._in_prose, (file, first, block))

    def _in_prose(self, owner: int, _: NoteCounts, file: Path, first: int, block: str) -> _Candidates:
        lines = paragraph_lines(first, block)
        for index, text, candidates in self._candidate_lines(block.encode(), file, first):
            sentences = list(split_sentences(clean(text), lines[index], self._corpus.language))
            if len(sentences) * len(candidates) < 200:
                yield from ((sentence, candidates) for sentence in sentences)
            else:
                # With a whole book on one line, trying each compound on each sentence would take hours.
                yield from self._candidates(sentences)

    def _read_sentences(self, file: Readable) -> Iterator[Portion]:
        owner = None
        for pieces in self._corpus.blocks(file):
            size = sum(piece.size for piece in pieces)
            if owner is None:
                if not (start := list(sentences_of(pieces))):
                    continue
                owner = _ANY if start[0].compound else self._reserved_for(file, [one.text for one in start])
                pieces = [Piece.of(size, iter, start)]
            yield Portion(size, owner, Scanner._in_sentences, (pieces,))

    def _in_sentences(self, owner: int, note_counts: NoteCounts, pieces: list[Piece]) -> _Candidates:
        for batch in _batches(sentences_of(pieces)):
            if batch[0].tokens and batch[0].tokens.lemmas:
                note_counts["lemmas", -1] = 1
            for sentence, candidates in self._candidates(batch):
                only = self._index_of(sentence.compound) if sentence.compound else owner
                if only == _ANY or only in candidates:
                    yield sentence, candidates if only == _ANY else [only]
                elif only == _UNLISTED:
                    note_counts["unlisted row", -1] += 1

    def _candidates(self, sentences: list[Sentence]) -> Iterator[tuple[Sentence, set[int]]]:
        texts = [sentence.text for sentence in sentences]
        if self._matching.lemmas:
            texts = [" ".join([s.text, ".", *s.tokens.lemmas]) if s.tokens else s.text for s in sentences]
        if self._corpus.keep_named_rows:
            texts = [text if (normal := normalise(text)) == text else f"{text} . {normal}" for text in texts]
        block = "\n".join(text.replace("\n", " ") for text in texts)
        return ((sentences[index], candidates) for index, _, candidates in self._search.candidates(block))

    def _reserved_for(self, file: Readable, texts: list[str]) -> int:
        """Return the index of the only compound that this file may serve, or `_ANY` or `_UNLISTED`."""
        if self._corpus.corpus_format == "lines":
            return _ANY
        key = file_key(file)
        index = self._index_of(key)
        if self._corpus.corpus_format == "per-compound" or (
            index >= 0 and self._corpus.is_reserved_by_name(file)
        ):
            return index
        # A one-word name needs more evidence, since newspaper.txt is rarely about newspapers. Files named
        # after unlisted compounds are reserved too. Otherwise a sample would depend on the rest of the list.
        could_be_compound = " " in key or nominal_path(file).parent in self._folders_per_compound
        return index if could_be_compound and name_occurs_in_most(file, texts) else _ANY

    def _look_up(self, name: str) -> int:
        return _UNLISTED if (index := self._names.get(name)) is None else index

    def _joined_forms(self, index: int) -> list[Form]:
        """Return an open compound's forms with underscores or hyphens in place of its spaces."""
        forms = self._forms[index]
        return [form._replace(text=form.text.replace(" ", mark)) for form in forms for mark in "_-"]


def _batches(sentences: Iterator[Sentence]) -> Iterator[list[Sentence]]:
    for first in sentences:
        batch, size = [], 0
        for sentence in chain([first], sentences):
            batch.append(sentence)
            size += len(sentence.text)
            if size > BLOCK_BYTES or len(batch) >= 500:
                break
        yield batch
