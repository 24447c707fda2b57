"""The paper's Figures 1 and 4."""

from markupsafe import Markup

from ncdb.reporting.charts import BLUE, GREEN, ORANGE, panel
from ncdb.reporting.context import Report
from ncdb.reporting.plots import span_heat_map
from ncdb.reporting.sections.settings import SUMMARY_HEADINGS
from ncdb.warehouse.database import Record

TITLE = "Layers"

_STATISTICS = {"mean_rho": "Mean", "min_rho": "Minimum", "max_rho": "Maximum"}


def build(report: Report) -> Record:
    report.require_correlations()
    spans = report.ready("layers")
    widths = report.ready("parameters", parameter="n_layers")
    by_target = {
        target: [
            span for span in spans.to_pylist() if span["target"] == target and span["mean_rho"] is not None
        ]
        for target in report.targets
    }
    span_headings = {"target": "target", "first_layer": "first layer", "last_layer": "last layer"}
    width_headings = {"target": "target", "value": "layers in the span"}
    return {
        "best_span": max(by_target[report.targets[0]], key=lambda span: span["mean_rho"]),
        "heat_maps": {target: _heat_maps(report, target, rows) for target, rows in by_target.items()},
        "width_charts": [_width_chart(report, widths.to_pylist(), column) for column in _STATISTICS],
        "spans": report.table("by-layers", "ρ by layer span.", spans, span_headings | SUMMARY_HEADINGS),
        "widths": report.table(
            "by-span-width", "ρ by span width.", widths, width_headings | SUMMARY_HEADINGS
        ),
    }


def _heat_maps(report: Report, target: str, spans: list[Record]) -> list[Markup]:
    return [
        report.chart(
            f"layers-{target}-{name.lower()}",
            span_heat_map(spans, column, f"{name} ρ"),
            f"{name} ρ with the rating of the {target}.",
        )
        for column, name in _STATISTICS.items()
    ]


def _width_chart(report: Report, widths: list[Record], column: str) -> Markup:
    figure, axes = panel(2.4)
    for target, marker, colour in zip(report.targets, "os^", (BLUE, ORANGE, GREEN), strict=False):
        rows = [row for row in widths if row["target"] == target]
        axes.plot(
            [int(row["value"]) for row in rows],
            [row[column] for row in rows],
            marker=marker,
            markersize=4,
            color=colour,
            label=target,
        )
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set(xlabel="layers in the span", ylabel=f"{_STATISTICS[column].lower()} ρ")
    figure.legend(loc="outside upper center", ncols=3)
    return report.chart(
        f"span-width-{_STATISTICS[column].lower()}",
        figure,
        f"{_STATISTICS[column]} ρ by the width of the span.",
    )
