"""Prints a leaderboard: whole for programs, and narrow enough for a terminal."""

import argparse
import logging

import pyarrow as pa

from ncdb.cli.output import is_for_people, write_result
from ncdb.evaluation.leaderboards import bounds_of

log = logging.getLogger(__name__)

_ALWAYS = ["n_compounds", "coverage", "difference", "p"]
_WHERE_KNOWN = ["rmse", "n_sentences", "rho", "rho_within", "auc", "auc_within"]
_LEGENDS = {
    "rho": "rho is Spearman's correlation with the ratings, and low and high give its 95% interval.",
    "auc": "Ratings with two values are measured by the AUC, for which 0.5 is chance. "
    "auc_low and auc_high give its 95% interval.",
}
_SEEN = {True: "yes", False: "", None: "unknown"}


def write_leaderboard(board: pa.Table, args: argparse.Namespace) -> None:
    if is_for_people(args) and len(board):
        measures = board["measure"].unique().to_pylist()
        log.info(
            "%s difference and p compare each method with the best one, and p has Holm's correction for "
            "all pairs of methods.",
            " ".join(_LEGENDS[measure] for measure in measures),
        )
        seen = [_SEEN[has_seen] for has_seen in board["has_seen_ratings"].to_pylist()]
        figures = [name for measure in measures for name in (measure, *bounds_of(measure))]
        known = [name for name in _WHERE_KNOWN if name not in figures and board[name].null_count < len(board)]
        board = board.select(["method", "target", *figures, *_ALWAYS, *known])
        board = board.append_column("has_seen_ratings", pa.array(seen)) if any(seen) else board
    write_result(board, args.format, args.out)
