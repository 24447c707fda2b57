"""Ratings and the scores of what is rated, as the aligned arrays that resampling needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ncdb.inputs.names import MODEL_LABELLED, possible_hashes
from ncdb.stats import bootstrap
from ncdb.stats.folds import N_FOLDS
from ncdb.stats.ranks import Floats, Indices, Mask
from ncdb.warehouse import Warehouse

_MIN_TAUGHT_SHARE = 0.1

MAY_HAVE_SEEN = "The ratings may have been seen by {}, since a chat model may have been trained on them."


@dataclass(frozen=True)
class RatedItems:
    """One rating set's ratings of one target. The items are either all compounds or all sentences."""

    rating_set: str
    level: str
    target: str
    measure: str
    """What methods are ranked and tested by: "auc" if the ratings have two values, and otherwise "rho"."""
    compounds: NDArray[np.object_]
    """Each item's compound."""
    ratings: Floats

    @cached_property
    def compound_numbers(self) -> Indices:
        return np.unique(self.compounds, return_inverse=True)[1]

    def n_listed(self, hashes: frozenset[str], among: Mask) -> int:
        """Count the compounds of these items whose names have one of the hashes."""
        names = set(self.compounds[among]) if hashes else ()
        return sum(not hashes.isdisjoint(possible_hashes(name)) for name in names)


@dataclass(frozen=True)
class Predictions:
    """A method's scores of some `RatedItems`, with NaN where it has none.

    They are [item], or for a cross-validated method [fold, item], with a score wherever an item is held out.
    """

    name: str
    rated: RatedItems
    scores: Floats
    trained_on: frozenset[str] = frozenset()
    reads_ratings: bool = False

    @property
    def is_scored(self) -> Mask:
        return np.asarray((~np.isnan(np.atleast_2d(self.scores))).any(axis=0))

    @property
    def has_seen_ratings(self) -> bool:
        return self.reads_ratings or self.n_trained_on(self.is_scored) > 0

    def n_trained_on(self, among: Mask) -> int:
        """Count the compounds of these items whose ratings the method has learned from.

        Model-labelled compounds count only if they are many. Any list of common compounds has a few of them.
        """
        taught = frozenset(key.removeprefix(MODEL_LABELLED) for key in self.trained_on)
        n_taught = self.rated.n_listed(taught, among)
        is_many = n_taught >= _MIN_TAUGHT_SHARE * len(set(self.rated.compounds[among]))
        return n_taught if is_many else self.rated.n_listed(self.trained_on, among)

    def estimates(self) -> dict[str, bootstrap.Estimate]:
        return bootstrap.estimates(self.scores, self.rated.ratings, self.rated.compound_numbers)

    def differences(self, other: "Predictions") -> dict[str, bootstrap.Difference]:
        """Test each measure of this method minus the other's, on the items that both score."""
        return bootstrap.differences(
            other.scores, self.scores, self.rated.ratings, self.rated.compound_numbers
        )

    def tests_of(self, others: Sequence["Predictions"]) -> list[bootstrap.Difference]:
        """Test each of the others minus this method, on the measure that suits the ratings."""
        scores, rated = [other.scores for other in others], self.rated
        return bootstrap.paired_tests(
            self.scores, scores, rated.ratings, rated.compound_numbers, rated.measure
        )


def read_rated_items(warehouse: Warehouse, rating_set: str) -> list[RatedItems]:
    query = """
        select level, target, measure, list(compound order by item), list(rating order by item)
        from rated_items where rating_set = ? group by all order by level, target
    """
    return [
        RatedItems(rating_set, level, target, measure, np.array(compounds, object), np.array(ratings))
        for level, target, measure, compounds, ratings in warehouse.rows(query, rating_set)
    ]


def read_predictions(
    warehouse: Warehouse, run: str | None, rated: RatedItems, only: str | None = None
) -> dict[str, Predictions]:
    """Read the predictions of each method that scores any of the items, or of `only` one."""
    query = """
        select method, fold, item, score from rated_scores
        where run is not distinct from ? and rating_set = ? and level = ? and target = ? and is_judged
            and method = coalesce(?, method)
    """
    rows = warehouse.table(query, run, rated.rating_set, rated.level, rated.target, only)
    predictions = {}
    query = """
        select method, fitted_on, reads_ratings from method_sources
        where run is not distinct from ? order by method
    """
    for name, trained_on, reads_ratings in warehouse.rows(query, run):
        if len(own := rows.filter(pc.field("method") == name)):
            has_folds = not own["fold"].null_count
            scores = np.full((N_FOLDS if has_folds else 1, len(rated.ratings)), np.nan)
            scores[own["fold"].fill_null(0).to_numpy(), own["item"].to_numpy()] = own["score"].to_numpy()
            predictions[name] = Predictions(
                name, rated, scores if has_folds else scores[0], frozenset(trained_on), bool(reads_ratings)
            )
    return predictions
