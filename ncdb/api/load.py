"""`ncdb.load`."""

import logging
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import (
    CORPUS,
    Db,
    Device,
    NewRatingSetName,
    RatingFiles,
    Scheduler,
    public,
    visible_name,
)
from ncdb.api.text import corpus_files, inputs_for_ratings, open_files
from ncdb.encode import DEVICES, PRECISIONS
from ncdb.errors import NcdbError, UsageError
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.correlating import correlate, store_ratings
from ncdb.grid.load import publishing, staging, steps
from ncdb.grid.load.outcome import Outcome
from ncdb.grid.load.plan import LoadRequest, Plan, plan_load
from ncdb.grid.load.summary import summarise
from ncdb.inputs.corpus.locating import find_corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.sources import Place, Sources, as_readables
from ncdb.options import Option
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.compaction import compact
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.rating_sets import NewRatings
from ncdb.workers import Workers, open_workers

log = logging.getLogger(__name__)
summary_log = logging.getLogger("ncdb.summary")

_model = partial(Option, group="model")


def parse_layers(layers: str | int | tuple[int, int]) -> tuple[int, int]:
    text = "-".join(map(str, layers)) if isinstance(layers, tuple | list) else str(layers)
    match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", text)
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise NcdbError(f"{text!r} is not a layer or a rising range of layers, such as 0-12")
    return int(match[1]), int(match[2] or match[1])


@public(Inputs)
def load(
    ratings: RatingFiles,
    corpus: Annotated[Sources | None, CORPUS] = None,
    *,
    db: Db = DEFAULT_PATH,
    run: Annotated[
        str | None,
        Option("Name the run. By default, it is named after the model.", "NAME", parse=visible_name),
    ] = None,
    rating_set: NewRatingSetName = None,
    model: Annotated[
        Place | None,
        _model(
            "Encode with this Hugging Face model or folder. The default is a BERT that suits the language.",
            "NAME",
        ),
    ] = None,
    revision: Annotated[
        str | None,
        _model(
            "Use this branch, tag or commit of the model. "
            "The default is the one that the warehouse has used before, or else the one already downloaded.",
            "NAME",
        ),
    ] = None,
    layers: Annotated[
        str | int | tuple[int, int] | None,
        _model(
            "Use only this range of layers, such as 0-4. "
            "Layer 0 is the embeddings. The default is all layers.",
            "FIRST-LAST",
            parse=parse_layers,
        ),
    ] = None,
    precision: Annotated[
        str, _model("Choose the precision of the model's arithmetic.", choices=PRECISIONS)
    ] = LoadRequest.precision,
    device: Device = DEVICES[0],
    scheduler: Scheduler = None,
    drop_vectors: Annotated[
        bool, _model("Store only the scores and not the vectors, to save disk space.")
    ] = False,
    keep_vectors: Annotated[
        bool, _model("Restore the vectors of a run that dropped them, by encoding it again.")
    ] = False,
    round_vectors: Annotated[
        bool, _model("Round the stored vectors, so that they take about half the disk space.")
    ] = False,
    **options: Any,
) -> pa.Table:
    """Sample and encode the compounds' sentences, and try every setting. Return the run's row of `runs`.

        ncdb.load(ratings="ratings.tsv", corpus="news/", db="study.duckdb", layers="0-1")

    `ratings` and `corpus` may be data frames instead of files. `ncdb load --help` describes the keywords.
    """
    if drop_vectors and keep_vectors:
        raise UsageError("Give --drop-vectors or --keep-vectors, not both.")
    request = read_request(
        Path(db),
        ratings,
        corpus,
        options,
        rating_set,
        model=model and str(model),
        revision=revision,
        layers=layers,
        precision=precision,
        device=device,
        round_vectors=round_vectors,
        keep_vectors=keep_vectors if keep_vectors or drop_vectors else None,
        run=run,
    )
    with open_workers(scheduler) as workers:
        outcome = run_load(request, workers)
    with Warehouse.open(db, outcome.run, patiently=True) as warehouse:
        summary_log.info("%s", "\n".join(summarise(warehouse, outcome)))
        return warehouse.table("from runs where run = $run")


