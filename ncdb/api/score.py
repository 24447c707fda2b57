"""`ncdb.score`."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import fields, replace
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ParamSpec

import duckdb
import pyarrow as pa

from ncdb.api.keywords import CORPUS, Device, Scheduler, home_expanded, public
from ncdb.api.method_keywords import Explain, MethodName, Precision
from ncdb.api.text import TAKEN_AS_ENGLISH, open_corpus, open_sentences, provisional_inputs
from ncdb.errors import LockedError, NcdbError, UnsuitedError, UsageError
from ncdb.evaluation.groups import with_group_tests
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.correlating import correlate
from ncdb.inputs import listed
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.signature import corpus_signature
from ncdb.inputs.corpus.uses import find_uses
from ncdb.inputs.foreign import require_english
from ncdb.inputs.options import USUAL_FORMS, CorpusOptions, Inputs
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.inputs.records import Compound, RatingSet, Sample
from ncdb.inputs.sources import Place, Source, Sources, as_readable, several
from ncdb.inputs.text import list_some
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import (
    Driver,
    at_stored_sizes,
    draw_sample,
    log_notes,
    rated_sample,
    require_own_name,
)
from ncdb.methods.precision import AUTO
from ncdb.methods.registry import choose_method
from ncdb.methods.results.by_compound import compound_table, result_rows
from ncdb.methods.results.by_sentence import SpooledUses, samples_of, sentence_batches
from ncdb.methods.results.explaining import with_evidence
from ncdb.methods.results.origin import Origin, corpus_name
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import rating_sets_covered
from ncdb.workers import open_workers

log = logging.getLogger(__name__)

_Parameters = ParamSpec("_Parameters")


@public(Inputs, **USUAL_FORMS)
def stream_scores(
    compounds: Annotated[
        Sources | None, Option("Score the compounds in these lists or tables.", "FILE", is_repeatable=True)
    ] = None,
    corpus: Annotated[Sources | None, CORPUS] = None,
    *,
    sentences: Iterable[str] | None = None,
    method: MethodName = None,
    per_sentence: Annotated[
        bool, Option("Score each use of a compound. If the corpus is a table, score each of its rows.")
    ] = False,
    explain: Explain = False,
    db: Annotated[
        Place | None,
        Option(
            "Keep the scores in this warehouse (a DuckDB file), so that no sentence is encoded twice.",
            "FILE",
            parse=home_expanded,
        ),
    ] = None,
    calibrate: Annotated[
        Source | None, Option("Put the scores on the scale of the ratings in this file.", "FILE")
    ] = None,
    method_options: MethodOptions = MethodOptions(),
    device: Device = MethodOptions.device,
    precision: Precision = AUTO,
    scheduler: Scheduler = None,
    **options: Any,
) -> pa.RecordBatchReader:
    """Say how literal each compound is, in the Arrow table that `ncdb score` prints.

        ncdb.score(["flea market", "health insurance"], "news/").to_pylist()
        ncdb.score(["gold mine", "tea cup"], "coha.csv", group_by="year", bin=10, out="change.pdf")

    `compounds` are compounds, or files that list them. `corpus` is files, folders or globs; text that is
    already in memory goes in `sentences` instead. With neither, the scores are from the words alone. A table
    serves for a file, and `ncdb score --help` describes the other keywords. Notes go to the logger "ncdb",
    and bad input raises `NcdbError`.
    """
    path = None if db is None else Path(db)
    if per_sentence and options["group_by"]:
        raise NcdbError(
            "--group-by is for compounds' scores. With --per-sentence, each row keeps its columns."
        )
    if per_sentence and explain:
        raise NcdbError("--explain and an .html page are for compounds' scores. Leave out --per-sentence.")
    if corpus is not None and sentences is not None:
        raise NcdbError("Give the text either as corpus (paths) or as sentences (strings).")
    text: Corpus | None = None
    if sentences is not None:
        text, inputs = open_sentences(sentences, options)
    elif corpus is not None:
        text, inputs = open_corpus(corpus, options)
    else:
        inputs = provisional_inputs(options)
        _refuse_corpus_options(inputs, per_sentence)
    source = None if calibrate is None else as_readable(calibrate, "calibrate")
    check = None if text or options["language"] else require_english
    wanted = listed.read_compounds(several(compounds), inputs, source, check)
    ratings = None
    if source:
        ratings = require_ratings(read_ratings([source], inputs, has_corpus=True, check_names=check), source)
    if not (text or wanted):
        raise UsageError(
            'Say which compounds to score: name them, as in "flea market", or give --compounds FILE.'
        )
    if check:
        log.info(TAKEN_AS_ENGLISH)
    with ExitStack() as job:
        workers = job.enter_context(open_workers(scheduler))
        method_options = replace(
            method_options, language=inputs.language, device=device, db=path, workers=workers
        )
        driver = Driver(choose_method(method, method_options), precision=precision)
        if path and path.exists():
            with suppress(LockedError), Warehouse.open(path) as warehouse:
                require_own_name(warehouse, driver.method.name)
        if not (text and per_sentence):
            return _score_compounds(driver, text, wanted, inputs, ratings, source, explain).to_reader()
        rows = _score_sentences(driver, text, wanted, inputs, ratings, source)
        return pa.RecordBatchReader.from_batches(rows.schema, _until_read(job.pop_all(), rows))


def _until_read(job: ExitStack, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Keep the workers until the last row is read, since rows are scored as they are asked for."""
    with job:
        yield from batches


