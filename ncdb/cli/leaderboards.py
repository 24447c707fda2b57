"""Prints a leaderboard: whole for programs, and narrow enough for a terminal."""

import argparse
import logging

import pyarrow as pa

from ncdb.cli.output import is_for_people, write_result

log = logging.getLogger(__name__)

_ALWAYS = ["method", "target", "rho", "low", "high", "n_compounds", "coverage", "difference", "p"]
_WHERE_KNOWN = ["rmse", "n_sentences", "rho_within", "auc", "auc_within"]
_SEEN = {True: "yes", False: "", None: "unknown"}


def write_leaderboard(board: pa.Table, args: argparse.Namespace) -> None:
    if is_for_people(args) and len(board):
        log.info(
            "rho is Spearman's, within low and high (95%). difference and p are against the best method, "
            "and p has Holm's correction for all pairs of methods."
        )
        seen = [_SEEN[has_seen] for has_seen in board["has_seen_ratings"].to_pylist()]
        board = board.select(_ALWAYS + [name for name in _WHERE_KNOWN if board[name].null_count < len(board)])
        board = board.append_column("has_seen_ratings", pa.array(seen)) if any(seen) else board
    write_result(board, args.format, args.out)
