"""The sections that compare methods."""

from ncdb.evaluation.leaderboards import ahead_of_leader, bounds_of, caveats
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.plots import leaderboard_plot
from ncdb.reporting.tables import headings_for
from ncdb.reporting.templating import where
from ncdb.stats.bootstrap import MIN_COMPOUNDS
from ncdb.stats.student import SIGNIFICANT
from ncdb.warehouse.database import Record

_N_ERRORS = 10


def answer(report: Report) -> Record:
    """Say which method is best and which others it beats, and show each target's leaderboard."""
    board, best = report.leaderboard, report.leader
    if not report.run and not len(board):
        raise MissingData("This warehouse has no run.", "ncdb load --ratings FILE --corpus PATH")
    coverage = report.run and report.query("reporting/coverage").to_pylist()[0]
    variables = {"coverage": coverage, "best": best, "min_compounds": MIN_COMPOUNDS}
    if not best:
        return variables
    leaderboards, charts = [], []
    symbols = headings_for(["rho", "auc"])
    for (level, target), measure in {
        (row["level"], row["target"]): row["measure"] for row in board.to_pylist()
    }.items():
        name = f"leaderboard-{target}" + ("-in-sentences" if level == "sentence" else "")
        title = target + (" in each sentence" if level == "sentence" else "")
        figure = leaderboard_plot(where(board, level=level, target=target).to_pylist(), title)
        caption = f"Each method's {symbols[measure]} for the ratings of the {title}, with its 95% interval."
        charts.append(report.chart(name, figure, caption))
        leaderboards.append((name, level, target, measure))
    rows = where(board, level=best["level"], target=best["target"]).to_pylist()
    tested = [row for row in rows if row["p"] is not None]
    [ratings] = report.warehouse.records(
        "select min(rating) as lowest, max(rating) as highest from ratings "
        "where rating_set = $rating_set and target = $target",
        target=best["target"],
    )
    is_comparable = report.has_papers_compounds and report.targets
    return variables | {
        "ratings": ratings,
        "symbol": symbols[best["measure"]],
        "bounds": [best[name] for name in bounds_of(best["measure"])],
        "leaderboards": leaderboards,
        "charts": charts,
        "beaten": [row for row in tested if row["p"] < SIGNIFICANT and row["difference"] < 0],
        "ahead": list(ahead_of_leader(rows)),
        "tied": [row for row in tested if row["p"] >= SIGNIFICANT],
        "n_ranked": sum(not row["has_seen_ratings"] for row in rows),
        "seen": [row for row in rows if row["has_seen_ratings"]],
        "caveats": list(caveats(board)),
        "search": is_comparable and report.query("reporting/search").to_pylist()[0],
    }


def methods(report: Report) -> Record | None:
    """List each method's largest errors and its correlations on subsets of the compounds."""
    if not report.leader:
        return None
    # A classifier scores a compound only when it is held out, so its errors are averaged over those folds.
    errors = report.warehouse.table(
        f"""
        with chosen as (
            from rated_scores
            where run is not distinct from $run and rating_set = $rating_set
                and target = $target and level = $level
            qualify (fold is null) = bool_or(fold is null) over (partition by method)
        ),
        errors as (
            select method, compound, avg(score) as score, rating, avg(rank_error) as rank_error,
                any_value(text) as sentence
            from chosen left join stored_sequences using (run, compound, sequence)
            group by method, compound, item, rating
        )
        select * replace (round(rank_error)::integer as rank_error) from errors
        qualify row_number() over (partition by method order by abs(rank_error) desc, compound) <= {_N_ERRORS}
        order by method, abs(rank_error) desc, compound
        """,
        **report.leader,
    )
    return {
        "errors": errors,
        "n_errors": _N_ERRORS,
        "bands": report.query("method_bands"),
    }
