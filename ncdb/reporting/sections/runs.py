"""The selected run against each of the others."""

import pyarrow as pa

from ncdb.evaluation.comparison import Side, compare
from ncdb.reporting.context import Report, correlated_targets
from ncdb.reporting.plots import changes, clipped
from ncdb.reporting.signature import short_signature
from ncdb.stats.bootstrap import SIGNIFICANT
from ncdb.warehouse.database import Record

TITLE = "Other runs"

_RUN_HEADINGS = {
    "run": "run",
    "target": "target",
    "setting": "best setting",
    "rho": "ρ",
    "low": "95% from",
    "high": "to",
    "held_out_rho": "held-out ρ",
    "n_compounds": "compounds",
}
_TEST_HEADINGS = {
    "other_run": "other run",
    "target": "target",
    "first_rho": "its held-out ρ",
    "second_rho": "this run's",
    "difference": "difference",
    "low": "95% from",
    "high": "to",
    "p_value": "p",
    "n_compounds": "shared compounds",
}


def build(report: Report) -> Record | None:
    others = report.warehouse.records(
        "from runs where run != $run and first_layer is not null order by loaded_at"
    )
    if not others:
        return None
    report.require_correlations()
    assert report.run
    assert report.rating_set
    tests, compared = [], []
    for other in others:
        correlated = correlated_targets(report.warehouse, other["run"], report.rating_set)
        if set(report.targets) & set(correlated):
            sides = Side(other["run"]), Side(report.run["run"])
            test = compare(report.warehouse, *sides, report.rating_set)[0].drop_columns(["first", "second"])
            test = test.add_column(0, "other_run", pa.repeat(other["run"], len(test)))
            tests.append(test.append_column("other_signature", pa.repeat(short_signature(other), len(test))))
            compared.append(other)
    variables = {"compared": compared, "apart": [other for other in others if other not in compared]}
    return variables | (_results(report, pa.concat_tables(tests), compared) if tests else {})


def _results(report: Report, tests: pa.Table, compared: list[Record]) -> Record:
    provenance = dict(report.provenance)
    if notes := [f"{other['run']}: {other['note']}" for other in compared if other["note"]]:
        provenance["other_notes"] = " ".join(notes)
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
            for row in tests.to_pylist()
            if row["target"] == target and row["p_value"] is not None
        ]:
            figure = changes(rows, [clipped(row["other_run"], 18) for row in rows], target)
            charts.append(
                report.chart(
                    f"runs-{target}", figure, f"Held-out ρ of each run less this one's, for the {target}."
                )
            )
    return {
        "charts": charts,
        "tests": report.table(
            "run-tests", "Each other run against this one.", tests, _TEST_HEADINGS, provenance=provenance
        ),
        "bests": report.table(
            "runs", "Each run on all of its compounds.", bests, _RUN_HEADINGS, provenance=provenance
        ),
    }
