"""`ncdb.score`."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ncdb.api.inputs import InputOptions, Place, Source, Sources, as_files, is_table, several
from ncdb.errors import NcdbError
from ncdb.methods.registry import DEFAULT_METHOD, choose_method
from ncdb.methods.results.job import ScoreJob


def score(
    compounds: Sources | None = None,
    corpus: Sources | None = None,
    *,
    sentences: Iterable[str] | None = None,
    method: Place = DEFAULT_METHOD,
    per_sentence: bool = False,
    explain: bool = False,
    group_by: str | None = None,
    db: Place | None = None,
    calibrate: Source | None = None,
    model: str | None = None,
    language: str = "en",
    device: str = "auto",
    max_sequences: int = InputOptions.max_sequences,
    sample: Literal["hash", "first"] = InputOptions.sample,
    seed: int = InputOptions.seed,
    plurals: bool = False,
    spellings: bool = False,
    lemmas: bool = False,
    lowercase: bool = False,
    head_first: bool = False,
    corpus_format: str | None = None,
    encoding: str = "utf-8",
    corpus_encoding: str | None = None,
    text_column: str | None = None,
    compound_column: str | None = None,
    split_cells: bool = False,
    vertical_columns: Sequence[str] = (),
    columns: Mapping[str, str] = {},
) -> pa.Table:
    """How literal each compound is in a corpus, as the Arrow table that `ncdb score` prints.

        ncdb.score(["flea market", "health insurance"], "news/").to_pylist()

    `compounds` are compounds, or files that list them. `corpus` is files, folders or globs; text that is
    already in memory goes in `sentences` instead. A table serves for a file, and the other keywords are
    the command's flags. Notes go to the logger "ncdb", and bad input raises `NcdbError`.
    """
    return score_rows(locals()).read_all()


def score_rows(keywords: Mapping[str, Any]) -> pa.RecordBatchReader:
    """`score` as a stream, for the command: a result for each sentence need not fit in memory."""
    options, corpus, sentences = InputOptions.among(keywords), keywords["corpus"], keywords.get("sentences")
    if (corpus is None) == (sentences is None):
        raise NcdbError("Give the text either as corpus (paths) or as sentences (strings).")
    if sentences is not None:
        # A table, so that each string gets its one row, whatever it holds.
        texts = [
            text if isinstance(text, str) else ""
            for text in ([sentences] if isinstance(sentences, str) else sentences)
        ]
        options = replace(options, corpus_format="parquet")
        texts = [text.encode(errors="replace").decode() for text in texts]
        corpus = pa.table(
            {"index": pa.array(range(len(texts)), pa.int64()), "sentence": pa.array(texts, pa.string())}
        )
    given, calibrate, db = several(keywords["compounds"]), keywords["calibrate"], keywords["db"]
    with as_files() as files:
        job = ScoreJob(
            [*keywords.get("compound", ()), *(str(item) for item in given if not _is_file(item))],
            files.all([item for item in given if _is_file(item)], "compounds"),
            options.corpus(files.all(corpus, "corpus")),
            options.matching,
            options.sampling,
            choose_method(keywords["method"], keywords["model"], options.language_code, keywords["device"]),
            None if calibrate is None else files.one(calibrate, "calibrate"),
            options.columns,
            None if db is None else Path(db),
            options.encoding,
            keywords["explain"],
        )
        return job.by_sentence() if keywords["per_sentence"] else job.by_compound().to_reader()


def _is_file(given: Source) -> bool:
    """A string is a file if it ends like one. Whether it exists must not decide: a typo is no compound."""
    if isinstance(given, os.PathLike) or is_table(given):
        return True
    return bool(re.search(r"\.[a-z][a-z0-9]{1,6}$", str(given), re.I))
