"""Keeps a copy of each label set among the rating sets, so that it has a leaderboard as they do."""

import logging

from ncdb.grid.analysis.correlating import correlate
from ncdb.warehouse import Warehouse
from ncdb.warehouse.rating_sets import runs_covering
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


def follow_labels(warehouse: Warehouse) -> None:
    """Replace the copies whose labels have changed, and delete those of removed label sets."""
    stored = warehouse.records("from stored_rating_sets where of_labels is not null")
    wanted = []
    if warehouse.names("label_set"):
        query = "with own as (from stored_rating_sets where of_labels is null) from label_rating_sets('own')"
        wanted = warehouse.records(query)
    evaluations = []
    for old in stored:
        if old not in wanted:
            query = (
                "select rating_set, run, is_default from stored_evaluations where rating_set = $rating_set"
            )
            evaluations += warehouse.rows(query, **old)
            warehouse.delete(rating_set=old["rating_set"])
    for new in wanted:
        name = new["rating_set"]
        if new not in stored:
            warehouse.execute(read_sql("evaluation/store_label_ratings"), **new)
            if name != new["of_labels"]:
                log.info(
                    '"%s" is also the name of a rating set, so choose the labels with --rating-set %s.',
                    new["of_labels"],
                    name,
                )
        earlier = {run: is_default for rating_set, run, is_default in evaluations if rating_set == name}
        for run, is_default in (dict.fromkeys(runs_covering(warehouse, name), False) | earlier).items():
            correlate(warehouse, run, name, as_default=is_default)


def warn_of_classifiers(warehouse: Warehouse) -> None:
    """Warn if the classifiers on the selected leaderboard learned from other labels than it has."""
    query = """
        select vector_set, labels, has_newer_labels from classifier_experiments
        inner join stored_rating_sets on label_set = of_labels where rating_set = $rating_set order by all
    """
    for vector_set, labels, has_newer_labels in warehouse.rows(query):
        models = f'The classifiers of the vectors "{vector_set}"'
        if labels == "unchecked":
            log.warning("%s learned from unchecked candidates too, since they ran with --unchecked.", models)
        if has_newer_labels:
            log.warning("%s are older than the latest labels or verdicts. Run `ncdb classify` again.", models)
