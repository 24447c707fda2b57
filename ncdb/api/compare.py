"""`ncdb.compare`."""

import logging
from typing import Annotated

import pyarrow as pa

from ncdb.api.keywords import Db, RatingSetName, Run, public
from ncdb.errors import NcdbError, UsageError
from ncdb.evaluation import comparison
from ncdb.evaluation.groups import compare_stored_groups
from ncdb.evaluation.leaderboards import complete_older_format
from ncdb.inputs.records import TARGETS
from ncdb.options import Option
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH

log = logging.getLogger(__name__)


@public()
def compare(
    first: Annotated[
        str | None,
        Option(
            "Name a method, a setting or a run, or with --groups a group.", "FIRST", parse=str, flag="first"
        ),
    ] = None,
    second: Annotated[
        str | None,
        Option(
            "Name what to compare it with. The difference is FIRST minus SECOND.",
            "SECOND",
            parse=str,
            flag="second",
        ),
    ] = None,
    *,
    db: Db = DEFAULT_PATH,
    target: Annotated[
        str | None,
        Option(
            "Compare on the ratings of this target only. The default is every rated target.", choices=TARGETS
        ),
    ] = None,
    run: Run = None,
    rating_set: RatingSetName = None,
    groups: Annotated[
        bool,
        Option(
            "Compare two groups of the run, such as decades, instead of two methods. "
            "If you name no groups, test each compound's trend over all of them."
        ),
    ] = False,
    method: Annotated[
        str | None,
        Option("Use this method's scores for --groups. The default is the run's default method.", "NAME"),
    ] = None,
) -> pa.Table:
    """Test whether two methods, settings or runs differ. With `groups`, test two groups instead.

        ncdb.compare("idea", "paper", db="study.duckdb")

    The difference is the first minus the second. `ncdb compare --help` describes the keywords.
    """
    if (first is None) != (second is None) or (first is None and not groups):
        raise UsageError(
            "Name two methods, settings, runs or groups to compare. "
            "To test the trends over all groups, give --groups alone."
        )
    if (method and not groups) or (groups and target not in (None, "compound")):
        raise NcdbError(
            "--method goes with --groups, which compares only the scores of whole compounds. "
            "Leave out --method or --target."
        )
    with Warehouse.open(db, run, rating_set) as warehouse:
        if groups:
            if warehouse.run is None:
                raise NcdbError(f"{db} has no run. Make one with `ncdb load`.")
            return compare_stored_groups(warehouse, first, second, method)
        complete_older_format(warehouse)
        sides = [comparison.parse_side(warehouse, text) for text in map(str, (first, second))]
        warehouse.select(sides[0].run)
        if (rating_set := warehouse.rating_set) is None:
            raise NcdbError(f"{db} has no ratings to compare on. Add some with `ncdb ratings`.")
        result, caveats = comparison.compare(warehouse, sides[0], sides[1], rating_set, target)
        query = "select run, note from runs where run in (?, ?) and note is not null"
        for note in warehouse.rows(query, *(side.run for side in sides)):
            log.info('Run "%s": %s', *note)
    log.info(
        'The rating set is "%s". low and high give the 95%% interval of the difference.',
        rating_set,
    )
    if any(side.is_chosen_on_the_ratings for side in sides):
        caveats.append("The best setting was chosen on these same compounds, which favours it.")
    if result["p_value"].null_count:
        caveats.append(
            f"A test needs {MIN_COMPOUNDS} rated compounds that both sides score, and scores that are not "
            "all equal."
        )
    for caveat in caveats:
        log.warning("%s", caveat)
    return result
