"""`ncdb.find`."""

import logging
from dataclasses import replace
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import CORPUS, Device, Scheduler, public
from ncdb.api.method_keywords import Explain, MethodName, Precision
from ncdb.api.text import open_corpus
from ncdb.finding.candidates import MIN_COUNT, find_compounds
from ncdb.finding.ranking import N_SCORED, N_SENTENCES, ranked
from ncdb.inputs.corpus.sampling import require_on_workers
from ncdb.inputs.options import USUAL_FORMS, CorpusOptions, Matching, Sampling
from ncdb.inputs.sources import Sources
from ncdb.methods.base import MethodOptions
from ncdb.methods.driver import Driver
from ncdb.methods.precision import AUTO
from ncdb.methods.registry import choose_method
from ncdb.methods.results.origin import Origin, corpus_name
from ncdb.options import Option, whole_number
from ncdb.workers import open_workers

log = logging.getLogger(__name__)

_TOP = (
    "List only the N compounds whose words are most strongly associated. "
    f"The default is all of them, or {N_SCORED:,} with --score."
)


@public(
    CorpusOptions,
    Matching,
    Sampling,
    without=["group_by", "lowercase", "head_first"],
    max_sequences=N_SENTENCES,
    **USUAL_FORMS,
)
def find(
    corpus: Annotated[Sources, CORPUS],
    *,
    min_count: Annotated[
        int, Option("List only compounds with at least N uses.", "N", parse=whole_number(1))
    ] = MIN_COUNT,
    top: Annotated[int | None, Option(_TOP, "N", parse=whole_number(1))] = None,
    score: Annotated[bool, Option("Score the compounds, and list the least literal first.")] = False,
    explain: Explain = False,
    method: MethodName = None,
    method_options: MethodOptions = MethodOptions(),
    device: Device = MethodOptions.device,
    precision: Precision = AUTO,
    scheduler: Scheduler = None,
    **options: Any,
) -> pa.Table:
    """Return a corpus's noun compounds, as the Arrow table that `ncdb find` prints.

        ncdb.find("news/", score=True, top=200).to_pylist()

    `corpus` is files, folders, globs or tables. `ncdb find --help` describes the keywords.
    """
    text, inputs = open_corpus(corpus, options)
    with open_workers(scheduler) as workers:
        if not (score or explain):
            if method or method_options.model or precision != AUTO:
                log.warning("--method, --model and --precision have no effect without --score.")
            origin = Origin(inputs.language, corpus_name(text), sorted_by=("log_likelihood", "descending"))
            return origin.added_to(find_compounds(text, min_count, top, inputs, workers))
        # Checked now, since otherwise the scan for sentences would fail only after all the counting.
        require_on_workers(text, workers)
        settings = replace(method_options, language=inputs.language, device=device, workers=workers)
        driver = Driver(choose_method(method, settings), precision=precision)
        found = find_compounds(text, min_count, top or N_SCORED, inputs, workers, for_scoring=True)
        origin = Origin(
            inputs.language, corpus_name(text), driver.method.description, ("compound_score", "ascending")
        )
        return origin.added_to(ranked(found, text, inputs, driver, explain))
