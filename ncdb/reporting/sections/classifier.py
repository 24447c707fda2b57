"""Labels, and Table 1 of Ma, Dima, Barkey and Hinrichs with its further rows."""

import pyarrow.compute as pc
from markupsafe import Markup

from ncdb.reporting.charts import BLUE, ORANGE, panel
from ncdb.reporting.context import MissingData, Report
from ncdb.warehouse.database import Record

TITLE = "Compositional or not"

_SPLITS = {"random": ("random split", BLUE, "o", -0.17), "unseen-heads": ("unseen heads", ORANGE, "s", 0.17)}
_MEASURES = {
    "auc": "AUC",
    "f1_noncompositional": "F1 non-comp.",
    "tuned_f1_noncompositional": "F1 non-comp., tuned",
    "f1_compositional": "F1 comp.",
    "accuracy": "accuracy",
}


def build(report: Report) -> Record:
    counts = report.warehouse.table("select * from label_counts")
    if not len(counts):
        raise MissingData("No compounds are labelled.", "ncdb label --compounds FILE")
    headings = {"label_set": "set", "status": "status", "label": "label", "origin": "from"}
    experiments = report.warehouse.records(
        "select * from classifier_experiments order by label_set, vector_set"
    )
    return {
        "labels": report.table(
            "labels",
            "Labels and their origin",
            counts,
            headings | {"n_compounds": "compounds"},
            provenance={},
        ),
        "experiments": [_describe(report, row, number) for number, row in enumerate(experiments, 1)],
    }


def _describe(report: Report, experiment: Record, number: int) -> Record:
    summary = report.warehouse.table(
        "select * from classifier_summary where label_set = $label_set and vector_set = $vector_set",
        **experiment,
    )
    rows = summary.to_pylist()
    headings = {"model": "model"}
    for measure, heading in _MEASURES.items():
        headings |= {measure: heading} | ({f"{measure}_std": "±"} if rows[0]["n_seeds"] > 1 else {})
    tables = [
        report.table(
            f"classifier-{number}-{split}",
            f"{experiment['label_set']}, {name}",
            summary.filter(pc.field("split") == split),
            headings,
            folded=False,
            provenance={"ncdb_version": experiment["ncdb_version"]},
        )
        for split, (name, *_) in _SPLITS.items()
    ]
    return experiment | {
        "n_seeds": rows[0]["n_seeds"],
        "best": {
            split: max((row for row in rows if row["split"] == split), key=lambda row: row["auc"] or 0)
            for split in _SPLITS
        },
        "baseline": next(row for row in rows if (row["split"], row["model"]) == ("random", "head-majority")),
        "charts": [
            _chart(report, number, rows, "auc", "AUC, where 0.5 is chance"),
            _chart(
                report,
                number,
                rows,
                "tuned_f1_noncompositional",
                "Non-compositional F1 at the tuned threshold",
            ),
        ],
        "tables": tables,
    }


def _chart(report: Report, number: int, rows: list[Record], measure: str, caption: str) -> Markup:
    models = list(dict.fromkeys(row["model"] for row in rows))
    figure, axes = panel(1.1 + 0.27 * len(models))
    for split, (name, colour, marker, shift) in _SPLITS.items():
        shown = [row for row in rows if row["split"] == split and row[measure] is not None]
        axes.errorbar(
            [row[measure] for row in shown],
            [models.index(row["model"]) + shift for row in shown],
            xerr=[row[f"{measure}_std"] or 0 for row in shown],
            fmt=marker,
            color=colour,
            markersize=4,
            label=name,
        )
    axes.set_yticks(range(len(models)), models)
    axes.set_ylim(len(models) - 0.5, -0.5)
    axes.grid(axis="x")
    figure.legend(loc="outside upper right", ncols=2)
    return report.chart(
        f"classifier-{number}-{measure}", figure, f"{caption}: mean and standard deviation over the seeds."
    )
