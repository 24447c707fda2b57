"""The paper's Figure 2, and which of its drops are more than noise."""

import pyarrow.compute as pc

from ncdb.reporting.context import Report
from ncdb.reporting.plots import changes, span_heat_map
from ncdb.warehouse.database import Record

TITLE = "Ablation"

_HEADINGS = {
    "parameter": "parameter",
    "value": "value",
    "rho": "ρ",
    "change": "change",
    "low": "95% from",
    "high": "to",
    "p_adjusted": "p (Holm)",
    "beyond_noise": "more than noise",
    "n_shared": "compounds tested",
    "underfilled": "few fill the sample",
}


def build(report: Report) -> Record:
    report.require_correlations()
    rows = report.warehouse.table(
        """
        select * replace (coalesce(value, setting_text(ablation_tests)) as value) from ablation_tests
        where run = $run and rating_set = $rating_set
        order by parameter != 'best', parameter, rho desc, value
        """
    )
    ablations = {}
    for target in report.targets:
        own = rows.filter(pc.field("target") == target)
        caption = f"One change at a time from the best setting for the {target} (the paper's Figure 2)."
        table = report.table(f"ablation-{target}", caption, own.select(["target", *_HEADINGS]), _HEADINGS)
        ablations[target] = {"table": table} | _findings(report, target, own.to_pylist())
    return {"ablations": ablations}


def _findings(report: Report, target: str, rows: list[Record]) -> Record:
    best, *others = (row for row in rows if row["rho"] is not None)
    spans = [row for row in others if row["parameter"] == "layers"]
    estimates = [row for row in others if row["parameter"] == "estimate"]
    rest = [row for row in others if row["parameter"] not in ("layers", "estimate")]
    charts = []
    if rest:
        labels = [f"{row['parameter']} {row['value']}{'*' * _is_thin(row)}" for row in rest]
        note = " * Few compounds have that many sentences." if any(map(_is_thin, rest)) else ""
        charts.append(
            ("others", changes(rest, labels, "Sample and pooling"), f"Changing the other parameters.{note}")
        )
    if estimates:
        figure = changes(estimates, [row["value"] for row in estimates], "Estimate")
        charts.insert(0, ("estimates", figure, f"Changing the estimate from {best['estimate']}."))
    if spans:
        level = [row for row in spans if row["beyond_noise"] is False]
        figure = span_heat_map([best, *spans], "change", "Change in ρ", boxed=[best, *level])
        charts.insert(
            0, ("layers", figure, "Changing the layers. Framed: the best, and those not shown to be worse.")
        )
    tested = [row for row in others if row["beyond_noise"] is not None]
    return {
        "best": best,
        "n_tested": len(tested),
        "real": [row for row in tested if row["beyond_noise"]],
        "charts": [
            report.chart(f"ablation-{target}-{name}", figure, f"{caption} Target: {target}.")
            for name, figure, caption in charts
        ],
    }


def _is_thin(row: Record) -> bool:
    return row["parameter"] in ("n_sequences", "min_length") and row["underfilled"]
