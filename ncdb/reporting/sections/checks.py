"""The paper's side checks, and its Tables 9 to 11."""

from ncdb.reporting.context import Report
from ncdb.warehouse.database import Record

TITLE = "Side checks"

_CHECK_HEADINGS = {
    "target": "target",
    "variant": "check",
    "n_compounds": "compounds",
    "mean_rho": "mean ρ",
    "max_rho": "max",
    "paper_mean": "the paper's mean (ENCOW)",
    "paper_max": "its max",
}
_RESAMPLE_HEADINGS = {
    "target": "target",
    "parameter": "parameter",
    "value": "value",
    "lowest_draw": "lowest draw",
    "typical_draw": "typical",
    "highest_draw": "highest",
    "mean_rho": "mean ρ",
    "std": "deviation",
    "paper_mean": "the paper's mean (ENCOW)",
    "paper_std": "its deviation",
}


def build(report: Report) -> Record:
    report.require_correlations()
    checks, resamples = report.ready("checks"), report.ready("resamples")
    overall = [row for row in resamples.to_pylist() if row["parameter"] == "all"]
    caption = "Mean ρ over ten draws of 10 sentences (the paper's Tables 9 to 11)."
    return {
        "variants": checks["variant"].to_pylist(),
        "checks": report.table("side-checks", "ρ under each check.", checks, _CHECK_HEADINGS),
        "resamples": overall and report.table("resamples", caption, resamples, _RESAMPLE_HEADINGS),
        "overall": next((row for row in overall if row["mean_range"] is not None), None),
    }
