"""Stores rating sets and correlates runs with them. Nothing here needs vectors."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb

from ncdb.grid.analysis.refresh import refresh
from ncdb.grid.load.identity import digest, unused_name
from ncdb.inputs.records import RatingSet
from ncdb.warehouse.arrow import insert_records
from ncdb.warehouse.runs import delete_rows_of
from ncdb.warehouse.sql import run_sql
from ncdb.warehouse.views import show_other_columns

log = logging.getLogger(__name__)

_OVERLAP = "stored_sequences inner join stored_rated_compounds using (compound)"


class GivenRatings(NamedTuple):
    ratings: RatingSet
    files: Sequence[Path]
    chosen_name: str | None


def rating_set_name(connection: duckdb.DuckDBPyConnection, given: GivenRatings) -> str:
    """The name to store under. Unless chosen, it replaces only an older state of the same files."""
    ratings, files, chosen = given
    if chosen is not None:
        return chosen
    stored = connection.execute(
        """
        select rating_set, digest, files, avg(list_contains(?, compound)::integer) as share_kept
        from stored_rating_sets inner join stored_rated_compounds using (rating_set)
        group by rating_set, digest, files order by rating_set != ?, rating_set
        """,
        [[compound.name for compound in ratings.compounds], ratings.name],
    ).fetchall()
    new_digest, new_files = _digest(ratings), _absolute(files)
    corrected = [
        name for name, _, old_files, share_kept in stored if old_files == new_files and share_kept > 0.5
    ]
    same = [
        name for name, old_digest, *_ in stored if old_digest == new_digest and name.startswith(ratings.name)
    ]
    return next(iter(same + corrected), None) or unused_name(ratings.name, (name for name, *_ in stored))


def is_stored(connection: duckdb.DuckDBPyConnection, name: str, ratings: RatingSet) -> bool:
    query = "select 1 from stored_rating_sets where rating_set = ? and digest = ?"
    return bool(connection.execute(query, [name, _digest(ratings)]).fetchall())


def store_ratings(connection: duckdb.DuckDBPyConnection, given: GivenRatings) -> str:
    """Store or replace a rating set, score again the runs that were scored against it, and name it."""
    name, (ratings, files, _) = rating_set_name(connection, given), given
    if is_stored(connection, name, ratings):
        return name
    query = "select run, is_default from stored_evaluations where rating_set = ?"
    evaluations = connection.execute(query, [name]).fetchall()
    if evaluations:
        log.info('Replacing the rating set "%s". To keep two versions, name each with --rating-set.', name)
    delete_rows_of(connection, rating_set=name)
    connection.execute(
        "insert into stored_rating_sets values (?, ?, ?)", [name, _absolute(files), _digest(ratings)]
    )
    compounds = [
        {"rating_set": name, "compound": compound.name, "modifier": compound.modifier, "head": compound.head}
        for compound in ratings.compounds
    ]
    insert_records(connection, "stored_rated_compounds", compounds)
    judgements = [
        {
            "rating_set": name,
            "compound": rating.compound,
            "sequence": rating.sequence,
            "target": rating.target,
            "rating": rating.rating,
            "std": rating.std,
            "other_columns": dict(rating.columns),
        }
        for rating in ratings.ratings
    ]
    insert_records(connection, "stored_ratings", judgements)
    show_other_columns(connection)
    for run, is_default in evaluations:
        evaluate(connection, run, name, as_default=is_default)
    return name


def evaluate(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str, *, as_default: bool) -> None:
    """Correlate a run with a rating set, unless that is done."""
    pair = {"run": run, "rating_set": rating_set}
    query = "select 1 from stored_evaluations where run = $run and rating_set = $rating_set"
    if not connection.execute(query, pair).fetchall():
        delete_rows_of(connection, (), **pair)
        connection.execute("insert into stored_evaluations values ($run, $rating_set, false)", pair)
        _correlate(connection, run, rating_set)
        refresh(connection, run, rating_set)
    if as_default:
        query = "update stored_evaluations set is_default = (rating_set = $rating_set) where run = $run"
        connection.execute(query, pair)


def runs_covering(connection: duckdb.DuckDBPyConnection, rating_set: str) -> list[str]:
    query = f"select distinct run from {_OVERLAP} where rating_set = ? order by all"
    return [run for (run,) in connection.execute(query, [rating_set]).fetchall()]


def rating_sets_covered(connection: duckdb.DuckDBPyConnection, run: str) -> list[str]:
    query = f"select distinct rating_set from {_OVERLAP} where run = ? order by all"
    return [name for (name,) in connection.execute(query, [run]).fetchall()]


def _correlate(connection: duckdb.DuckDBPyConnection, run: str, rating_set: str) -> None:
    query = "select distinct sequence is not null from stored_ratings where rating_set = ?"
    per_sentence = {kind for (kind,) in connection.execute(query, [rating_set]).fetchall()}
    # In slices, so that each sort fits in memory.
    query = "select distinct first_layer from layer_spans where run = ? order by all"
    for (first_layer,) in connection.execute(query, [run]).fetchall():
        for is_per_sentence in per_sentence:
            name = "grid/load/sentence_correlations" if is_per_sentence else "grid/load/correlations"
            run_sql(connection, name, run=run, rating_set=rating_set, first_layer=first_layer)
    run_sql(connection, "grid/load/barred_settings", run=run, rating_set=rating_set)


def _digest(ratings: RatingSet) -> str:
    judgements = sorted(
        (
            rating.compound,
            rating.sequence or "",
            rating.target,
            rating.rating,
            rating.std,
            dict(rating.columns),
        )
        for rating in ratings.ratings
    )
    return digest([sorted((item.name, item.modifier, item.head) for item in ratings.compounds), judgements])


def _absolute(files: Sequence[Path]) -> list[str]:
    return sorted(str(path.resolve()) for path in files)
