"""`ncdb.leaderboard`."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import Db, Device, RatingSetName, Run, public
from ncdb.api.method_keywords import MethodNames
from ncdb.api.text import provisional_inputs
from ncdb.api.words_alone import run_of_words, uncovered_ratings
from ncdb.errors import NcdbError, UnsuitedError, UsageError
from ncdb.evaluation.comparison import method_names
from ncdb.evaluation.entries import require_free_name, require_removable
from ncdb.evaluation.label_ratings import warn_of_classifiers
from ncdb.evaluation.leaderboards import log_caveats, read_leaderboard, updating
from ncdb.inputs import score_tables
from ncdb.inputs.options import LanguageOptions, TableOptions
from ncdb.inputs.sources import Source, as_readable, several
from ncdb.inputs.tables.columns import share_columns
from ncdb.methods.base import Method, MethodOptions
from ncdb.methods.driver import Driver, require_own_name
from ncdb.methods.registry import DEFAULT_METHOD, METHODS, choose_methods, is_classifier_file
from ncdb.methods.score_files import read_score_file
from ncdb.methods.sql_queries import as_query, read_sql_method, reads_methods
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.warehouse.runs import WORDS_ALONE
from ncdb.warehouse.samples import has_sentences, language_of_run, stored_sample
from ncdb.warehouse.scores import MethodRecord, Scores, remove_method, store_method

log = logging.getLogger(__name__)


@public(LanguageOptions, TableOptions)
def leaderboard(
    *,
    db: Db = DEFAULT_PATH,
    add: Annotated[
        Mapping[str, Source],
        Option(
            "Add a score file or a .sql file as a method with this name.", "NAME=FILE", is_repeatable=True
        ),
    ] = {},
    remove: Annotated[
        str | Iterable[str],
        Option(
            "Remove these methods. To replace one, give --add with the same name too.",
            "NAME",
            is_repeatable=True,
        ),
    ] = (),
    seen: Annotated[
        str | Iterable[str],
        Option(
            "Declare that a method from --add was trained on these ratings. It is then shown but not ranked.",
            "NAME",
            is_repeatable=True,
        ),
    ] = (),
    method: MethodNames = (),
    no_encode: Annotated[
        bool, Option("Skip ncdb's own methods, which encode the sentences, unless --method names them.")
    ] = False,
    run: Run = None,
    rating_set: RatingSetName = None,
    method_options: MethodOptions = MethodOptions(),
    device: Device = MethodOptions.device,
    **options: Any,
) -> pa.Table:
    """Add methods to a warehouse or remove them, and return its leaderboard, as `ncdb methods` does.

        ncdb.leaderboard(db="study.duckdb", add={"mine": data_frame, "idea": "idea.sql"})

    Unless `no_encode` is set, ncdb's own methods are added too, which encodes the run's sentences once. If no
    run has the rated compounds, they are scored from their words alone. `method` adds further methods, such
    as "chat". `ncdb methods --help` describes the keywords.
    """
    inputs, marked, named = provisional_inputs(options), several(seen), several(method)
    method_options = replace(method_options, device=device, db=Path(db))
    choose_methods(named, method_options)  # This checks them before anything is stored.
    for source in filter(is_classifier_file, add.values()):
        raise UsageError(
            f"--add takes scores or SQL. A saved classifier goes after --method: --method {source}"
        )
    if named and remove:
        raise UsageError("Give --method and --remove in separate commands. --method replaces older scores.")
    for name in set(marked) - set(add):
        raise NcdbError(f"--seen {name} names no method that is being added. Give --add {name}=FILE too.")
    sources = {name: as_readable(source, name) for name, source in add.items()}
    queries = {name: query for name, source in sources.items() if (query := as_query(source))}
    files = {name: (source, score_tables.ROLES) for name, source in sources.items() if name not in queries}
    if inputs.columns and not files:
        raise NcdbError("--column names a column of a score file. Give --add NAME=FILE too.")
    chosen = dict(zip(files, share_columns(inputs.columns, [*files.values()], inputs.encoding), strict=True))
    with Warehouse.open(db, run, rating_set, patiently=True) as warehouse:
        uncovered = uncovered_ratings(warehouse, is_run_named=run is not None)
        run = warehouse.run
        # So that a script which replaces a method also works the first time.
        leaving = [
            name for name in several(remove) if name in method_names(warehouse, run) or name not in add
        ]
        for name in leaving:
            require_removable(warehouse, name)
        for name in sources:
            require_free_name(warehouse, name, run if name in queries else None, leaving)

    def read(name: str) -> list[tuple[MethodRecord, Scores]]:
        connect = partial(Warehouse.open, db, run, rating_set, patiently=True)
        if name in queries:
            return read_sql_method(connect, name, queries[name])
        with connect() as warehouse:
            return read_score_file(warehouse, name, sources[name], inputs.encoding, chosen[name])

    # Mistakes should show before minutes of encoding, but a query may build on what that stores.
    added = {name: read(name) for name in files}
    scores_run = named or not (no_encode or leaving)
    if uncovered and scores_run:
        run = run_of_words(db, uncovered, options["language"], is_optional=bool(add) and not named) or run
    if named and run is None:
        raise NcdbError(
            f"{db} has nothing for --method to score. "
            "Add rated compounds with `ncdb ratings FILE`, or sentences with `ncdb load`."
        )
    added |= {name: read(name) for name, query in queries.items() if not reads_methods(query)}
    if run is not None and scores_run:
        with Warehouse.open(db, patiently=True) as warehouse:
            language = options["language"] or language_of_run(warehouse, run)
        setting = replace(method_options, language=language, run=run)
        usual = [one for name, one in METHODS.items() if one.joins_every_run and name not in named]
        unnamed = [] if no_encode else [one(replace(setting, model=None)) for one in usual]
        _add_methods(Path(db), run, choose_methods(named, setting, taken=add) + unnamed)
    added |= {name: read(name) for name in sources if name not in added}
    if added or leaving:
        with updating(db) as warehouse:
            warehouse.select(run)
            for name in leaving:
                remove_method(warehouse, name)
            for name, methods in added.items():
                for record, scores in methods:
                    require_free_name(warehouse, record.method, host := run if name in queries else None)
                    store_method(
                        warehouse,
                        replace(record, reads_ratings=name in marked or record.reads_ratings),
                        scores,
                        host,
                    )

    with Warehouse.open(db, run, rating_set, patiently=True) as warehouse:
        board = read_leaderboard(warehouse)
        if run and not has_sentences(warehouse, run):
            log.info('Run "%s": %s', run, WORDS_ALONE)
        warn_of_classifiers(warehouse)
    if not len(board):
        log.info(
            "There are no rated compounds to compare on. Add ratings with `ncdb ratings FILE`, or choose "
            "stored ones with --rating-set. The scores are in the view method_scores."
        )
    log_caveats(board)
    return board


def _add_methods(db: Path, run: str, methods: Iterable[Method]) -> None:
    """Score the run with each method that has not scored it as it is now. Only storing locks the file."""
    for method in methods:
        driver = Driver(method)
        with Warehouse.open(db, run, patiently=True) as warehouse:
            # Another method is the run's default only if it already is, or if the run would have none.
            shown = warehouse.value("select selected_method()")
            is_default = method.name in (DEFAULT_METHOD, shown) or shown not in method_names(warehouse, run)
            if not driver.is_due(warehouse, run, is_default):
                continue
            sample = stored_sample(warehouse, run)
        try:
            driver.score(sample)
        except UnsuitedError as error:
            level = logging.WARNING if method.joins_every_run else logging.ERROR
            log.log(
                level, '%s It is left out of run "%s". `ncdb load` makes a run from a corpus.', error, run
            )
            continue
        with driver.method.cache.kept_on_failure(), updating(db) as warehouse:
            warehouse.require("run", run)
            if stored_sample(warehouse, run) != sample:
                raise NcdbError(f'Run "{run}" changed while it was being scored. Run this command again.')
            require_own_name(warehouse, method.name, run)
            driver.store(warehouse, run, sample, is_default)
