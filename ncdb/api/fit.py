"""`ncdb.fit`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import CORPUS, Device, RatingFiles, home_expanded, public
from ncdb.api.text import inputs_for_ratings, open_corpus
from ncdb.drafts import atomic_write
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import finish_without_warehouse, without_warehouse
from ncdb.inputs.options import USUAL_FORMS, Inputs
from ncdb.inputs.ratings import read_ratings, require_ratings
from ncdb.inputs.records import Sample
from ncdb.inputs.sources import Place, Sources, as_readables
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import Driver, draw_sample, log_notes, rated_sample
from ncdb.methods.multilingual.correcting import N_FOLDS
from ncdb.methods.multilingual.fitting import HOLD_OUTS, Fitting
from ncdb.methods.multilingual.method import Multilingual
from ncdb.methods.registry import is_method_file, name_of_file
from ncdb.options import Option
from ncdb.reporting.output_files import refuse_to_replace
from ncdb.warehouse.scores import store_method

log = logging.getLogger(__name__)


@public(Inputs, without=["group_by"], **USUAL_FORMS)
def fit(
    ratings: RatingFiles,
    corpus: Annotated[Sources | None, CORPUS] = None,
    *,
    out: Annotated[Place, Option("Save the new method to this file.", "FILE.json", parse=home_expanded)],
    hold_out: Annotated[
        str | None,
        Option(
            "Choose what cross-validation keeps together in one fold: each compound, or all compounds with "
            "the same head. The default is head, if there are enough heads.",
            choices=HOLD_OUTS,
        ),
    ] = None,
    device: Device = MethodOptions.device,
    **options: Any,
) -> pa.Table:
    """Learn a method from ratings and write it to `out`. Return its cross-validated leaderboard.

        ncdb.fit("ratings.csv", "news/", out="mine.json")
        ncdb.score("red flag", "news/", method="mine.json")

    Without a corpus, it learns from rated sentences, or else from the words alone. `ncdb fit --help`
    describes the keywords.
    """
    path = Path(out)
    if not is_method_file(path):
        raise NcdbError(f"--out {path}: a method's file must end in .json.")
    if not (sources := as_readables(ratings, "ratings")):
        raise NcdbError("Give at least one file of ratings.")
    text, inputs = (
        (None, inputs_for_ratings(sources, options)) if corpus is None else open_corpus(corpus, options)
    )
    refuse_to_replace(
        path, [file for file in (*sources, *(text.files if text else ())) if isinstance(file, Path)]
    )
    rated = require_ratings(read_ratings(sources, inputs, has_corpus=bool(text)), sources[0])
    default = Multilingual(MethodOptions(inputs.language, device))
    fitting = Fitting(default, name_of_file(path), rated, sources[0], hold_out)

    if rated.sentences:
        sample = rated_sample(rated)
        if text:
            log.warning("The rated sentences are their own corpus, so --corpus is not read.")
    elif text:
        sample = draw_sample(text, rated.compounds, inputs)
    else:
        log.info("There is no --corpus, so the method learns to score compounds from their words alone.")
        sample = Sample.without_corpus(rated.compounds)
    log_notes(sample)

    # Opened first, so that a folder that can't be written to shows before the encoding.
    with atomic_write(path) as draft:
        scores = [
            (method.record, Driver(method, shows_caveat=False).score(sample)) for method in (fitting, default)
        ]
        draft.write_text(fitting.weights().text, encoding="utf-8")
    log.info(
        "Use the new method with `ncdb score --method %s`. "
        "Its figures are from cross-validation with up to %d folds, which keeps each %s within one fold.",
        *(path, N_FOLDS, fitting.kept_whole),
    )
    fitted = [
        item
        for item in rated.ratings
        if item.target in fitting.targets and fitting.is_of_level(item.sequence)
    ]
    with without_warehouse(replace(rated, ratings=tuple(fitted))) as warehouse:
        for method in scores:
            store_method(warehouse, *method)
        return finish_without_warehouse(warehouse, have_seen_alike=True)
