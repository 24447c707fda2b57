"""Gives a rating set that no run covers a run without sentences, for `ncdb methods` to score."""

import logging
import re
from collections.abc import Sequence

from ncdb.api.text import language_of_words
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.grid.analysis.correlating import correlate
from ncdb.inputs.compounds import word_spans
from ncdb.inputs.options import Inputs
from ncdb.inputs.records import Compound, Sample
from ncdb.inputs.sources import Place
from ncdb.languages import get_language
from ncdb.languages.identifying import identify_language
from ncdb.methods.registry import DEFAULT_METHOD
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.warehouse import Warehouse, runs
from ncdb.warehouse.samples import has_sentences, language_of_run, merge_sample, stored_compounds
from ncdb.warehouse.scores import mark_outdated

log = logging.getLogger(__name__)


def uncovered_ratings(warehouse: Warehouse, is_run_named: bool) -> str | None:
    """Return the selected rating set if it must be scored from its words, since no other run covers it."""
    run = warehouse.run
    own = next((item.words_of for item in runs.stored_runs(warehouse) if item.name == run), None)
    query = """
        select rating_set from stored_rating_sets where not is_of_benchmark(rating_set)
        and (of_labels is null or $run is null) order by of_labels is not null, rating_set
    """
    name = warehouse.rating_set or warehouse.value(query)
    if name is None or is_run_named:
        return name if name == own else None
    # The words alone would give all of a compound's rated sentences one score, which is no fair baseline.
    if warehouse.value("select bool_and(level = 'sentence') from rated_items where rating_set = ?", name):
        return None
    query = """
        select run, count(*) from stored_compounds inner join rated_compounds using (compound)
        where rating_set = $1 and (run = $2 or not is_of_benchmark(run))
            and (not is_of_labels($1) or run in (select run from stored_evaluations where rating_set = $1))
        group by run
    """
    n_rated = warehouse.value("select count(*) from rated_compounds where rating_set = ?", name)
    for other, n_shared in warehouse.rows(query, name, run):
        # A run for another list may share a few compounds by chance, which gives no leaderboard.
        if has_sentences(warehouse, other) and n_shared >= min(MIN_COMPOUNDS, n_rated / 2):
            return None
        # `ncdb score` or the benchmark has scored all of them from their words.
        if other == run and not own and n_shared == n_rated:
            return None
    return name


def run_of_words(db: Place, rating_set: str, language: str | None, *, is_optional: bool) -> str | None:
    """Create or update the run that scores this rating set from its words alone, and return its name.

    A compound that is not English needs a language. If the run `is_optional`, that gives a warning and None.
    """
    with Warehouse.open(db, patiently=True) as warehouse:
        query = "select compound, modifier, head from rated_compounds where rating_set = ? order by compound"
        compounds = [Compound(*row) for row in warehouse.rows(query, rating_set)]
        stored = runs.stored_runs(warehouse)
        own = next((run for run in stored if run.words_of == rating_set), None)
        own_language = own and language_of_run(warehouse, own.name)
        listed = set(stored_compounds(warehouse, own.name) if own else ())
        is_of_labels = warehouse.value("select is_of_labels(?)", rating_set)
    try:
        language = language or own_language or _language_of([item.name for item in compounds], is_of_labels)
    except NcdbError as error:
        if not is_optional:
            raise
        log.warning("ncdb's own methods are left out. %s", error)
        return None
    compounds = _with_heads_of(language, compounds)
    if own and (own, own_language) == (stored[0], language) and listed >= set(compounds):
        return own.name
    inputs = Inputs(language=language, max_sequences=0)
    signature = runs.run_signature({"words": language}, inputs, words_of=rating_set)
    with updating(db) as warehouse:
        run = runs.open_run(warehouse, signature, inputs, DEFAULT_METHOD, revision="", remarks=[])
        if merge_sample(warehouse, run, Sample.without_corpus(compounds)):
            mark_outdated(warehouse, run)
        correlate(warehouse, run, rating_set, as_default=True)
    log.info(
        'No run has sentences for the compounds of "%s", so they get a run of their own. '
        "Select it with --run %s.",
        rating_set,
        run,
    )
    return run


def _language_of(names: Sequence[str], is_of_labels: bool) -> str:
    try:
        return language_of_words(names)
    except NcdbError:
        if not is_of_labels:
            raise
    # A label set is long, and comes from the wordnet of one language.
    return identify_language(names)


def _with_heads_of(language: str, compounds: Sequence[Compound]) -> list[Compound]:
    """Correct the heads of a list in French, say, that `ncdb ratings` read with the last word as the head."""
    pairs = {
        compound
        for compound in compounds
        if len(re.split("[ -]", compound.name)) == 2
        and get_language(language).starts_with_head(compound.name)
    }
    # If any head comes first already, the file had a column of heads, which is trusted.
    if any(head < modifier for modifier, head in map(word_spans, pairs)):
        return list(compounds)
    return [Compound(item.name, item.head, item.modifier) if item in pairs else item for item in compounds]
