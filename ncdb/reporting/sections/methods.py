"""What each method is, where it is strong, and where it goes most wrong."""

from ncdb.reporting.context import Report
from ncdb.warehouse.database import Record

TITLE = "Methods"

_N_ERRORS = 10


def build(report: Report) -> Record | None:
    if not report.leader:
        return None
    sources = report.warehouse.table(
        """
        select method, description, kind, scale, parse_filename(source) as source from method_sources
        where run is not distinct from $run and method in $methods order by method
        """,
        methods=report.board["method"].to_pylist(),
    )
    key = {"target": report.leader["target"], "level": report.leader["level"]}
    errors = report.warehouse.table(
        """
        select method, compound, score, rating, round(rank_error)::integer as rank_error from rated_scores
        where run is not distinct from $run and rating_set = $rating_set
            and target = $target and level = $level and fold is null
        qualify row_number() over (partition by method order by abs(rank_error) desc, compound) <= $most
        order by method, abs(rank_error) desc, compound
        """,
        most=_N_ERRORS,
        **key,
    )
    headings = {"method": "method", "compound": "compound", "score": "score", "rating": "rating"}
    caption = f"Each method's {_N_ERRORS} largest errors for the {key['target']}. Above 0 is too literal."
    tables = [
        report.table("method-sources", "What each method is.", sources, folded=False),
        report.table("method-errors", caption, errors, headings | {"rank_error": "error in ranks"}),
    ]
    if len(bands := report.ready("method_bands")):
        caption = "Each method within bands of the heads' properties, and without rare or split compounds."
        headings = {"target": "target", "subset": "subset", "method": "method", "rho": "ρ"}
        tables.append(report.table("method-bands", caption, bands, headings | {"n_compounds": "compounds"}))
    return {"tables": tables}
