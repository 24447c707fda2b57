"""The sections on the second paper, by Ma, Dima, Barkey and Hinrichs: static vectors and classifiers."""

from matplotlib.figure import Figure

from ncdb.labels.classify import TRAINING
from ncdb.reporting.charts import BLUE, ORANGE, new_figure
from ncdb.reporting.context import MissingData, Report
from ncdb.reporting.plots import floats
from ncdb.reporting.templating import where
from ncdb.warehouse.database import Record

_SPLITS = {"random": ("random split", BLUE, "o", -0.17), "unseen-heads": ("unseen heads", ORANGE, "s", 0.17)}
_MEASURES = {
    "f1_noncompositional": "F1, non-compositional",
    "tuned_f1_noncompositional": "tuned F1",
    "f1_compositional": "F1, compositional",
    "accuracy": "accuracy",
    "auc": "AUC",
}
_CHARTED_MEASURES = {
    "f1_noncompositional": "Non-compositional F1 at a threshold of 0.5",
    "auc": "AUC, where 0.5 is chance",
}
_PAPER = "published_f1"


def static_vectors(report: Report) -> Record:
    """Show how the cosines of static word vectors correlate with the ratings, and which words lack one."""
    if not (vector_sets := report.warehouse.records("from vector_sets order by vector_set")):
        raise MissingData("No word vectors are stored.", "ncdb vectors FILE")
    correlations, missing = report.query("static_baseline"), report.query("missing_vectors")
    return {"vector_sets": vector_sets, "correlations": correlations, "missing": missing}


def classifier(report: Report) -> Record:
    """Count the labels, and show the paper's Table 1 for each set of labels and vectors."""
    if not len(labels := report.warehouse.table("from label_counts")):
        raise MissingData("No compounds are labelled.", "ncdb label --compounds FILE")
    experiments = report.warehouse.records("from classifier_experiments order by label_set, vector_set")
    results = [
        row | _results(report, row, f"classifier-{number}") for number, row in enumerate(experiments, 1)
    ]
    return {"labels": labels, "experiments": results, "training": TRAINING}


def _results(report: Report, experiment: Record, name: str) -> Record:
    query = "from classifier_summary where label_set = $label_set and vector_set = $vector_set"
    summary = report.warehouse.table(query, **experiment)
    n_seeds = sorted(summary["n_seeds"].unique().to_pylist())
    labels = f"{experiment['labels']} labels"
    headings: Record = {"model": "model"} | ({"n_seeds": "seeds"} if len(n_seeds) > 1 else {})
    headings[_PAPER] = "the paper's F1"
    for measure, heading in _MEASURES.items():
        headings |= (
            {measure: heading, f"{measure}_std": f"deviation of {heading}"}
            if n_seeds[-1] > 1
            else {measure: heading}
        )
    options: Record = {"folded": False, "provenance": {"ncdb_version": experiment["ncdb_version"]}} | headings
    tables, best, charts = [], {}, []
    for split, (label, *_) in _SPLITS.items():
        rows, caption = (
            where(summary, split=split),
            f"Each model on {experiment['label_set']}: {labels}, {label}.",
        )
        columns = " ".join(column for column in headings if column != _PAPER or split == "random")
        tables.append(report.table(f"{name}-{split}", caption, rows, columns, **options))
        best[split] = max(rows.to_pylist(), key=lambda row: row["auc"] or 0)
    for measure, label in _CHARTED_MEASURES.items():
        caption = f"{label}. Each point is a mean over the seeds with its standard deviation, on {labels}."
        charts.append(report.chart(f"{name}-{measure}", _model_plot(summary.to_pylist(), measure), caption))
    baseline = where(summary, split="random", model="head-majority").to_pylist()[0]
    return {"n_seeds": n_seeds, "best": best, "baseline": baseline, "charts": charts, "tables": tables}


def _model_plot(rows: list[Record], measure: str) -> Figure:
    models = list(dict.fromkeys(row["model"] for row in rows))
    figure, axes = new_figure(1.1 + 0.27 * len(models))
    for split, (label, colour, marker, shift) in _SPLITS.items():
        shown = [row for row in rows if row["split"] == split and row[measure] is not None]
        places = [models.index(row["model"]) + shift for row in shown]
        errors = [row[f"{measure}_std"] or 0 for row in shown]
        axes.errorbar(
            floats(shown, measure), places, xerr=errors, fmt=marker, color=colour, ms=4, label=label
        )
    if measure == "f1_noncompositional" and (shown := [row for row in rows if row[_PAPER] is not None]):
        places = [models.index(row["model"]) + _SPLITS["random"][-1] for row in shown]
        axes.plot(floats(shown, _PAPER), places, "x", color="black", ms=5, label="the paper")
    axes.set_yticks(range(len(models)), models)
    axes.set_ylim(len(models) - 0.5, -0.5)
    axes.set(xlabel=_MEASURES[measure], ylabel="model")
    axes.grid(axis="x")
    figure.legend(loc="outside upper right", ncols=3)
    return figure
