"""Scores the compounds that were found, and puts the least literal first."""

import logging

import pyarrow as pa
import pyarrow.compute as pc

from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound
from ncdb.inputs.text import counted
from ncdb.methods.driver import Driver, draw_sample
from ncdb.methods.results.by_compound import NOT_FOUND, compound_table, result_rows
from ncdb.methods.results.explaining import with_evidence

log = logging.getLogger(__name__)

N_SCORED = 1000
N_SENTENCES = 10


def ranked(table: pa.Table, corpus: Corpus, inputs: Inputs, driver: Driver, explain: bool) -> pa.Table:
    compounds = list(map(Compound, *table.select(["compound", "modifier", "head"]).to_pydict().values()))
    if compounds:
        log.info(
            "Scoring %s in up to %s each. --top and --max-sequences change that.",
            counted(len(compounds), "compound"),
            counted(inputs.max_sequences, "sentence"),
        )
    sample = draw_sample(corpus, compounds, inputs, driver.method.options.workers)
    for note in sample.notes:
        log.warning("%s", note)
    rows = result_rows(sample, compounds, is_grouped=False)
    scores = compound_table(rows, driver.score(sample), driver)
    # A row that names its compound is counted for every compound in it, but is scored only for that one.
    if not all(row.n_occurrences for row in rows) and _rows_name_compounds(corpus):
        warnings = pc.replace_substring(
            scores["warning"], NOT_FOUND, "found only in rows for other compounds"
        )
        scores = scores.set_column(scores.column_names.index("warning"), "warning", warnings)
    if explain:
        scores = with_evidence(scores, driver, sample, rows)
    for name in scores.column_names:
        if name not in table.column_names:
            table = table.append_column(name, scores[name])
    return table.sort_by("compound_score")


def _rows_name_compounds(corpus: Corpus) -> bool:
    return any(corpus.is_table(file) and "compound" in corpus.table(file).columns for file in corpus.files)