def _as_table(stream: Callable[_Parameters, pa.RecordBatchReader]) -> Callable[_Parameters, pa.Table]:
    """Derive `ncdb.score`, which returns a table, from the stream that the command prints as it comes."""

    @wraps(stream, assigned=["__doc__"])
    def score(*positional: _Parameters.args, **keywords: _Parameters.kwargs) -> pa.Table:
        return stream(*positional, **keywords).read_all()

    score.__qualname__ = score.__name__
    score.__signature__ = score.__signature__.replace(return_annotation=pa.Table)  # type: ignore[attr-defined]
    return score


score = _as_table(stream_scores)


def _refuse_corpus_options(inputs: Inputs, per_sentence: bool) -> None:
    """Refuse an option for reading a corpus, since it shows that the caller forgot to give one."""
    given = [
        option.name
        for option in fields(CorpusOptions)
        if option.name not in ("encoding", "language") and getattr(inputs, option.name) != option.default
    ]
    for name in ["per_sentence"] * per_sentence + given:
        flag = f"--{name.replace('_', '-')}"
        raise UsageError(f"{flag} needs sentences. Give text with --corpus PATH, or leave out {flag}.")


def _score_compounds(
    driver: Driver,
    corpus: Corpus | None,
    compounds: list[Compound],
    inputs: Inputs,
    ratings: RatingSet | None,
    source: object,
    explain: bool,
) -> pa.Table:
    if corpus and not compounds:
        compounds = listed.named_by_corpus(corpus, inputs)
    rated = ratings.compounds if ratings and not ratings.sentences else ()
    needed = listed.distinct([*compounds, *rated])
    sample = (
        draw_sample(corpus, needed, inputs, driver.method.options.workers)
        if corpus
        else Sample.without_corpus(needed)
    )
    log_notes(sample)
    if corpus and not any(sample.sequences[compound.name] for compound in compounds):
        names = list_some([compound.name for compound in compounds])
        raise NcdbError(
            f"There is nothing to score: the corpus has no usable sentence for {names}. "
            "Check the spelling, and the path after --corpus."
        )
    if driver.method.options.db:
        sample = at_stored_sizes(sample, inputs.max_sequences)
    try:
        if ratings:
            driver.calibrate(ratings, rated_sample(ratings) if ratings.sentences else sample, source)
        _keep(driver, corpus, sample, inputs, per_sentence=False)
        scores = driver.score(sample)
    except UnsuitedError as error:
        raise UnsuitedError(f"{error} Give text with --corpus PATH, or choose another --method.") from None
    rows = result_rows(sample, compounds, is_grouped=bool(inputs.group_by))
    table = compound_table(rows, scores, driver)
    if explain:
        origin = Origin(inputs.language, corpus_name(corpus), driver.method.description)
        table = origin.added_to(with_evidence(table, driver, sample, rows))
    return with_group_tests(table, rows, scores) if inputs.group_by else table


def _score_sentences(
    driver: Driver,
    corpus: Corpus,
    compounds: list[Compound],
    inputs: Inputs,
    ratings: RatingSet | None,
    source: object,
) -> pa.RecordBatchReader:
    if not compounds:
        listed.require_compound_column(corpus)
    log.info("%s", corpus.format_note)
    uses = SpooledUses(find_uses(corpus, compounds, inputs))
    if missing := [compound.name for compound in compounds if compound.name not in uses.found]:
        # With nothing scored, a command fails, but a table still gets its rows: it may be one batch of many.
        log.log(
            logging.WARNING if uses.found else logging.ERROR,
            "There is no sentence for %s.",
            list_some(missing),
        )
    if ratings:
        log_notes(
            sample := rated_sample(ratings)
            if ratings.sentences
            else draw_sample(corpus, ratings.compounds, inputs, driver.method.options.workers)
        )
        driver.calibrate(ratings, sample, source)
    if driver.method.options.db:
        for sample in samples_of(chain.from_iterable(uses.batches))[:1]:
            _keep(driver, corpus, at_stored_sizes(sample, inputs.max_sequences), inputs, per_sentence=True)
    return sentence_batches(driver, uses)


def _keep(driver: Driver, corpus: Corpus | None, sample: Sample, inputs: Inputs, per_sentence: bool) -> None:
    """With --db, store the sample and its scores as a run, and add it to its compounds' leaderboards."""
    if not (db := driver.method.options.db) or (corpus and not sample.occurrences):
        return
    signature = corpus and corpus_signature(
        corpus, ordered=per_sentence or inputs.sample == "first", compounds=sample.compounds
    )
    if corpus and db.exists():
        with suppress(LockedError), Warehouse.open(db) as warehouse:
            driver.follow_stored_run(warehouse, sample, signature, inputs, per_sentence)
    # Scored first, so that the file is locked only to store.
    driver.score(sample)
    try:
        with driver.method.cache.kept_on_failure(), updating(db) as warehouse:
            run = driver.store_as_run(warehouse, sample, signature, inputs, per_sentence)
            for rating_set in rating_sets_covered(warehouse, run):
                correlate(warehouse, run, rating_set)
    except (NcdbError, duckdb.Error, OSError) as error:
        # Logged and not raised, so that the caller still gets the scores. A command then exits with 1.
        log.error("ncdb: The scores are complete, but could not be stored in %s: %s", db, error)
    else:
        log.info('Kept in %s as run "%s": see the view method_scores.', db, run)
