"""Writes the summary that a load prints at its end."""

import json
import shlex
from collections.abc import Iterator

from ncdb.grid.load.outcome import Outcome
from ncdb.inputs.text import counted, list_some
from ncdb.warehouse import Warehouse
from ncdb.warehouse.runs import RATED_SENTENCES
from ncdb.warehouse.sql import read_sql


def summarise(warehouse: Warehouse, outcome: Outcome) -> Iterator[str]:
    yield from _coverage(warehouse, outcome.run)
    yield from best_settings(warehouse, outcome.run)
    if warehouse.rows("from stored_groups where run = ? limit 1", outcome.run):
        yield "To compare the groups, run `ncdb methods` and then `ncdb query sql/groups.sql`."
    if outcome.n_encoded:
        times = ", ".join(f"{step} {seconds:,.1f} s" for step, seconds in outcome.seconds.items())
        yield f"Encoded {counted(outcome.n_encoded, 'sentence')}. Time: {times}."


def _coverage(warehouse: Warehouse, run: str) -> Iterator[str]:
    [stored] = warehouse.records("from runs where run = ?", run)
    query = (
        "select compound, n_sequences, n_windowed from compounds where run = ? order by n_sequences, compound"
    )
    compounds, max_sequences = warehouse.rows(query, run), stored["max_sequences"]
    missing = [name for name, count, _ in compounds if not count]
    yield (
        f'Run "{run}": {stored["model"]}, layers {stored["first_layer"]}-{stored["last_layer"]}, '
        f"{counted(sum(count for _, count, _ in compounds), 'sentence')}; "
        f"{len(compounds) - len(missing):,} of {len(compounds):,} compounds covered."
    )
    if stored["note"]:
        yield stored["note"]
    if missing:
        yield f"Found no usable sentence for {counted(len(missing), 'compound')}: {list_some(missing)}."
    short = [f"{name} ({count})" for name, count, _ in compounds if 0 < count < max_sequences]
    # Rated sentences are all used, so they have no sample size to fall short of.
    if short and RATED_SENTENCES not in json.loads(stored["signature"])["corpus"]:
        yield (
            f"Found fewer than {max_sequences:,} sentences for {counted(len(short), 'compound')}: "
            f"{list_some(short)}."
        )
    if n_windowed := sum(windowed for *_, windowed in compounds):
        yield f"Cut {counted(n_windowed, 'overlong sentence')} to a window around the compound."
    yield from stored["remarks"]


def best_settings(warehouse: Warehouse, run: str, rating_set: str | None = None) -> Iterator[str]:
    """Describe the run's best settings for the named rating set, or else for its default one."""
    rating_set = rating_set or warehouse.value("select rating_set from runs where run = ?", run)
    best = warehouse.rows(read_sql("grid/load/summary_settings"), run=run, rating_set=rating_set)
    if not best:
        yield _why_no_correlations(warehouse, run, rating_set)
        return
    yield f'Best settings for "{rating_set}" (rho is optimistic, since the same ratings chose the setting):'
    for target, rho, basis, setting, held_out in best:
        yield f"  {target:8}  rho {rho:.3f} on {basis}: {setting}"
        if held_out is not None:
            yield f"  {'':8}  rho {held_out:.3f} when the setting is chosen on other compounds"


def _why_no_correlations(warehouse: Warehouse, run: str, rating_set: str | None) -> str:
    if not warehouse.rows("from layer_spans where run = ?", run):
        return (
            "This run has no search over settings. "
            f"`ncdb methods --run {shlex.quote(run)}` prints its leaderboard."
        )
    query = """
        select count(distinct compound) > 1 and count(distinct (target, rating)) = count(distinct target)
        from stored_ratings semi join (from stored_sequences where run = ?) using (compound)
        where rating_set = ?
    """
    if warehouse.value(query, run, rating_set):
        reason = "gives these compounds ratings that are all equal"
    else:
        reason = "rates too few of these compounds"
    return f'There are no correlations, since "{rating_set}" {reason}. The scores are in the view `scores`.'
