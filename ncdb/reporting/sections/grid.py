"""The sections on the first paper's search over settings. They need a run of `ncdb load`."""

from collections import defaultdict

import pyarrow as pa
from matplotlib.figure import Figure

from ncdb.evaluation.comparison import Side, compare
from ncdb.grid.analysis.properties import FEATURES
from ncdb.grid.analysis.settings import Setting
from ncdb.reporting.charts import BLUE, GREEN, ORANGE, new_figure
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.plots import box_plot, change_plot, floats, shorten, span_heat_map
from ncdb.reporting.signature import short_signature
from ncdb.reporting.templating import where
from ncdb.stats.corrections import holm
from ncdb.stats.student import SIGNIFICANT
from ncdb.warehouse.database import Record

_STATISTICS = {"mean_rho": "Mean", "min_rho": "Minimum", "max_rho": "Maximum"}


def search(report: Report) -> Record:
    """Describe the best setting in words."""
    report.require_correlations()
    bests = report.query("reporting/search")
    return {"bests": bests, "best": bests.to_pylist()[0]}


def sentences(report: Report) -> Record | None:
    """Show the correlations with ratings of single sentences."""
    if not len(bests := report.query("reporting/sentences")):
        return None
    spans = report.warehouse.table(
        """
        select target, first_layer, last_layer, max(rho) as rho from sentence_correlations
        where run = $run and rating_set = $rating_set and rho is not null group by all
        """
    )
    charts = []
    for target in bests["target"].to_pylist():
        figure = span_heat_map(where(spans, target=target).to_pylist(), "rho", "Maximum ρ")
        caption = f"Maximum ρ with each sentence's rating of the {target}."
        charts.append(report.chart(f"sentences-{target}", figure, caption))
    return {"bests": bests, "charts": charts}


def layers(report: Report) -> Record:
    """Show rho by layer span and by its width, as the paper's Figures 1 and 4 do."""
    report.require_correlations()
    spans, widths = report.query("layers"), where(report.query("parameters"), parameter="n_layers")
    correlated = spans.filter(spans["mean_rho"].is_valid())
    heat_maps, width_charts = defaultdict(list), []
    for target in report.targets:
        for column, name in _STATISTICS.items():
            figure = span_heat_map(where(correlated, target=target).to_pylist(), column, f"{name} ρ")
            caption = f"{name} ρ with the rating of the {target}."
            heat_maps[target].append(report.chart(f"layers-{target}-{name.lower()}", figure, caption))
    for column, name in _STATISTICS.items():
        figure, caption = _width_plot(widths, report.targets, column), f"{name} ρ by the width of the span."
        width_charts.append(report.chart(f"span-width-{name.lower()}", figure, caption))
    best = max(where(correlated, target=report.targets[0]).to_pylist(), key=lambda span: span["mean_rho"])
    return {
        "best_span": best,
        "heat_maps": heat_maps,
        "width_charts": width_charts,
        "spans": spans,
        "widths": widths,
    }


def _width_plot(widths: pa.Table, targets: list[str], column: str) -> Figure:
    figure, axes = new_figure(2.4)
    for target, style, colour in zip(targets, ("o-", "s-", "^-"), (BLUE, ORANGE, GREEN), strict=False):
        rows = where(widths, target=target).to_pylist()
        axes.plot(
            floats(rows, "value"), floats(rows, column), style, markersize=4, color=colour, label=target
        )
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.set(xlabel="layers in the span", ylabel=f"{_STATISTICS[column].lower()} ρ")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def ablation(report: Report) -> Record:
    """Show the paper's Figure 2, and say which of its drops are more than noise."""
    report.require_correlations()
    tests = report.warehouse.table(
        """
        select * replace (coalesce(value, setting_text(ablation_tests)) as value) from ablation_tests
        where run = $run and rating_set = $rating_set
        order by parameter != 'best', parameter, rho desc, value
        """
    )
    return {
        "tests": tests,
        "ablations": {target: _ablate(report, tests, target) for target in report.targets},
    }


def _ablate(report: Report, tests: pa.Table, target: str) -> Record:
    best, *changes = (row for row in where(tests, target=target).to_pylist() if row["rho"] is not None)
    charts = []

    def add_chart(name: str, figure: Figure, caption: str) -> None:
        charts.append(
            report.chart(f"ablation-{target}-{name}", figure, f"{caption} The ratings are of the {target}.")
        )

    if rows := [row for row in changes if row["parameter"] == "layers"]:
        boxed = [best, *(row for row in rows if row["beyond_noise"] is False)]
        figure = span_heat_map([best, *rows], "change", "Change in ρ", boxed)
        add_chart(
            "layers", figure, "What other layers cost. A frame marks those that may be as good as the best."
        )
    if rows := [row for row in changes if row["parameter"] == "estimate"]:
        figure = change_plot(rows, [row["value"] for row in rows], "Estimate")
        add_chart("estimates", figure, f"What it costs to replace the estimate {best['estimate']}.")
    if rows := [row for row in changes if row["parameter"] not in ("layers", "estimate")]:
        labels = [f"{row['parameter']} {row['value']}{'*' if _is_underfilled(row) else ''}" for row in rows]
        note = (
            " A star means that few compounds have so many sentences."
            if any(map(_is_underfilled, rows))
            else ""
        )
        add_chart(
            "others",
            change_plot(rows, labels, "Sample and pooling"),
            f"What a change to another parameter costs.{note}",
        )
    tested = [row for row in changes if row["beyond_noise"] is not None]
    significant = [row for row in tested if row["beyond_noise"]]
    return {"best": best, "n_tested": len(tested), "significant": significant, "charts": charts}


