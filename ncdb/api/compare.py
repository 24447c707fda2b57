"""`ncdb.compare`."""

import logging
from pathlib import Path

import pyarrow as pa

from ncdb.api.inputs import Place
from ncdb.errors import NcdbError
from ncdb.evaluation import comparison
from ncdb.evaluation.groups import compare_stored_groups
from ncdb.evaluation.stored import complete_leaderboards
from ncdb.inputs.records import TARGETS
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.warehouse.connection import DEFAULT_PATH, connect
from ncdb.warehouse.runs import require_selected_run, select_run, selecting

log = logging.getLogger(__name__)


def compare(
    first: str,
    second: str,
    *,
    db: Place = DEFAULT_PATH,
    target: str | None = None,
    run: str | None = None,
    rating_set: str | None = None,
    groups: bool = False,
    method: str | None = None,
) -> pa.Table:
    """A paired test of two methods, settings or runs; or with `groups`, of two groups' scores.

        ncdb.compare("idea", "fitted", db="study.duckdb")

    The difference is the first less the second. The keywords are the flags of `ncdb compare`.
    """
    if target not in (None, *TARGETS):
        raise NcdbError(f'There is no target "{target}". The targets are {", ".join(TARGETS)}.')
    if (method and not groups) or (groups and target not in (None, "compound")):
        raise NcdbError("--method goes with --groups, which compares the scores of whole compounds.")
    with selecting(connect(db), run, rating_set) as (connection, default_run):
        if groups:
            return compare_stored_groups(
                connection, require_selected_run(connection, Path(db)), str(first), str(second), method
            )
        complete_leaderboards(connection)
        sides = [comparison.parse_contestant(connection, text, default_run) for text in (first, second)]
        select_run(connection, sides[0].run)
        [(rating_set,)] = connection.execute("select selected_rating_set()").fetchall()
        if rating_set is None:
            raise NcdbError(f"{db} has no ratings to compare on. Add some with `ncdb ratings`.")
        result, caveats = comparison.compare(connection, sides[0], sides[1], rating_set, target)
        query = "select run, note from stored_runs where run in (?, ?) and note is not null"
        for note in connection.execute(query, [side.run for side in sides]).fetchall():
            log.info('Run "%s": %s', *note)
    log.info('Against the ratings "%s". low and high bound the difference (95%%).', rating_set)
    if any(side.is_chosen_on_the_ratings for side in sides):
        caveats.append("The best setting was chosen on these same compounds, which favours it.")
    if result["p_value"].null_count:
        caveats.append(
            f"A test needs {MIN_COMPOUNDS} rated compounds that both score, with scores that vary."
        )
    for caveat in caveats:
        log.warning("%s", caveat)
    return result