def read_request(
    db: Path,
    ratings: Sources,
    corpus: Sources | None,
    options: Mapping[str, Any],
    rating_set: str | None = None,
    **fields: Any,
) -> LoadRequest:
    """Read the ratings and find the corpus. The keywords are further fields of the request."""
    rating_files, text_files = as_readables(ratings, "ratings"), corpus_files(corpus)
    rating_paths = {file.resolve() for file in rating_files if isinstance(file, Path)}
    has_corpus = any(not isinstance(file, Path) or file.resolve() not in rating_paths for file in text_files)
    text, inputs = (
        open_files(text_files, options, keep_named_rows=True)
        if has_corpus
        else (None, inputs_for_ratings(rating_files, options))
    )
    rated = read_ratings(rating_files, inputs, has_corpus=has_corpus)
    if rated.sentences and has_corpus:
        raise NcdbError("These ratings are per sentence, so they are their own corpus. Leave out --corpus.")
    if not rated.sentences and not text_files:
        raise NcdbError("Say where to look for the compounds with --corpus PATH.")
    if rated.sentences and inputs.group_by:
        raise NcdbError(
            "--group-by needs a corpus. The columns of rated sentences are in the view `sequences`."
        )
    if not (rated.sentences or text):
        text = find_corpus(text_files, inputs, keep_named_rows=True)
    return LoadRequest(db, NewRatings(rated, rating_files, rating_set), text, inputs, **fields)


def run_load(request: LoadRequest, workers: Workers = Workers()) -> Outcome:
    """Sample, encode, store and evaluate, and skip whatever is done already."""
    if request.device not in ("auto", "cpu") and not workers.is_remote:
        from ncdb.encode.devices import choose_device

        # An unusable device should fail now, not after an hour of scanning.
        choose_device(request.device)
    plan, outcome = plan_load(request), Outcome()
    if plan.stored and plan.is_loaded:
        log.info('Run "%s" is loaded already.', plan.stored.name)
        outcome.run = plan.stored.name
        if not _is_selected_already(plan, outcome.run) or plan.keep_vectors != plan.stored.has_vectors:
            with updating(request.db) as warehouse:
                _evaluate(warehouse, plan, outcome.run, [])
        staging.discard_if_published(plan)
    else:
        try:
            steps.stage_sample(plan, workers, outcome)
            steps.encode_and_sweep(plan, workers, outcome)
            log.info("Storing the run, and correlating its scores with the ratings.")
            with outcome.timing("searching"), updating(request.db) as warehouse:
                with outcome.timing("storing"):
                    outcome.run, earlier_sets = publishing.publish(warehouse, plan)
                _evaluate(warehouse, plan, outcome.run, earlier_sets)
        except BaseException:
            if staging.staging_path(plan).exists():
                log.warning("The load is unfinished, and its work is kept. The same command resumes it.")
            raise
        staging.discard(staging.staging_path(plan))
    if plan.stored and plan.stored.has_vectors and not plan.keep_vectors:
        compact(request.db)
    return outcome


def _is_selected_already(plan: Plan, run: str) -> bool:
    """Say whether the run is the latest, with this language and these very ratings as its default."""
    ratings = plan.request.ratings
    with Warehouse.open(plan.request.db, patiently=True) as warehouse:
        name, language = ratings.name_in(warehouse), plan.request.inputs.language
        if warehouse.rows("from stored_runs where run = ? and language != ?", run, language):
            return False
        return (warehouse.run, warehouse.rating_set) == (run, name) and ratings.is_stored(warehouse, name)


def _evaluate(warehouse: Warehouse, plan: Plan, run: str, earlier_sets: list[str]) -> None:
    """Make the run the latest, and correlate it with the load's ratings and with those that it had before."""
    warehouse.require("run", run)
    runs.make_latest(warehouse, run)
    warehouse.execute("update stored_runs set language = ? where run = ?", plan.request.inputs.language, run)
    if not plan.keep_vectors:
        runs.drop_vectors(warehouse, run)
    correlate(warehouse, run, store_ratings(warehouse, plan.request.ratings), as_default=True)
    for rating_set in earlier_sets:
        correlate(warehouse, run, rating_set)
