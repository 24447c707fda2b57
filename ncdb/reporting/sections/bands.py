"""The paper's Table 8 and Figure 3."""

from ncdb.grid.analysis.properties import FEATURES
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.plots import distributions
from ncdb.warehouse.database import Record

TITLE = "Properties of the head"

_SPLIT_HEADINGS = {
    "feature": "property",
    "band": "band",
    "n_compounds": "compounds",
    "mean": "mean",
    "std": "deviation",
    "example": "example",
    "paper_values": "the paper's (ENCOW)",
}
_BAND_HEADINGS = {
    "feature": "property",
    "target": "target",
    "band": "band",
    "n_compounds": "compounds",
    "mean_rho": "mean ρ",
    "min_rho": "min",
    "max_rho": "max",
    "paper_mean": "the paper's mean (ENCOW)",
}


def build(report: Report) -> Record:
    sources = report.warehouse.records(
        "select distinct feature, source from head_properties where run = $run order by 1"
    )
    if not sources:
        raise MissingData(
            "The heads' frequency, productivity and ambiguity are not stored.",
            "ncdb properties --corpus PATH",
        )
    bands = report.warehouse.records(
        """
        from split_summary
        left join (select *, parameter as feature, value as band from paper_summary where $compares)
            using (target, feature, band)
        where run = $run and rating_set = $rating_set and mean_rho is not null
        order by target, list_position(['low', 'mid', 'high'], band)
        """,
        compares=report.has_papers_compounds,
    )
    charts = []
    for feature in FEATURES:
        if rows := [row for row in bands if row["feature"] == feature]:
            figure = distributions(rows, [f"{row['target']}, {row['band']}" for row in rows], feature)
            charts.append(
                report.chart(
                    f"bands-{feature}", figure, f"ρ of every setting, by target and band of {feature}."
                )
            )
    caption = "The bands (the paper's Table 8)."
    return {
        "sources": sources,
        "lacking": [feature for feature in FEATURES if all(row["feature"] != feature for row in sources)],
        "splits": report.table("bands", caption, report.ready("splits"), _SPLIT_HEADINGS),
        "charts": charts,
        "bands": charts
        and report.table("by-band", "ρ within each band.", report.ready("bands"), _BAND_HEADINGS),
    }
