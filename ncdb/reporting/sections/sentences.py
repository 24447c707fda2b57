"""Correlations with ratings of single sentences."""

from ncdb.reporting.context import Report
from ncdb.reporting.plots import span_heat_map
from ncdb.warehouse.database import Record

TITLE = "Single sentences"

_HEADINGS = {
    "target": "rating of the",
    "reading": "best layers, pooling and estimate",
    "rho": "ρ",
    "held_out_rho": "held-out ρ",
    "fixed_reading": "fixed in advance",
    "fixed_rho": "its ρ",
    "n_sentences": "sentences",
}


def build(report: Report) -> Record | None:
    bests = report.ready("reporting/sentences")
    if not len(bests):
        return None
    spans = report.warehouse.records(
        """
        select target, first_layer, last_layer, max(rho) as rho from sentence_correlations
        where run = $run and rating_set = $rating_set and rho is not null group by all
        """
    )
    charts = [
        report.chart(
            f"sentences-{target}",
            span_heat_map([span for span in spans if span["target"] == target], "rho", "Maximum ρ"),
            f"Maximum ρ with each sentence's rating of the {target}.",
        )
        for target in bests["target"].to_pylist()
    ]
    caption = "The score of each sentence against its own rating."
    return {
        "table": report.table("sentence-level", caption, bests, _HEADINGS, folded=False),
        "charts": charts,
    }
