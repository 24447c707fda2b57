"""Reads the vertical format of COW and WaCky: a token a line, between lines of XML-like tags."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from pathlib import Path
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.records import Sentence, Tokens
from ncdb.inputs.text import MAX_LINE, read_blocks, read_lines, too_long

_TAG = re.compile(r"<(/?)([A-Za-z?!][^\s/>]*)([^\t]*)>\s*")
_NO_TOKEN = re.compile(r"\n(<[A-Za-z?!/][^\t\n]*>[^\S\n]*|[^\S\n]*)(?=\n)")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)=(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w{1,30};")
_NO_LEMMA = {"<unknown>", "(unknown)", "@card@", "_", ""}
_SENTENCE_TAGS = ("s", "sentence")


class _Layout(NamedTuple):
    word: int
    lemma: int | None
    tag: int | None


def read_vertical(path: Path, encoding: str, columns: Sequence[str] = ()) -> Iterator[Sentence]:
    """`columns` names a token's cells in order. The attributes of the tags around a sentence stay with it."""
    head = [line for _, line in islice(read_lines(path, encoding), 2000)]
    layout = _named_layout(columns) if columns else _find_layout(head)
    has_tags = any((tag := _TAG.fullmatch(line)) and tag[2] in _SENTENCE_TAGS for line in head)
    if not has_tags and head and all(map(str.strip, head)):
        raise NcdbError(
            f"{path} is not vertical text: no line is <s> or empty. Name its format with --corpus-format."
        )
    around: dict[str, dict[str, str]] = {}
    runs: list[str] = []
    first = size = 0
    for number, run, after in chain(_token_runs(path, encoding), [(0, "", "</s>")]):
        if run:
            runs.append(run)
            first, size = first or number, size + len(run)
            if size > MAX_LINE:
                raise too_long(path, first, "the sentence", "Put <s> and </s> around each sentence.")
        if after is None:
            continue
        tag = _TAG.fullmatch(after)
        if runs and (tag[2] in (*_SENTENCE_TAGS, "doc", "text") if tag else not has_tags):
            cells = {name: value for attributes in around.values() for name, value in attributes.items()}
            yield _sentence("".join(runs)[1:], layout, first, cells)
            runs, first, size = [], 0, 0
        if tag and tag[1]:
            around.pop(tag[2], None)
        elif tag and not runs and not tag[3].endswith(("/", "?")):
            around.pop(tag[2], None)
            around[tag[2]] = {
                f"{tag[2]}_id" if name == "id" else name: _decode(double or single)
                for name, double, single in _ATTRIBUTE.findall(tag[3])
            }


def _token_runs(path: Path, encoding: str) -> Iterator[tuple[int, str, str | None]]:
    """Each run's first line number, its lines with a break before each, and the tag or empty line after."""
    for number, block in read_blocks(path, encoding):
        *parts, last = _NO_TOKEN.split(f"\n{block}")
        for run, after in zip(parts[::2], parts[1::2], strict=True):
            yield number, run, after
            number += run.count("\n") + 1
        yield number, last[:-1], None


def _decode(text: str) -> str:
    # Only with a semicolon: html.unescape alone would turn the "&copy" of an address into ©.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _sentence(lines: str, layout: _Layout, line: int, columns: dict[str, str]) -> Sentence:
    # Slices of one list of cells are several times faster than a list for each token.
    cells = lines.replace("\n", "\t\n\t").split("\t")
    n_tokens = lines.count("\n") + 1
    step = (len(cells) + 1) // n_tokens
    is_even = len(cells) + 1 == step * n_tokens and cells[step - 1 :: step].count("\n") == n_tokens - 1

    def column(index: int | None) -> list[str]:
        if index is None:
            return []
        if is_even and index < step - 1:
            found = cells[index::step]
        else:
            found = ["".join(row.split("\t")[index : index + 1]) for row in lines.split("\n")]
        return list(map(_decode, found)) if "&" in lines else found

    words, lemmas = list(map(str.strip, column(layout.word))), column(layout.lemma)
    if not _NO_LEMMA.isdisjoint(lemmas):
        lemmas = [word if lemma in _NO_LEMMA else lemma for word, lemma in zip(words, lemmas, strict=True)]
    return Sentence(" ".join(words), line, columns, tokens=Tokens(words, lemmas, column(layout.tag), words))


def _named_layout(columns: Sequence[str]) -> _Layout:
    places = {name: index for index, name in enumerate(columns)}
    if "word" not in places:
        raise NcdbError("--vertical-columns must name the word's column, as in word,tag,lemma.")
    return _Layout(places["word"], places.get("lemma"), places.get("tag"))


def _find_layout(lines: list[str]) -> _Layout:
    """Words and lemmas are the two columns that mostly agree; tags are in capitals."""
    rows = [_decode(line).split("\t") for line in lines if "\t" in line]
    columns = list(zip(*(row for row in rows if len(row) >= len(rows[len(rows) // 2])), strict=False))
    if not columns:
        return _Layout(0, None, None)
    half = len(columns[0]) / 2
    tags = [index for index, cells in enumerate(columns) if sum(map(str.isupper, cells)) > half]
    wordy = [
        index
        for index, cells in enumerate(columns)
        if index not in tags and sum(any(map(str.isalpha, cell)) for cell in cells) >= half
    ] or [0]

    def agreement(pair: tuple[int, int]) -> int:
        cells = zip(columns[pair[0]], columns[pair[1]], strict=True)
        return len({a for a, b in cells if a[:3].lower() == b[:3].lower()})

    word, lemma = max(combinations(wordy, 2), key=agreement, default=(wordy[0], wordy[0]))
    if word == lemma or agreement((word, lemma)) < len(set(columns[word])) / 3:
        return _Layout(wordy[0], None, next(iter(tags), None))

    def variety(index: int) -> int:
        known = [(a, b) for a, b in zip(columns[word], columns[lemma], strict=True) if not {a, b} & _NO_LEMMA]
        cells = [pair[index == lemma] for pair in known]
        return len(set(cells)) + sum(cell[:1].isupper() for cell in cells)

    if variety(lemma) > variety(word):
        word, lemma = lemma, word
    others = [index for index in wordy if index not in (word, lemma)]
    return _Layout(word, lemma, next(iter(tags + others), None))
