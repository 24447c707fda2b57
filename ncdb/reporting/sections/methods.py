"""The methods of `ncdb score` beside the paper's setting."""

from ncdb.reporting.context import MissingData, Record, Report
from ncdb.study.scoring.comparison import compare_methods

TITLE = "Beyond the paper"

_HEADINGS = {
    "target": "target",
    "method": "method",
    "rho": "ρ",
    "low": "low",
    "high": "high",
    "gain": "gain on paper",
    "gain_low": "low",
    "gain_high": "high",
    "p_value": "p",
    "n_compounds": "compounds",
}
_SCORES = """
    select
        compound,
        any_value(n_used) as n_sentences,
        any_value(score) filter (where target = 'compound') as compound_score,
        any_value(score) filter (where target = 'head') as head_score,
        any_value(score) filter (where target = 'modifier') as modifier_score
    from method_scores
    where run = $run and method = 'fitted' and n_sequences = $size
    group by compound
    order by compound_score
"""


def build(report: Report) -> Record | None:
    if report.run is None:
        return None
    scores = report.query(_SCORES, size=report.run["max_sequences"])
    if not len(scores):
        raise MissingData(
            "The methods of `ncdb score`, which are for English, are not stored.", "ncdb methods"
        )
    comparison = compare_methods(report.connection)
    caption = (
        "Spearman's ρ of each method, and its paired difference from the paper's setting, with 95% intervals"
    )
    return {
        "comparison": report.table("methods", caption, comparison, _HEADINGS) if len(comparison) else None,
        "has_paper": "paper" in comparison["method"].to_pylist(),
        "n_fitted_on": max(comparison["n_fitted_on"].to_pylist(), default=0),
        "scores": report.table(
            "method-scores", "The fitted scores, from 0 (idiomatic) to 5 (literal)", scores, searchable=True
        ),
    }
