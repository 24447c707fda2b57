"""Correlates every setting of a run with a set of ratings. Nothing here needs vectors."""

import logging
from itertools import product

from ncdb.grid.analysis.statistics import store_statistics
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import NewRatings
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def store_ratings(warehouse: Warehouse, ratings: NewRatings) -> str:
    """Store or replace a rating set, correlate again the runs that used it, and return its name."""
    name = ratings.name_in(warehouse)
    if not ratings.is_stored(warehouse, name):
        query = (
            "select run, is_default from stored_evaluations where rating_set = $1 and not is_of_labels($1)"
        )
        if evaluations := warehouse.rows(query, name):
            log.info(
                'Replacing the rating set "%s". To keep two versions, name each with --rating-set.', name
            )
        warehouse.delete(rating_set=name)
        ratings.insert(warehouse, name)
        for run, is_default in evaluations:
            correlate(warehouse, run, name, as_default=is_default)
    return name


def correlate(warehouse: Warehouse, run: str, rating_set: str, *, as_default: bool = False) -> None:
    """Correlate a run with a rating set and store its statistics, unless they are stored already."""
    pair = {"run": run, "rating_set": rating_set}
    if not warehouse.rows("from stored_evaluations where run = $run and rating_set = $rating_set", **pair):
        warehouse.insert("stored_evaluations", [{"is_default": False}], **pair)
        levels = warehouse.column("select distinct level from rated_items where rating_set = ?", rating_set)
        layers = warehouse.column(
            "select distinct first_layer from layer_spans where run = ? order by 1", run
        )
        # One first layer at a time, so that each sort fits in memory.
        for layer, level in product(layers, levels):
            warehouse.execute(read_sql("grid/analysis/correlations"), first_layer=layer, level=level, **pair)
        warehouse.execute(read_sql("grid/analysis/barred_settings"), **pair)
        store_statistics(warehouse, run, rating_set)
    if as_default:
        query = "update stored_evaluations set is_default = (rating_set = $rating_set) where run = $run"
        warehouse.execute(query, **pair)
