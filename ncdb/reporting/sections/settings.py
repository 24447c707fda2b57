"""The paper's Tables 2 to 7 and Figure 5."""

import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup

from ncdb.grid.analysis.settings import Setting
from ncdb.reporting.context import Report
from ncdb.reporting.plots import distributions
from ncdb.warehouse.database import Record

TITLE = "Settings"

SUMMARY_HEADINGS = {
    "mean_rho": "mean ρ",
    "min_rho": "min",
    "max_rho": "max",
    "paper_mean": "the paper's mean (ENCOW)",
    "paper_min": "its min",
    "paper_max": "its max",
}
_EXTREME_HEADINGS = {
    "target": "target",
    "side": "side",
    "rho": "ρ",
    "setting": "setting",
    "underfilled": "few fill the sample",
    "paper_rho": "the paper's ρ (ENCOW)",
    "paper_setting": "its setting",
}
_PARAMETERS = {
    "min_length": ("minimum sentence length", "Table 3"),
    "n_sequences": ("number of sentences", "Table 4"),
    "pooling": ("pooling", "Table 5"),
    "aggregation": ("aggregation", "Table 6"),
    "embedding": ("embedding", "Table 7"),
    "estimate": ("estimate", "Figure 5"),
}


def build(report: Report) -> Record:
    report.require_correlations()
    caption = "The five best and five worst settings (the paper's Table 2)."
    best = report.ready("best")
    best = best.append_column("setting", pa.array([str(Setting.of(row)) for row in best.to_pylist()]))
    extremes = report.table("best-and-worst", caption, best, _EXTREME_HEADINGS)
    summary = report.ready("parameters")
    tables = {}
    for parameter, (name, place) in _PARAMETERS.items():
        rows = summary.filter(pc.field("parameter") == parameter)
        headings = {"target": "target", "value": name} | SUMMARY_HEADINGS | {"note": "note"}
        filled = {
            column: heading for column, heading in headings.items() if rows[column].null_count < len(rows)
        }
        caption = f"ρ over all settings, by {name} (the paper's {place})."
        tables[parameter] = report.table(f"by-{parameter.replace('_', '-')}", caption, rows, filled)
    estimates = report.warehouse.records(
        """
        from parameter_summary
        where run = $run and rating_set = $rating_set and parameter = 'estimate' and n_settings > 0
        order by mean_rho desc, value
        """
    )
    charts = [_estimate_chart(report, target, estimates) for target in report.targets]
    return {"extremes": extremes, "by_estimate": tables.pop("estimate"), "tables": tables, "charts": charts}


def _estimate_chart(report: Report, target: str, estimates: list[Record]) -> Markup:
    rows = [row for row in estimates if row["target"] == target]
    figure = distributions(rows, [row["value"] for row in rows], target)
    return report.chart(f"estimates-{target}", figure, f"ρ with the rating of the {target}, by estimate.")
