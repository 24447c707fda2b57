"""The best setting of the paper's search, in words."""

from ncdb.reporting.context import Report
from ncdb.warehouse.database import Record

TITLE = "The paper's search"

_ROLES = {
    "modif": "the modifier",
    "head": "the head",
    "comp": "the compound",
    "cont": "the rest of the sentence",
    "cls": "the classification token",
}
_COMPOSITES = {"add": "add the two", "mult": "multiply the two", "comb": "take their sum plus their product"}
_HEADINGS = {
    "target": "rating of the",
    "rho": "ρ",
    "low": "95% from",
    "high": "to",
    "held_out_rho": "held-out ρ",
    "n_compounds": "compounds",
    "paper_rho": "the paper's ρ (ENCOW)",
    "paper_sequences": "its sentences",
    "setting": "best setting",
}


def build(report: Report) -> Record:
    report.require_correlations()
    answers = report.ready("reporting/search")
    best = answers.to_pylist()[0]
    caption = (
        "The best setting for each target: layers, pooling, minimum length, sentences, estimate, aggregation."
    )
    return {
        "best": best,
        "estimate": _describe_estimate(best["estimate"]),
        "table": report.table(
            "best-settings", caption, answers.select(list(_HEADINGS)), _HEADINGS, folded=False
        ),
    }


def _describe_estimate(estimate: str) -> str:
    first, second = estimate.split("-")
    if first in _COMPOSITES:
        cosines = f"the cosines of the modifier and of the head with {_ROLES[second]}"
        return f"take {cosines}, and {_COMPOSITES[first]}"
    return f"take the cosine of {_ROLES[first]} with {_ROLES[second]}"
