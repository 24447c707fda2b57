"""`ncdb.load`."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import pyarrow as pa

from ncdb.api.inputs import InputOptions, Place, Sources, as_files
from ncdb.encode.models import DEFAULT_MODEL, PRECISIONS
from ncdb.errors import NcdbError
from ncdb.grid.load import pipeline
from ncdb.grid.load.cluster import connect_cluster
from ncdb.grid.load.summary import summarise
from ncdb.grid.load.workers import LocalWorkers
from ncdb.inputs.ratings import read_ratings
from ncdb.warehouse.connection import DEFAULT_PATH, connect_patiently
from ncdb.warehouse.runs import require_name

summary_log = logging.getLogger("ncdb.summary")


def load(
    ratings: Sources,
    corpus: Sources | None = None,
    *,
    db: Place = DEFAULT_PATH,
    run: str | None = None,
    rating_set: str | None = None,
    model: Place = DEFAULT_MODEL,
    revision: str | None = None,
    layers: str | int | tuple[int, int] | None = None,
    precision: str = "float32",
    device: str = "auto",
    scheduler: str | None = None,
    drop_vectors: bool = False,
    keep_vectors: bool = False,
    round_vectors: bool = False,
    group_by: str | None = None,
    language: str = "en",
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
    """Sample and encode the compounds' sentences, and score every setting. Returns the row of `runs`.

        ncdb.load(ratings="ratings.tsv", corpus="news/", db="study.duckdb", layers="0-1")

    The keywords are the flags of `ncdb load`, and a table serves for a file.
    """
    options = InputOptions.among(locals())
    if precision not in PRECISIONS or (drop_vectors and keep_vectors):
        raise NcdbError(
            f"precision is one of {', '.join(PRECISIONS)}, and vectors are either dropped or kept."
        )
    with as_files() as files:
        rating_files, corpus_files = files.all(ratings, "ratings"), files.all(corpus, "corpus")
        has_corpus = bool({*map(Path.resolve, corpus_files)} - {*map(Path.resolve, rating_files)})
        rated = read_ratings(rating_files, options.matching, has_corpus=has_corpus)
        if rated.sentences and has_corpus:
            raise NcdbError(
                "These ratings are per sentence, so they are their own corpus. Leave out --corpus."
            )
        if not rated.sentences and not corpus_files:
            raise NcdbError("Say where to look for the compounds with --corpus PATH.")
        if rated.sentences and group_by:
            raise NcdbError(
                "--group-by needs a corpus. The columns of rated sentences are in the view `sequences`."
            )
        request = pipeline.LoadRequest(
            Path(db),
            rated,
            tuple(rating_files),
            None if rated.sentences else options.corpus(corpus_files),
            options.matching,
            options.sampling,
            model=str(model),
            layers=None if layers is None else parse_layers(layers),
            precision=precision,
            run=require_name(run),
            rating_set=require_name(rating_set),
            keep_vectors=keep_vectors if keep_vectors or drop_vectors else None,
            revision=revision,
            round_vectors=round_vectors,
        )
        with (
            connect_cluster(scheduler, device) if scheduler else nullcontext(LocalWorkers(device)) as workers
        ):
            outcome = pipeline.load(request, workers)
    with connect_patiently(Path(db)) as connection:
        summary_log.info("%s", "\n".join(summarise(connection, outcome)))
        return connection.sql("from runs where run = ?", params=[outcome.run]).to_arrow_table()


def parse_layers(layers: str | int | tuple[int, int]) -> tuple[int, int]:
    text = "-".join(map(str, layers)) if isinstance(layers, tuple | list) else str(layers)
    match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", text)
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise NcdbError(f"{text!r} is not a layer or a rising range of layers, such as 0-12")
    return int(match[1]), int(match[2] or match[1])
