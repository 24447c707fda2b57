"""Every method against the ratings: the leaderboard, and where each method is strong or weak."""

from ncdb.reporting.context import Record, Report
from ncdb.study.leaderboard.ranking import caveats
from ncdb.study.leaderboard.stored import selected_leaderboard

TITLE = "Leaderboard"

_HEADINGS = {
    "target": "target",
    "method": "method",
    "rho": "ρ",
    "low": "95% from",
    "high": "to",
    "n_compounds": "compounds",
    "difference": "against the best",
    "p": "p",
    "has_seen_ratings": "has seen the ratings",
}


def build(report: Report) -> Record | None:
    if not len(board := selected_leaderboard(report.connection)):
        return None
    caption = "Each method against the ratings."
    return {"table": report.table("leaderboard", caption, board, _HEADINGS), "caveats": list(caveats(board))}
