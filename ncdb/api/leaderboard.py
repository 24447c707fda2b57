"""`ncdb.leaderboard`."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from ncdb.api.inputs import Place, Source, as_files, is_table, several
from ncdb.errors import NcdbError
from ncdb.evaluation import user_methods
from ncdb.evaluation.ranking import caveats
from ncdb.evaluation.stored import changing, selected_leaderboard
from ncdb.languages import language_code
from ncdb.methods.registry import methods_for_runs
from ncdb.methods.results.of_runs import add_methods
from ncdb.warehouse.connection import DEFAULT_PATH, connect_patiently
from ncdb.warehouse.runs import selecting

log = logging.getLogger(__name__)


def leaderboard(
    *,
    db: Place = DEFAULT_PATH,
    add: Mapping[str, Source] = {},
    remove: str | Iterable[str] = (),
    seen: str | Iterable[str] = (),
    no_encode: bool = False,
    run: str | None = None,
    rating_set: str | None = None,
    language: str = "en",
    device: str = "auto",
    encoding: str = "utf-8",
) -> pa.Table:
    """Add methods to a warehouse or remove them, and return its leaderboard, as `ncdb methods` does.

        ncdb.leaderboard(db="study.duckdb", add={"mine": data_frame, "idea": "idea.sql"})

    The shipped methods are added too, which encodes the run's sentences once, unless `no_encode` is set.
    """
    path, leaving, marked = Path(db), several(remove), several(seen)
    for name in set(marked) - set(add):
        raise NcdbError(f"--seen {name}: it marks a method as it is added. Give --add {name}=FILE too.")
    with as_files() as files:
        sources = {name: files.one(source, name) for name, source in add.items()}
        with selecting(connect_patiently(path), run, rating_set) as (connection, run):
            # So that a script which replaces a method also works the first time.
            present = user_methods.kinds_of_methods(connection, run)
            leaving = [name for name in leaving if name in present or name not in sources]
            for name in leaving:
                user_methods.require_removable(connection, name, run)
            for name, source in sources.items():
                user_methods.require_free_name(
                    connection, name, run if user_methods.is_sql(source) else None, leaving
                )
        is_encoding = run is not None and not no_encode and not leaving
        shipped = methods_for_runs(language_code(language), device) if is_encoding else []
        # Mistakes should show before minutes of encoding, but SQL may build on what that stores.
        waiting = [name for name, source in sources.items() if shipped and user_methods.reads_methods(source)]

        def read(name: str) -> list[user_methods.UserMethod]:
            origin = "a table" if is_table(add[name]) else str(sources[name])
            with selecting(connect_patiently(path), run, rating_set) as (connection, _):
                return user_methods.read_user_methods(connection, name, sources[name], origin, encoding)

        added = {name: read(name) for name in sources if name not in waiting}
        add_methods(path, str(run), shipped)
        added |= {name: read(name) for name in waiting}
    if added or leaving:
        with changing(path) as connection:
            for name in leaving:
                user_methods.remove_method(connection, name, run)
            for name, methods in added.items():
                for method in methods:
                    user_methods.store_user_method(connection, method, name in marked)
    with selecting(connect_patiently(path), run, rating_set) as (connection, _):
        board = selected_leaderboard(connection)
    if not len(board):
        log.info(
            "There are no rated compounds to compare on. `ncdb ratings FILE` adds some, and --rating-set "
            "chooses them. The scores are in the view method_scores."
        )
    for caveat in caveats(board):
        log.warning("%s", caveat)
    return board
