"""Turns a public function's corpus and options into a `Corpus` and `Inputs` that know their language."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa

from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.foreign import require_english
from ncdb.inputs.options import Inputs
from ncdb.inputs.rating_tables import read_rating_rows
from ncdb.inputs.sources import Readable, Sources, as_readables, is_table, several
from ncdb.languages import DEFAULT_LANGUAGE
from ncdb.languages.identifying import identify_language

log = logging.getLogger(__name__)

TAKEN_AS_ENGLISH = (
    "Language: English is assumed, since there is no text to identify it from. Name another with --language."
)
_N_FILES, _N_SENTENCES = 20, 1000
_ArrowColumn = pa.Array | pa.ChunkedArray


def open_corpus(corpus: Sources | None, options: Mapping[str, Any]) -> tuple[Corpus, Inputs]:
    """Find the corpus's files, and identify their language unless the options name it."""
    return open_files(corpus_files(corpus), options)


def corpus_files(corpus: Sources | None) -> list[Readable]:
    """Return the paths and tables of a corpus. Call it only once, since the corpus may be an iterator."""
    if not is_table(corpus) and (hasattr(corpus, "dtype") or isinstance(corpus, _ArrowColumn)):
        corpus = _cells(corpus)
        if _are_sentences(corpus):
            corpus = _as_table(corpus)
    return as_readables(corpus, "corpus")


def open_files(
    paths: Sequence[Readable], options: Mapping[str, Any], *, keep_named_rows: bool = False
) -> tuple[Corpus, Inputs]:
    inputs = provisional_inputs(options)
    found = find_corpus(paths, inputs, keep_named_rows=keep_named_rows)
    if options.get("language"):
        return found, inputs
    files = found.files[:: len(found.files) // _N_FILES + 1]
    starts = (islice(found.sentences(file), _N_SENTENCES // len(files)) for file in files)
    language = identify_language([sentence.text for start in starts for sentence in start])
    if language == inputs.language:
        return found, inputs
    return replace(found, language=language), replace(inputs, language=language)


def open_sentences(sentences: Iterable[str], options: Mapping[str, Any]) -> tuple[Corpus, Inputs]:
    """Make a corpus of strings that are already in memory."""
    return open_corpus(_as_table(sentences), {**options, "corpus_format": "parquet"})


def _as_table(sentences: Iterable[str]) -> pa.Table:
    """Put each string in a row of its own, so that --per-sentence gives one result for each."""
    texts = [
        text.encode(errors="replace").decode() if isinstance(text, str) else "" for text in _cells(sentences)
    ]
    return pa.table(
        {"index": pa.array(range(len(texts)), pa.int64()), "sentence": pa.array(texts, pa.string())}
    )


def inputs_for_ratings(ratings: Sequence[Readable], options: Mapping[str, Any]) -> Inputs:
    """Return the inputs for ratings without a corpus. Any rated sentences tell the language."""
    inputs = provisional_inputs(options)
    if options.get("language"):
        return inputs
    rows = [row for rows in read_rating_rows(ratings, inputs, is_list=True) for row in rows]
    if any(texts := [row.text("text") for row in rows]):
        return replace(inputs, language=identify_language(texts))
    names = (row.text("compound") or f"{row.text('modifier')} {row.text('head')}" for row in rows)
    return replace(inputs, language=language_of_words(names))


def language_of_words(names: Iterable[str]) -> str:
    """Take compounds without sentences to be English, and say so. One that plainly is not is an error.

    The list as a whole might tell its language, but then a score would depend on what else is listed.
    """
    require_english(names)
    log.info(TAKEN_AS_ENGLISH)
    return DEFAULT_LANGUAGE


def provisional_inputs(options: Mapping[str, Any]) -> Inputs:
    """Return inputs that serve for reading while the language is not yet known."""
    return Inputs(**{**options, "language": options.get("language") or DEFAULT_LANGUAGE})


def _are_sentences(cells: Sequence[object]) -> bool:
    """Say whether a data frame's column holds text rather than paths."""
    texts = [
        cell for cell in cells[:_N_FILES] if isinstance(cell, str) and (" " in cell or not cell.isascii())
    ]
    return bool(texts) and not os.path.exists(texts[0])  # noqa: PTH110 (Path refuses long text)


def _cells(column: Any) -> list[Any]:
    return list(column.to_pylist()) if isinstance(column, _ArrowColumn) else several(column)
