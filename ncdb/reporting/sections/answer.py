"""The result in plain words, with the data that it rests on."""

from markupsafe import Markup

from ncdb.reporting.context import MissingData, Record, Report
from ncdb.reporting.scatter import score_against_rating
from ncdb.reporting.sections.compounds import row_anchors
from ncdb.stats.bootstrap import MIN_COMPOUNDS

TITLE = "The answer"

_ROLES = {
    "modif": "the modifier",
    "head": "the head",
    "comp": "the compound",
    "cont": "the rest of the sentence",
    "cls": "the classification token",
}
_COMPOSITES = {"add": "add the two", "mult": "multiply the two", "comb": "take their sum plus their product"}


def build(report: Report) -> Record:
    if report.run is None:
        raise MissingData("This warehouse has no run.", "ncdb load --ratings FILE --corpus PATH")
    variables = {"coverage": report.ready("build/report/coverage").to_pylist()[0], "best": None}
    if not report.targets:
        return variables
    answers = report.ready("build/report/answer")
    best = answers.to_pylist()[0]
    headings = {
        "target": "rating of the",
        "rho": "ρ",
        "low": "95% from",
        "high": "to",
        "held_out_rho": "held-out ρ",
        "n_compounds": "compounds",
        "paper_rho": "the paper's ρ (ENCOW)",
        "setting": "best setting",
    }
    caption = (
        "The best setting for each target: layers, pooling, minimum length, sentences, estimate, aggregation."
    )
    anchors = row_anchors(report)
    return variables | {
        "best": best,
        "estimate": describe_estimate(best["estimate"]),
        "min_compounds": MIN_COMPOUNDS,
        "table": report.table("answer", caption, answers.select(list(headings)), headings),
        "charts": [_scatter(report, target, anchors) for target in report.targets],
    }


def describe_estimate(estimate: str) -> str:
    first, second = estimate.split("-")
    if first in _COMPOSITES:
        cosines = f"the cosines of the modifier and of the head with {_ROLES[second]}"
        return f"take {cosines}, and {_COMPOSITES[first]}"
    return f"take the cosine of {_ROLES[first]} with {_ROLES[second]}"


def _scatter(report: Report, target: str, anchors: dict[str, str]) -> Markup:
    figure, names = score_against_rating(report.ready("errors", target=target).to_pylist(), anchors, target)
    return report.chart(figure, f"Score against the rating of the {target}, by its best setting.", names)
