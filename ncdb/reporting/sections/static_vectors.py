"""The classic baseline: cosines of static word vectors against the ratings."""

from ncdb.reporting.context import MissingData, Report
from ncdb.warehouse.database import Record

TITLE = "Static word vectors"

_HEADINGS = {
    "vector_set": "vectors",
    "rating_set": "ratings",
    "target": "target",
    "estimate": "cosine",
    "rho": "ρ",
    "n_compounds": "compounds",
}
_RUN_HEADINGS = {"run_rho": "run's ρ", "run_n_compounds": "run's compounds"}
_MAX_MISSING = 20


def build(report: Report) -> Record:
    vector_sets = report.warehouse.records("select * from vector_sets order by vector_set")
    if not vector_sets:
        raise MissingData("No word vectors are stored.", "ncdb vectors FILE")
    correlations = report.ready("static_baseline")
    has_run = any(correlations["run"].to_pylist())
    missing = report.ready("missing_vectors")
    tables = {}
    if len(correlations):
        tables["correlations"] = report.table(
            "static-baseline",
            "Spearman's ρ of each cosine with the ratings",
            correlations,
            _HEADINGS | (_RUN_HEADINGS if has_run else {}),
            provenance={},
        )
    if len(missing):
        tables["missing"] = report.table(
            "missing-vectors",
            "Words without a vector, those that cost the most compounds first",
            missing.sort_by([("n_compounds", "descending")]).slice(0, _MAX_MISSING),
            {"vector_set": "vectors", "word": "word", "roles": "needed as", "n_compounds": "compounds"},
            provenance={},
        )
    names = missing["vector_set"].to_pylist()
    return {
        "vector_sets": [row | {"n_missing": names.count(row["vector_set"])} for row in vector_sets],
        "tables": tables,
        "has_run": has_run,
        "n_shown": min(len(missing), _MAX_MISSING),
    }
