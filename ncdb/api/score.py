"""`ncdb.score`."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import find_corpus
from ncdb.inputs.corpus.sampling import Sampling
from ncdb.inputs.matching.forms import Matching
from ncdb.methods.registry import choose_method
from ncdb.study.scoring.job import ScoreJob

Place = str | os.PathLike[str]


def score(
    compounds: Place | Iterable[Place] | None = None,
    corpus: Place | Iterable[Place] | None = None,
    *,
    sentences: Iterable[str] | None = None,
    method: str = "fitted",
    per_sentence: bool = False,
    calibrate: Place | None = None,
    model: str | None = None,
    language: str = "en",
    device: str = "auto",
    max_sequences: int = 100,
    sample: Literal["hash", "first"] = "hash",
    seed: int = 0,
    plurals: bool = False,
    spellings: bool = False,
    lemmas: bool = False,
    lowercase: bool = False,
    head_first: bool = False,
    corpus_format: str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    compound_column: str | None = None,
    split_cells: bool = False,
    vertical_columns: Sequence[str] = (),
    columns: Mapping[str, str] = {},
) -> pa.Table:
    """How literal each compound is in a corpus, as the Arrow table that `ncdb score` prints.

        ncdb.score(["flea market", "health insurance"], "news/").to_pylist()

    `compounds` are compounds, or files that list them. `corpus` is files, folders or globs; text that is
    already in memory goes in `sentences` instead. The other arguments are the command's flags.
    Notes go to the logger "ncdb", and bad input raises `NcdbError`.
    """
    if (corpus is None) == (sentences is None):
        raise NcdbError("Give the text either as corpus (paths) or as sentences (strings).")
    if max_sequences < 1 or seed < 0 or sample not in ("hash", "first"):
        raise NcdbError('max_sequences must be 1 or more, seed 0 or more, and sample "hash" or "first".')
    language = re.split("[-_]", language.lower())[0]
    given = _several(compounds)
    with _as_files(corpus, sentences) as paths:
        job = ScoreJob(
            [str(item) for item in given if not _is_file(item)],
            [Path(item) for item in given if _is_file(item)],
            find_corpus(
                paths,
                format=corpus_format,
                encoding=encoding.lower(),
                text_column=text_column,
                compound_column=compound_column,
                split_cells=split_cells,
                vertical_columns=tuple(vertical_columns),
                language=language,
            ),
            Matching(plurals, spellings, lemmas, lowercase, head_first, language),
            Sampling(sample, seed, max_sequences),
            choose_method(method, model, language, device),
            None if calibrate is None else Path(calibrate),
            columns,
        )
        return job.by_sentence() if per_sentence else job.by_compound()


def _several(given: Place | Iterable[Place] | None) -> list[Place]:
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _is_file(given: Place) -> bool:
    """A string is a file if it ends like one. Whether it exists must not decide: a typo is no compound."""
    return isinstance(given, os.PathLike) or bool(re.search(r"\.[a-z][a-z0-9]{1,6}$", str(given), re.I))


@contextmanager
def _as_files(corpus: Place | Iterable[Place] | None, sentences: Iterable[str] | None) -> Iterator[list[str]]:
    if sentences is None:
        yield [os.fspath(place) for place in _several(corpus)]
        return
    # A table, so that each string gets its one row, whatever it holds.
    with TemporaryDirectory() as folder:
        path = Path(folder, "sentences.jsonl")
        with path.open("w", encoding="utf-8") as stream:
            for index, text in enumerate([sentences] if isinstance(sentences, str) else sentences):
                print(
                    json.dumps({"index": index, "sentence": text if isinstance(text, str) else ""}),
                    file=stream,
                )
        yield [str(path)]
