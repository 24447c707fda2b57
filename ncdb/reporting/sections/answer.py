"""The leaderboard and its verdict in plain words, with the data that it rests on."""

import pyarrow.compute as pc
from markupsafe import Markup

from ncdb.evaluation.leaderboards import caveats
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.plots import intervals
from ncdb.stats.bootstrap import MIN_COMPOUNDS, SIGNIFICANT
from ncdb.warehouse.database import Record

TITLE = "The answer"

_HEADINGS = {
    "method": "method",
    "rho": "ρ",
    "low": "95% from",
    "high": "to",
    "rho_within": "ρ within compounds",
    "auc": "AUC",
    "auc_within": "AUC within",
    "n_compounds": "compounds",
    "n_sentences": "sentences",
    "difference": "against the best",
    "p": "p",
    "has_seen_ratings": "has seen the ratings",
}


def build(report: Report) -> Record:
    if report.run is None and not len(report.board):
        raise MissingData("This warehouse has no run.", "ncdb load --ratings FILE --corpus PATH")
    variables = {
        "coverage": report.run and report.ready("reporting/coverage").to_pylist()[0],
        "best": report.leader,
        "min_compounds": MIN_COMPOUNDS,
    }
    if not report.leader:
        return variables
    panels = dict.fromkeys(zip(*report.board.select(["level", "target"]).to_pydict().values(), strict=True))
    tables, charts = list[Markup](), list[Markup]()
    for level, target in panels:
        rows = report.board.filter((pc.field("level") == level) & (pc.field("target") == target))
        name = f"leaderboard-{target}" + "-in-sentences" * (level == "sentence")
        caption = (
            f"Each method against the ratings of the {target}{' in each sentence' * (level == 'sentence')}."
        )
        filled = {column: text for column, text in _HEADINGS.items() if rows[column].null_count < len(rows)}
        tables.append(report.table(name, caption, rows, filled, folded=bool(tables)))
        charts.append(
            report.chart(
                name, intervals(rows.to_pylist(), target), f"ρ for the {target}, with its 95% interval."
            )
        )
        if len(tables) == 1:
            others = [row for row in rows.to_pylist() if row["method"] != report.leader["method"]]
    methods = set(report.board["method"].to_pylist())
    [ratings] = report.warehouse.records(
        "select min(rating) as lowest, max(rating) as highest from ratings "
        "where rating_set = $rating_set and target = $target",
        target=report.leader["target"],
    )
    return variables | {
        "ratings": ratings,
        "tables": tables,
        "charts": charts,
        "methods": methods,
        "beaten": [
            row for row in others if row["p"] is not None and row["p"] < SIGNIFICANT and row["difference"] < 0
        ],
        "level_with": [row for row in others if row["p"] is not None and row["p"] >= SIGNIFICANT],
        "best_unseen": next((row for row in others if not row["has_seen_ratings"] and row["rho"]), None),
        "caveats": list(caveats(report.board)),
        "like_for_like": report.like_for_like(),
    }