def _is_underfilled(row: Record) -> bool:
    return row["parameter"] in ("n_sequences", "min_length") and row["underfilled"]


def settings(report: Report) -> Record:
    """Show rho by the value of each parameter, as the paper's Tables 2 to 7 and Figure 5 do."""
    report.require_correlations()
    extremes = report.query("best")
    extremes = extremes.append_column("setting", [[str(Setting.of(row)) for row in extremes.to_pylist()]])
    estimates = report.warehouse.table(
        """
        from parameter_summary
        where run = $run and rating_set = $rating_set and parameter = 'estimate' and n_settings > 0
        order by mean_rho desc, value
        """
    )
    charts = []
    for target in report.targets:
        rows = where(estimates, target=target).to_pylist()
        figure = box_plot(rows, [row["value"] for row in rows], target)
        caption = f"ρ with the rating of the {target}, by estimate."
        charts.append(report.chart(f"estimates-{target}", figure, caption))
    return {"extremes": extremes, "summary": report.query("parameters"), "charts": charts}


def bands(report: Report) -> Record:
    """Show rho within bands of the heads' properties, as the paper's Table 8 and Figure 3 do."""
    query = "select distinct feature, source from head_properties where run = $run order by feature"
    if not (sources := report.warehouse.records(query)):
        reason = "The heads' frequency, productivity and ambiguity are not stored."
        raise MissingData(reason, "ncdb properties --corpus PATH")
    summary = report.warehouse.table(
        """
        from split_summary
        left join (select *, parameter as feature, value as band from paper_summary where $is_comparable)
            using (target, feature, band)
        where run = $run and rating_set = $rating_set and mean_rho is not null
        order by target, list_position(['low', 'mid', 'high'], band)
        """,
        is_comparable=report.has_papers_compounds,
    )
    charts = []
    for feature in FEATURES:
        if rows := where(summary, feature=feature).to_pylist():
            figure = box_plot(rows, [f"{row['target']}, {row['band']}" for row in rows], feature)
            caption = f"ρ of every setting, by target and band of {feature}."
            charts.append(report.chart(f"bands-{feature}", figure, caption))
    lacking = [feature for feature in FEATURES if all(row["feature"] != feature for row in sources)]
    return {"sources": sources, "lacking": lacking, "charts": charts}


def checks(report: Report) -> Record:
    """Show the paper's side checks, and the resamples of its Tables 9 to 11."""
    report.require_correlations()
    return {"checks": report.query("checks"), "resamples": report.query("resamples")}


def runs(report: Report) -> Record | None:
    """Test each other run against the selected one."""
    others = report.warehouse.records(
        "from runs where run != $run and first_layer is not null order by loaded_at"
    )
    if not others:
        return None
    report.require_correlations()
    compared = [run for run in others if set(report.targets) & set(report.correlated_targets(run["run"]))]
    variables = {"compared": compared, "uncorrelated": [run for run in others if run not in compared]}
    if not compared:
        return variables
    tests = pa.concat_tables(_test_run(report, other) for other in compared)
    p_values = pa.array(holm(tests["p_value"].to_numpy()), from_pandas=True)
    tests = tests.set_column(tests.column_names.index("p_value"), "p_value", p_values)
    bests = report.warehouse.table(
        """
        select run, target, setting_text(best) as setting, rho, low, high, held_out_rho, n_compounds
        from best_statistics as best where rating_set = $rating_set order by target, held_out_rho desc, run
        """
    )
    signatures = {run["run"]: short_signature(run) for run in report.warehouse.records("from runs")}
    bests = bests.append_column("signature", pa.array([signatures[run] for run in bests["run"].to_pylist()]))
    charts = []
    for target in report.targets:
        if rows := [
            row | {"change": row["difference"], "beyond_noise": row["p_value"] < SIGNIFICANT}
            for row in where(tests, target=target).to_pylist()
            if row["p_value"] is not None
        ]:
            labels = [
                shorten(row["other_run"], 18) + "\nin sentences" * (row["level"] == "sentence")
                for row in rows
            ]
            figure = change_plot(rows, labels, target)
            caption = f"Held-out ρ of each run minus this one's, for the {target}."
            charts.append(report.chart(f"runs-{target}", figure, caption))
    notes = " ".join(f"{run['run']}: {run['note']}" for run in compared if run["note"])
    provenance = report.provenance | ({"other_notes": notes} if notes else {})
    return variables | {"charts": charts, "tests": tests, "bests": bests, "provenance": provenance}


def _test_run(report: Report, other: Record) -> pa.Table:
    assert report.rating_set
    test, *_ = compare(
        report.warehouse, Side(other["run"]), Side(report.run["run"]), report.rating_set, by_rho=True
    )
    test = test.drop_columns(["first", "second"]).add_column(
        0, "other_run", pa.repeat(other["run"], len(test))
    )
    return test.append_column("other_signature", pa.repeat(short_signature(other), len(test)))
