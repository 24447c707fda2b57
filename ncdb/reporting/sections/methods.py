"""What each method is, where it is strong, and where it goes most wrong."""

from ncdb.reporting.context import MissingData, Record, Report

TITLE = "Methods"

_N_ERRORS = 10
_GAIN_HEADINGS = {
    "target": "target",
    "method": "method",
    "rho": "ρ",
    "gain": "gain on paper",
    "gain_low": "95% from",
    "gain_high": "to",
    "p_value": "p",
    "n_compounds": "compounds",
}


def build(report: Report) -> Record | None:
    if len(scores := report.ready("reporting/fitted_scores")):
        report.export("method-scores", "The scores of fitted, from 0 (idiomatic) to 5 (literal).", scores)
    sources = report.query(
        """
        select method, kind, scale, parse_filename(source) as source from method_sources
        where run is not distinct from $run and method in $methods order by method
        """,
        methods=report.board["method"].to_pylist() or [""],
    )
    if not set(sources["kind"].to_pylist()) - {"grid"}:
        if report.run is None or not report.leader:
            return None
        raise MissingData("No method but the paper's is stored.", "ncdb methods")
    assert report.leader
    key = {"target": report.leader["target"], "level": report.leader["level"]}
    errors = report.query(
        """
        select method, compound, score, rating, round(rank_error)::integer as rank_error from method_errors
        where run is not distinct from $run and rating_set = $rating_set
            and target = $target and level = $level
        qualify row_number() over (partition by method order by abs(rank_error) desc, compound) <= $most
        order by method, abs(rank_error) desc, compound
        """,
        most=_N_ERRORS,
        **key,
    )
    headings = {"method": "method", "compound": "compound", "score": "score", "rating": "rating"}
    caption = f"Each method's {_N_ERRORS} largest errors for the {key['target']}. Above 0 is too literal."
    tables = [
        report.table("methods", "Each method's gain on the paper's setting.", report.board, _GAIN_HEADINGS),
        report.table("method-sources", "Each method's kind, scale and source.", sources),
        report.table("method-errors", caption, errors, headings | {"rank_error": "error in ranks"}),
    ]
    if len(bands := report.ready("method_bands")):
        caption = "Each method within bands of the heads' properties, and without rare or split compounds."
        headings = {"target": "target", "subset": "subset", "method": "method", "rho": "ρ"}
        tables.append(report.table("method-bands", caption, bands, headings | {"n_compounds": "compounds"}))
    return {"tables": tables}
